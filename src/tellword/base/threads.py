"""Threads for work that polars, scipy and zlib do outside Python's lock."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")
THREADS = min(8, os.cpu_count() or 1)


def thread_map(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`: results come in order, and only a few items are under way at a time."""
    tasks: list[Future[R]] = []
    with ThreadPoolExecutor(THREADS) as pool:
        try:
            for item in items:
                # Each task gets the caller's context, which holds the progress listener.
                tasks.append(pool.submit(copy_context().run, function, item))
                if len(tasks) > THREADS + 1:
                    yield tasks.pop(0).result()
            while tasks:
                yield tasks.pop(0).result()
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def in_background(function: Callable[..., R], *arguments: Any) -> Iterator[Future[R]]:
    """Run a function while the block runs. Its result is ready when the block ends."""
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(copy_context().run, function, *arguments)
