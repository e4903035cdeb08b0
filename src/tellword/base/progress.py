"""Long work announces its steps here. The command shows them; the library stays silent."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, int, int | None], None]

SAID = -1  # As a step's `done`, it marks a message.

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def step(what: str, done: int = 0, total: int | None = None) -> None:
    if listener := _listener.get():
        listener(what, done, total)


def say(message: str) -> None:
    """For what the user should hear before the work, and not only among the result's warnings."""
    step(message, SAID)


def track(what: str, items: Sequence[T]) -> Iterator[T]:
    for done, item in enumerate(items):
        step(what, done, len(items))
        yield item


@contextmanager
def followed_by(what: str, later: int) -> Iterator[None]:
    """The step `what` will run `later` more times, so its total counts those too."""
    listener = _listener.get()

    def widened(name: str, done: int, total: int | None) -> None:
        if listener:
            listener(name, done, total * (1 + later) if total and name == what else total)

    with listening(widened):
        yield
