"""Scoring models on effects that are simulated on real texts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.progress import listening, track
from tellword.base.result import Report
from tellword.base.workers import spread
from tellword.causal import columns, estimators, missing
from tellword.causal.analysis import Plan, analyse, comparable, summarise
from tellword.causal.checks import run_checks
from tellword.causal.checks.registry import Case
from tellword.causal.contrasts.arms import ArmsContrast
from tellword.causal.crossfit import cross_fit, make_folds
from tellword.causal.entries import ScenarioScore, Score
from tellword.causal.inputs import Inputs
from tellword.causal.models import usual_folds
from tellword.causal.models.protocol import TextModel
from tellword.causal.problem import FEWEST_IN_ARM, Problem, cluster
from tellword.causal.reading import with_fitted_space
from tellword.causal.simulating import Draw, World, draws_of
from tellword.concepts import choosing
from tellword.stats.folds import codes
from tellword.stats.scaling import standardised
from tellword.tables.levels import levels_of
from tellword.tables.missing.marks import (
    is_empty_text,
    is_missing_category,
)
from tellword.tables.reading import check_text_size
from tellword.tables.rows import RowCounts, RowFilter
from tellword.tables.undeclared_codes import refuse_undeclared_codes

_FEWEST_ROWS = 200
_MOST_LEVELS = 50


@dataclass(eq=False, repr=False, kw_only=True)
class ValidationResult(Report):
    """`results` has an entry for each scenario, model and estimator."""

    _command = "validate"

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
    for field in fields:
        check_text_size(rows.table, field)
    for role, name in named.items():
        refuse_undeclared_codes(rows.table, name, are_amounts=role == "outcome")
    rows.drop_non_data([*fields, *named.values()])
    rows.drop(
        "empty text", np.all([is_empty_text(rows.table[field].whole()) for field in fields], axis=0)
    )
    t = (
        columns.read_treatment(rows, named["treatment"], treated, None)[0]
        if "treatment" in named
        else None
    )
    y = columns.read_outcome(rows, named["outcome"], None) if "outcome" in named else None
    z = None
    if column := named.get("confounder"):
        rows.drop("missing confounder", is_missing_category(rows.table[column].whole()))
        found = levels_of(rows.table, column, np.flatnonzero(rows.keep), bands=4)
        levels, z = np.unique(found.apply(rows.kept(column)), return_inverse=True)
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


class Answer(NamedTuple):
    """What one estimator made of one draw."""

    model: str
    estimator: str
    value: float
    interval: list[float] | None = None
    se: float = np.inf
    trusted: bool | None = None


def simulate(
    world: World, scenarios: list[str], models: list[TextModel], draws: int, seed: int
) -> list[ScenarioScore]:
    runs: dict[tuple[str, str, str], list[tuple[float, Answer]]] = defaultdict(list)

    def estimate(draw: Draw) -> tuple[float, list[Answer]]:
        with listening(None):
            return draw.truth, list(_answers(world, draw, models, seed))

    supply = (draw for name in scenarios for draw in draws_of(world, name, draws, seed))
    results = spread(estimate, supply, locally=map)
    for name in track("Simulating", [name for name in scenarios for _ in range(draws)]):
        truth, answers = next(results)
        for answer in answers:
            runs[name, answer.model, answer.estimator].append((truth, answer))
    return [_scored(*key, run) for key, run in runs.items()]


def _scored(
    scenario: str, model: str, estimator: str, run: list[tuple[float, Answer]]
) -> ScenarioScore:
    is_judged = run[0][1].trusted is not None
    trusted = np.array([bool(answer.trusted) for _, answer in run])
    wrong = np.array([abs(answer.value - truth) > 3 * answer.se for truth, answer in run])
    return {
        "scenario": scenario,
        "model": model,
        "estimator": estimator,
        **score([(truth, answer.value, answer.interval) for truth, answer in run]),
        "trusted": float(trusted.mean()) if is_judged else None,
        "trusted_and_wrong": float((trusted & wrong).mean()) if is_judged else None,
    }


def _answers(world: World, draw: Draw, models: list[TextModel], seed: int) -> Iterator[Answer]:
    inputs = world.inputs if draw.rows is None else world.inputs.subset(draw.rows)
    if draw.texts is not None:
        inputs = replace(inputs, texts=draw.texts, cache={})
    if draw.covariates is not None:
        inputs = inputs.with_covariates(standardised(draw.covariates))
    is_used = np.ones(len(draw.t), bool) if draw.is_observed is None else draw.is_observed
    everyone = _problem(inputs, draw, np.ones(len(draw.t), bool))
    used = (
        everyone
        if is_used.all() and draw.blocks is None
        else _problem(inputs, draw, comparable(everyone, is_used))
    )
    presence = None if is_used.all() else replace(everyone, y=is_used * 1.0)

    for model in models:
        reads_text = model.name != "none"
        weighting = "balance" if reads_text or draw.blocks is not None else "propensity"
        plan = Plan(draw.estimand, weighting, reads_text, by_precision=draw.blocks is not None)
        correction = missing.correct(used, presence, reads_text, seed)
        problem = correction.problem
        folds = make_folds(problem, usual_folds(model), seed)
        analysis = analyse(problem, cross_fit(model, problem, folds, seed), folds, plan)
        fit = ArmsContrast("treatment", problem, plan, seed, [analysis], model)
        is_trusted = not run_checks(Case(fit, correction)).doubts
        yield _answer(model.name, "aipw", analysis.main, problem)._replace(trusted=is_trusted)
        for name, check in analysis.checks.items():
            yield _answer(model.name, name, check, problem)
        yield Answer(model.name, "q_only", analysis.q_only)
        if analysis.plugin is not None:
            yield Answer(model.name, "plugin", analysis.plugin)
    yield _answer("unadjusted", "unadjusted", estimators.unadjusted(used.y, used.t), used)
    told = estimators.aipw(draw.y, draw.t, draw.q0, draw.q1, draw.g, draw.estimand)
    yield _answer("oracle", "aipw", told, everyone)


def _answer(model: str, estimator: str, estimate: estimators.Estimate, problem: Problem) -> Answer:
    found = summarise([estimate], problem)
    return Answer(model, estimator, found["estimate"], found["interval"], found["se"])


def _problem(inputs: Inputs, draw: Draw, is_used: np.ndarray) -> Problem:
    at = np.flatnonzero(is_used)
    t, inputs = draw.t[at], inputs if is_used.all() else inputs.subset(at)
    if min(t.sum(), (1 - t).sum()) < FEWEST_IN_ARM:
        raise TellwordError(
            f"A simulated arm has under {FEWEST_IN_ARM} rows. Give more rows, or more of each arm."
        )
    within, group = (
        None if values is None else pl.Series(name, values[at]).cast(pl.String)
        for name, values in (("block", draw.blocks), ("group", draw.groups))
    )
    grouping, groups = cluster(len(at), inputs.texts, within, group)
    blocks = None if draw.blocks is None else codes(draw.blocks[at])
    return Problem(inputs, t, draw.y[at], np.ones(len(at)), grouping, blocks, groups)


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
