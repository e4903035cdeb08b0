"""What the adjustment did: the words and concepts that differ between the arms."""

from typing import Any

import numpy as np
from scipy import sparse

from tellword.causal.analysis import Analysis
from tellword.causal.diagnostics import observed_strength
from tellword.causal.estimators import population
from tellword.causal.inputs import Words
from tellword.causal.problem import Problem
from tellword.causal.weighting import centring
from tellword.stats.matrices import ones_like

_WORDS, _CONCEPTS = 12, 8
_CLEAR = 3.5


class Contrast:
    """How some features stand between the arms, and how they go with the outcome."""

    def __init__(self, x: sparse.csr_array, problem: Problem, analysis: Analysis) -> None:
        t, w, size = problem.t, problem.w, len(problem.t)
        arms = [population(1 - t, "att", w) / size, population(t, "att", w) / size]
        self.controls, self.treated = (x.T @ arm for arm in arms)
        squares = sum((x * x).T @ arm for arm in arms)
        spread = np.sqrt(np.maximum(squares - self.controls**2 - self.treated**2, 1e-4) / 2)
        self.before = (self.treated - self.controls) / spread
        self.after = x.T @ analysis.alpha / size / spread
        self.z_treatment = self.before / np.sqrt(sum(arm @ arm for arm in arms))
        residual = centring(t.astype(int), w)(problem.y)
        variance = np.maximum((x * x).T @ w - (x.T @ w) ** 2 / size, 1)
        self.slope = x.T @ (w * residual) / variance
        self.z_outcome = self.slope * np.sqrt(variance / (w @ w / size)) / residual.std()
        self.bias = (self.treated - self.controls) * self.slope

    def row(self, j: int) -> dict[str, float]:
        return {
            key: float(getattr(self, key)[j]) for key in ("treated", "controls", "before", "after")
        }


def explain(problem: Problem, analysis: Analysis, covariates: list[str]) -> dict[str, Any]:
    words: list[dict[str, Any]] = []
    concepts, giveaways = [], []
    for part in problem.inputs.words:
        flags = ones_like(part.counts)
        contrast = Contrast(flags, problem, analysis)
        for j in np.argsort(-np.abs(contrast.before), kind="stable")[:_WORDS].tolist():
            words.append(
                {"kind": "word", "field": part.field, "name": part.vocabulary[j], **contrast.row(j)}
            )
        giveaways += _giveaways(part, flags, problem.t)
        concepts += _confounders(part, contrast, problem, analysis)
    x = problem.inputs.covariates
    contrast = Contrast(sparse.csr_array(x), problem, analysis)
    balance: list[dict[str, Any]] = []
    strengths: list[dict[str, Any]] = []
    for name in dict.fromkeys(covariates):
        own = np.flatnonzero(np.array(covariates) == name)
        j = own[np.abs(contrast.before[own]).argmax()]
        balance.append(
            {
                "kind": "covariate",
                "field": name,
                "name": name,
                **contrast.row(j),
                "treated": None,
                "controls": None,
            }
        )
        strengths.append({"name": name, **observed_strength(problem, x[:, own])})
    concepts = sorted(concepts, key=lambda entry: -abs(entry["bias"]))[:_CONCEPTS]
    strengths += [{"name": entry["name"], **entry.pop("observed")} for entry in concepts]
    return {
        "balance": balance + sorted(words, key=lambda entry: -abs(entry["before"]))[:_WORDS],
        "confounders": concepts,
        "giveaways": [word for _, word in sorted(giveaways, reverse=True)[:10]],
        "observed": sorted(strengths, key=lambda entry: -entry["strength"])[:5],
    }


def _giveaways(part: Words, flags: sparse.csr_array, t: np.ndarray) -> list[tuple[float, str]]:
    """Words common in one arm and all but absent from the other."""
    treated, controls = flags.T @ t / t.sum(), flags.T @ (1 - t) / (1 - t).sum()
    high, low = np.maximum(treated, controls), np.minimum(treated, controls)
    found = np.flatnonzero((high >= 0.03) & (low < high / 20) & (part.rows_with >= 15))
    return [(high[j], part.vocabulary[j]) for j in found.tolist()]


def _confounders(
    part: Words, words: Contrast, problem: Problem, analysis: Analysis
) -> list[dict[str, Any]]:
    """Concepts tied to both treatment and outcome, by the bias that each alone would cause."""
    members = part.members(0.3)
    flags = ones_like(part.counts @ members)
    contrast, by_concept = Contrast(flags, problem, analysis), members.tocsc()
    is_tied = (np.abs(contrast.z_treatment) > _CLEAR) & (np.abs(contrast.z_outcome) > _CLEAR)
    taken, found = np.zeros(len(part.vocabulary), bool), []
    for j in sorted(np.flatnonzero(is_tied).tolist(), key=lambda j: -abs(contrast.bias[j])):
        ids = by_concept[:, [j]].indices
        agrees = (words.before[ids] * contrast.before[j] > 0) & (
            words.slope[ids] * contrast.slope[j] > 0
        )
        part_of = np.abs(words.bias[ids]) * agrees
        if part_of[taken[ids]].sum() >= 0.5 * part_of.sum():
            continue
        taken[ids] = True
        order = np.argsort(-part_of, kind="stable")[
            : min(8, (part_of > 0.04 * part_of.max()).sum())
        ]
        names = part.vocabulary.gather(ids[order]).to_list()
        found.append(
            {
                "kind": "concept",
                "dim": j,
                "field": part.field,
                "name": ", ".join(names[:4]),
                "words": names,
                **contrast.row(j),
                "outcome_gap": float(contrast.slope[j]),
                "bias": float(contrast.bias[j]),
                "observed": observed_strength(problem, flags[:, [j]].toarray()),
            }
        )
        if len(found) == _CONCEPTS:
            break
    return found
