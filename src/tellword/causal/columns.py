"""From columns of text to a treatment, an outcome and covariates, or to a clear refusal."""

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.causal.question import Question
from tellword.options.declaring import as_list
from tellword.stats.scaling import standardised
from tellword.tables.grouping import value_codes
from tellword.tables.rows import RowFilter
from tellword.tables.values import (
    canonical,
    is_blank,
    is_missing_number,
    numeric_share,
    parse_numbers,
)

_PAIRS = [("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y")]
_MOST_LEVELS = 100


def _spellings(column: pl.Series) -> dict[str, str]:
    """Each canonical value, and its commonest spelling."""
    counts = sorted(
        column.drop_nulls().value_counts(name="count\0").iter_rows(), key=lambda e: e[::-1]
    )
    return {canonical(value): value.strip() for value, _ in counts}


def _equals(column: pl.Series, key: str) -> np.ndarray:
    same = [value for value in column.drop_nulls().unique() if canonical(value) == key]
    return column.is_in(pl.Series(same, dtype=pl.String).implode()).fill_null(False).to_numpy()


def _yes_no(keys: set[str]) -> set[str] | None:
    """The keys that mean yes, if all keys mean yes or no."""
    noes, yeses = (set(side) for side in zip(*_PAIRS, strict=True))
    return keys & yeses if keys <= noes | yeses else None


def _is_any(column: pl.Series, keys: set[str]) -> np.ndarray:
    return sum((_equals(column, key) for key in keys), np.zeros(len(column)))


def _key(flag: str, value: object, column: pl.Series, names: dict[str, str]) -> str:
    if (key := canonical(str(value))) not in names:
        raise TellwordError(
            f"--{flag} is {value!r}, but {column.name!r} holds {listing(sorted(names.values()))}."
        )
    return key


def read_treatment(
    rows: RowFilter, name: str, treated: object, control: object
) -> tuple[np.ndarray, list[str]]:
    """1 for the treated, and the names of the control and treated levels."""
    column = rows.table.frame[name]
    missing = is_missing_number(column)
    # "None" can be an arm. It is a missing value only beside two other levels.
    is_two = len(_spellings(column.filter(~missing))) == 2 and control is None
    rows.drop("missing treatment", missing if is_two else is_blank(column))
    names = _spellings(rows.kept(name))
    if treated is not None and control is not None:
        pair = {_key("treated", treated, column, names), _key("control", control, column, names)}
        rows.drop("other treatment level", _is_any(column, pair) == 0)
        names = {key: names[key] for key in pair}
    yes = _yes_no(set(names)) if treated is None else {_key("treated", treated, column, names)}
    levels = 2 if treated is None and yes and yes != set(names) else len(names)
    if levels != 2:
        cure = (
            "Name two of them with --treated and --control."
            if levels > 2
            else "Give rows of both arms."
        )
        raise TellwordError(
            f"A treatment needs two levels, but {name!r} has {levels:,}: "
            f"{listing(sorted(names.values()), 6)}. {cure}"
        )
    if not yes or yes == set(names):
        raise TellwordError(
            f"{name!r} holds {listing(sorted(names.values()))}. Say which is the treatment "
            "with --treated."
        )
    return _is_any(column, yes), [names[min(set(names) - yes)], names[min(yes)]]


def read_outcome(rows: RowFilter, name: str, positive: object) -> np.ndarray:
    column = rows.table.frame[name]
    rows.drop(
        "missing outcome", is_missing_number(column) if positive is None else is_blank(column)
    )
    values = rows.kept(name)
    if positive is not None:
        return _is_any(column, {_key("positive", positive, column, _spellings(values))})
    if values.n_unique() <= 20 and numeric_share(values) < 1:
        names = _spellings(values)
        if (yes := _yes_no(set(names))) is not None:
            return _is_any(column, yes)
        if numeric_share(values) == 0:
            raise TellwordError(
                f"The outcome {name!r} is not numeric: it holds "
                f"{listing(sorted(names.values()), 6)}. "
                "Give a column of numbers, or name the value that counts as 1 with --positive."
            )
    return read_numbers(rows, name)


def read_numbers(rows: RowFilter, name: str) -> np.ndarray:
    """For all rows of the table, with NaN in those that are left out."""
    return parse_numbers(rows.table.frame[name].set(pl.Series(~rows.keep), None))


def is_numeric(column: pl.Series) -> bool:
    """A few words among many numbers are mistakes to report, not categories."""
    return numeric_share(column) >= 0.9


def encode_covariates(
    rows: RowFilter, names: list[str], categorical: list[str]
) -> tuple[np.ndarray, list[str], list[Notice]]:
    """The matrix for the rows that are kept, and the covariate that each column comes from."""
    blocks, sources, notices = [np.zeros((rows.keep.sum(), 0))], [], []
    for name in names:
        values = rows.kept(name)
        if name not in categorical and is_numeric(values):
            block = standardised(read_numbers(rows, name)[rows.keep, None])
        else:
            keys = values.fill_null("").replace_strict(
                {v: canonical(v) for v in values.fill_null("").unique()}
            )
            _, codes, sizes = np.unique(keys.to_numpy(), return_inverse=True, return_counts=True)
            if len(sizes) > max(_MOST_LEVELS, len(values) / 2):
                raise TellwordError(
                    f"The covariate {name!r} has {len(sizes):,} different values, like an id or a "
                    "text. Give it as --text, --group or --within, or leave it out."
                )
            block = (codes[:, None] == np.argsort(-sizes, kind="stable")[:_MOST_LEVELS]) * 1.0
            block = block[:, :1] if len(sizes) == 2 else block
            if len(sizes) > _MOST_LEVELS:
                message = (
                    f"Only the {_MOST_LEVELS} commonest values of {name!r} are adjusted for. Try "
                    "--within."
                )
                notices.append(Notice("levels-merged", message))
            if empty := int(is_blank(values).sum()):
                message = f"{empty:,} rows have no {name!r}. They form a category of their own."
                notices.append(Notice("missing-category", message))
        blocks.append(block)
        sources += [name] * block.shape[1]
    return np.hstack(blocks), sources, notices


def drop_incomplete(rows: RowFilter, q: Question, t: np.ndarray) -> np.ndarray:
    """Returns the sampling weights."""
    frame = rows.table.frame
    for name in [*q.covariate, *as_list(q.by)]:
        if name not in q.categorical and is_numeric(rows.kept(name)):
            rows.drop("missing covariate", is_missing_number(frame[name]))
    w = np.ones(len(frame))
    if q.weight:
        rows.drop("missing weight", is_missing_number(frame[q.weight]))
        w = read_numbers(rows, q.weight)
        if (w < 0).any():
            raise TellwordError(
                f"Row {int(np.argmax(w < 0)):,} of {q.weight!r} is negative. Weights cannot be."
            )
        rows.drop("zero weight", w == 0)
    if q.within:
        rows.drop("missing block", is_blank(frame[q.within]))
        blocks = value_codes(frame[q.within])
        treated, controls = (np.bincount(blocks, rows.keep & (t == arm)) for arm in (1, 0))
        rows.drop("block with one arm", (treated * controls == 0)[blocks])
    return w
