"""From a column of labels as people typed them to classes."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.tables import limits
from tellword.tables.missing.marks import (
    is_program_mark,
)
from tellword.tables.numbers import parse_numbers
from tellword.tables.table import fold
from tellword.tables.values import canonical, commonest_spellings, number_or_none

_FEW_VALUES = 10


@dataclass
class Classes:
    """Class names in sorted order, and the code of each label's canonical form."""

    names: list[str]
    code_of: dict[str, int]
    cuts: np.ndarray | None = None  # Where a numeric label was cut into bands.
    mark: str | None = None  # The decimal mark of such a label, where its values leave it open.

    def codes(self, labels: pl.Series) -> np.ndarray:
        """Each label's class, or -1 for one that is unknown."""
        if self.cuts is not None:
            return np.searchsorted(self.cuts, parse_numbers(labels, self.mark)).astype(np.int32)
        known = {value: self.code_of.get(canonical(value), -1) for value in labels.unique()}
        return labels.replace_strict(known, return_dtype=pl.Int32).to_numpy()

    def find(self, name: str) -> int | None:
        return self.names.index(name) if name in self.names else self.code_of.get(canonical(name))

    def accept_ids(self, names: Mapping[Any, str]) -> None:
        """Let the id that a source stores for a class stand for it too, as in predictions."""
        if not any(number_or_none(key) is not None for key in self.code_of):
            codes = {str(key): self.code_of.get(canonical(name)) for key, name in names.items()}
            self.code_of |= {key: code for key, code in codes.items() if code is not None}


def find_classes(
    labels: pl.Series,
    kind: str = "auto",
    mark: str | None = None,
    weights: np.ndarray | None = None,
) -> tuple[Classes, list[Notice]]:
    """`kind` is classes, number, or auto to decide from the values.

    `weights` say how many rows each label stands for. They play no part in the bands of a number.
    """
    column, each = labels.name, np.ones(len(labels), int) if weights is None else weights
    frame = pl.DataFrame({"value": labels, "rows": each})
    counts, rows = frame.group_by("value").sum().sort("value"), int(each.sum())
    if kind == "number" or (kind == "auto" and _look_like_scores(counts["value"], rows, mark)):
        return _bands(labels, mark)
    if len(counts) > max(_FEW_VALUES, rows / 2):
        raise TellwordError(
            f"{column!r} has {len(counts):,} different values in {rows:,} rows, so it "
            "looks like an id or a text. Give the column of classes as --label, or add "
            "--label-kind number if it holds scores."
        )
    if len(counts) > limits.CLASSES:
        raise TellwordError(
            f"{column!r} has {len(counts):,} classes, past the limit of {limits.CLASSES:,}. "
            "Merge the rare ones, or add --label-kind number if it holds scores."
        )
    spellings = commonest_spellings(counts.iter_rows())
    if len(spellings) < 2:
        raise TellwordError(
            f"{column!r} has only one class, {listing(counts['value'], 1)}. An audit needs at "
            "least two. If this is part of a file sorted by label, give the whole file."
        )
    keys = sorted(spellings, key=lambda key: (number_or_none(key) or 0, key))
    names = [spellings[key] for key in keys]
    notices = []
    if len(keys) < len(counts):
        kept = set(names)
        others = [value for value in counts["value"] if value not in kept]
        message = f"In {column!r}, {listing(others)} joined the class that is spelled alike."
        notices.append(Notice("labels-merged", message))
    if kind == "auto" and all(number_or_none(key) is not None for key in keys):
        notices += _doubts_about_codes(column, keys)
    elif marks := pl.Series(names).filter(is_program_mark(pl.Series(names))).to_list():
        message = (
            f"Took {listing(marks)} in {column!r} as a class. If it means no label, add "
            f"--missing {shlex.quote(f'{column}={marks[0]}')}."
        )
        notices.append(Notice("missing-category", message))
    return Classes(names, {key: code for code, key in enumerate(keys)}), notices


def _doubts_about_codes(column: str, keys: list[str]) -> list[Notice]:
    if len(keys) > _FEW_VALUES:
        message = (
            f"Took the {len(keys)} numbers in {column!r} as classes. If they are scores, add "
            "--label-kind number."
        )
        return [Notice("numbers-as-classes", message)]
    if keys[:3] == ["-1", "0", "1"]:
        message = f"Took -1 in {column!r} as a class. If it means no label, add --missing -1."
        return [Notice("numbers-as-classes", message)]
    return []


def _look_like_scores(values: pl.Series, rows: int, mark: str | None) -> bool:
    """Fractions are scores. Whole numbers are class codes or ids, unless spread like counts."""
    if len(values) <= _FEW_VALUES:
        return False
    try:
        numbers = np.unique(parse_numbers(values, mark))
    except TellwordError:
        return False
    is_spread = 100 < len(numbers) < 0.9 * rows and np.ptp(numbers) > 1.5 * len(numbers)
    return len(numbers) > _FEW_VALUES and bool((numbers % 1).any() or is_spread)


def _bands(labels: pl.Series, mark: str | None) -> tuple[Classes, list[Notice]]:
    numbers = parse_numbers(labels, mark)
    values = np.unique(numbers)
    if len(values) < 2:
        raise TellwordError(f"{labels.name!r} has only one value. An audit needs at least two.")
    cuts = np.unique(np.minimum(np.quantile(numbers, [1 / 3, 2 / 3], method="lower"), values[-2]))
    names = ["low", "high"] if len(cuts) == 1 else ["low", "middle", "high"]
    bands = ", ".join(f"{name} up to {cut:g}" for name, cut in zip(names, cuts, strict=False))
    message = (
        f"{labels.name!r} is numeric, so it was cut into bands of about equal size: {bands}, "
        "high above that. To keep each value as a class, add --label-kind classes."
    )
    code_of = {fold(name): code for code, name in enumerate(names)}
    return Classes(names, code_of, cuts, mark), [Notice("numeric-label", message)]
