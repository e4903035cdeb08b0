"""What models read: texts and covariates, and features of them that use no outcome or treatment."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from tellword.causal.characters import Characters, read_characters
from tellword.causal.terms.forms import Material
from tellword.concepts.space import Space, unit_rows
from tellword.stats.matrices import ones_like, unit_tfidf
from tellword.stats.regression import with_curves
from tellword.stats.scaling import standardised
from tellword.text.tokens import Tokeniser, Tokens, batch_edges, tokenise

_FEWEST_ROWS = 3
_MOST_WORDS = 20_000
_MOST_PAIRED, _FEWEST_PAIRS = 1_000, 20  # The words that are paired, and the uses of a pair.
_AXES = 50
_WORDS_AT_ONCE = 10_000
_MEMBER_LEVEL = 0.35


@dataclass
class Words:
    """One text column as words."""

    field: str
    vocabulary: pl.Series
    tokens: Tokens
    space: Space

    @classmethod
    def of(cls, field: str, texts: pl.Series, tokeniser: Tokeniser, space: Space) -> "Words":
        edges = batch_edges(texts.str.len_bytes().fill_null(0).to_numpy())
        vocabulary, parts = tokenise([texts[a:b] for a, b in edges], tokeniser)
        return cls(field, vocabulary, Tokens.joined(parts), space)

    @property
    def counts(self) -> sparse.csr_array:
        return self.tokens.counts

    @cached_property
    def rows_with(self) -> np.ndarray:
        return np.bincount(self.counts.indices, minlength=len(self.vocabulary))

    @cached_property
    def space_rows(self) -> np.ndarray:
        return self.space.lookup(self.vocabulary)

    @cached_property
    def common(self) -> np.ndarray:
        """The words frequent enough to be features."""
        first = np.argsort(-self.rows_with, kind="stable")[:_MOST_WORDS]
        return np.sort(first[self.rows_with[first] >= _FEWEST_ROWS])

    @cached_property
    def mean_meaning(self) -> np.ndarray:
        """A unit vector for each text, from its words' meanings, in which rare words count more."""
        rarity = np.log((self.counts.shape[0] + 1) / (self.rows_with + 1)).astype(np.float32)
        known, present = np.flatnonzero(self.space_rows >= 0), ones_like(self.counts).tocsc()
        total = 0.0
        for ids in np.array_split(known, 1 + len(known) // _WORDS_AT_ONCE):
            total += present[:, ids] @ (
                self.space.meanings(self.space_rows[ids]) * rarity[ids, None]
            )
        return unit_rows(np.asarray(total))

    def members(self, commonest: float) -> sparse.csr_array:
        """Words by concepts, without words that are in over a share `commonest` of rows."""
        codes = self.space.codes_of(self.space_rows)
        words = np.repeat(np.arange(codes.shape[0]), np.diff(codes.indptr))
        is_member = codes.data >= _MEMBER_LEVEL * self.space.peaks[codes.indices]
        is_rare = self.rows_with[words] <= max(12, commonest * self.counts.shape[0])
        codes.data = (is_member & is_rare & self.space.readable).astype(np.float32)
        codes.eliminate_zeros()
        return codes


def word_pairs(part: Words) -> tuple[sparse.csr_array, Callable[[int], list[str]]]:
    """Rows by pairs of common words, one straight after the other, and each pair's words."""
    commonest = np.argsort(-part.rows_with, kind="stable")[:_MOST_PAIRED]
    places = np.full(len(part.vocabulary), -1, np.int32)
    places[commonest] = np.arange(len(commonest))
    ids, lengths = places[part.tokens.ids], part.tokens.lengths
    rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    at = np.flatnonzero((ids[:-1] >= 0) & (ids[1:] >= 0) & (rows[:-1] == rows[1:]))
    keys = ids[at] * len(commonest) + ids[at + 1]
    is_common = np.bincount(keys, minlength=1) >= _FEWEST_PAIRS
    used, at = np.flatnonzero(is_common), at[is_common[keys]]
    columns = (np.cumsum(is_common) - 1)[keys[is_common[keys]]]
    x = sparse.csr_array(
        (np.ones(len(at), np.float32), (rows[at], columns)), (len(lengths), len(used))
    )

    def words_of(pair: int) -> list[str]:
        return [part.vocabulary[int(commonest[i])] for i in divmod(used[pair], len(commonest))]

    return ones_like(x), words_of


@dataclass
class Inputs:
    """`covariates` are standardised numbers and indicators of categories.

    `cache` is for models: work that folds, repeats and simulated draws can share.
    """

    texts: dict[str, pl.Series]
    covariates: np.ndarray
    space: Space
    tokeniser: Tokeniser
    cache: dict[Any, Any] = field(default_factory=dict)
    is_edited: bool = False  # Whether the treatment's words were deleted from the texts.

    def __getstate__(self) -> dict[str, object]:
        """A worker fills its own cache."""
        return vars(self) | {"cache": {}}

    def __len__(self) -> int:
        return len(self.covariates)

    @cached_property
    def joined(self) -> list[str]:
        return ["\n".join(parts) for parts in zip(*self.texts.values(), strict=True)]

    @cached_property
    def words(self) -> list[Words]:
        return [Words.of(f, t, self.tokeniser, self.space) for f, t in self.texts.items()]

    def _stack(self, parts: list[sparse.csr_array]) -> sparse.csr_array:
        return sparse.hstack(
            [sparse.csr_array((len(self), 0), dtype=np.float32), *parts], format="csr"
        )

    @cached_property
    def counts(self) -> sparse.csr_array:
        return self._stack([part.counts[:, part.common] for part in self.words])

    @cached_property
    def present(self) -> sparse.csr_array:
        return ones_like(self.counts)

    @cached_property
    def tfidf(self) -> sparse.csr_array:
        return self.weighted(self.counts)

    def weighted(self, counts: sparse.csr_array) -> sparse.csr_array:
        """TF-IDF for counts of the common words. Rows have unit length."""
        return unit_tfidf(counts, 1 + np.log((len(self) + 1) / (self.present.sum(axis=0) + 1)))

    @cached_property
    def axes(self) -> np.ndarray:
        """The first principal components of `tfidf`, by subspace iteration."""
        x = self.tfidf
        size = min(_AXES, min(x.shape) // 2)
        scores = np.random.default_rng(0).standard_normal((len(self), size), np.float32)
        if not size:
            return scores
        for _ in range(4):
            scores = x @ np.linalg.qr(x.T @ (scores - scores.mean(axis=0)))[0]
        left, spread, _ = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
        return np.asarray(left * np.sqrt(len(self) * spread / max(spread[0], 1e-9)))

    @cached_property
    def themes(self) -> sparse.csr_array:
        """Whether a row holds a rare word of each concept: what no single word has rows to show."""
        return self._stack([ones_like(part.counts @ part.members(0.005)) for part in self.words])

    @cached_property
    def lengths(self) -> np.ndarray:
        """Each field's standardised log length."""
        columns = np.array([np.log1p(part.counts.sum(axis=1)) for part in self.words])
        return standardised(columns.reshape(-1, len(self)).T)

    @cached_property
    def characters(self) -> list[Characters]:
        return [read_characters(column, self.is_edited) for column in self.texts.values()]

    @cached_property
    def marks(self) -> sparse.csr_array:
        return self._stack([part.marks for part in self.characters])

    @cached_property
    def flags(self) -> sparse.csr_array:
        """Whether a row has each word, then each mark, and then each theme."""
        return self._stack([self.present, self.marks, self.themes])

    @cached_property
    def flag_names(self) -> list[str]:
        """The names of the words and marks. The themes that follow them have none."""
        words = (word for part in self.words for word in part.vocabulary.gather(part.common))
        marks = (name for part in self.characters for name in part.mark_names)
        return [*(f"“{word}”" for word in words), *marks]

    @cached_property
    def measures(self) -> np.ndarray:
        """Each field's length in words, and then the measures of its characters."""
        return np.hstack([self.lengths, *(part.measures for part in self.characters)])

    def controls(self, reads_text: bool) -> np.ndarray:
        """The few dense features that every regression of the default model holds."""
        if (key := ("controls", reads_text)) not in self.cache:
            self.cache[key] = np.hstack(
                [with_curves(self.covariates), *([self.measures] if reads_text else [])]
            )
        return np.asarray(self.cache[key])

    def material(self, reads_text: bool) -> Material:
        """What terms are made from."""
        if (key := ("material", reads_text)) not in self.cache:
            flags = self.flags if reads_text else self._stack([])
            numbers = np.hstack([self.covariates, *([self.measures] if reads_text else [])])
            self.cache[key] = Material(flags, numbers, self.covariates.shape[1])
        return self.cache[key]

    def with_covariates(self, covariates: np.ndarray) -> "Inputs":
        """A copy that keeps what has been worked out about the texts."""
        other = copy(self)
        other.covariates, other.cache = covariates, {}
        return other

    def subset(self, rows: np.ndarray) -> "Inputs":
        texts = {name: column.gather(rows) for name, column in self.texts.items()}
        return Inputs(texts, self.covariates[rows], self.space, self.tokeniser, {}, self.is_edited)
