"""A search on one random split can be lucky, so its verdicts are those of a majority of splits.

A split confirms anything false in at most 2.5% of studies, since it tests on one side with
simultaneous 95% intervals. By Markov's inequality, half of the splits then do so in at most 5%,
however much they share (Meinshausen, Meier and Bühlmann 2009).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tellword.base.progress import track
from tellword.causal.entries import Effect
from tellword.causal.linear import excludes_zero
from tellword.causal.problem import Problem
from tellword.causal.searching.evidence import choosing_rows
from tellword.causal.searching.features import Feature

MAJORITY = 0.5
_FEWEST, _MOST, _ROWS_IN_ALL = 5, 21, 100_000  # Large studies differ little between splits.
_ALIKE = 0.3  # The correlation from which two splits chose the same theme in other words.


@dataclass
class Attempt:
    """What one split chose on some rows, and estimated on the others."""

    is_choosing: np.ndarray
    features: list[Feature]
    effects: list[Effect]
    arms: list[int]  # For each feature, the arm that it was chosen for.

    @property
    def confirmed(self) -> list[tuple[int, Feature]]:
        chosen = zip(self.arms, self.features, self.effects, strict=True)
        return [(arm, own) for arm, own, effect in chosen if excludes_zero(effect, own.z)]


def attempts(
    problem: Problem, strata: np.ndarray, seed: int, attempt: Callable[[np.ndarray], Attempt]
) -> list[Attempt]:
    """`attempt` is given marks for the rows that choose."""
    count = int(np.clip(_ROWS_IN_ALL // len(strata), _FEWEST, _MOST))
    seeds = range(seed * count, (seed + 1) * count)
    return [attempt(choosing_rows(problem, strata, own)) for own in track("Searching", seeds)]


def typical(tried: list[Attempt]) -> tuple[Attempt, list[float]]:
    """The split to report, and for each of its features the share of splits that confirm its like.

    It is one of those that confirm most of what the majority does. Of these it has the median
    evidence, so that its estimates are not the luckiest.
    """
    confirmed = [attempt.confirmed for attempt in tried]

    def share(arm: int, feature: Feature) -> float:
        agree = (any(a == arm and _are_alike(feature, f) for a, f in own) for own in confirmed)
        return sum(agree) / len(tried)

    def evidence(attempt: Attempt) -> float:
        return max((abs(e["estimate"]) / max(e["se"], 1e-300) for e in attempt.effects), default=0)

    backed = [sum(share(*pair) >= MAJORITY for pair in own) for own in confirmed]
    best = sorted((a for a, n in zip(tried, backed, strict=True) if n == max(backed)), key=evidence)
    chosen = best[len(best) // 2]
    return chosen, list(map(share, chosen.arms, chosen.features))


def _are_alike(one: Feature, other: Feature) -> bool:
    return bool(one.z * other.z > 0 and np.corrcoef(one.values, other.values)[0, 1] >= _ALIKE)
