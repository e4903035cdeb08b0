"""From one set of out-of-fold predictions to every estimate."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse, special

from tellword.base.threads import thread_map
from tellword.causal import estimators, weighting
from tellword.causal.entries import Effect
from tellword.causal.estimators import Estimate
from tellword.causal.models.protocol import Predictions
from tellword.causal.placebo_outcome import placebo_outcome
from tellword.causal.problem import FEWEST_IN_ARM, Problem
from tellword.stats.folds import codes

_CLEAR_SHIFT = 2.8  # The z from which a tighter balance has shown the usual one to be biased.


@dataclass(frozen=True)
class Plan:
    estimand: str  # att or ate; the NDE has the ATT's formula.
    weighting: str
    reads_text: bool
    trim: float = 0.01
    by_precision: bool = False  # Weight blocks as a fixed-effects regression does.
    is_chance_known: bool = False  # Whether all rows of a block had one chance of treatment.


@dataclass
class Analysis:
    """Arrays cover all of a problem's rows, and are zero in those that were not kept."""

    predictions: Predictions
    folds: np.ndarray
    kept: np.ndarray
    alpha: np.ndarray
    target: np.ndarray
    residual: np.ndarray
    main: Estimate
    placebo_outcome: Estimate
    checks: dict[str, Estimate]  # Estimators with an influence function, on the full propensity.
    q_only: float
    plugin: float | None
    bias_scale: Estimate | None  # How far a hidden confounder of a given strength can bias.


def standard_error(estimate: Estimate, problem: Problem) -> float:
    """Clustered one way or, where blocks and groups cross, both (Cameron et al. 2011)."""

    def variance(clusters: np.ndarray, is_named: bool = True) -> float:
        count = clusters.max() + 1
        return estimate.se(clusters) ** 2 * (count / max(count - 1, 1) if is_named else 1.0)

    each = [variance(way.clusters, bool(way.column)) for way in problem.clusterings]
    if len(each) == 2:
        first, second = (way.clusters.astype(np.int64) for way in problem.clusterings)
        # The two-way variance is noisy, so it is not allowed to fall below either one-way one.
        each.append(sum(each) - variance(codes(first * (second.max() + 1) + second)))
    return float(np.sqrt(max(each) + estimate.doubt**2))


def interval(value: float, se: float, problem: Problem) -> list[float]:
    """95%, from Student's t where rows are clustered by a column."""
    reach = special.ndtri(0.975)
    if problem.grouping.column:
        arms = (way.clusters[rows] for way in problem.clusterings for rows in problem.arms)
        reach = special.stdtrit(max(min(len(np.unique(arm)) for arm in arms) - 1, 1), 0.975)
    return [float(value - reach * se), float(value + reach * se)]


def lacks_counterpart(g: np.ndarray, estimand: str, margin: float) -> np.ndarray:
    """Rows with no counterpart in the other arm. The ATT needs none for its controls."""
    return (g > 1 - margin) | ((g < margin) & (estimand == "ate"))


def analyse(
    problem: Problem,
    predictions: Predictions,
    folds: np.ndarray,
    plan: Plan,
    among: np.ndarray | None = None,
) -> Analysis:
    """`among` marks a subgroup."""
    among = np.ones(len(folds), bool) if among is None else among
    if plan.is_chance_known:
        cells = 0 * folds if problem.blocks is None else problem.blocks
        shares = np.bincount(cells, problem.w * problem.t) / np.bincount(cells, problem.w)
        predictions = predictions._replace(g=shares[cells])
    kept = comparable(problem, among & ~lacks_counterpart(predictions.g, plan.estimand, plan.trim))
    if min((kept & (problem.t == arm)).sum() for arm in (0, 1)) < FEWEST_IN_ARM:
        kept = comparable(problem, among)  # Nothing would be left. The diagnostics will say so.
    at = np.flatnonzero(kept)
    t, y, w = problem.t[at], problem.y[at], problem.w[at] / problem.w[at].mean()
    q0, q1, g = (values[at] for values in predictions)
    margin = max(plan.trim, 1e-6)
    g = np.clip(g, margin if plan.estimand == "ate" else 0, 1 - margin)
    blocks = (
        None if problem.blocks is None else np.unique(problem.blocks[at], return_inverse=True)[1]
    )
    share = g
    if blocks is not None:
        share = (np.bincount(blocks, w * t) / np.bincount(blocks, w))[blocks]
        # The weights sum to zero in each block, so a block's level cannot move the estimate.
        # It is taken out of the residuals so that it does not inflate their variance either.
        errors = y - np.where(t == 1, q1, q0)
        level = errors - weighting.centring(blocks, w)(errors)
        q0, q1 = q0 + level, q1 + level
    arguments = (y, t, q0, q1, g, plan.estimand, w)
    target = estimators.population(t, plan.estimand, w * (1 - share) if plan.by_precision else w)

    def on_all_rows(values: np.ndarray) -> np.ndarray:
        everywhere = np.zeros(len(kept))
        everywhere[at] = values * len(kept) / len(at)
        return everywhere

    def extended(estimate: Estimate) -> Estimate:
        return Estimate(estimate.value, on_all_rows(estimate.influence))

    def estimate_with(alpha: np.ndarray) -> Estimate:
        return extended(estimators.augmented(y, t, q0, q1, alpha, target))

    terms, shifts = problem.term_values(plan.reads_text)[at], []
    if plan.weighting == "balance":
        balancer = weighting.Balancer(
            features_of(problem, at, plan.reads_text), t, y, w, target, blocks
        )
        penalties = [balancer.penalty, balancer.tight_penalty][: 1 + plan.reads_text]
        alpha, *others = thread_map(balancer.weights, penalties)
        for tighter in others:
            shift = estimate_with(tighter) - estimate_with(alpha)
            if abs(shift.value) > _CLEAR_SHIFT * standard_error(shift, problem):
                alpha = tighter
            else:
                shifts.append(shift)
    else:
        is_full = plan.weighting == "propensity"
        chance = g if is_full else weighting.outcome_propensity(t, q0, q1, w, folds[at])
        alpha = estimators.riesz(t, chance, plan.estimand, w)
    if blocks is None:
        checks = {"aipw_full": estimators.aipw(*arguments), "tmle": estimators.tmle(*arguments)}
    else:
        # Inverse propensity weights, scaled to each block's share of the target in each arm.
        inverse = np.abs(estimators.riesz(t, np.clip(g, 1e-6, None), plan.estimand, w))
        full = weighting.plain_weights(t, inverse, target, blocks)
        checks = {"aipw_full": estimators.augmented(y, t, q0, q1, full, target)}
    scale = estimators.bias_scale(y, t, q0, q1, share, plan.estimand, w)
    residual = np.zeros(len(kept))
    residual[at] = y - np.where(t == 1, q1, q0)
    own = Predictions(*(values[at] for values in predictions))
    is_balanced = plan.weighting == "balance"
    placebo = extended(
        placebo_outcome(t, residual[at], alpha, is_balanced, own, terms, folds[at], blocks)
    )
    main = estimate_with(alpha)
    if is_balanced and plan.reads_text:
        main = replace(main, doubt=beyond_chance([placebo, *shifts], problem))
    return Analysis(
        predictions,
        folds,
        kept,
        on_all_rows(alpha),
        on_all_rows(target),
        residual,
        main,
        placebo,
        {name: extended(check) for name, check in checks.items()},
        float((target * (q1 - q0)).mean()),
        estimators.plugin(t, q0, q1, g, w) if plan.estimand == "att" and blocks is None else None,
        scale and extended(scale),
    )


def beyond_chance(gaps: list[Estimate], problem: Problem) -> float:
    """The part of the widest gap between two models that their noise does not account for."""
    excess = (gap.value**2 - standard_error(gap, problem) ** 2 for gap in gaps)
    return float(np.sqrt(max(0, *excess)))


def comparable(problem: Problem, rows: np.ndarray) -> np.ndarray:
    """Without the rows whose block has lost an arm."""
    if problem.blocks is None:
        return rows
    treated, controls = (np.bincount(problem.blocks, rows & (problem.t == arm)) for arm in (1, 0))
    return rows & (treated * controls > 0)[problem.blocks]


def has_both_arms(problem: Problem, rows: np.ndarray) -> bool:
    rows = comparable(problem, rows)
    return all((rows & (problem.t == arm)).sum() >= FEWEST_IN_ARM for arm in (0, 1))


def features_of(problem: Problem, at: np.ndarray, reads_text: bool) -> weighting.Features:
    inputs, terms = problem.inputs, problem.term_values(reads_text, only_firm=True)[at]
    dense = np.hstack([inputs.controls(reads_text)[at], terms - terms.mean(axis=0)])
    if not reads_text:
        nothing = sparse.csr_array((len(at), 0))
        return weighting.Features(nothing, nothing, dense)
    words = sparse.hstack([inputs.present, inputs.marks], format="csr")
    return weighting.Features(words[at], inputs.themes[at], dense, inputs.present.nnz / len(inputs))


def pool(estimates: list[Estimate], problem: Problem) -> tuple[float, float]:
    """The median over repeated splits, and a standard error that adds the spread between them."""
    middle = float(np.median([estimate.value for estimate in estimates]))
    variances = [standard_error(e, problem) ** 2 + (e.value - middle) ** 2 for e in estimates]
    return middle, float(np.sqrt(np.median(variances)))


def summarise(estimates: list[Estimate], problem: Problem) -> Effect:
    value, se = pool(estimates, problem)
    return {"estimate": value, "se": se, "interval": interval(value, se, problem)}
