"""For a name, a place or an identity term: the words of its family that could take its place."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from tellword.concepts.families import families_of
from tellword.concepts.identity import peers_of
from tellword.concepts.space import Space

PROPER = ("names", "places")
_COMMONEST, _NEAREST = 35_000, 150
_PURE = 0.8  # The share of a word's code that must lie in a family, for it to stand in for others.


class StandIns:
    def __init__(self, space: Space) -> None:
        self._space = space

    @cached_property
    def _proper(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """For each family, its words and their meanings."""
        words = self._space.words.head(_COMMONEST).str.to_lowercase().unique(maintain_order=True)
        listed = np.array(words.filter(words.str.contains(r"^\p{L}{4,}$|^\p{Han}+$")), object)
        families = np.array(families_of(listed.tolist(), self._space, _PURE), object)
        return {
            family: (own, self._space.meanings(self._space.lookup(own.tolist())))
            for family in PROPER
            for own in [listed[families == family]]
        }

    def of(self, words: Sequence[str], avoid: Collection[str]) -> dict[str, tuple[str, ...]]:
        """Only words that have a family get stand-ins, and none of those is in `avoid`."""
        pools = {}
        for word, family in zip(words, families_of(words, self._space), strict=True):
            if family == "identity":
                pools[word] = tuple(other for other in peers_of(word) if other not in avoid)
            elif family in PROPER:
                pools[word] = self.nearest(word, family, avoid)
        return {word: pool for word, pool in pools.items() if pool}

    def nearest(self, word: str, family: str, avoid: Collection[str]) -> tuple[str, ...]:
        """A first name finds first names and a city finds cities, so the sentence still reads."""
        members, meanings = self._proper[family]
        closeness = meanings @ self._space.meanings(self._space.lookup([word]))[0]
        ranked = members[np.argsort(-closeness.round(5), kind="stable")]
        return tuple(w for w in ranked[: _NEAREST + len(avoid)] if w not in avoid)[:_NEAREST]
