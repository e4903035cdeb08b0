"""A data set as a row of parts, which may be on other machines.

A step that needs every row is written once, against `Parts`. In a local run there is one part, and
it is here. On a cluster there is one for each file, which stays with a worker: see `worker_parts`.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import add
from typing import Any, Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Parts(Generic[T]):
    """Functions may be sent to workers and run twice, so they must not change what they get, nor
    hold on to any rows."""

    def __init__(self, pieces: Sequence[Any]) -> None:
        self._pieces = list(pieces)

    def __len__(self) -> int:
        return len(self._pieces)

    def only(self, places: Sequence[int]) -> "Parts[T]":
        return type(self)([self._pieces[place] for place in places])

    def map(self, function: Callable[..., R], *beside: "Parts[Any] | Sequence[Any]") -> "Parts[R]":
        """`beside` give further arguments: one for each part, or a single one for all of them."""
        return Parts([function(*arguments) for arguments in self._arguments(beside)])

    def _arguments(self, beside: "Sequence[Parts[Any] | Sequence[Any]]") -> list[tuple[Any, ...]]:
        columns = [each._pieces if isinstance(each, Parts) else list(each) for each in beside]
        columns = [own * len(self) if len(own) == 1 else own for own in columns]
        return list(zip(self._pieces, *columns, strict=True))

    def wait(self, what: str) -> None:
        """Until the parts are made. `what` names that step for the progress bar."""

    def values(self, what: str = "") -> list[T]:
        """Bring the parts here."""
        return self._pieces

    def gathered(self) -> "Parts[list[T]]":
        """All of them as one part. One machine must have room for that."""
        return Parts([self._pieces])

    def joined(self, join: Callable[[T, T], T] = add) -> "Parts[T]":
        """As one part. `join` gets the earlier of two neighbours first."""
        return Parts([reduce(join, self._pieces)])

    def total(
        self, function: Callable[[T], R], join: Callable[[R, R], R] = add, what: str = ""
    ) -> R:
        """The sum of what `function` gives for each part. Only that sum comes back."""
        return self.map(function).joined(join).values(what)[0]

    def shuffled(self: "Parts[Mapping[int, R]]", count: int) -> "Parts[list[R]]":
        """Each part has dealt its content to some of `count` places. These are those places."""
        return Parts([[own[n] for own in self._pieces if n in own] for n in range(count)])


def add_each(first: Sequence[Any], second: Sequence[Any]) -> list[Any]:
    """A `join` for several sums at once."""
    return [a + b for a, b in zip(first, second, strict=True)]
