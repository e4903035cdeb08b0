"""From columns of text to a treatment, an outcome and covariates, or to a clear refusal."""

from dataclasses import replace

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.causal.question import Question
from tellword.causal.refusals import check_varies_in_blocks
from tellword.options.declaring import as_list
from tellword.stats.regression import Residualiser
from tellword.stats.scaling import standardised
from tellword.tables import scales
from tellword.tables.grouping import value_codes
from tellword.tables.levels import merged_spellings
from tellword.tables.missing.marks import (
    is_blank,
    is_empty_text,
    is_missing,
    is_missing_category,
)
from tellword.tables.numbers import numeric_share
from tellword.tables.rows import RowFilter
from tellword.tables.scales import CATEGORY, Scale
from tellword.tables.table import Table
from tellword.tables.values import canonical, example

_PAIRS = [("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y")]
# The reasons for which a row can be dropped that has both a treatment and an outcome.
FOR_OTHER_CELLS = ("empty text", "missing covariate", "missing mediator")
_MOST_LEVELS, _MOST_COUNTED = 100, 2_000_000
_CLEAR = 2.5  # Standard errors.


def spellings_of(column: pl.Series) -> dict[str, str]:
    """Each canonical value, and its commonest spelling."""
    counts = sorted(
        column.drop_nulls().value_counts(name="count\0").iter_rows(), key=lambda e: e[::-1]
    )
    return {canonical(value): value.strip() for value, _ in counts}


def _equals(column: pl.Series, key: str) -> np.ndarray:
    same = [value for value in column.drop_nulls().unique() if canonical(value) == key]
    return column.is_in(pl.Series(same, dtype=pl.String).implode()).fill_null(False).to_numpy()


def yes_keys(keys: set[str]) -> set[str] | None:
    """The keys that mean yes, if all keys mean yes or no."""
    noes, yeses = (set(side) for side in zip(*_PAIRS, strict=True))
    return keys & yeses if keys <= noes | yeses else None


def is_any(column: pl.Series, keys: set[str]) -> np.ndarray:
    return sum((_equals(column, key) for key in keys), np.zeros(len(column)))


def named_level(flag: str, value: object, rows: RowFilter, name: str, names: dict[str, str]) -> str:
    """The level that a flag names, by its label or by the code that the source stores for it."""
    key = canonical(str(value))
    labels = {str(code): label for code, label in rows.table.value_labels.get(name, {}).items()}
    if key not in names and (key := canonical(labels.get(key, key))) not in names:
        raise TellwordError(
            f"--{flag} is {value!r}, but {name!r} holds {listing(sorted(names.values()))}."
        )
    return key


def read_treatment(
    rows: RowFilter, name: str, treated: object, control: object
) -> tuple[np.ndarray, list[str]]:
    """1 for the treated, and the names of the control and treated levels."""
    column = rows.table[name].whole()
    missing = is_missing(column)
    # A mark such as "None" can be an arm. It is a missing value only beside two other levels.
    is_two = len(spellings_of(column.filter(~missing))) == 2 and control is None
    rows.drop("missing treatment", missing if is_two else is_blank(column))
    names = spellings_of(rows.kept(name))
    if treated is not None and control is not None:
        pair = {
            named_level("treated", treated, rows, name, names),
            named_level("control", control, rows, name, names),
        }
        rows.drop("other treatment level", is_any(column, pair) == 0)
        names = {key: names[key] for key in pair}
    yes = (
        yes_keys(set(names))
        if treated is None
        else {named_level("treated", treated, rows, name, names)}
    )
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
    rows.table.record(name, "two levels")
    return is_any(column, yes), [names[min(set(names) - yes)], names[min(yes)]]


def read_outcome(rows: RowFilter, name: str, positive: object) -> np.ndarray:
    column = rows.table[name].whole()
    if positive is not None:
        return _is_positive(rows, column, positive)
    rows.drop("missing outcome", is_missing(column))
    values = rows.kept(name)
    if values.n_unique() <= 20 and numeric_share(values) < 1:
        names = spellings_of(values)
        if (yes := yes_keys(set(names))) is not None:
            rows.table.record(name, "yes or no")
            return is_any(column, yes)
        if numeric_share(values) == 0:
            raise TellwordError(
                f"The outcome {name!r} is not numeric: it holds "
                f"{listing(sorted(names.values()), 6)}. "
                "Give a column of numbers, or name the value that counts as 1 with --positive."
                + scales.codes_hint(rows.table, name)
            )
    return read_numbers(rows, name)


def _is_positive(rows: RowFilter, column: pl.Series, positive: object) -> np.ndarray:
    """A missing value is left out, and never counted as a 0."""
    key = named_level("positive", positive, rows, column.name, spellings_of(rows.kept(column.name)))
    is_positive, answers = is_any(column, {key}), column.filter(~is_missing(column))
    has_words = numeric_share(answers) < 1 and yes_keys(set(spellings_of(answers))) is None
    missing = is_missing_category(column) if has_words else is_missing(column)
    rows.drop("missing outcome", missing & pl.Series(is_positive == 0))
    rows.table.record(column.name, f"1 for {positive}, and 0 for any other value")
    return is_positive


def read_numbers(rows: RowFilter, name: str) -> np.ndarray:
    """For all rows of the table, with NaN in those that are left out."""
    return scales.read_numbers(rows.table, name, rows.keep)


def _covariate_scale(rows: RowFilter, name: str, categorical: list[str]) -> Scale:
    """It is kept, since dropping the rows with a missing value must not change the decision."""
    if name not in rows.scales:
        scale = CATEGORY if name in categorical else scales.scale_of(rows.table, name, rows.keep)
        column = scales.kept_cells(rows.table, name, rows.keep)
        if scale != CATEGORY and (strays := scale.strays(column)).any():
            raise TellwordError(
                f"In {name!r}, {example(column, strays)}, which is not a {scale.kind}, though "
                f"{example(column, ~strays & ~is_missing(column))}. Mend it or leave the cell "
                f"empty, or add --categorical {name} if the values are categories."
                + scales.codes_hint(rows.table, name)
            )
        if scale == CATEGORY and name not in categorical:
            scales.refuse_amounts_with_units(column)
        rows.scales[name] = scale
    return rows.scales[name]


def encode_covariates(
    rows: RowFilter, names: list[str], categorical: list[str]
) -> tuple[np.ndarray, list[str], list[Notice]]:
    """The matrix for the rows that are kept, and the covariate that each column comes from."""
    blocks, sources, notices = [np.zeros((rows.keep.sum(), 0))], [], list[Notice]()
    for name in names:
        values, scale = rows.kept(name), _covariate_scale(rows, name, categorical)
        block = _indicators(values, notices) if scale == CATEGORY else _amounts(rows, name, scale)
        scales.record(rows.table, name, scale)
        if not np.ptp(block, axis=0).any():
            message = f"{name!r} has one value in all the rows used, so it adjusts for nothing."
            notices.append(Notice("constant-covariate", message))
        blocks.append(block)
        sources += [name] * block.shape[1]
    return np.hstack(blocks), sources, notices


def _amounts(rows: RowFilter, name: str, scale: Scale) -> np.ndarray:
    """Standardised. A missing one is the mean, and a second column says where that is so."""
    is_known = rows.keep & ~is_missing(rows.table[name].whole()).to_numpy()
    if scale.kind == "date":
        known = scale.values(rows.table[name].whole().filter(is_known))
    else:
        known = scales.read_numbers(rows.table, name, is_known, scale)[is_known]
    block = np.column_stack([np.zeros(len(is_known)), ~is_known])
    block[is_known, :1] = standardised(known[:, None])
    return block[rows.keep, : 1 + (is_known != rows.keep).any()]


def _indicators(values: pl.Series, notices: list[Notice]) -> np.ndarray:
    """A column for each category, the commonest first. Adds to `notices`."""
    name, filled = values.name, values.fill_null("")
    keys = filled.replace_strict({value: canonical(value) for value in filled.unique()})
    _, codes, sizes = np.unique(keys.to_numpy(), return_inverse=True, return_counts=True)
    if len(sizes) > _MOST_LEVELS:
        raise TellwordError(
            f"The covariate {name!r} has {len(sizes):,} different values, like an id or a text. "
            f"At most {_MOST_LEVELS} can be adjusted for. Give it as --within or --text, or merge "
            "some of them."
        )
    notices += merged_spellings(values)
    if empty := int(is_blank(values).sum()):
        message = f"{empty:,} rows have no {name!r}. They form a category of their own."
        notices.append(Notice("missing-category", message))
    block = (codes[:, None] == np.argsort(-sizes, kind="stable")) * 1.0
    return block[:, :1] if len(sizes) == 2 else block


def drop_confounded_blanks(rows: RowFilter, q: Question, t: np.ndarray, y: np.ndarray) -> bool:
    """Whether any rows were dropped, of those that lack a categorical covariate.

    As a category of their own they stay confounded by it. So they are kept only while the slope of
    the outcome on the treatment is the same in them as in the other rows.
    """
    names, before = list(dict.fromkeys([*q.covariate, *as_list(q.by)])), rows.keep.sum()
    for name in names:
        is_unknown = is_blank(rows.table[name].whole()).to_numpy()
        if not 0 < (is_unknown & rows.keep).sum() < rows.keep.sum():
            continue
        covariates = encode_covariates(rows, names, q.categorical)[0]
        adjusted = Residualiser(np.column_stack([covariates, t[rows.keep]]))
        x, outcome = adjusted((t * is_unknown)[rows.keep] * 1.0), adjusted(y[rows.keep])
        errors = x * (outcome - x * (x @ outcome) / max(x @ x, 1e-12))
        if x @ x > 1e-9 and abs(x @ outcome) > _CLEAR * np.linalg.norm(errors):
            rows.drop("missing covariate", is_unknown)
    return bool(rows.keep.sum() < before)


def read_trials(rows: RowFilter, name: str, outcome: str, successes: np.ndarray) -> np.ndarray:
    """For all rows of the table, with 1 in those that are left out."""
    rows.drop("missing trials", is_missing(rows.table[name].whole()))
    trials = read_numbers(rows, name)
    if (is_wrong := rows.keep & ((successes < 0) | (successes > trials))).any():
        row = int(is_wrong.argmax())
        raise TellwordError(
            f"Row {row:,} has {successes[row]:g} {outcome!r} out of {trials[row]:g} {name!r}. With "
            f"--trials, the outcome counts successes, from 0 to the trials ({is_wrong.sum():,} "
            "rows do not)."
        )
    counted = successes[rows.keep]
    if counted.max() <= 1 and (counted % 1).any():
        raise TellwordError(
            f"{outcome!r} holds rates, but with --trials it must count successes. To weight a rate "
            f"by its trials, give --weight {name}."
        )
    rows.drop("no trials", trials == 0)
    return np.where(rows.keep, trials, 1.0)


def drop_empty_texts(rows: RowFilter, q: Question) -> None:
    """An experiment keeps them, since the treatment may be why they are empty."""
    if q.text and not q.is_randomised:
        texts = (rows.table[name].whole().fill_null("") for name in q.text)
        rows.drop("empty text", np.all([is_empty_text(text) for text in texts], axis=0))


def repeated(table: Table, name: str, needed: list[str]) -> Table:
    """The table with each row as many times as its column `name` says."""
    name, rows = table.column(name), RowFilter(table)
    rows.drop_non_data([*needed, name])
    if (is_empty := rows.keep & is_missing(table[name].whole()).to_numpy()).any():
        raise TellwordError(f"Row {int(is_empty.argmax()):,} has no {name!r}. Every row needs one.")
    counts = np.where(rows.keep, read_numbers(rows, name), 1)  # The others are dropped again later.
    if (is_wrong := (counts < 0) | (counts % 1 != 0)).any():
        raise TellwordError(
            f"Row {int(is_wrong.argmax()):,} of {name!r} is {counts[is_wrong][0]:g}, but --counts "
            "takes whole numbers from 0. For sampling weights, give --weight."
        )
    if not 0 < counts.sum() <= _MOST_COUNTED:
        raise TellwordError(
            f"{name!r} adds up to {counts.sum():,.0f} rows, and --counts takes 1 to "
            f"{_MOST_COUNTED:,}. For successes out of many trials, give --trials."
        )
    numbers = np.repeat(np.arange(len(table)), counts.astype(int))
    voided = {column: flags[numbers] for column, flags in table.voided.items()}
    return replace(table.take(numbers), numbers=numbers, voided=voided)


def drop_incomplete(rows: RowFilter, q: Question, t: np.ndarray) -> np.ndarray:
    """Returns the sampling weights."""
    table = rows.table
    drop_empty_texts(rows, q)
    for name in [*q.covariate, *as_list(q.by)]:
        is_number = _covariate_scale(rows, name, q.categorical) != CATEGORY
        if name in q.mediators:
            rows.drop(
                "missing mediator", (is_missing if is_number else is_blank)(table[name].whole())
            )
        elif is_number and (name == q.by or not q.is_randomised):
            rows.drop("missing covariate", is_missing(table[name].whole()))
    w = np.ones(len(table))
    if q.weight:
        rows.drop("missing weight", is_missing(table[q.weight].whole()))
        w = read_numbers(rows, q.weight)
        if (w < 0).any():
            raise TellwordError(
                f"Row {int(np.argmax(w < 0)):,} of {q.weight!r} is negative. Weights cannot be."
            )
        rows.drop("zero weight", w == 0)
    if q.within:
        rows.drop("missing block", is_missing(table[q.within].whole()))
        blocks = value_codes(table[q.within].whole())
        if q.treatment:
            check_varies_in_blocks(q.treatment, q.within, t[rows.keep], blocks[rows.keep], least=1)
        # Which blocks have both arms must not be decided by a model's labels.
        if q.design == "two-arms" and all(own.model != q.treatment for own in q.gold if own.model):
            treated, controls = (np.bincount(blocks, rows.keep & (t == arm)) for arm in (1, 0))
            rows.drop("block with one arm", (treated * controls == 0)[blocks])
        else:
            rows.drop("block with one row", (np.bincount(blocks, rows.keep) == 1)[blocks])
    return w
