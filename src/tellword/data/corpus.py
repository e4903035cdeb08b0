"""A labelled data set as batches of tokens. Statistics are sums over these batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import add
from typing import TypeVar

import numpy as np
import polars as pl
from scipy import sparse

from tellword.base.parallel import thread_map
from tellword.data.folds import scramble
from tellword.data.labelled import Labelled
from tellword.data.tokens import Tokeniser, Tokens, batch_edges, tokenise

R = TypeVar("R")


@dataclass
class Batch:
    rows: np.ndarray  # Places among the rows that are used, in rising order.
    y: np.ndarray
    texts: dict[str, pl.Series]
    tokens: dict[str, Tokens]
    meta: dict[str, pl.Series]

    def __len__(self) -> int:
        return len(self.y)

    def only(self, rows: np.ndarray) -> "Batch":
        """The part of this batch that is among `rows`, which are in rising order."""
        low, high = np.searchsorted(rows, [self.rows[0], self.rows[-1] + 1])
        if high - low == len(self):
            return self
        at = rows[low:high] - self.rows[0]
        return Batch(
            self.rows[at],
            self.y[at],
            {field: texts.gather(at) for field, texts in self.texts.items()},
            {field: tokens.take(at) for field, tokens in self.tokens.items()},
            {name: column.gather(at) for name, column in self.meta.items()},
        )


@dataclass
class Corpus:
    data: Labelled
    vocabulary: pl.Series
    tokeniser: Tokeniser
    batches: list[Batch]

    @property
    def fields(self) -> list[str]:
        return list(self.data.texts)

    def map(self, function: Callable[[Batch], R], rows: np.ndarray | None = None) -> Iterator[R]:
        """Apply a function to each batch, or to its part of some rows in rising order."""
        return thread_map(lambda b: function(b if rows is None else b.only(rows)), self.batches)

    def sample(self, most: int, seed: int = 0) -> np.ndarray:
        """All rows, or the `most` that come first by hash."""
        rows = np.arange(len(self.data))
        if len(rows) <= most:
            return rows
        return np.sort(np.argpartition(scramble(rows, seed), most)[:most])

    def lengths(self, field: str) -> np.ndarray:
        return np.concatenate([batch.tokens[field].lengths for batch in self.batches])

    def counts(self, field: str, rows: np.ndarray | None = None) -> sparse.csr_array:
        """Rows by words."""
        return sparse.vstack(list(self.map(lambda b: b.tokens[field].counts, rows)), format="csr")

    def relabelled(self, data: Labelled) -> "Corpus":
        """The same rows and tokens under another label column."""
        batches = [replace(batch, y=data.y[batch.rows]) for batch in self.batches]
        return replace(self, data=data, batches=batches)

    @cached_property
    def rows_with(self) -> dict[str, np.ndarray]:
        """For each field, the number of rows that hold each word."""

        def in_batch(batch: Batch) -> np.ndarray:
            columns = (tokens.counts.indices for tokens in batch.tokens.values())
            return np.array([np.bincount(ids, None, len(self.vocabulary)) for ids in columns])

        return dict(zip(self.fields, reduce(add, self.map(in_batch)), strict=True))

    @cached_property
    def frequency(self) -> np.ndarray:
        """How often each word occurs, over all fields."""
        size = len(self.vocabulary)
        parts = (np.bincount(t.ids, None, size) for b in self.batches for t in b.tokens.values())
        return sum(parts, np.zeros(size, np.int64))


def build_corpora(
    sets: Sequence[Labelled], tokeniser: Tokeniser, meta: Sequence[str] = ()
) -> list[Corpus]:
    """Tokenise some data sets into one vocabulary."""
    edges = [
        batch_edges(np.sum([t.str.len_bytes() for t in data.texts.values()], axis=0))
        for data in sets
    ]
    texts = [
        [{field: column[a:b] for field, column in data.texts.items()} for a, b in ranges]
        for data, ranges in zip(sets, edges, strict=True)
    ]
    vocabulary, tokens = tokenise(
        [part for batches in texts for batch in batches for part in batch.values()], tokeniser
    )
    supply = iter(tokens)
    corpora = []
    for data, ranges, parts in zip(sets, edges, texts, strict=True):
        columns = {name: data.column(name) for name in meta}
        batches = [
            Batch(
                np.arange(a, b, dtype=np.int32),
                data.y[a:b],
                part,
                {field: next(supply) for field in part},
                {name: column[a:b] for name, column in columns.items()},
            )
            for (a, b), part in zip(ranges, parts, strict=True)
        ]
        corpora.append(Corpus(data, vocabulary, tokeniser, batches))
    return corpora
