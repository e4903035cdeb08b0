"""Cues that only a choice has: an option's place, and how like the other options it is."""

from collections.abc import Iterator, Sequence

import numpy as np

from tellword.base.errors import TellwordError
from tellword.cues.base import Context, Cue, CueSet, Origin
from tellword.stats.items import ItemRuns
from tellword.tables.labelled import Labelled
from tellword.text.corpus import Batch

_PLACES = "first second third fourth fifth sixth seventh eighth ninth tenth".split()


def fact_of(batch: Batch, name: str) -> np.ndarray:
    if name not in batch.facts:
        raise TellwordError(
            "This cue compares the options of an item, so it cannot be found in single texts."
        )
    return batch.facts[name]


def with_most(batch: Batch, fact: str, sign: int = 1) -> np.ndarray:
    """The options that have the most of something in their item, or with a sign of -1 the least."""
    return ItemRuns(fact_of(batch, "item")).stands_out(sign * fact_of(batch, fact).astype(float))


def _options_per_item(data: Labelled) -> np.ndarray:
    return ItemRuns(data.facts["item"]).sizes


class Position(Cue):
    """The key is the place, counted from 1, or `last`."""

    kind = "position"

    @classmethod
    def candidates(cls, context: Context) -> Iterator[CueSet]:
        corpus, data = context.corpus, context.corpus.data
        if data.items and data.items.has_order:
            keys = [str(place + 1) for place in corpus.distinct(lambda own: own.facts["place"])]
            keys += ["last"] if len(corpus.distinct(_options_per_item)) > 1 else []
            yield cls.together([cls(key=key, fields=tuple(data.texts)) for key in keys])

    def flags(self, batch: Batch) -> np.ndarray:
        if self.key == "last":
            return with_most(batch, "place")
        return np.asarray(fact_of(batch, "place") == int(self.key) - 1)

    @property
    def aspect(self) -> str:
        return "position"

    @property
    def origin(self) -> Origin:
        return Origin("style", "position", "The position of the option")

    def title(self, shown: Sequence[str]) -> str:
        names = dict(enumerate(_PLACES, start=1))
        place = "last" if self.key == "last" else names.get(int(self.key))
        return (
            f"position: the {place} option"
            if place
            else f"position: the option in place {self.key}"
        )


class OddOneOut(Cue):
    """With the key `odd`, an option shares the fewest words with the others. With `typical`, the
    most: whoever writes wrong options often varies the right one."""

    kind = "odd-one-out"

    @classmethod
    def candidates(cls, context: Context) -> Iterator[CueSet]:
        data = context.corpus.data
        if data.items and context.corpus.distinct(_options_per_item)[-1] > 2:
            yield cls.together([cls(key=k, fields=tuple(data.texts)) for k in ("odd", "typical")])

    def flags(self, batch: Batch) -> np.ndarray:
        return with_most(batch, "likeness", -1 if self.key == "odd" else 1)

    @property
    def aspect(self) -> str:
        return "likeness"

    @property
    def origin(self) -> Origin:
        return Origin("style", "likeness", "How like the other options it is")

    def title(self, shown: Sequence[str]) -> str:
        if self.key == "odd":
            return "the odd one out: the option least like the others"
        return "likeness: the option most like the others"
