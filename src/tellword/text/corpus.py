"""A labelled data set as batches of tokens. Statistics are sums over these batches."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import pairwise
from operator import add
from typing import Any, TypeVar

import numpy as np
import polars as pl
from scipy import sparse

from tellword.base.parts import Parts
from tellword.base.progress import step
from tellword.base.shelf import Shelf, Stored
from tellword.base.threads import thread_map
from tellword.base.workers import spread
from tellword.stats.folds import scramble
from tellword.stats.matrices import indicator
from tellword.tables.labelled import Labelled
from tellword.tables.pages import Column
from tellword.text.census import Census, Lengths
from tellword.text.interning import finder
from tellword.text.tokens import Tokeniser, Tokens, batch_edges, count_words, tokenise

R = TypeVar("R")


@dataclass
class Cells(Mapping[str, pl.Series]):
    """Some rows of some columns, which are read only if asked for, or sent to a worker."""

    columns: dict[str, Column]
    rows: np.ndarray
    _read: dict[str, pl.Series] = field(default_factory=dict)

    def __getitem__(self, name: str) -> pl.Series:
        if name not in self._read:
            self._read[name] = self.columns[name].gather(self.rows).fill_null("")
        return self._read[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (list(self.items()),)


@dataclass
class Batch:
    rows: np.ndarray  # Places among the rows that are used, in rising order.
    labels: dict[str, np.ndarray]
    texts: Mapping[str, pl.Series]
    tokens: dict[str, Tokens]
    meta: Mapping[str, pl.Series]
    memo: dict[Any, Any] = field(default_factory=dict)  # For work that several cues share.
    facts: dict[str, np.ndarray] = field(default_factory=dict)  # As in `Labelled`.

    def __len__(self) -> int:
        return len(self.rows)


@dataclass
class Corpus:
    """`data` has the rows at hand. On a cluster those are only samples (see `sampled.py`), so a
    step that needs every row asks `size`, `census` or `parts`."""

    data: Labelled
    vocabulary: pl.Series
    tokeniser: Tokeniser
    edges: np.ndarray  # Where each batch starts, and the last one ends.
    shards: list[Stored[dict[str, Tokens]]]
    meta: dict[str, Column]
    sizes: dict[str, np.ndarray]  # For each field, the number of words in each row.
    rows_with: dict[str, np.ndarray]  # For each field, the number of rows that hold each word.
    frequency: np.ndarray  # How often each word occurs, over all fields.

    @property
    def fields(self) -> list[str]:
        return list(self.data.texts)

    @property
    def size(self) -> int:
        """The number of usable rows, whether or not they are at hand."""
        return len(self.data)

    @property
    def parts(self) -> Parts["Corpus"]:
        """All rows."""
        return Parts([self])

    @cached_property
    def census(self) -> Census:
        return self.parts.total(_census)

    def distinct(self, values_of: Callable[[Labelled], np.ndarray]) -> np.ndarray:
        """The few values that something has among all rows, in rising order."""
        return self.parts.total(lambda part: np.unique(values_of(part.data)), np.union1d)

    def holding(self, places: np.ndarray) -> "Corpus":
        """The corpus with these rows at hand too. `at` then finds them."""
        return self

    def changed(self, change: Callable[["Corpus"], Labelled]) -> "Corpus":
        """With new `data` for the same rows, wherever they are."""
        return replace(self, data=change(self))

    def at(self, places: np.ndarray) -> np.ndarray:
        """Where some rows of the whole data set stand among those at hand."""
        held = self.data.in_whole
        return places if held is None else np.searchsorted(held, places)

    def batches(self, rows: np.ndarray | None = None) -> Iterator[Batch]:
        """All rows, or some in rising order. Where a shard holds few of them, it joins the next."""
        edges = self.edges if rows is None else np.searchsorted(rows, self.edges)
        parts, first, share = list[dict[str, Tokens]](), 0, 0.0
        for number, (low, high) in enumerate(pairwise(edges.tolist())):
            start, size = self.edges[number], self.edges[number + 1] - self.edges[number]
            if high > low or not (number or edges[-1]):
                tokens, share = self.shards[number].get(), share + (high - low) / size
                if rows is not None and high - low < size:
                    tokens = {name: t.take(rows[low:high] - start) for name, t in tokens.items()}
                parts.append(tokens)
            if parts and (share >= 1 or high == edges[-1]):
                places = np.arange(first, high) if rows is None else rows[first:high]
                tokens = {name: Tokens.joined([part[name] for part in parts]) for name in parts[0]}
                in_table = self.data.rows[places]
                texts, meta = Cells(self.data.texts, in_table), Cells(self.meta, in_table)
                labels = {column: y[places] for column, y in self.data.labels.items()}
                facts = {name: values[places] for name, values in self.data.facts.items()}
                yield Batch(places, labels, texts, tokens, meta, facts=facts)
                parts, first, share = [], high, 0.0

    def map(self, function: Callable[[Batch], R], rows: np.ndarray | None = None) -> Iterator[R]:
        return thread_map(function, self.batches(rows))

    def spread(self, what: str, function: Callable[[Batch], R]) -> Iterator[R]:
        """Like `map`, for work that is worth sending to Dask's workers."""
        for done, result in enumerate(spread(function, self.batches()), start=1):
            step(what, done, len(self.shards))
            yield result

    def sample(self, most: int, seed: int = 0) -> np.ndarray:
        """All rows, or the `most` that come first by hash. Options come as whole items."""
        rows = np.arange(len(self.data))
        if self.size <= most:
            return rows
        if self.data.items:
            order = scramble(self.data.facts["item"], seed)
            return np.flatnonzero(order <= np.partition(order, most - 1)[most - 1])
        return np.sort(np.argpartition(scramble(self.data.places, seed), most)[:most])

    def lengths(self, field: str) -> np.ndarray:
        return self.sizes[field]

    def counts(self, field: str, rows: np.ndarray) -> sparse.csr_array:
        """Some rows, in rising order, by words."""
        parts = [sparse.csr_array((0, len(self.vocabulary)), dtype=np.float32)]
        places = np.split(rows, np.searchsorted(rows, self.edges[1:-1]))
        for shard, start, at in zip(self.shards, self.edges, places, strict=False):
            if len(at):
                whole = shard.get()[field].counts
                parts.append(whole if len(at) == whole.shape[0] else whole[at - start])
        return sparse.vstack(parts, format="csr")

    def count_words(self, texts: pl.Series) -> sparse.csr_array:
        """Any texts, by the words of this vocabulary. Other words are left out."""
        words, counts = count_words(texts, self.tokeniser)
        places = np.minimum(
            self.vocabulary.search_sorted(words).to_numpy(), len(self.vocabulary) - 1
        )
        is_known = (self.vocabulary.gather(places) == words).to_numpy().astype(np.float32)
        return counts @ indicator(places, len(self.vocabulary), is_known).T.tocsr()

    def subset(self, rows: np.ndarray) -> "Corpus":
        """Some rows, in rising order, as a corpus of their own with the same vocabulary."""
        shelf, shards, edges = Shelf(), [], [0]
        for batch in self.batches(rows):
            shards.append(shelf.put(batch.tokens, bytes_of(batch.tokens.values())))
            edges.append(edges[-1] + len(batch))
        frequency, *rows_with = word_totals(shards)
        return Corpus(
            self.data.subset(rows),
            self.vocabulary,
            self.tokeniser,
            np.array(edges),
            shards,
            self.meta,
            {name: sizes[rows] for name, sizes in self.sizes.items()},
            dict(zip(self.fields, rows_with, strict=True)),
            frequency,
        )


def word_totals(shards: Sequence[Stored[dict[str, Tokens]]]) -> np.ndarray:
    """How often each word occurs and then, for each field, the number of rows that hold it."""

    def in_shard(shard: Stored[dict[str, Tokens]]) -> np.ndarray:
        rows, uses = zip(*map(_rows_and_uses, shard.get().values()), strict=True)
        return np.array([sum(uses), *rows])

    return reduce(add, map(in_shard, shards))


def _rows_and_uses(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """For each word, the number of texts that hold it, and how often it occurs."""
    words, size = tokens.counts.indices.astype(np.intp), tokens.vocabulary_size
    return np.bincount(words, None, size), np.bincount(words, tokens.counts.data, size).astype(int)


def _census(part: Corpus) -> Census:
    together = part.data.grouping.in_company
    return Census(
        int(part.data.bytes.sum()),
        {name: Lengths(np.bincount(sizes)) for name, sizes in part.sizes.items()},
        len(together),
        sum(int(sizes[together].sum()) for sizes in part.sizes.values()),
    )


def bytes_of(parts: Iterable[Tokens]) -> int:
    return sum(12 * len(tokens.ids) for tokens in parts)


def batch_of(columns: Mapping[str, pl.Series], tokeniser: Tokeniser) -> tuple[pl.Series, Batch]:
    """Rows with no labels that belong to no corpus, and the vocabulary of their tokens."""
    cells = {name: column.fill_null("") for name, column in columns.items()}
    vocabulary, tokens = tokenise(list(cells.values()), tokeniser)
    rows = np.arange(len(tokens[0].lengths))
    return vocabulary, Batch(rows, {}, cells, dict(zip(cells, tokens, strict=True)), cells)


def build_corpora(
    sets: Sequence[Labelled], tokeniser: Tokeniser, meta: Sequence[str] = ()
) -> list[Corpus]:
    """Tokenise some data sets into one vocabulary. Each batch is first cut into its own words."""
    ranges = list(map(batch_ranges, sets))
    texts = (
        Cells(data.texts, data.rows[a:b])
        for data, rs in zip(sets, ranges, strict=True)
        for a, b in rs
    )

    def cut(cells: Mapping[str, pl.Series]) -> dict[str, tuple[pl.Series, Tokens]]:
        return {name: tokeniser.numbered(part) for name, part in cells.items()}

    shelf, stored = Shelf(), list[Stored[Any]]()
    known = [pl.Series([], dtype=pl.String)]
    for done, parts in enumerate(spread(cut, texts)):
        step("Counting words", done, sum(map(len, ranges)))
        stored.append(shelf.put(parts, bytes_of(tokens for _, tokens in parts.values())))
        known += [words for words, _ in parts.values()]
        if sum(map(len, known)) > 2 * len(known[0]) + 1_000_000:
            known = [pl.concat(known).unique() + ""]
    vocabulary, supply = pl.concat(known).unique().sort(), iter(stored)
    return [
        _renumbered(data, vocabulary, tokeniser, spans, [next(supply) for _ in spans], meta)
        for data, spans in zip(sets, ranges, strict=True)
    ]


def batch_ranges(data: Labelled) -> list[tuple[int, int]]:
    """The options of one item are never parted."""
    ranges = batch_edges(data.bytes)
    if not data.items:
        return ranges
    numbers = data.facts["item"]
    starts = np.unique(np.searchsorted(numbers, numbers[[start for start, _ in ranges]]))
    return list(pairwise([*starts.tolist(), len(data)]))


def _renumbered(
    data: Labelled,
    vocabulary: pl.Series,
    tokeniser: Tokeniser,
    spans: list[tuple[int, int]],
    shards: list[Stored[Any]],
    meta: Sequence[str],
) -> Corpus:
    find = finder(vocabulary)

    def renumber(shard: Stored[Any]) -> list[tuple[Any, ...]]:
        parts, totals = {}, []
        for name, (words, tokens) in shard.get().items():
            parts[name] = own = Tokens(
                find(words).take(tokens.ids), tokens.offsets, len(vocabulary)
            )
            totals.append((name, *_rows_and_uses(own), own.lengths))
        shard.set(parts)
        return totals

    frequency = np.zeros(len(vocabulary), np.int64)
    rows_with = {name: frequency.copy() for name in data.texts}
    sizes: dict[str, list[np.ndarray]] = {name: [] for name in data.texts}
    for totals in thread_map(renumber, shards):
        for name, rows, uses, lengths in totals:
            rows_with[name] += rows
            frequency += uses
            sizes[name].append(lengths)
    return Corpus(
        data,
        vocabulary,
        tokeniser,
        np.array([0, *(end for _, end in spans)]),
        shards,
        {name: data.table[name] for name in meta if data.table.has(name)},
        {name: np.concatenate(parts) for name, parts in sizes.items()},
        rows_with,
        frequency,
    )
