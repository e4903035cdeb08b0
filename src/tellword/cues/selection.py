"""Cues of several kinds, to be found together."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from tellword.cues.base import Cue, CueSet
from tellword.cues.word_sets import WordSets
from tellword.text.corpus import Batch, Corpus


class Selection:
    """Each of `parts` is a set, and the places of its cues in the selection's own order."""

    def __init__(self, parts: list[tuple[CueSet, list[int]]]) -> None:
        self.parts = parts
        self._places = np.array([place for _, places in parts for place in places], np.int32)

    @classmethod
    def of(cls, cues: Sequence[Cue], vocabulary: pl.Series) -> Self:
        """Cues from anywhere, for the corpus that has this vocabulary."""
        alike = defaultdict(list)
        for place, cue in enumerate(cues):
            alike[type(cue), cue.fields].append(place)
        return cls(
            [
                (kind.together([cues[place] for place in places], vocabulary), places)
                for (kind, _), places in alike.items()
            ]
        )

    @classmethod
    def from_sets(cls, chosen: Sequence[tuple[CueSet, int]]) -> Self:
        """Some candidates, each given by its set and its place there."""
        alike = defaultdict(list)
        for place, (cues, _) in enumerate(chosen):
            alike[id(cues)].append(place)
        return cls(
            [
                (chosen[at[0]][0].take(np.array([chosen[place][1] for place in at])), at)
                for at in alike.values()
            ]
        )

    def with_words(self, words: Sequence[np.ndarray]) -> Self:
        """`words` replace the words of each cue that is a set of words."""
        return type(self)(
            [
                (
                    cues.with_words([words[i] for i in at]) if isinstance(cues, WordSets) else cues,
                    at,
                )
                for cues, at in self.parts
            ]
        )

    def spelled_out(self, corpus: Corpus) -> list[Cue]:
        cues = [cue for part, _ in self.parts for cue in part.spelled_out(corpus)]
        return [cues[place] for place in np.argsort(self._places)]

    def present(self, corpus: Corpus, rows: np.ndarray | None = None) -> sparse.csc_array:
        """Rows by cues."""
        if not self.parts:
            return sparse.csc_array((len(corpus.data if rows is None else rows), 0))
        return sparse.vstack(list(corpus.map(self.in_batch, rows)), format="csr").tocsc()

    def in_batch(self, batch: Batch) -> sparse.csr_array:
        both = sparse.hstack([cues.present(batch) for cues, _ in self.parts], format="csr")
        return sparse.csr_array((both.data, self._places[both.indices], both.indptr), both.shape)
