"""Whether a treatment's column holds two arms, several arms or a dose, and its values."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from tellword.base.errors import Notice, TellwordError, listing
from tellword.causal import columns
from tellword.causal.columns import is_any, named_level, spellings_of, yes_keys
from tellword.causal.problem import FEWEST_GROUPS_IN_ARM, FEWEST_IN_ARM, Problem
from tellword.causal.question import Question
from tellword.causal.reading import read_two_levels
from tellword.causal.refusals import check_varies_in_blocks
from tellword.tables import scales
from tellword.tables.levels import merged_spellings
from tellword.tables.missing.marks import (
    is_missing,
    is_missing_category,
    is_program_mark,
)
from tellword.tables.rows import RowFilter
from tellword.tables.values import canonical, number_or_none

Kind = Literal["two-arms", "arms", "dose"]
_FEW_NUMBERS = 4  # Up to this many different numbers are taken for the codes of arms.
_MOST_ARMS = 100
_MOST_CODES = 20  # More different numbers than this are taken for a dose without a note.
_CONTROL_NAMES = ("control", "ctrl", "placebo", "baseline", "untreated", "none", "no", "0")


@dataclass
class Treatment:
    name: str
    values: np.ndarray  # For all rows of the table: the dose, or the number of the arm.
    levels: list[str]  # The control comes first. A dose has none.

    @property
    def kind(self) -> Kind:
        return "arms" if len(self.levels) > 2 else "two-arms" if self.levels else "dose"


def kind_of(rows: RowFilter, q: Question, name: str) -> Kind:
    """A column that could be read either way gets a note, with the flag for the other way."""
    column, (treated, control) = rows.kept(name), _named_levels(rows, q, name)
    is_numeric = scales.scale_of(rows.table, name, rows.keep).kind == "number"
    if q.options.estimand == "slope" and (is_numeric or q.treatment):
        return "dose"
    keys = set(spellings_of(column.filter(~is_missing(column))))
    if treated is not None:
        return "two-arms"
    if len(keys) <= 2 or yes_keys(keys):
        # "None" beside "low" and "high" is an arm, unless the user has named another control.
        is_control = control is None or canonical(str(control)) == "none"
        has_none = is_control and "none" in spellings_of(column) and len(keys) == 2
        return "arms" if has_none and not yes_keys(keys) else "two-arms"
    if not is_numeric or name in q.categorical or control is not None:
        return "arms"
    if len(keys) <= _FEW_NUMBERS:
        _note(rows, name, f"{len(keys)} arms. If its numbers are amounts, add --estimand slope")
        return "arms"
    if len(keys) <= _MOST_CODES:
        _note(
            rows,
            name,
            f"a dose. To compare its {len(keys)} values as arms, add --categorical {name}",
        )
    return "dose"


def _note(rows: RowFilter, name: str, reading: str) -> None:
    rows.table.notices.append(Notice("treatment-read", f"Read {name!r} as {reading}."))


def _named_levels(rows: RowFilter, q: Question, name: str) -> tuple[object, object]:
    """`--treated` and `--control`. Of several columns, they are for those that hold the level."""
    given = q.options.treated, q.options.control
    if q.treatment or given == (None, None):
        return given
    held = {other: spellings_of(rows.kept(other)) for other in q.treatments}
    for flag, level in zip(("treated", "control"), given, strict=True):
        if level is not None and not any(canonical(str(level)) in keys for keys in held.values()):
            raise TellwordError(f"--{flag} is {level!r}, but none of {listing(held)} holds that.")
    is_of_arms = len(held[name]) <= _MOST_CODES or not any(map(number_or_none, held[name]))
    treated, control = (
        v if is_of_arms and canonical(str(v)) in held[name] else None for v in given
    )
    return treated, control


def read_treatment(rows: RowFilter, q: Question, name: str, kind: Kind) -> Treatment:
    treated, control = _named_levels(rows, q, name)
    if kind == "two-arms":
        return Treatment(name, *read_two_levels(rows, name, treated, control))
    column = rows.table[name].whole()
    if kind == "dose":
        rows.drop("missing treatment", is_missing(column))
        return Treatment(name, np.nan_to_num(columns.read_numbers(rows, name)), [])
    is_numeric = scales.scale_of(rows.table, name, rows.keep).kind == "number"
    is_left_out = is_missing(column) if is_numeric else is_missing_category(column)
    if len(typed := column.filter(is_left_out & ~is_program_mark(column))):
        marks = f"{listing(typed.unique().sort(), 3)} in {len(typed):,} rows"
        _note(rows, name, f"arms, and {marks} as missing. If that is an arm, rename it")
    rows.drop("missing treatment", is_left_out)
    names = spellings_of(rows.kept(name))
    if len(names) > _MOST_ARMS:
        raise TellwordError(
            f"{name!r} has {len(names):,} levels ({listing(sorted(names.values()), 4)}), and at "
            f"most {_MOST_ARMS} arms can be compared. Name two with --treated and --control or, "
            "for amounts, give --estimand slope."
        )
    keys = sorted(names, key=lambda key: (number_or_none(key) or 0, key))
    first = _control(rows, name, names, keys, control)
    keys = [first, *(key for key in keys if key != first)]
    rows.table.notices += merged_spellings(rows.kept(name))
    rows.table.record(name, f"{len(keys)} arms")
    values = sum(number * is_any(column, {key}) for number, key in enumerate(keys))
    return Treatment(name, np.asarray(values), [names[key] for key in keys])


def _control(
    rows: RowFilter, name: str, names: dict[str, str], keys: list[str], given: object
) -> str:
    if given is not None:
        return named_level("control", given, rows, name, names)
    key = next((key for key in _CONTROL_NAMES if key in names), keys[0])
    if key != "control":
        _note(rows, name, f"arms with {names[key]!r} as the control. Choose another with --control")
    return key


def check_treatment(treatment: Treatment, problem: Problem, rows: np.ndarray, q: Question) -> None:
    """`rows` are the problem's row numbers in the table."""
    values, name = treatment.values[rows], treatment.name
    if problem.blocks is not None:
        check_varies_in_blocks(name, str(q.within), values, problem.blocks)
    if not treatment.levels:
        return _check_dose(name, values, problem)
    arms = [values == arm for arm in range(len(treatment.levels))]
    sizes = [int(arm.sum()) for arm in arms]
    groups = [len(np.unique(problem.grouping.units[arm])) for arm in arms]
    unit = f"groups ({problem.grouping.column or 'distinct texts'})"
    for counts, least, noun in (
        (sizes, FEWEST_IN_ARM, "rows"),
        (groups, FEWEST_GROUPS_IN_ARM, unit),
    ):
        if min(counts) < least:
            listed = sorted(zip(counts, treatment.levels, strict=True))
            raise TellwordError(
                f"Each arm of {name!r} needs at least {least} {noun}, but "
                + ", ".join(f"{level[:40]!r} has {count:,}" for count, level in listed[:12])
                + ". Merge or leave out the small ones, or name two with --treated and --control."
            )
    return None


def _check_dose(name: str, values: np.ndarray, problem: Problem) -> None:
    doses, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    others = places != counts.argmax()
    groups = len(np.unique(problem.grouping.units[others]))
    if (
        others.sum() < FEWEST_IN_ARM
        or len(values) < 2 * FEWEST_IN_ARM
        or groups < FEWEST_GROUPS_IN_ARM
    ):
        raise TellwordError(
            f"A slope needs {2 * FEWEST_IN_ARM} rows, with {FEWEST_IN_ARM} rows in "
            f"{FEWEST_GROUPS_IN_ARM} groups away from the commonest dose. Of {len(values):,} rows, "
            f"{others.sum():,} in {groups:,} groups have another {name!r} than "
            f"{doses[counts.argmax()]:g}."
        )
