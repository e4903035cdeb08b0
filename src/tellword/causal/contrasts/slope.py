"""The slope of the outcome on one treatment, with all else held fixed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tellword.causal.analysis import pool
from tellword.causal.contrasts import partialling
from tellword.causal.contrasts.base import FittedContrast
from tellword.causal.contrasts.dose_curve import dose_curve
from tellword.causal.contrasts.partialling import Partialled
from tellword.causal.entries import DoseCurve, Effect
from tellword.causal.estimators import Estimate, strength_for
from tellword.causal.for_whom import InSubgroups
from tellword.causal.linear import effective_clusters, raw_slope, regress, together
from tellword.causal.models.stack import Stack
from tellword.causal.problem import Problem, has_enough

Fitter = Callable[[Problem, np.ndarray, int], Partialled]  # From a problem, folds and a seed.


@dataclass
class SlopeContrast(FittedContrast[Partialled]):
    fit: Fitter
    folds: np.ndarray  # The first split's, even where a plain regression has no use for them.
    controls: np.ndarray | None  # For an arm, marks for its control's rows. A dose has none.

    @cached_property
    def effect(self) -> Effect:
        value, se = pool([split.main for split in self.splits], self.problem)
        estimate = replace(self.typical.main, value=value)
        return together([estimate], [self.freedom], self.problem, [se])[0]

    @cached_property
    def curve(self) -> tuple[DoseCurve, float]:
        return dose_curve(self.problem, self.typical)

    @property
    def freedom(self) -> float:
        return effective_clusters(self.typical.alpha, self.problem) - 1

    @property
    def surprise(self) -> np.ndarray:
        return self.problem.t - self.typical.expected_dose

    @property
    def in_subgroups(self) -> InSubgroups:
        problem, least = self.problem, 4 * self.typical.controls.shape[1]
        return InSubgroups(
            lambda rows: rows.sum() > least and has_enough(problem.t, problem, rows),
            lambda rows: [
                regress(problem, problem.t[:, None], problem.y, split.controls, rows)[0].estimate
                for split in self.splits
            ],
        )

    def unadjusted(self) -> Estimate:
        return raw_slope(self.problem, self.problem.t)

    def robustness_value(self) -> float:
        dose, rest = (
            np.sqrt(self.problem.w @ v**2) for v in (self.surprise, self.typical.residual)
        )
        return strength_for(min(abs(self.effect["estimate"]) * dose / max(rest, 1e-300), 1e3))

    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        """For a dose, rows with clearly more than was expected, and rows with clearly less."""
        if self.controls is not None:
            return self.problem.t == 1, self.controls
        low, high = np.quantile(self.surprise, [1 / 3, 2 / 3])
        return self.surprise >= high, self.surprise <= low

    def predicted(self) -> np.ndarray:
        return np.column_stack([self.typical.expected_outcome, self.typical.expected_dose])

    def by_row(self) -> dict[str, np.ndarray]:
        return {
            "treatment": self.problem.t,
            "outcome": self.problem.y,
            "fold": self.typical.folds,
            "expected_outcome": self.typical.expected_outcome,
            "expected_treatment": self.typical.expected_dose,
            "weight": self.typical.alpha,
        }

    def _with_text(self, reads_text: bool) -> list[Estimate]:
        model = Stack("default" if reads_text else "none", reads_text)
        return [partialling.by_model(self.problem, model, self.folds, reads_text, self.seed).main]

    def _of_fake_treatment(self, rng: np.random.Generator) -> tuple[Problem, Estimate]:
        """It follows the text as the real dose does, and its other part is made random."""
        clusters = self.problem.grouping.clusters
        signs = rng.choice([-1, 1], clusters.max() + 1)[clusters]
        fake = replace(self.problem, t=self.typical.expected_dose + signs * self.surprise)
        return fake, self.fit(fake, self.typical.folds, self.seed).main
