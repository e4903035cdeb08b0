"""What the kinds share whose cue is a set of words, of which a row needs one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from tellword.cues.base import Cue, CueSet, Removal
from tellword.stats.matrices import ones_like
from tellword.text.corpus import Batch, Corpus
from tellword.text.tokens import positions


class AnyWord(Cue):
    @classmethod
    def together(cls, cues: Sequence[Self], vocabulary: pl.Series | None = None) -> "WordSets":
        assert vocabulary is not None
        sets = [ids[ids >= 0] for ids in word_ids_of(cues, vocabulary)]
        keys = np.array([cue.key for cue in cues])
        return WordSets(cls, cues[0].fields, keys, membership(sets, len(vocabulary)))

    @property
    def removal(self) -> Removal:
        return Removal(words=self.words)

    @property
    def edits(self) -> tuple[str, ...]:
        return "delete", "swap", "insert"


@dataclass
class WordSets(CueSet):
    members: sparse.csr_array  # Words by cues.
    # Whether this is every word on its own, from which each word's lean can be read.
    is_vocabulary: bool = False

    def __post_init__(self) -> None:
        self._by_cue = self.members.tocsc()

    def present(self, batch: Batch) -> sparse.csr_array:
        return ones_like(batch.tokens[self.fields[0]].counts @ self.members)

    def take(self, places: np.ndarray) -> Self:
        return replace(self, keys=self.keys[places], members=self._by_cue[:, places].tocsr())

    def spelled_out(self, corpus: Corpus) -> list[Cue]:
        words, ends = corpus.vocabulary.gather(self._by_cue.indices).to_list(), self._by_cue.indptr
        name = corpus.tokeniser.name
        return [
            self.kind(key=str(key), fields=self.fields, words=tuple(words[a:b]), tokeniser=name)
            for key, a, b in zip(self.keys, ends, ends[1:], strict=False)
        ]

    def word_ids(self, place: int) -> np.ndarray:
        return self._by_cue.indices[slice(*self._by_cue.indptr[place : place + 2])]

    def with_words(self, sets: list[np.ndarray]) -> Self:
        return replace(self, members=membership(sets, self.members.shape[0]))


def word_ids_of(cues: Sequence[Cue], vocabulary: pl.Series) -> list[np.ndarray]:
    """Where each cue's words stand in a vocabulary, with -1 for those that it lacks."""
    ids = positions(vocabulary, [word for cue in cues for word in cue.words])
    return np.split(ids, np.cumsum([len(cue.words) for cue in cues]))[:-1]


def membership(sets: list[np.ndarray], vocabulary_size: int) -> sparse.csr_array:
    words = np.concatenate([np.zeros(0, np.int32), *sets]).astype(np.int32)
    ends = np.cumsum([0, *map(len, sets)]).astype(np.int32)
    shape = (vocabulary_size, len(sets))
    return sparse.csc_array((np.ones(len(words), np.float32), words, ends), shape=shape).tocsr()
