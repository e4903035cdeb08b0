"""Answers that a labelling tool keeps in its export, though their status makes them void.

Argilla has a `status` of `draft` or `discarded`, Label Studio has `was_cancelled`, and Prodigy has
an `answer` of `reject` or `ignore`. The status stands in the answer's own record, in a column
beside the answers, or in a column for the whole row.
"""

from functools import partial
from typing import Any

import numpy as np
import polars as pl

from tellword.tables.cells import nested_value, string_column
from tellword.tables.table import Table, fold

# For each key, the values that void an answer, and the others that the tool writes.
_STATUSES = {
    "status": (
        {"draft", "discarded"},
        set("submitted pending completed validated default".split()),
    ),
    "was_cancelled": ({"true", "1"}, {"false", "0"}),
    "answer": ({"reject", "ignore"}, {"accept"}),
}
_HAS_STATUS = rf"""["'](?:{"|".join(_STATUSES)})["']:"""
_IN_RECORD = "(?i)" + "|".join(
    rf"""["']{key}["']: *["']?(?:{"|".join(void)})\b""" for key, (void, _) in _STATUSES.items()
)


def holds_statuses(table: Table, name: str) -> bool:
    """Whether `drop_void_answers` may find work in rows beyond this sample of a table."""
    in_records = table[table.source_of(name)].whole().str.contains(_HAS_STATUS).any()
    return in_records or _beside(table, name) is not None


def void_rows(table: Table, names: list[str]) -> np.ndarray:
    """The rows that a status voids, and those that it left with no answer in a named column."""
    void = np.zeros(len(table), bool)
    for column in (own for own in table.columns if fold(own) in _STATUSES):
        voiding, valid = _STATUSES[fold(column)]
        if column in names:  # Prodigy's accept and reject are then the classes.
            voiding, valid = voiding & {"ignore"}, valid | voiding
        # A column with any other value, such as the status `published`, is the user's own.
        if all(
            _is_among(voiding | valid, part.drop_nulls()).all() for part in table[column].parts()
        ):
            void |= table[column].map(partial(_is_among, voiding))
    for name in names:
        void |= table.voided.get(name, False)
        if name in table.derived:  # One tag of a column of answers.
            void |= table.voided.get(table.derived[name][0], False)
    return void


def _is_among(statuses: set[str], cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().str.to_lowercase().is_in(list(statuses)).fill_null(False)


def drop_void_answers(table: Table, name: str) -> None:
    """Take them out of what is read from a column, and keep other people's answers to the row."""
    source = table.source_of(name)
    has_any = table[source].map(lambda cells: cells.str.contains(_IN_RECORD).fill_null(False))
    if (beside := _beside(table, name)) is not None:
        has_any |= table[beside].map(_has_void_status)
    if not has_any.any() or fold(name).rpartition(".")[2] in _STATUSES:
        return  # A status can itself be the label.

    def without_void(cells: pl.Series, statuses: pl.Series | None = None) -> pl.Series:
        listed = [None] * len(cells) if statuses is None else map(nested_value, statuses)
        return string_column("", map(_valid_answers, map(nested_value, cells), listed))

    table.rewrite(source, without_void, *filter(None, [beside]))
    table.derive_again(source)
    is_left_empty = table[name].map(lambda cells: cells.is_null())
    table.voided[name] = has_any & is_left_empty


def _beside(table: Table, name: str) -> str | None:
    """Argilla's flattened records have `QUESTION.responses.status` beside `QUESTION.responses`."""
    return next((own for own in table.columns if fold(own) == fold(f"{name}.status")), None)


def _has_void_status(cells: pl.Series) -> pl.Series:
    return cells.str.contains("(?i)" + "|".join(_STATUSES["status"][0])).fill_null(False)


def _valid_answers(value: Any, status: Any = None) -> Any:
    """None where nothing is left."""
    if _is_void("status", status):
        return None
    if isinstance(value, dict):
        is_void = any(_is_void(key, own) for key, own in value.items())
        return None if is_void else {key: _valid_answers(own) for key, own in value.items()}
    if isinstance(value, list) and value:
        is_parallel = isinstance(status, list) and len(status) == len(value)
        each = map(_valid_answers, value, status if is_parallel else [status] * len(value))
        return [answer for answer in each if answer is not None] or None
    return value


def _is_void(key: str, value: Any) -> bool:
    return key in _STATUSES and str(value).lower() in _STATUSES[key][0]
