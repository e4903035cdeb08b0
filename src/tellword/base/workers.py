"""Spreading work over Dask's workers. The same functions run with and without them.

With `spread` a task carries its own data, so Dask can rerun whatever a worker that dies was doing.
Results come in order, so they do not depend on who did what. `worker_parts` keeps data on workers.
"""

import hashlib
import os
import pickle
import sys
import threading
import time
import warnings
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from tellword.base.errors import TellwordError, require
from tellword.base.threads import thread_map
from tellword.base.version import __version__

T = TypeVar("T")
R = TypeVar("R")
PATIENCE = 30.0  # Seconds to wait for the scheduler, and for a worker when there is none.

_client: ContextVar[Any] = ContextVar("client", default=None)


@contextmanager
def connected(address: str | None, model: object = None) -> Iterator[None]:
    """`model` names what the workers will load. If it is a folder here, it must be one there."""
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
        _check_versions(client)
        _check_folder(client, model)
        yield
    finally:
        _client.reset(token)
        client.close(timeout=5)


def _check_versions(client: Any) -> None:
    """The scheduler needs Tellword too, since it unpacks each task."""
    found = client.get_versions(packages=["tellword"])
    machines = {"The scheduler": found["scheduler"]}
    machines |= {f"The worker at {name}": own for name, own in found["workers"].items()}
    for machine, own in machines.items():
        for package in ("tellword", "distributed"):
            ours, theirs = (each["packages"].get(package) for each in (found["client"], own))
            if theirs != ours:
                has = f"{package} {theirs}" if theirs else f"no {package}"
                raise TellwordError(f"{machine} has {has}. Install {package}=={ours} there.")

    def source_digest() -> str:
        """It is defined here so that it travels whole, to a Tellword that may lack it."""
        files = Path(str(import_module("tellword").__file__)).parent.rglob("*.py")
        return hashlib.sha256(
            "".join(sorted(f.read_text("utf-8") for f in files)).encode()
        ).hexdigest()

    ours = source_digest()
    for worker, theirs in client.run(source_digest).items():
        if theirs != ours:
            raise TellwordError(
                f"The worker at {worker} has another version of Tellword, though both are called "
                f"{__version__}. Install it there from the same commit as here."
            )


def _check_folder(client: Any, name: object) -> None:
    if isinstance(name, str | os.PathLike) and _is_folder(name):
        for worker, is_there in client.run(_is_folder, name).items():
            if not is_there:
                raise TellwordError(
                    f"The worker at {worker} has no folder {os.fspath(name)!r}. Give a full path "
                    "that every worker can read, or a model's name on the Hub."
                )


def _is_folder(name: str | os.PathLike[str]) -> bool:
    return Path(name).expanduser().is_dir()


def client() -> Any:
    """Dask's client, or None in a run with no scheduler."""
    return _client.get()


@contextmanager
def submitting() -> Iterator[Any]:
    """Yields the client, and keeps it from warning of a large task."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        yield client()


def spread(
    function: Callable[[T], R], items: Iterable[T], locally: Callable[..., Any] = thread_map
) -> Iterator[R]:
    """Like `map`, on the workers if there are any. `function` is sent to each of them once."""
    if client() is None:
        yield from locally(function, items)
        return
    import cloudpickle

    shared = shipped(function)
    ahead, tasks = 2 * max(2, sum(client().nthreads().values())), deque[Any]()
    for item in items:
        with submitting() as dask:
            tasks.append(dask.submit(_run, shared, cloudpickle.dumps(item), pure=False))
        if len(tasks) >= ahead:
            yield from wait([tasks.popleft()])
    while tasks:
        yield from wait([tasks.popleft()])


def _run(function: "Shipped", item: bytes) -> Any:
    return function(pickle.loads(item))


def shipped(function: Callable[..., Any]) -> Any:
    """The future of a `Shipped`, which any number of tasks can then name."""
    import cloudpickle

    content = zlib.compress(cloudpickle.dumps(function), 1)
    with submitting() as dask:
        return dask.submit(Shipped, __version__, content, pure=False)


class Shipped:
    """A function on a worker. It moves between workers as the bytes that it came as."""

    def __init__(self, version: str, content: bytes) -> None:
        if version != __version__:
            raise TellwordError(f"A worker has Tellword {__version__}. Install {version} on it.")
        self._content, self._function = content, pickle.loads(zlib.decompress(content))

    def __reduce__(self) -> tuple[Any, ...]:
        return Shipped, (__version__, self._content)

    def __call__(self, *arguments: Any) -> Any:
        from distributed import get_worker

        if torch := sys.modules.get("torch"):  # Dask starts it with one thread.
            state = get_worker().state
            torch.set_num_threads(max(1, state.nthreads // max(1, state.executing_count)))
        with _libraries(len(sys.modules)).limit(limits=1, user_api="blas"):
            return self._function(*arguments)


@lru_cache(1)
def _libraries(modules: int) -> Any:
    """Finding them takes longer than a small task, so it is done only after a new import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def wait(tasks: Sequence[Any], report: Callable[[], None] = lambda: None) -> list[Any]:
    """The tasks' results. `report` is called each second.

    Dask's own timeout would cut a slow download short, so a thread waits with none.
    """
    from distributed import KilledWorker

    dask, answer, last_seen = client(), Future[list[Any]](), time.monotonic()

    def fetch() -> None:
        try:
            answer.set_result(dask.gather(list(tasks)))
        except BaseException as error:  # It is raised again below.
            answer.set_exception(error)

    fetching = threading.Thread(target=fetch, daemon=True)
    fetching.start()
    try:
        while fetching.is_alive():
            if time.monotonic() - last_seen > PATIENCE:
                raise TellwordError(
                    "The Dask scheduler has no workers. Start some with `dask worker`."
                )
            report()
            fetching.join(1)
            last_seen = time.monotonic() if fetching.is_alive() and dask.nthreads() else last_seen
        return answer.result()
    except KilledWorker as error:
        raise TellwordError("One task killed several workers. Give them more memory.") from error
    except ImportError as error:  # This worker came after the check of versions, or lacks an extra.
        raise TellwordError(f"A worker lacks a package ({error}). Install it there.") from error
    except (OSError, CancelledError) as error:
        if any(task.status == "error" for task in tasks):
            raise TellwordError(f"A task failed on a worker: {error}") from error
        raise TellwordError(f"The Dask scheduler was lost ({error}). Run again.") from error
