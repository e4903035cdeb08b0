"""What every kind of fitted contrast can do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Protocol, TypeVar

import numpy as np
from scipy import special

from tellword.causal.analysis import Plan, standard_error, summarise
from tellword.causal.entries import Effect, Placebo
from tellword.causal.estimators import Estimate
from tellword.causal.for_whom import InSubgroups
from tellword.causal.problem import Problem


class Weighted(Protocol):
    """An estimate that weights the residuals of out-of-fold predictions by `alpha`."""

    main: Estimate
    folds: np.ndarray
    kept: np.ndarray
    alpha: np.ndarray
    residual: np.ndarray


Split = TypeVar("Split", bound=Weighted)


@dataclass
class FittedContrast(ABC, Generic[Split]):
    name: str
    problem: Problem
    plan: Plan
    seed: int
    splits: Sequence[Split]  # One for each repeat of the cross-fitting.

    @cached_property
    def effect(self) -> Effect:
        """The median over the splits, with an interval that holds for this contrast alone."""
        return summarise([split.main for split in self.splits], self.problem)

    @cached_property
    def typical(self) -> Split:
        """The split nearest the median."""
        median = np.median([split.main.value for split in self.splits])
        return min(self.splits, key=lambda split: abs(split.main.value - median))

    @cached_property
    def placebo(self) -> Placebo | None:
        """The effect of a fake treatment: confounded like the real one, but inert."""
        if (faked := self._of_fake_treatment(np.random.default_rng([self.seed, 1]))) is None:
            return None
        problem, estimate = faked
        z = estimate.value / max(standard_error(estimate, problem), 1e-300)
        return {**summarise([estimate], problem), "p": float(2 * special.ndtr(-abs(z)))}

    @cached_property
    def other_reading(self) -> list[Estimate]:
        """With the text adjusted for if it was not, and the reverse. One for each split."""
        return self._with_text(not self.plan.reads_text)

    @property
    @abstractmethod
    def freedom(self) -> float:
        """The degrees of freedom of its interval, where it is one of several."""

    @property
    @abstractmethod
    def surprise(self) -> np.ndarray:
        """The treatment less its prediction."""

    @property
    @abstractmethod
    def in_subgroups(self) -> InSubgroups: ...

    @abstractmethod
    def unadjusted(self) -> Estimate: ...

    @abstractmethod
    def robustness_value(self) -> float | None: ...

    @abstractmethod
    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        """Marks for the rows from which the two sides of a pair are taken."""

    @abstractmethod
    def predicted(self) -> np.ndarray:
        """Each row's predicted outcome and treatment, by which pairs are matched."""

    @abstractmethod
    def by_row(self) -> dict[str, np.ndarray]:
        """The columns of `EffectResult.predictions`."""

    @abstractmethod
    def _of_fake_treatment(self, rng: np.random.Generator) -> tuple[Problem, Estimate] | None: ...

    @abstractmethod
    def _with_text(self, reads_text: bool) -> list[Estimate]: ...
