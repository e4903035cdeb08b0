"""Scoring models on effects that are simulated on real texts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.progress import listening, track
from tellword.base.workers import spread
from tellword.causal import columns, estimators
from tellword.causal.analysis import Plan, analyse, interval, standard_error
from tellword.causal.crossfit import cross_fit, make_folds
from tellword.causal.entries import ScenarioScore, Score
from tellword.causal.inputs import Inputs
from tellword.causal.models import usual_folds
from tellword.causal.models.protocol import TextModel
from tellword.causal.problem import FEWEST_IN_ARM, Problem, group_texts, with_fitted_space
from tellword.causal.simulating import Draw, World, draws_of
from tellword.concepts import choosing
from tellword.report.result import Report
from tellword.tables.levels import find_levels
from tellword.tables.reading import check_text_size
from tellword.tables.rows import RowCounts, RowFilter
from tellword.tables.values import is_blank

Outcome = tuple[str, str, float, list[float] | None]  # Model, estimator, estimate and interval.
_FEWEST_ROWS = 200
_MOST_LEVELS = 50


@dataclass(eq=False, repr=False, kw_only=True)
class ValidationResult(Report):
    """`results` has an entry for each scenario, model and estimator."""

    _command, _view = "validate", "validation"

    rows: RowCounts
    results: list[ScenarioScore]

    def tidy(self) -> pl.DataFrame:
        first = ("scenario", "model", "estimator")
        return pl.DataFrame(self.results, infer_schema_length=None).select(
            *first, pl.exclude(first)
        )


def read_world(
    rows: RowFilter,
    fields: list[str],
    named: dict[str, str],
    treated: Any,
    space: Any,
    lang: str | None,
    strength: float | None,
) -> tuple[World, list[Notice]]:
    frame = rows.table.frame
    for field in fields:
        check_text_size(rows.table, field)
    rows.drop_repeated_headers([*fields, *named.values()])
    rows.drop("empty text", np.all([is_blank(frame[field]) for field in fields], axis=0))
    t = (
        columns.read_treatment(rows, named["treatment"], treated, None)[0]
        if "treatment" in named
        else None
    )
    y = columns.read_outcome(rows, named["outcome"], None) if "outcome" in named else None
    z = None
    if column := named.get("confounder"):
        rows.drop("missing confounder", is_blank(frame[column]))
        levels, z = np.unique(
            find_levels(rows.kept(column), bands=4).apply(rows.kept(column)), return_inverse=True
        )
        if not 2 <= len(levels) <= _MOST_LEVELS:
            raise TellwordError(
                f"--confounder needs 2 to {_MOST_LEVELS} levels, but {column!r} has "
                f"{len(levels):,}."
            )
    t, y = (None if values is None else values[rows.keep] for values in (t, y))
    if (size := int(rows.keep.sum())) < _FEWEST_ROWS:
        raise TellwordError(
            f"validate needs at least {_FEWEST_ROWS} rows, but {size:,} are usable."
        )
    fixed, lang = choosing.space_and_language(space, lang)
    texts = {field: rows.kept(field).fill_null("") for field in fields}
    inputs = Inputs(
        texts,
        np.zeros((size, 0)),
        fixed or choosing.load_space(),
        choosing.tokeniser_for(fixed, lang),
    )
    inputs, notices = with_fitted_space(inputs, lang, fixed is None)
    world = World(inputs, t, z, y, strength)
    if z is None:
        words = pl.concat([part.vocabulary.gather(part.common) for part in inputs.words])
        message = (
            "With no --confounder, the confounder is using any of "
            f"{listing(words[world.topic_words], 8)}."
        )
        notices.append(Notice("confounder-derived", message))
    return world, notices


def simulate(
    world: World, scenarios: list[str], models: list[TextModel], draws: int, seed: int
) -> list[ScenarioScore]:
    runs: dict[tuple[str, str, str], list[tuple[float, float, list[float] | None]]] = defaultdict(
        list
    )

    def estimate(draw: Draw) -> tuple[float, list[Outcome]]:
        with listening(None):
            return draw.truth, list(_estimates(world, draw, models, seed))

    supply = (draw for name in scenarios for draw in draws_of(world, name, draws, seed))
    results = spread(estimate, supply, locally=map)
    for name in track("Simulating", [name for name in scenarios for _ in range(draws)]):
        truth, outcomes = next(results)
        for model, estimator, value, bounds in outcomes:
            runs[name, model, estimator].append((truth, value, bounds))
    return [
        {"scenario": name, "model": model, "estimator": estimator, **score(run)}
        for (name, model, estimator), run in runs.items()
    ]


def _estimates(world: World, draw: Draw, models: list[TextModel], seed: int) -> Iterator[Outcome]:
    t, y = draw.t, draw.y
    if min(t.sum(), (1 - t).sum()) < FEWEST_IN_ARM:
        raise TellwordError(
            f"A simulated arm has under {FEWEST_IN_ARM} rows. Give more rows, or more of each arm."
        )
    inputs = world.inputs if draw.rows is None else world.inputs.subset(draw.rows)
    problem = Problem(inputs, t, y, np.ones(len(t)), group_texts(len(t), inputs.texts, None))

    def outcome(model: str, estimator: str, estimate: estimators.Estimate) -> Outcome:
        return (
            model,
            estimator,
            estimate.value,
            interval(estimate.value, standard_error(estimate, problem), problem),
        )

    for model in models:
        reads_text, folds = model.name != "none", make_folds(problem, usual_folds(model), seed)
        plan = Plan(draw.estimand, "balance" if reads_text else "propensity", reads_text)
        analysis = analyse(problem, cross_fit(model, problem, folds, seed), folds, plan)
        yield outcome(model.name, "aipw", analysis.main)
        yield from (outcome(model.name, name, check) for name, check in analysis.checks.items())
        yield model.name, "q_only", analysis.q_only, None
        if analysis.plugin is not None:
            yield model.name, "plugin", analysis.plugin, None
    yield outcome("unadjusted", "unadjusted", estimators.unadjusted(y, t))
    yield outcome("oracle", "aipw", estimators.aipw(y, t, draw.q0, draw.q1, draw.g, draw.estimand))


def score(runs: Sequence[tuple[float, float, Sequence[float] | None]]) -> Score:
    """Bias, RMSE and coverage over (truth, estimate, interval), each with its Monte Carlo error."""
    count = len(runs)
    errors = np.array([value - truth for truth, value, _ in runs])
    rmse = float(np.sqrt((errors**2).mean()))
    covered = [bounds[0] <= truth <= bounds[1] for truth, _, bounds in runs if bounds is not None]
    eased = (sum(covered) + 1) / (count + 2)  # Keeps the error of 0% or 100% from being zero.
    return {
        "truth": float(np.mean([truth for truth, _, _ in runs])),
        "bias": float(errors.mean()),
        "rmse": rmse,
        "coverage": float(np.mean(covered)) if covered else None,
        "draws": count,
        "bias_se": float(errors.std(ddof=1) / np.sqrt(count)) if count > 1 else None,
        "rmse_se": float((errors**2).std(ddof=1) / np.sqrt(count) / max(2 * rmse, 1e-300))
        if count > 1
        else None,
        "coverage_se": float(np.sqrt(eased * (1 - eased) / count)) if covered else None,
    }
