"""Duplicates, conflicting labels, and what the test set shares with the training set."""

from dataclasses import dataclass
from typing import Self, TypedDict

import numpy as np
import polars as pl

from tellword.auditing.near_duplicates import near_matches
from tellword.base.parts import Parts, add_each
from tellword.base.privacy import quoted
from tellword.stats.folds import joint_keys
from tellword.tables.labelled import Labelled
from tellword.tables.missing.marks import is_missing
from tellword.tables.shuffling import by_key, first_matches, keyed, row_frame
from tellword.text.corpus import Corpus

_EXAMPLES = 5


class Repeats(TypedDict):
    kind: str
    rows: int
    of: int
    examples: list[int]  # Row numbers, of the test set where the kind is about both sets.
    matches: list[int]  # The training row that each example repeats.
    texts: list[str]


@dataclass(frozen=True)
class _Flagged:
    """A number of rows and, for the first few, their place and that of the row that they repeat."""

    rows: int
    first: list[tuple[int, int]]

    @classmethod
    def of(cls, found: pl.DataFrame, rows: int | None = None) -> Self:
        first = found.select("place", "match").bottom_k(_EXAMPLES, by="place").rows()
        return cls(len(found) if rows is None else rows, sorted(first))

    def __add__(self, other: Self) -> "_Flagged":
        return _Flagged(self.rows + other.rows, sorted(self.first + other.first)[:_EXAMPLES])


def overlap_rows(found: list[Repeats]) -> int:
    return sum(entry["rows"] for entry in found if entry["kind"] == "train-test-overlap")


def within(data: Parts[Labelled]) -> list[Repeats]:
    """The repeats within one data set."""

    def in_part(own: Labelled, part: int) -> pl.DataFrame:
        labels = joint_keys([y.astype(np.uint64) for y in own.labels.values()])
        return row_frame(own, part, key=own.joint_keys, labels=labels)

    def in_bucket(rows: pl.DataFrame) -> list[_Flagged]:
        copies = rows.filter(pl.col("key").is_duplicated()).with_columns(
            match=pl.first("place").over("key"),
            differs=pl.col("labels") != pl.first("labels").over("key"),
        )
        in_conflict = len(copies.filter(pl.col("differs").any().over("key")))
        later = copies.filter(pl.col("place") != pl.col("match"))
        return [_Flagged.of(later), _Flagged.of(copies.filter("differs"), in_conflict)]

    found = by_key(data.map(in_part, range(len(data)))).total(in_bucket, add_each)
    flagged = dict(zip(("duplicates", "conflicts"), found, strict=True))
    return _entries(flagged | {"equal-options": data.total(_with_equal_options)}, data, data)


def _with_equal_options(data: Labelled) -> _Flagged:
    places = data.places[data.facts.get("has twins", [])]
    return _Flagged.of(pl.DataFrame({"place": places, "match": places}))


def check(train: Parts[Corpus], test: Parts[Corpus] | None) -> list[Repeats]:
    ours = train.map(lambda part: part.data)
    if test is None:
        return within(ours)
    theirs = test.map(lambda part: part.data)
    same = first_matches(*(keyed(own, lambda data: data.joint_keys) for own in (theirs, ours)))
    found = {"train-test-overlap": same, "near-duplicates": near_matches(train, test, same)}
    (column,) = ours.only([0]).map(lambda data: data.grouping.column).values()
    if column and theirs.total(lambda data: data.table.has(column), min):
        groups = [own.map(_groups, range(len(own)), [column]) for own in (theirs, ours)]
        found["shared-groups"] = first_matches(*groups)
    flagged = {kind: pairs.total(_Flagged.of) for kind, pairs in found.items()}
    return within(ours) + _entries(flagged, theirs, ours)


def _groups(data: Labelled, part: int, column: str) -> pl.DataFrame:
    cells = data.column(column)
    keys = data.keys.get(column)
    keys = cells.fill_null("").str.strip_chars().hash(0).to_numpy() if keys is None else keys
    return row_frame(data, part, key=keys).filter(~is_missing(cells))


def _entries(
    found: dict[str, _Flagged], data: Parts[Labelled], train: Parts[Labelled]
) -> list[Repeats]:
    if not (found := {kind: own for kind, own in found.items() if own.rows}):
        return []
    places, matches = zip(*(pair for own in found.values() for pair in own.first), strict=True)
    shown, repeated, size = _rows_at(data, places), _rows_at(train, matches), data.total(len)
    return [
        Repeats(
            kind=kind,
            rows=own.rows,
            of=size,
            examples=[shown[place][0] for place, _ in own.first],
            matches=[repeated[match][0] for _, match in own.first],
            texts=[shown[place][1] for place, _ in own.first],
        )
        for kind, own in found.items()
    ]


def _rows_at(parts: Parts[Labelled], places: tuple[int, ...]) -> dict[int, tuple[int, str]]:
    """For each place, its row's number and the start of its texts."""

    def in_part(data: Labelled) -> dict[int, tuple[int, str]]:
        at = np.flatnonzero(np.isin(data.places, places))
        texts = zip(*(data.text(field, at) for field in data.texts), strict=True)
        return {
            int(place): (
                int(data.source.first_row + row),
                " | ".join(quoted(text, 0, 160) for text in own),
            )
            for place, row, own in zip(data.places[at], data.rows[at], texts, strict=True)
        }

    return parts.total(in_part, dict.__or__)
