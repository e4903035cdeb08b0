"""What the adjustment did: the words and concepts that differ between the arms."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from tellword.causal.analysis import Analysis
from tellword.causal.entries import Balance, Confounder, ObservedStrength
from tellword.causal.estimators import population
from tellword.causal.inputs import Words
from tellword.causal.problem import Problem, Source
from tellword.causal.sensitivity import observed_strength
from tellword.causal.sentences import SentenceConfounder
from tellword.causal.weighting import centring, plain_weights
from tellword.stats.matrices import ones_like

_WORDS, _CONCEPTS = 12, 8  # The most of each that a report lists.
_CLEAR = 3.5  # The z from which a concept counts as tied to the treatment or the outcome.


class Gaps:
    """How some features stand between the arms, and how they go with the outcome."""

    def __init__(self, x: sparse.csr_array, problem: Problem, analysis: Analysis) -> None:
        t, w, size = problem.t, problem.w, len(problem.t)
        blocks = np.zeros(size, int) if problem.blocks is None else problem.blocks
        arms = [population(1 - t, "att", w) / size, population(t, "att", w) / size]
        if problem.blocks is not None:  # Only rows of one block are compared.
            plain = plain_weights(t, w, analysis.target, blocks) / size
            arms = [-plain * (1 - t), plain * t]
        self.controls, self.treated = (x.T @ arm for arm in arms)
        squares = sum((x * x).T @ arm for arm in arms)
        spread = np.sqrt(np.maximum(squares - self.controls**2 - self.treated**2, 1e-4) / 2)
        self.before = (self.treated - self.controls) / spread
        self.after = x.T @ analysis.alpha / size / spread
        self.z_treatment = self.before / np.sqrt(sum(arm @ arm for arm in arms))
        residual = centring(blocks, w, t)(problem.y)
        totals = sparse.csr_array((w, (blocks, np.arange(size)))) @ x
        between = (totals * totals).T @ (1 / np.bincount(blocks, w))
        arm = centring(blocks, w)(t)
        by_arm = (x.T @ (w * arm)) ** 2 / (w @ arm**2)
        variance = np.maximum((x * x).T @ w - between - by_arm, 1)
        self.slope = x.T @ (w * residual) / variance
        self.z_outcome = self.slope * np.sqrt(variance / (w @ w / size)) / residual.std()
        self.bias = (self.treated - self.controls) * self.slope

    def balance(self, j: int, kind: str, field: str, name: str) -> Balance:
        has_share = kind != "covariate"
        return {
            "kind": kind,
            "field": field,
            "name": name,
            "treated": float(self.treated[j]) if has_share else None,
            "controls": float(self.controls[j]) if has_share else None,
            "before": float(self.before[j]),
            "after": float(self.after[j]),
        }


class Confounding(NamedTuple):
    balance: list[Balance]
    confounders: list[Confounder]
    observed: list[ObservedStrength]


def explain(problem: Problem, analysis: Analysis, source: Source) -> Confounding:
    words, concepts, covariates = [], [], source.covariates
    for part in problem.inputs.words:
        flags = ones_like(part.counts)
        gaps = Gaps(flags, problem, analysis)
        for j in np.argsort(-np.abs(gaps.before), kind="stable")[:_WORDS].tolist():
            words.append(gaps.balance(j, "word", part.field, part.vocabulary[j]))
        concepts += _confounders(part, gaps, problem, analysis)
    x = problem.inputs.covariates
    gaps = Gaps(sparse.csr_array(x), problem, analysis)
    balance, strengths = [], []
    for name in dict.fromkeys(covariates):
        own = np.flatnonzero(np.array(covariates) == name)
        widest = own[np.abs(gaps.before[own]).argmax()]
        balance.append(gaps.balance(widest, "covariate", name, name))
        strengths.append(observed_strength(problem, name, x[:, own]))
    concepts = sorted(concepts, key=lambda pair: -abs(pair[0]["bias"]))[:_CONCEPTS]
    strengths += [strength for _, strength in concepts]
    confounders = [concept for concept, _ in concepts]
    confounders += [_of_sentences(each, problem, analysis) for each in source.sentences]
    return Confounding(
        balance + sorted(words, key=lambda entry: -abs(entry["before"]))[:_WORDS],
        sorted(confounders, key=lambda entry: -abs(entry["bias"])),
        sorted(strengths, key=lambda entry: -entry["strength"])[:5],
    )


def _of_sentences(found: SentenceConfounder, problem: Problem, analysis: Analysis) -> Confounder:
    gaps = Gaps(sparse.csr_array(found.columns[:, :1]), problem, analysis)
    return {
        **gaps.balance(0, "sentence", found.cue.fields[0], found.name),
        "dim": None,
        "words": list(found.cue.words),
        "outcome_gap": float(gaps.slope[0]),
        "bias": float(gaps.bias[0]),
    }


def giveaways(problem: Problem) -> list[str]:
    """Words that are common in one arm and all but absent from the other."""
    t, found = problem.t, list[tuple[float, str]]()
    for part in problem.inputs.words:
        flags = ones_like(part.counts)
        treated, controls = flags.T @ t / t.sum(), flags.T @ (1 - t) / (1 - t).sum()
        high, low = np.maximum(treated, controls), np.minimum(treated, controls)
        is_giveaway = (high >= 0.03) & (low < high / 20) & (part.rows_with >= 15)
        found += [(high[j], part.vocabulary[j]) for j in np.flatnonzero(is_giveaway).tolist()]
    return [word for _, word in sorted(found, reverse=True)[:10]]


def _confounders(
    part: Words, words: Gaps, problem: Problem, analysis: Analysis
) -> list[tuple[Confounder, ObservedStrength]]:
    """Concepts tied to both treatment and outcome, by the bias that each alone would cause."""
    members = part.members(0.3)
    flags = ones_like(part.counts @ members)
    gaps, by_concept = Gaps(flags, problem, analysis), members.tocsc()
    is_tied = (np.abs(gaps.z_treatment) > _CLEAR) & (np.abs(gaps.z_outcome) > _CLEAR)
    taken, found = np.zeros(len(part.vocabulary), bool), []
    for j in sorted(np.flatnonzero(is_tied).tolist(), key=lambda j: -abs(gaps.bias[j])):
        ids = by_concept[:, [j]].indices
        agrees = (words.before[ids] * gaps.before[j] > 0) & (words.slope[ids] * gaps.slope[j] > 0)
        bias_by_word = np.abs(words.bias[ids]) * agrees
        if bias_by_word[taken[ids]].sum() >= 0.5 * bias_by_word.sum():
            continue
        taken[ids] = True
        order = np.argsort(-bias_by_word, kind="stable")[
            : min(8, (bias_by_word > 0.04 * bias_by_word.max()).sum())
        ]
        names = part.vocabulary.gather(ids[order]).to_list()
        concept: Confounder = {
            **gaps.balance(j, "concept", part.field, ", ".join(names[:4])),
            "dim": j,
            "words": names,
            "outcome_gap": float(gaps.slope[j]),
            "bias": float(gaps.bias[j]),
        }
        found.append(
            (concept, observed_strength(problem, concept["name"], flags[:, [j]].toarray()))
        )
        if len(found) == _CONCEPTS:
            break
    return found
