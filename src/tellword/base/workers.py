"""Spreading work over Dask's workers. The same functions run with and without them.

A task carries its own data and workers keep no state, so Dask can rerun whatever a worker that
dies was doing. Results come in order, so they do not depend on who did what.
"""

import pickle
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from tellword.base.errors import TellwordError, require
from tellword.base.threads import thread_map
from tellword.base.version import __version__

T = TypeVar("T")
R = TypeVar("R")
PATIENCE = 30.0  # Seconds to wait for the scheduler, and for a worker when there is none.

_client: ContextVar[Any] = ContextVar("client", default=None)


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    distributed = require("distributed", "dask", "--scheduler")
    try:
        client = distributed.Client(str(address), timeout=PATIENCE / 3, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise TellwordError(
            f"No Dask scheduler answers at {address!r} ({error}). Give the address that "
            "`dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from error
    token = _client.set(client)
    try:
        yield
    finally:
        _client.reset(token)
        client.close(timeout=5)


def spread(
    function: Callable[[T], R], items: Iterable[T], locally: Callable[..., Any] = thread_map
) -> Iterator[R]:
    """Like `map`, on the workers if there are any. `function` is sent to each of them once."""
    if (client := _client.get()) is None:
        yield from locally(function, items)
        return
    import cloudpickle

    def submit(*task: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return client.submit(*task, pure=False)

    shared = submit(_Shipped, __version__, cloudpickle.dumps(function))
    ahead, tasks = 2 * max(2, sum(client.nthreads().values())), deque[Any]()
    for item in items:
        tasks.append(submit(_Shipped.run, shared, cloudpickle.dumps(item)))
        if len(tasks) >= ahead:
            yield _wait(client, tasks.popleft())
    while tasks:
        yield _wait(client, tasks.popleft())


class _Shipped:
    """A function on a worker. It moves between workers as the bytes that it came as."""

    def __init__(self, version: str, content: bytes) -> None:
        if version != __version__:
            raise TellwordError(f"A worker has Tellword {__version__}. Install {version} on it.")
        self._content, self._function = content, pickle.loads(content)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Shipped, (__version__, self._content)

    def run(self, item: bytes) -> Any:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1, "blas"):
            return self._function(pickle.loads(item))


def _wait(client: Any, task: Any) -> Any:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    last_seen = time.monotonic()
    while True:
        try:
            try:
                return task.result(timeout=1)
            except TimeoutError:
                last_seen = time.monotonic() if client.nthreads() else last_seen
        except KilledWorker as error:
            raise TellwordError(
                "One task killed several workers. Give them more memory."
            ) from error
        except (OSError, CancelledError) as error:
            raise TellwordError(f"The Dask scheduler was lost ({error}). Run again.") from error
        if time.monotonic() - last_seen > PATIENCE:
            raise TellwordError("The Dask scheduler has no workers. Start some with `dask worker`.")
