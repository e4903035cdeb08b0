"""A labelled data set: its usable rows, classes and groups."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.parts import Parts
from tellword.stats.folds import codes, joint_keys
from tellword.tables.choice_columns import ChoiceColumns
from tellword.tables.grouping import Grouping, group_rows, text_keys
from tellword.tables.label_lists import TIE
from tellword.tables.labels import Classes, find_classes
from tellword.tables.messages import read_as_text
from tellword.tables.missing.marks import (
    is_blank,
    is_empty_text,
    is_missing,
    is_missing_class,
    is_program_mark,
    is_unlabelled,
)
from tellword.tables.numbers import numeric_share
from tellword.tables.pages import Column
from tellword.tables.reading import check_text_size
from tellword.tables.rows import RowCounts, RowFilter
from tellword.tables.scales import known_mark, read_numbers
from tellword.tables.table import Table
from tellword.tables.undeclared_codes import refuse_undeclared_codes

_RARE_CLASS = 10


@dataclass(frozen=True)
class Items:
    """`Labelled.facts` has, for each option, its `item` (a row of `table`) and its `place`."""

    table: Table  # As the user gave it.
    columns: ChoiceColumns
    coding: str | None  # How the answer names an option, if there is an answer column.
    are_dialogues: bool  # Whether the options' plain texts start with their prompt.
    prompts: Column  # For each row of `table`.
    kind: str = "preference"  # Or benchmark, where one option is right for a question.

    @property
    def has_order(self) -> bool:
        return self.columns.answer is not None


@dataclass
class Labelled:
    table: Table
    texts: dict[str, Column]  # Of all rows, by the training set's column names, as are `keys`.
    bytes: np.ndarray  # Of each used row's texts.
    keys: dict[str, np.ndarray]
    rows: np.ndarray  # The row number in the table of each row that is used.
    labels: dict[str, np.ndarray]  # For each label column, the class of each row that is used.
    classes: dict[str, Classes]
    grouping: Grouping
    accounting: RowCounts
    notices: list[Notice]
    # In a choice task each row here is one option. `facts` then has numbers about each option, by
    # name, and `accounting` counts the items.
    facts: dict[str, np.ndarray] = field(default_factory=dict)
    items: Items | None = None
    # Where these are only some of a data set's usable rows, their places among all of them.
    in_whole: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def places(self) -> np.ndarray:
        return np.arange(len(self)) if self.in_whole is None else self.in_whole

    @property
    def parts(self) -> Parts["Labelled"]:
        return Parts([self])

    @property
    def source_rows(self) -> np.ndarray:
        """For each row here, the number of its row in `source`."""
        return self.facts["item"] if self.items else self.rows

    @property
    def joint_keys(self) -> np.ndarray:
        """The same for rows that have the same texts."""
        return joint_keys(list(self.keys.values()))

    @property
    def source(self) -> Table:
        """The table that the user gave."""
        return self.items.table if self.items else self.table

    def subset(self, places: np.ndarray) -> "Labelled":
        """Some of the rows that are used. `accounting` still tells of the whole table."""
        clusters, units = (codes(c[places]) for c in (self.grouping.clusters, self.grouping.units))
        return replace(
            self,
            bytes=self.bytes[places],
            keys={name: keys[places] for name, keys in self.keys.items()},
            rows=self.rows[places],
            labels={column: y[places] for column, y in self.labels.items()},
            facts={name: values[places] for name, values in self.facts.items()},
            grouping=replace(self.grouping, clusters=clusters, units=units),
            in_whole=None,
        )

    def column(self, name: str) -> pl.Series:
        return self.table[name].gather(self.rows)

    def text(self, field: str, places: np.ndarray) -> pl.Series:
        """Of some of the rows that are used."""
        return self.texts[field].gather(self.rows[places]).fill_null("").alias(field)


def label_rows(
    table: Table, fields: list[str], labels: Mapping[str, Classes | str], group: str | None
) -> Labelled:
    """The rows that have a text, and a usable value in every label column.

    `labels` gives each column the classes of the training set or, in the training set itself,
    the kind of label. The notices are about the rows and labels; the table holds its own.
    """
    rows, sizes = rows_with_text(table, fields, list(labels))
    classes, notices = settle_labels(rows, labels)
    data = kept_rows(rows, sizes, fields, classes)
    grouping = group_rows(len(data), data.keys, rows.kept(table.column(group)) if group else None)
    return replace(data, grouping=grouping, notices=notices + grouping_notices(grouping, labels))


def grouping_notices(grouping: Grouping, labels: Mapping[str, Classes | str]) -> list[Notice]:
    """How a test set is grouped is not worth a note."""
    return grouping.notices if any(isinstance(known, str) for known in labels.values()) else []


def rows_with_text(
    table: Table, fields: list[str], labels: list[str]
) -> tuple[RowFilter, np.ndarray]:
    """Also the bytes of each row's texts."""
    columns = [table.column(name) for name in fields]
    for column in columns:
        read_as_text(table, column)
    sizes = np.stack([check_text_size(table, column) for column in columns]).sum(0, np.uint32)
    rows = RowFilter(table)
    rows.drop_non_data([*columns, *map(table.column, labels)])
    rows.drop("empty text", np.all([table[c].map(is_empty_text) for c in columns], axis=0))
    return rows, sizes


def settle_labels(
    rows: RowFilter, labels: Mapping[str, Classes | str]
) -> tuple[dict[str, Classes], list[Notice]]:
    """Drop the rows whose label is of no use, and find the classes of the others."""
    unseen = [
        notice
        for name, known in labels.items()
        for notice in _drop_unusable(rows, rows.table[name].whole(), known)
    ]
    classes, notices = {}, rows.own_notices() + unseen
    for name, known in labels.items():
        if not isinstance(known, str):
            classes[name] = known
            continue
        classes[name], found = _classes(rows, name, known)
        notices += found + _rare_classes(rows, name, classes[name])
        if len(labels) > 1:
            classes[name].names = [f"{name}={value}" for value in classes[name].names]
    return classes, notices


def kept_rows(
    rows: RowFilter, sizes: np.ndarray, fields: list[str], classes: dict[str, Classes]
) -> Labelled:
    """They are not grouped yet."""
    table, used = rows.table, np.flatnonzero(rows.keep)
    texts = {name: table[name] for name in fields}
    keys = {name: column.map(text_keys)[rows.keep] for name, column in texts.items()}
    y = {name: own.codes(rows.kept(table.column(name))) for name, own in classes.items()}
    return Labelled(
        table, texts, sizes[used], keys, used, y, classes, Grouping.of_no_rows(), rows.summary(), []
    )


def _classes(rows: RowFilter, name: str, kind: str) -> tuple[Classes, list[Notice]]:
    table = rows.table
    refuse_undeclared_codes(table, name, kind == "number", rows.weights)
    if kind == "number":
        read_numbers(table, name, rows.keep)  # A refusal from here names the table's own rows.
    classes, notices = find_classes(
        rows.kept(name), kind, known_mark(table, name), rows.kept_weights
    )
    classes.accept_ids(table.value_labels.get(name, {}))
    if classes.cuts is not None:
        refuse_undeclared_codes(table, name, True, rows.weights)
        read_numbers(table, name, rows.keep)
        table.record(name, "numbers, cut into bands")
    elif name not in table.detected.get("columns", {}):
        table.record(name, "classes")
    return classes, notices


def _drop_unusable(rows: RowFilter, labels: pl.Series, known: Classes | str) -> list[Notice]:
    rows.drop("empty label", is_blank(labels))
    rows.drop("no label (-)", is_unlabelled(labels))
    rows.drop("tied answers", labels.eq_missing(TIE))
    values = labels.unique()
    is_numeric = known == "number" or (isinstance(known, Classes) and known.cuts is not None)
    if is_numeric or (known == "auto" and len(values) > 12 and numeric_share(values) == 1):
        rows.drop("empty label", is_missing(labels))
    if isinstance(known, str):
        rows.drop("empty label", is_missing_class(labels.set(pl.Series(~rows.keep), None)))
        return []
    is_new = np.zeros(len(labels), bool)
    is_new[rows.keep] = known.codes(labels.filter(rows.keep)) < 0
    rows.drop("empty label", is_new & is_program_mark(labels).to_numpy())
    if not (is_new := is_new & rows.keep).any():
        return []
    message = (
        f"{rows.table.name} has classes that the training data lacks: "
        f"{listing(labels.filter(is_new).unique().sort())}."
    )
    if is_new.sum() == rows.keep.sum():
        raise TellwordError(f"{message} Spell them as in training: {listing(known.names)}.")
    rows.drop("class not in the training data", is_new)
    return [Notice("unseen-class", message + " Their rows are not scored.")]


def _rare_classes(rows: RowFilter, name: str, classes: Classes) -> list[Notice]:
    sizes = np.bincount(classes.codes(rows.kept(name)), rows.kept_weights)
    rare = [classes.names[c] for c in np.flatnonzero(sizes < _RARE_CLASS)]
    message = f"Fewer than {_RARE_CLASS} rows have the class {listing(rare)}: too few to judge it."
    return [Notice("rare-class", message)] if rare else []
