"""Threads for work that polars, scipy and zlib do outside Python's lock."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
THREADS = min(8, os.cpu_count() or 1)


def thread_map(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`: results come in order, whatever the number of threads."""
    with ThreadPoolExecutor(THREADS) as pool:
        # Each task gets the caller's context, which holds the progress listener.
        tasks = [pool.submit(copy_context().run, function, item) for item in items]
        try:
            while tasks:
                yield tasks.pop(0).result()
        finally:
            pool.shutdown(cancel_futures=True)
