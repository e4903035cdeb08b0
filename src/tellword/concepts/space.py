"""A space gives each word a vector. In a sparse one, each dimension is a concept."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from tellword.concepts.results import SpaceFacts, SpaceOrigin
from tellword.text.tokens import Tokeniser, positions


@dataclass(eq=False, repr=False)
class Space:
    """Words and their codes.

    `codes` is words by dimensions. `dense` holds compact vectors in which close words have close
    meanings; verdicts use the codes where a space has none.
    """

    name: str
    words: pl.Series
    codes: sparse.csr_array
    dense: np.ndarray | None = None
    tokeniser: Tokeniser = field(default_factory=Tokeniser)
    about: SpaceOrigin = field(default_factory=SpaceOrigin)

    def __repr__(self) -> str:
        return f"Space({self.name!r}, {len(self.words):,} words, {self.dims:,} dimensions)"

    @property
    def dims(self) -> int:
        return int(self.codes.shape[1])

    def facts(self) -> SpaceFacts:
        return {**self.about, "name": self.name, "words": len(self.words), "dims": self.dims}

    @property
    def readable(self) -> bool:
        """False for dense, signed vectors, whose dimensions are not themes."""
        is_full = self.codes.nnz > 0.9 * len(self.words) * self.dims
        return not (is_full and (self.codes.data < 0).mean() > 0.2)

    def lookup(self, words: pl.Series | Sequence[str]) -> np.ndarray:
        """Each word's row, or -1. Texts are lower-cased, so `paris` finds `Paris` if it must."""
        rows = positions(self.words, words)
        if (folded := self._folded) is not None:
            first = folded.is_first_distinct()
            fallback = np.append(first.arg_true(), -1)[positions(folded.filter(first), words)]
            rows = np.where(rows >= 0, rows, fallback).astype(np.int32)
        return rows

    @cached_property
    def _folded(self) -> pl.Series | None:
        """The words in lower case, or None if they all are."""
        folded = self.words.str.to_lowercase()
        return folded if (folded != self.words).any() else None

    def codes_of(self, rows: np.ndarray) -> sparse.csr_array:
        """The codes of some rows, with zeros for -1."""
        return _row_picker(rows, len(self.words)) @ self.codes

    def probe_codes(self, rows: np.ndarray) -> sparse.csr_array:
        """The codes that the probe averages.

        The codes of k-means go in as square roots, so that a word's lesser concepts count too.
        That scored better in cross-validation.
        """
        codes = self.codes_of(rows)
        return codes.sqrt() if self.about.get("method") == "kmeans" else codes

    def meanings(self, rows: np.ndarray) -> np.ndarray:
        """Unit vectors of meaning for some rows, with zeros for -1."""
        if self.dense is None:
            return unit_rows(self.codes_of(rows).toarray())
        return unit_rows(self.dense[rows].astype(np.float32) * (rows >= 0)[:, None])

    @cached_property
    def peaks(self) -> np.ndarray:
        """Each dimension's largest value."""
        peaks = np.zeros(self.dims, np.float32)
        np.maximum.at(peaks, self.codes.indices, self.codes.data)
        return peaks

    @cached_property
    def _by_dimension(self) -> sparse.csc_array:
        return self.codes.tocsc()

    def top_rows(self, dim: int, top: int, among: np.ndarray | None = None) -> np.ndarray:
        """The rows most active in a dimension, of all words or of those marked in `among`."""
        span = slice(*self._by_dimension.indptr[dim : dim + 2])
        rows, values = self._by_dimension.indices[span], self._by_dimension.data[span]
        keep = (values > 0) if among is None else (values > 0) & among[rows]
        return rows[keep][np.argsort(-values[keep], kind="stable")[:top]]

    def top_words(self, dim: int, top: int = 10, among: np.ndarray | None = None) -> list[str]:
        return self.words.gather(self.top_rows(dim, top, among)).to_list()


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def _row_picker(rows: np.ndarray, size: int) -> sparse.csr_array:
    """A matrix whose product with another picks these rows of it, and gives zeros for -1."""
    known = rows >= 0
    ends = np.concatenate([[0], np.cumsum(known)]).astype(np.int32)
    ones = np.ones(ends[-1], np.float32)
    return sparse.csr_array((ones, rows[known].astype(np.int32), ends), shape=(len(rows), size))
