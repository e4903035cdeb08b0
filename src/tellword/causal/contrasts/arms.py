"""The treated against the controls."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from tellword.causal import estimators, sensitivity
from tellword.causal.analysis import Analysis, Plan, analyse, has_both_arms, lacks_counterpart
from tellword.causal.contrasts.base import FittedContrast
from tellword.causal.crossfit import cross_fit
from tellword.causal.entries import Overlap
from tellword.causal.estimators import Estimate, population, riesz
from tellword.causal.for_whom import InSubgroups
from tellword.causal.models import make_model
from tellword.causal.models.protocol import TextModel
from tellword.causal.problem import Problem

_EXTREME = 0.05  # A propensity this close to its limit leaves a row next to no counterpart.
_BINS = 20


@dataclass
class ArmsContrast(FittedContrast[Analysis]):
    model: TextModel

    @property
    def freedom(self) -> float:
        """One less than the clusters of the smaller arm."""
        ways, arms = self.problem.clusterings, self.problem.arms
        return min(len(np.unique(way.clusters[arm])) for way in ways for arm in arms) - 1

    @property
    def surprise(self) -> np.ndarray:
        return self.problem.t - self.typical.predictions.g

    @property
    def in_subgroups(self) -> InSubgroups:
        """Each subgroup is weighted on its own."""
        return InSubgroups(
            lambda rows: has_both_arms(self.problem, rows),
            lambda rows: [
                analyse(self.problem, own.predictions, own.folds, self.plan, rows).main
                for own in self.splits
            ],
        )

    def unadjusted(self) -> Estimate:
        return estimators.unadjusted(self.problem.y, self.problem.t, self.problem.w)

    @cached_property
    def robustness(self) -> tuple[float | None, float | None]:
        """The hidden confounding that brings the estimate to zero, and that for its interval."""
        effect = self.effect
        reach = (effect["interval"][1] - effect["estimate"]) / max(effect["se"], 1e-300)
        return sensitivity.robustness(self.problem, self.typical, effect["estimate"], reach)

    def robustness_value(self) -> float | None:
        return self.robustness[0]

    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        controls, treated = (self.typical.kept & arm for arm in self.problem.arms)
        return treated, controls

    def predicted(self) -> np.ndarray:
        q0, _, g = self.typical.predictions
        return np.column_stack([q0, special.logit(np.clip(g, 1e-3, 1 - 1e-3))])

    def by_row(self) -> dict[str, np.ndarray]:
        return {
            "treatment": self.problem.t.astype(np.int8),
            "outcome": self.problem.y,
            "fold": self.typical.folds,
            **self.typical.predictions._asdict(),
            "weight": self.typical.alpha,
            "trimmed": ~self.typical.kept,
        }

    def overlap(self, rows: np.ndarray) -> Overlap:
        """It is always judged on the full propensity, whichever weights the estimate uses.

        `rows` are the problem's row numbers in the user's table.
        """
        problem, analysis, estimand = self.problem, self.typical, self.plan.estimand
        t, g, kept = problem.t, analysis.predictions.g, analysis.kept
        weights = np.abs(riesz(t, np.clip(g, 1e-3, 1 - 1e-3), estimand, problem.w)) * kept
        if problem.blocks is not None:
            weights = np.abs(analysis.alpha)
        target = population(t, estimand, problem.w)
        # With weights by precision, a block that is nearly all treated counts for little.
        asked = target if problem.blocks is None else np.where(kept, analysis.target, target)
        counts = [np.histogram(g[t == arm], _BINS, (0, 1))[0].tolist() for arm in (0, 1)]
        return {
            "effective_controls": _effective_size(weights[t == 0]),
            "effective_treated": _effective_size(weights[t == 1]),
            "treated": int(t.sum()),
            "controls": int((1 - t).sum()),
            "trimmed": int((~kept).sum()),
            "trimmed_treated": int(t[~kept].sum()),
            "trimmed_share": float((target * ~kept).mean()),
            "extreme_share": float(
                np.average(lacks_counterpart(g, estimand, _EXTREME), weights=asked)
            ),
            "histogram": {"controls": counts[0], "treated": counts[1]},
            "trimmed_rows": rows[~kept][:1000].tolist(),
        }

    def refitted(self, problem: Problem, reads_text: bool, is_chance_known: bool) -> list[Estimate]:
        """The effect with less held fixed, on the same folds and rows."""
        model, plan = self.model, replace(self.plan, is_chance_known=is_chance_known)
        if not reads_text:
            weighting = "propensity" if problem.blocks is None else "balance"
            model, plan = make_model("none"), replace(plan, reads_text=False, weighting=weighting)
        return [self._fitted(problem, model, plan, own.folds, own.kept) for own in self.splits]

    def _with_text(self, reads_text: bool) -> list[Estimate]:
        if not reads_text:
            return self.refitted(self.problem, False, self.plan.is_chance_known)
        model, plan = (
            make_model("default"),
            replace(self.plan, reads_text=True, weighting="balance"),
        )
        return [self._fitted(self.problem, model, plan, own.folds) for own in self.splits]

    def _of_fake_treatment(self, rng: np.random.Generator) -> tuple[Problem, Estimate] | None:
        """It is drawn from the propensity, and for whole clusters if the real one was."""
        problem, clusters = self.problem, self.problem.grouping.clusters
        share = np.bincount(clusters, problem.t) / np.bincount(clusters)
        is_by_cluster = np.isin(share, (0, 1)).all()
        draws = rng.random(len(share))[clusters] if is_by_cluster else rng.random(len(clusters))
        fake = replace(problem, t=(draws < self.typical.predictions.g) * 1.0)
        if not has_both_arms(fake, np.ones(len(clusters), bool)):
            return None
        return fake, self._fitted(fake, self.model, self.plan, self.typical.folds)

    def _fitted(
        self,
        problem: Problem,
        model: TextModel,
        plan: Plan,
        folds: np.ndarray,
        among: np.ndarray | None = None,
    ) -> Estimate:
        return analyse(
            problem, cross_fit(model, problem, folds, self.seed), folds, plan, among
        ).main


def _effective_size(weights: np.ndarray) -> float:
    return float(weights.sum() ** 2 / max(weights @ weights, 1e-300))
