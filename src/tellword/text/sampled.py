"""A corpus whose rows are on the workers. The command has at hand the samples that it needs.

Samples are chosen by hash, so the workers can tell which of their rows are in one, and every step
that works on a sample gets just the rows that it would get in a local run.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypedDict

import numpy as np
import polars as pl

from tellword.base.parts import Parts
from tellword.base.shelf import Shelf, Stored
from tellword.stats.folds import scramble
from tellword.tables import limits
from tellword.tables.distributed.outline import Outline
from tellword.tables.grouping import Grouping
from tellword.tables.labelled import Labelled
from tellword.tables.pages import Column, RowPage
from tellword.text.corpus import Corpus, batch_ranges, bytes_of, word_totals
from tellword.text.in_parts import tokenised
from tellword.text.tokens import Tokeniser, Tokens


class SamplePlan(NamedTuple):
    """What the command will ask for."""

    most: int  # The rows of its largest sample.
    seeds: set[int]
    meta: list[str]
    columns: list[str]  # Of the source, beside the texts.


class _Rows(NamedTuple):
    """Some rows on their way to the command, with the numbers that they have in the whole."""

    places: np.ndarray
    rows: np.ndarray
    bytes: np.ndarray
    keys: dict[str, np.ndarray]
    clusters: np.ndarray
    units: np.ndarray
    labels: dict[str, np.ndarray]
    facts: dict[str, np.ndarray]
    texts: dict[str, pl.Series]
    tokens: dict[str, Tokens]
    cells: dict[str, pl.Series]
    prompts: pl.Series


class _AtHand(TypedDict):
    """The fields of a `SampledCorpus` that tell of the rows that it holds."""

    data: Labelled
    edges: np.ndarray
    shards: list[Stored[dict[str, Tokens]]]
    meta: dict[str, Column]
    sizes: dict[str, np.ndarray]
    groups: tuple[np.ndarray, np.ndarray]


@dataclass
class SampledCorpus(Corpus):
    """`vocabulary`, `rows_with` and `frequency` are those of all rows."""

    outline: Outline = field(kw_only=True)
    plan: SamplePlan = field(kw_only=True)
    on_workers: Parts[Corpus] = field(kw_only=True)
    # `data` numbers its clusters and units afresh. These are their names in the whole.
    groups: tuple[np.ndarray, np.ndarray] = field(kw_only=True)

    @property
    def size(self) -> int:
        return self.outline.size

    @property
    def parts(self) -> Parts[Corpus]:
        return self.on_workers

    def sample(self, most: int, seed: int = 0) -> np.ndarray:
        assert min(most, self.size) <= self.plan.most and seed in self.plan.seeds, "Not at hand."
        return super().sample(most, seed)

    def changed(self, change: Callable[[Corpus], Labelled]) -> Corpus:
        parts = self.parts.map(lambda part: part.changed(change))
        return replace(self, data=change(self), on_workers=parts)

    def holding(self, places: np.ndarray) -> Corpus:
        if not len(wanted := np.setdiff1d(places, self.data.places)):
            return self
        columns = self.plan.columns
        clusters, units = self.groups
        own = _taken(self, np.arange(len(self.data)), columns)
        more = self.parts.total(
            lambda part: _taken(part, _rows_at(part.data, wanted), columns), _joined, "Sampling"
        )
        rows = _joined(own._replace(clusters=clusters, units=units), more)
        return replace(self, **_at_hand(rows, self.outline, self.plan))


def sampled_corpora(
    sets: Sequence[Outline], tokeniser: Tokeniser, plan: SamplePlan
) -> list[Corpus]:
    """As `build_corpora`."""
    vocabulary, cut = tokenised([own.parts for own in sets], tokeniser, plan.meta)
    corpora: list[Corpus] = []
    for outline, parts in zip(sets, cut, strict=True):
        own = plan._replace(columns=[name for name in plan.columns if outline.source.has(name)])
        frequency, *rows_with = parts.total(lambda part: word_totals(part.shards))
        corpora.append(
            SampledCorpus(
                **_at_hand(_samples(parts, outline, own), outline, own),
                vocabulary=vocabulary,
                tokeniser=tokeniser,
                rows_with=dict(zip(outline.texts, rows_with, strict=True)),
                frequency=frequency,
                outline=outline,
                plan=own,
                on_workers=parts,
            )
        )
    return corpora


def _samples(parts: Parts[Corpus], outline: Outline, plan: SamplePlan) -> _Rows:
    """The rows with the lowest hashes: enough for a sample, and eight standard deviations more."""
    spread = np.sqrt(plan.most * (limits.OPTIONS if outline.items else 1))
    highest = 2.0**64 * (plan.most + 8 * spread) / outline.size

    def in_part(part: Corpus) -> _Rows:
        data = part.data
        names = data.source.first_row + data.source_rows if data.items else data.places
        is_in = np.any([scramble(names, seed) <= highest for seed in plan.seeds], axis=0)
        return _taken(part, np.flatnonzero(is_in), plan.columns)

    return parts.total(in_part, _joined, "Sampling")


def _rows_at(data: Labelled, places: np.ndarray) -> np.ndarray:
    """An option comes with the others of its item."""
    rows = data.source_rows
    return np.flatnonzero(np.isin(rows, rows[np.isin(data.places, places)]))


def _taken(corpus: Corpus, at: np.ndarray, columns: list[str]) -> _Rows:
    data, batches = corpus.data, list(corpus.batches(at))
    in_source, facts = data.source_rows[at], {name: own[at] for name, own in data.facts.items()}
    return _Rows(
        data.places[at],
        data.table.first_row + data.rows[at],
        data.bytes[at],
        {name: keys[at] for name, keys in data.keys.items()},
        data.grouping.clusters[at],
        data.grouping.units[at],
        {name: y[at] for name, y in data.labels.items()},
        facts | ({"item": data.source.first_row + in_source} if data.items else {}),
        {name: data.text(name, at) for name in corpus.fields},
        {name: _bare([batch.tokens[name] for batch in batches]) for name in corpus.fields},
        {name: data.source[name].gather(in_source).alias(name) for name in columns},
        data.items.prompts.gather(in_source) if data.items else pl.Series("").clear(len(at)),
    )


def _bare(parts: list[Tokens]) -> Tokens:
    """Without their counts, which are quicker to make again than to send."""
    tokens = Tokens.joined(parts)
    return Tokens(tokens.ids, tokens.offsets, tokens.vocabulary_size)


def _joined(first: _Rows, second: _Rows) -> _Rows:
    order = np.unique(np.concatenate([first.places, second.places]), return_index=True)[1]

    def join(a: Any, b: Any) -> Any:
        if isinstance(a, dict):
            return {key: join(a[key], b[key]) for key in a}
        if isinstance(a, Tokens):
            return Tokens.joined([a, b]).take(order)
        if isinstance(a, pl.Series):
            return pl.concat([a, b], rechunk=True).gather(order)
        return np.concatenate([a, b])[order]

    return _Rows(*map(join, first, second))


def _at_hand(rows: _Rows, outline: Outline, plan: SamplePlan) -> _AtHand:
    shelf, in_source = Shelf(), rows.facts["item"] if outline.items else rows.rows

    def column(cells: pl.Series, numbers: np.ndarray) -> Column:
        return Column(cells.name, [RowPage.of(cells.to_frame(), shelf)], numbers)

    page = RowPage.of(pl.DataFrame(rows.cells), shelf)
    source = replace(outline.source, pages=[page], numbers=in_source, first_row=0)
    items = outline.items and replace(
        outline.items, table=source, prompts=column(rows.prompts, in_source)
    )
    clusters, units = (
        np.unique(own, return_inverse=True)[1] for own in (rows.clusters, rows.units)
    )
    data = Labelled(
        source,
        {name: column(texts, rows.rows) for name, texts in rows.texts.items()},
        rows.bytes,
        rows.keys,
        rows.rows,
        rows.labels,
        outline.classes,
        Grouping(clusters, units, outline.grouping.column, outline.grouping.notices),
        outline.accounting,
        outline.notices,
        rows.facts,
        items,
        rows.places,
    )
    spans = batch_ranges(data)
    batches = ({n: t.take(np.arange(a, b)) for n, t in rows.tokens.items()} for a, b in spans)
    return {
        "data": data,
        "edges": np.array([0, *(end for _, end in spans)]),
        "shards": [shelf.put(tokens, bytes_of(tokens.values())) for tokens in batches],
        "meta": {name: source[name] for name in plan.meta if name in plan.columns},
        "sizes": {name: tokens.lengths for name, tokens in rows.tokens.items()},
        "groups": (rows.clusters, rows.units),
    }
