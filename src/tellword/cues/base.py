"""A cue is a yes-or-no property of a row. A `Cues` holds many of one kind in one field."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from tellword.concepts.space import Space
from tellword.stats.matrices import ones_like
from tellword.tables.levels import Levels
from tellword.text.corpus import Batch, Corpus

STRATA = 81


def length_strata(lengths: np.ndarray) -> np.ndarray:
    """Four fixed bands to each doubling of length, so that counts add up over batches."""
    return np.minimum(4 * np.log2(lengths + 1), STRATA - 1).astype(np.int32)


@dataclass
class Context:
    """What cues are built from."""

    corpus: Corpus
    space: Space
    space_rows: np.ndarray  # The space's row for each word of the vocabulary, or -1.
    lang: str = "en"
    meta: dict[str, Levels] = field(default_factory=dict)


@dataclass
class Cues(ABC):
    """Cues that share a key are versions of one idea, and only the strongest is reported."""

    kind: str
    fields: tuple[str, ...]
    keys: np.ndarray
    given_length: bool = field(default=True, kw_only=True)

    def __len__(self) -> int:
        return len(self.keys)

    @abstractmethod
    def present(self, batch: Batch) -> sparse.csr_array:
        """Rows by cues, with a one where the row has the cue."""

    @abstractmethod
    def take(self, cues: np.ndarray) -> Self:
        """Some of these cues."""

    def strata(self, batch: Batch) -> np.ndarray:
        """Only rows of one stratum are compared."""
        return length_strata(self.lengths(batch) * self.given_length)

    def lengths(self, batch: Batch) -> np.ndarray:
        return batch.tokens[self.fields[-1]].lengths

    def word_ids(self, cue: int) -> np.ndarray:
        """The words that make up a cue, where words do."""
        return np.zeros(0, np.int32)

    def title(self, cue: int) -> str | None:
        """A cue in plain words, unless its own words say it best."""
        return None

    def pattern(self, cue: int) -> str | None:
        """A regular expression for the stretch of text that is the cue, where words are not."""
        return None


Strata = Callable[[Cues, Batch], np.ndarray]


def own_strata(cues: Cues, batch: Batch) -> np.ndarray:
    return cues.strata(batch)


@dataclass
class WordSets(Cues):
    """Each cue is a set of words, of which a row needs one."""

    members: sparse.csr_array  # Words by cues.

    def __post_init__(self) -> None:
        self._by_cue = self.members.tocsc()

    def present(self, batch: Batch) -> sparse.csr_array:
        return ones_like(batch.tokens[self.fields[0]].counts @ self.members)

    def take(self, cues: np.ndarray) -> Self:
        return replace(self, keys=self.keys[cues], members=self._by_cue[:, cues].tocsr())

    def word_ids(self, cue: int) -> np.ndarray:
        return self._by_cue.indices[slice(*self._by_cue.indptr[cue : cue + 2])]

    def with_words(self, sets: list[np.ndarray]) -> Self:
        return replace(self, members=membership(sets, self.members.shape[0]))


def membership(sets: list[np.ndarray], vocabulary_size: int) -> sparse.csr_array:
    words = np.concatenate([np.zeros(0, np.int32), *sets]).astype(np.int32)
    ends = np.cumsum([0, *map(len, sets)]).astype(np.int32)
    shape = (vocabulary_size, len(sets))
    return sparse.csc_array((np.ones(len(words), np.float32), words, ends), shape=shape).tocsr()


@dataclass
class Rules(Cues):
    """A few cues, each a rule with a title."""

    rules: list[Any]
    titles: list[str]

    @abstractmethod
    def flags(self, batch: Batch) -> list[np.ndarray]:
        """For each rule, the rows that meet it."""

    def present(self, batch: Batch) -> sparse.csr_array:
        flags = np.array(self.flags(batch), bool).reshape(len(self), len(batch))
        return sparse.csr_array(flags.T, dtype=np.float32)

    def take(self, cues: np.ndarray) -> Self:
        rules, titles = [self.rules[i] for i in cues], [self.titles[i] for i in cues]
        return replace(self, keys=self.keys[cues], rules=rules, titles=titles)

    def title(self, cue: int) -> str:
        return self.titles[cue]
