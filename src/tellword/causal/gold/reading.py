"""The rows that a person checked: their values, and whether they can stand for all rows."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import special

from tellword.base.errors import Notice, TellwordError, listing
from tellword.causal import columns
from tellword.causal.entries import Beside, CheckedColumn, Gold
from tellword.causal.problem import FEWEST_IN_ARM
from tellword.causal.question import GoldColumn
from tellword.causal.study import EffectStudy
from tellword.causal.treatments import Treatment, read_treatment
from tellword.tables.missing.marks import is_missing
from tellword.tables.numbers import numeric_share
from tellword.tables.rows import RowFilter
from tellword.tables.values import canonical

FEWEST_CHECKED = 50
_ROWS_FOR_EACH_COLUMN = 5
_FALSE_REFUSALS = 1e-4  # The chance that rows which were drawn at random are taken for others.
_FEW_VALUES = 20  # Labels with more are compared by their correlation.


@dataclass
class Checked:
    """Arrays cover all of a study's rows, but are only meaningful where `is_checked`."""

    is_checked: np.ndarray
    chance: np.ndarray  # Of being checked.
    y: np.ndarray
    treatments: list[Treatment]
    covariates: np.ndarray  # Only those that were checked.
    columns: list[CheckedColumn]
    notices: list[Notice]

    def entry(self, beside: Beside | None) -> Gold:
        unknown = Beside(
            naive=None, naive_interval=None, gold_only=None, gold_only_interval=None, needed=None
        )
        agreement = next((own["agreement"] for own in self.columns if own["model"]), None)
        rows = int(self.is_checked.sum())
        return Gold(rows=rows, **(beside or unknown), agreement=agreement, columns=self.columns)


def read_checked(study: EffectStudy) -> Checked:
    q, source = study.q, study.source
    roles = [_role(column, study) for column in q.gold]
    filled = [~is_missing(source.table[c.checked].gather(source.rows)).to_numpy() for c in q.gold]
    is_checked = np.all(filled, axis=0)
    if (count := int(is_checked.sum())) < FEWEST_CHECKED:
        raise TellwordError(
            f"--gold needs at least {FEWEST_CHECKED} checked rows, but {count:,} of the "
            f"{len(is_checked):,} that are used have {listing(c.checked for c in q.gold)}. Draw "
            "more with --to-label N --write FILE."
        )
    rows = RowFilter(source.table)
    rows.keep = np.isin(np.arange(len(rows.keep)), source.rows[is_checked])
    of = {column.model: column.checked for column in q.gold}
    y = study.problem.y
    if q.outcome in of:
        y = np.nan_to_num(columns.read_outcome(rows, of[q.outcome], q.options.positive))[
            source.rows
        ]
    treatments = [
        _checked_treatment(own, of[own.name], rows, study) if own.name in of else own
        for own in study.treatments
    ]
    names = [c.checked for c, role in zip(q.gold, roles, strict=True) if role == "covariate"]
    categorical = [c.checked for c in q.gold if {c.model, c.checked} & set(q.categorical)]
    own, _, notices = columns.encode_covariates(rows, names, categorical)
    is_checked = rows.keep[source.rows]
    covariates = np.zeros((len(is_checked), own.shape[1]))
    covariates[is_checked] = own
    if partly := int(np.any(filled, axis=0).sum()) - count:
        message = f"{partly:,} rows have only some of the checked columns, and count as unchecked."
        notices.append(Notice("partly-checked", message))

    _check_enough(is_checked, y, treatments, covariates, study)
    chance = _chances(is_checked, study)
    _check_drawn_at_random(is_checked, chance, study)
    arms = {level: treatments[0].values == arm for arm, level in enumerate(treatments[0].levels)}
    arms = {name: own & is_checked for name, own in (arms or {"all": is_checked}).items()}
    told = [_agreement(*pair, arms, study) for pair in zip(q.gold, roles, strict=True)]
    return Checked(is_checked, chance, y, treatments, covariates, told, notices)


def _role(column: GoldColumn, study: EffectStudy) -> str:
    q = study.q
    if column.model is None or column.model in q.covariate:
        if column.model and column.model == q.by:
            raise TellwordError("--by cannot take a model's labels that --gold corrects.")
        return "covariate"
    if column.model == q.outcome:
        return "outcome"
    if column.model not in q.treatments:
        raise TellwordError(
            f"--gold takes MODEL_COL=CHECKED_COL, but {column.model!r} is not the outcome, a "
            "treatment or a covariate."
        )
    if "other treatment level" in study.source.accounting["dropped"]:
        raise TellwordError(
            f"With --gold, the model's labels in {column.model!r} must not decide which rows are "
            "used. Leave out --treated, so that all the arms are compared with the control."
        )
    return "treatment"


def _checked_treatment(
    model: Treatment, name: str, rows: RowFilter, study: EffectStudy
) -> Treatment:
    """With its arms numbered as the model's are."""
    q, options = study.q, study.q.options
    control = model.levels[0] if model.kind == "arms" else options.control
    asked = replace(q, treatments=[name], options=replace(options, control=control))
    own = read_treatment(rows, asked, name, model.kind)
    values = own.values[study.source.rows]
    if model.kind == "arms":
        keys = list(map(canonical, model.levels))
        if sorted(keys) != sorted(map(canonical, own.levels)):
            raise TellwordError(
                f"{model.name!r} has the arms {listing(model.levels)}, but the checked rows of "
                f"{name!r} have {listing(own.levels)}. Spell them alike, and check more rows."
            )
        values = np.array([keys.index(canonical(level)) for level in own.levels])[
            values.astype(int)
        ]
    return replace(model, values=values * 1.0)


def _check_enough(
    is_checked: np.ndarray,
    y: np.ndarray,
    treatments: list[Treatment],
    covariates: np.ndarray,
    study: EffectStudy,
) -> None:
    count, blocks = int(is_checked.sum()), study.problem.blocks
    more = "Draw more with --to-label N --write FILE."
    for treatment in (own for own in treatments if own.levels):
        sizes = np.bincount(treatment.values[is_checked].astype(int), None, len(treatment.levels))
        if sizes.min() < FEWEST_IN_ARM:
            raise TellwordError(
                f"--gold needs {FEWEST_IN_ARM} checked rows in each arm, but of {count:,}, "
                f"{treatment.levels[sizes.argmin()]!r} has {sizes.min():,}. {more}"
            )
    if not np.ptp(y[is_checked]):
        raise TellwordError(f"All {count:,} checked rows have the same outcome. {more}")
    compared = count - (0 if blocks is None else len(np.unique(blocks[is_checked])) - 1)
    if compared < (least := max(FEWEST_CHECKED, _ROWS_FOR_EACH_COLUMN * covariates.shape[1])):
        raise TellwordError(
            f"The {count:,} checked rows give {compared:,} comparisons"
            f"{' within blocks' * (blocks is not None)}, and {least:,} are needed. {more}"
        )


def _chances(is_checked: np.ndarray, study: EffectStudy) -> np.ndarray:
    if not (name := study.q.options.gold_probability):
        return np.full(len(is_checked), is_checked.mean())
    table, at = study.source.table, study.source.rows
    rows = RowFilter(table)
    rows.keep = np.isin(np.arange(len(table)), at) & ~is_missing(table[name].whole()).to_numpy()
    chance = columns.read_numbers(rows, table.column(name))[at]
    is_wrong = np.where(np.isnan(chance), is_checked, (chance <= 0) | (chance > 1))
    if is_wrong.any():
        raise TellwordError(
            f"--gold-probability must be over 0 and at most 1, and every checked row needs one. "
            f"That fails in {is_wrong.sum():,} rows of {name!r}, first in row "
            f"{study.source.numbers[is_wrong][0]:,}."
        )
    return np.nan_to_num(chance, nan=1.0)


def _check_drawn_at_random(is_checked: np.ndarray, chance: np.ndarray, study: EffectStudy) -> None:
    """Weighted by their chances, the checked rows must look like all rows in all that is known."""
    problem, q = study.problem, study.q
    known = [(f"“{term.name}”", term.values) for term in study.terms]
    known += [(f"“{q.outcome}”", problem.y)]
    known += zip(
        map("“{}”".format, study.source.covariates), problem.inputs.covariates.T, strict=True
    )
    known += [("the text's length", column) for column in problem.inputs.lengths.T]
    weights = is_checked / chance
    bar = -special.ndtri(_FALSE_REFUSALS / 2 / (len(known) + 1))
    units = problem.grouping.clusters

    def is_off(values: np.ndarray) -> bool:
        # Whole groups may have been drawn, or single rows. The larger variance allows for both,
        # and that of equal chances serves where a kind of row was never drawn.
        errors = (weights - 1) * values
        variances = [errors @ errors, (np.bincount(units, errors) ** 2).sum()]
        variances.append((values @ values) * (len(values) / is_checked.sum() - 1))
        return bool(abs(errors.sum()) > bar * np.sqrt(max(variances)) + 1e-6)

    if q.options.gold_probability and is_off(np.ones(len(weights))):
        raise TellwordError(
            f"By {q.options.gold_probability!r}, the {is_checked.sum():,} checked rows stand for "
            f"{weights.sum():,.0f}, but there are {len(weights):,}. Give each row's own chance."
        )
    for name, values in known:
        if is_off(values - values.mean()):
            counts = "They differ from the others in"
            if len(kinds := np.unique(values)) == 2:
                has = values == kinds[1]
                counts = (
                    f"Checked are {(is_checked & has).sum():,} of the {has.sum():,} rows with the "
                    f"one value and {(is_checked & ~has).sum():,} of the {(~has).sum():,} with the "
                    "other, in"
                )
            raise TellwordError(
                f"The {is_checked.sum():,} checked rows of {len(values):,} were not drawn at "
                f"random. {counts} {name}. If each row's chance of being drawn is known, give it "
                "as --gold-probability. Otherwise draw new rows with --to-label N --write FILE."
            )


def _agreement(
    column: GoldColumn, role: str, arms: dict[str, np.ndarray], study: EffectStudy
) -> CheckedColumn:
    told = CheckedColumn(
        model=column.model, checked=column.checked, role=role, measure=None, agreement=None
    )
    if column.model is None:
        return told
    table, rows = study.source.table, study.source.rows
    model, checked = (table[name].gather(rows) for name in (column.model, column.checked))
    if model.n_unique() > _FEW_VALUES and numeric_share(model) == numeric_share(checked) == 1:
        both = pl.DataFrame({"a": model, "b": checked}).cast(pl.Float64, strict=False)
        shares = {
            arm: both.filter(own).select(pl.corr("a", "b")).item() for arm, own in arms.items()
        }
        return told | {"measure": "correlation", "agreement": shares}
    is_same = (_spelled_alike(model) == _spelled_alike(checked)).to_numpy()
    shares = {arm: float(is_same[own].mean()) for arm, own in arms.items()}
    return told | {"measure": "share", "agreement": shares}


def _spelled_alike(cells: pl.Series) -> pl.Series:
    """A model's "yes" is a person's 1."""
    cells = cells.fill_null("")
    keys = {cell: canonical(cell) for cell in cells.unique()}
    yes = {cell: columns.yes_keys({key}) for cell, key in keys.items()}
    return cells.replace_strict(
        {c: keys[c] if own is None else str(len(own)) for c, own in yes.items()}
    )
