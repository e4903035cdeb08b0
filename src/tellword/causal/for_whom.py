"""For whom an effect is larger: by a named column, or by the themes of the text."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from tellword.causal.analysis import (
    interval,
    pool,
    summarise,
)
from tellword.causal.entries import ByConcepts, ConceptEffect, Subgroup, Subgroups
from tellword.causal.estimators import Estimate
from tellword.causal.linear import effective_clusters, excludes_zero, together
from tellword.causal.problem import Problem
from tellword.causal.searching.choosing import Search, choose_features
from tellword.causal.searching.evidence import SearchEvidence, choosing_rows
from tellword.causal.terms.forms import columns_of
from tellword.causal.terms.search import find_terms
from tellword.stats.regression import Residualiser

_MOST_CONCEPTS = 4
_LEAST_Z = 3.0


@dataclass(frozen=True)
class InSubgroups:
    """How a design estimates its effect among some rows, which are marked in an array."""

    has_enough: Callable[[np.ndarray], bool]
    estimates: Callable[[np.ndarray], list[Estimate]]  # One for each repeated split.


def by_column(problem: Problem, effect: InSubgroups, groups: dict[str, np.ndarray]) -> Subgroups:
    """Wald's test asks whether the subgroups' effects differ."""
    entries, tested = list[Subgroup](), []
    for name, rows in groups.items():
        entry = Subgroup(name=name, rows=int(rows.sum()), estimate=None, se=None, interval=None)
        if effect.has_enough(rows):
            estimates = effect.estimates(rows)
            value, se = pool(estimates, problem)
            entry["estimate"], entry["se"] = value, se
            entry["interval"] = interval(value, se, problem)
            sums = np.bincount(problem.grouping.clusters, estimates[0].influence)
            tested.append((value, sums * se / (np.linalg.norm(sums) or 1.0)))
        entries.append(entry)
    p = None
    if len(tested) > 1:
        values, sums = (np.array(part) for part in zip(*tested, strict=True))
        p = wald_p(values[1:] - values[0], sums[1:] - sums[0])
    return {"groups": entries, "p": p}


def wald_p(values: np.ndarray, errors: np.ndarray, clusters: float | None = None) -> float:
    """Whether all the values are zero. `errors` has each cluster's part of each value's error."""
    wald = values @ np.linalg.pinv(errors @ errors.T) @ values
    freedom = max((clusters or errors.shape[1]) - 1, 1)
    return float(special.fdtrc(len(values), freedom, wald / len(values)))


def by_concepts(
    problem: Problem,
    effect: InSubgroups,
    surprise: np.ndarray,
    most: int | None,
    lang: str,
    seed: int,
) -> ByConcepts:
    """Themes are chosen on some rows, and the effect with and without each comes from the others.

    `surprise` is the treatment less its prediction, in which no outcome has a part.
    """
    is_choosing = choosing_rows(problem, surprise > 0, seed)
    others = ~is_choosing

    def sides(values: np.ndarray) -> list[np.ndarray]:
        return [others & (values == 1), others & (values == 0)]

    search = Search(
        most or _MOST_CONCEPTS,
        _LEAST_Z,
        True,
        lang,
        lambda theme: all(map(effect.has_enough, sides(theme.values))),
    )
    # Where the effect is larger than elsewhere, this product is above zero.
    target = surprise * _own_residual(problem, is_choosing)
    no_controls = np.zeros((len(target), 0))
    evidence = SearchEvidence(replace(problem, blocks=None), is_choosing, target, no_controls)
    themes = choose_features(problem.inputs, evidence, search)

    fits = [[effect.estimates(rows) for rows in sides(theme.values)] for theme in themes]
    gaps, errors = [], []
    for inside, outside in fits:
        own = [
            replace(a - b, doubt=np.hypot(a.doubt, b.doubt))
            for a, b in zip(inside, outside, strict=True)
        ]
        value, se = pool(own, problem)
        gaps.append(replace(own[0], value=value))
        errors.append(se)
    freedom = [effective_clusters(surprise * sides(t.values)[0], problem) - 1 for t in themes]
    concepts: list[ConceptEffect] = [
        {
            **gap,
            "title": theme.title,
            "words": theme.words,
            "rows": int(theme.values[others].sum()),
            "inside": summarise(inside, problem),
            "outside": summarise(outside, problem),
            "confirmed": excludes_zero(gap, theme.z),
        }
        for theme, (inside, outside), gap in zip(
            themes, fits, together(gaps, freedom, problem, errors), strict=True
        )
    ]
    return {
        "chosen_on": int(is_choosing.sum()),
        "estimated_on": int(others.sum()),
        "concepts": concepts,
    }


def _own_residual(problem: Problem, rows: np.ndarray) -> np.ndarray:
    """What the treatment, controls and terms leave of the outcome, from these rows alone."""
    at, inputs = np.flatnonzero(rows), problem.inputs
    material, controls = inputs.material(True)[at], inputs.controls(True)[at]
    t, y = problem.t[at], problem.y[at]
    blocks = None if problem.blocks is None else problem.blocks[at]
    terms = columns_of(find_terms(material, t, y, controls, blocks).terms, material)
    residual = np.zeros(len(rows))
    residual[at] = Residualiser(np.column_stack([t, controls, terms]), blocks)(y)
    return residual
