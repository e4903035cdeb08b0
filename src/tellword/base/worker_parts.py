"""Parts that stay on Dask's workers.

Dask remembers how each was made, back to the reading of its file. So what a dead worker held is
made again, and a worker that runs short of memory puts parts on its disk.
"""

import pickle
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import add, itemgetter
from typing import Any, TypeVar

from tellword.base import workers
from tellword.base.parts import Parts
from tellword.base.progress import step

T = TypeVar("T")
R = TypeVar("R")
_FAN_IN = 8  # How many sums one task joins.


class WorkerParts(Parts[T]):
    """Its pieces are Dask's futures, each of a `_Kept`."""

    def __init__(self, pieces: Sequence[Any], watched: Sequence[Any] = ()) -> None:
        super().__init__(pieces)
        self._watched = list(watched or pieces)  # The tasks that show how far the work is.

    @classmethod
    def of(cls, function: Callable[[Any], T], items: Sequence[Any]) -> "WorkerParts[T]":
        return cls(_submit(function, [(item,) for item in items]))

    def map(self, function: Callable[..., R], *beside: Parts[Any] | Sequence[Any]) -> Parts[R]:
        return WorkerParts(_submit(function, self._arguments(beside)))

    def wait(self, what: str) -> None:
        watched, self._watched = self._watched, []
        WorkerParts(_submit(lambda *_: None, [(own,) for own in self._pieces]), watched).values(
            what
        )

    def values(self, what: str = "") -> list[T]:
        waiting, count, self._watched = self._watched, len(self._watched), []

        def report() -> None:
            waiting[:] = [task for task in waiting if not task.done()]  # Dask may now free those.
            if what:
                step(what, count - len(waiting), count)

        return [kept.value for kept in workers.wait(self._pieces, report)]

    def gathered(self) -> Parts[list[T]]:
        return WorkerParts(_submit(lambda *values: list(values), [tuple(self._pieces)]))

    def joined(self, join: Callable[[T, T], T] = add) -> Parts[T]:
        tasks = self._pieces
        while len(tasks) > 1:
            groups = [tuple(tasks[at : at + _FAN_IN]) for at in range(0, len(tasks), _FAN_IN)]
            tasks = _submit(lambda *values: reduce(join, values), groups)
        return WorkerParts(tasks, self._pieces)

    def shuffled(self: Parts[Mapping[int, R]], count: int) -> Parts[list[R]]:
        from dask import bag

        client = workers.client()
        dealt = client.map(_addressed, self._pieces, range(len(self)), pure=False)
        grouped = bag.from_delayed(dealt).groupby(itemgetter(0), shuffle="tasks")
        piles = client.compute(grouped.to_delayed())
        places = workers.wait(client.map(_places_in, piles, pure=False))
        pile_of = {place: pile for pile, own in zip(piles, places, strict=True) for place in own}
        holding = [pile_of.get(place, []) for place in range(count)]
        return WorkerParts(client.map(_picked, holding, range(count), pure=False))


class _Kept:
    """A value that tells Dask its size, so that tasks go to their data, and not the reverse."""

    def __init__(self, value: Any) -> None:
        self.value, self._size = value, _bytes_of(value, set())

    def __sizeof__(self) -> int:
        return self._size


def _bytes_of(value: Any, seen: set[int]) -> int:
    """Roughly: only arrays and columns count."""
    if id(value) in seen or callable(value):
        return 0
    seen.add(id(value))
    if hasattr(value, "estimated_size"):
        return int(value.estimated_size())
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    if not isinstance(value, list | tuple):
        value = (value if isinstance(value, dict) else getattr(value, "__dict__", {})).values()
    return 64 + sum(_bytes_of(each, seen) for each in value)


def _submit(function: Callable[..., Any], calls: Sequence[tuple[Any, ...]]) -> list[Any]:
    """An argument that is no future goes as bytes, or Dask would search it for names of tasks."""
    import cloudpickle
    from distributed import Future

    shared = workers.shipped(function)
    packed = [[a if isinstance(a, Future) else cloudpickle.dumps(a) for a in own] for own in calls]
    with workers.submitting() as client:
        return list(client.map(_run, [shared] * len(packed), packed, pure=False))


def _run(function: workers.Shipped, arguments: list[Any]) -> _Kept:
    values = (a.value if isinstance(a, _Kept) else pickle.loads(a) for a in arguments)
    return _Kept(function(*values))


Piece = tuple[int, int, _Kept]  # The place that it goes to, the part that it is from, and itself.


def _addressed(dealt: _Kept, source: int) -> list[Piece]:
    return [(place, source, _Kept(piece)) for place, piece in dealt.value.items()]


def _places_in(pile: list[tuple[int, list[Piece]]]) -> list[int]:
    return [place for place, _ in pile]


def _picked(pile: list[tuple[int, list[Piece]]], place: int) -> _Kept:
    return _Kept([kept.value for *_, kept in sorted(dict(pile).get(place, []), key=itemgetter(1))])
