"""Estimators as pure functions of arrays.

y is the outcome and t the treatment (0 or 1). q0 and q1 predict y without and with treatment, and
g the chance of treatment, all out of fold. w are sampling weights. The natural direct effect has
the ATT's formula.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

__all__ = ["Estimate", "aipw", "plugin", "q_only", "robustness_value", "tmle", "unadjusted"]
Array = np.ndarray


@dataclass(frozen=True)
class Estimate:
    """The estimate's error is about the mean of `influence`.

    `doubt` is how far other models would move it beyond chance. Reported intervals add it.
    """

    value: float
    influence: Array
    doubt: float = 0.0

    def se(self, groups: Array | None = None) -> float:
        sums = self.influence if groups is None else np.bincount(groups, self.influence)
        return float(np.sqrt(sums @ sums) / len(self.influence))

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.influence - other.influence)


def _normalised(w: Array | None, t: Array) -> Array:
    return np.ones(len(t)) if w is None else w / w.mean()


def population(t: Array, estimand: str, w: Array | None = None) -> Array:
    """Each row's weight in the population that the effect is averaged over, with mean 1."""
    mass = _normalised(w, t) * (1 if estimand == "ate" else t)
    return mass / mass.mean()


def riesz(t: Array, g: Array, estimand: str, w: Array | None = None) -> Array:
    """The weights α: positive for the treated and negative for the controls."""
    w = _normalised(w, t)
    if estimand == "ate":
        return w * (t / g - (1 - t) / (1 - g))
    return w * (t - (1 - t) * g / (1 - g)) / (w * t).mean()


def unadjusted(y: Array, t: Array, w: Array | None = None) -> Estimate:
    treated, controls = population(t, "att", w), population(1 - t, "att", w)
    high, low = (treated * y).mean(), (controls * y).mean()
    return Estimate(float(high - low), treated * (y - high) - controls * (y - low))


def q_only(t: Array, q0: Array, q1: Array, estimand: str = "att", w: Array | None = None) -> float:
    return float((population(t, estimand, w) * (q1 - q0)).mean())


def plugin(t: Array, q0: Array, q1: Array, g: Array, w: Array | None = None) -> float:
    """The ATT of Veitch et al. For the ATE there is none but `q_only`."""
    w = _normalised(w, t)
    return float((w * g * (q1 - q0)).sum() / (w * t).sum())


def augmented(y: Array, t: Array, q0: Array, q1: Array, alpha: Array, target: Array) -> Estimate:
    """The predicted effect over `target`, corrected by the residuals weighted by `alpha`."""
    scores = target * (q1 - q0) + alpha * (y - np.where(t == 1, q1, q0))
    return Estimate(float(scores.mean()), scores - target * scores.mean())


def aipw(
    y: Array,
    t: Array,
    q0: Array,
    q1: Array,
    g: Array,
    estimand: str = "att",
    w: Array | None = None,
) -> Estimate:
    return augmented(y, t, q0, q1, riesz(t, g, estimand, w), population(t, estimand, w))


def tmle(
    y: Array,
    t: Array,
    q0: Array,
    q1: Array,
    g: Array,
    estimand: str = "att",
    w: Array | None = None,
) -> Estimate:
    """Scale y to 0..1, fit logit Q* = logit Q + εα, and average Q*₁ − Q*₀."""
    w = _normalised(w, t)
    low, span = y.min(), np.ptp(y)
    logits = [special.logit(np.clip((q - low) / span, 1e-4, 1 - 1e-4)) for q in (q0, q1)]
    scale = 1.0 if estimand == "ate" else 1 / (w * t).mean()
    clever = [
        -scale * (1 if estimand == "ate" else g) / (1 - g),
        scale / (g if estimand == "ate" else 1),
    ]
    seen, alpha = np.where(t == 1, logits[1], logits[0]), np.where(t == 1, clever[1], clever[0])
    bounds = [-20.0, 20.0]
    for _ in range(55):  # The score falls as ε rises.
        epsilon = sum(bounds) / 2
        score = (w * alpha * ((y - low) / span - special.expit(seen + epsilon * alpha))).sum()
        bounds[int(score < 0)] = epsilon
    q0, q1 = (
        low + span * special.expit(q + epsilon * h) for q, h in zip(logits, clever, strict=True)
    )
    return aipw(y, t, q0, q1, g, estimand, w)


def bias_scale(
    y: Array,
    t: Array,
    q0: Array,
    q1: Array,
    g: Array,
    estimand: str = "att",
    w: Array | None = None,
) -> Estimate | None:
    """σν of Chernozhukov et al.: hidden confounding of strength c biases by at most σνc/√(1−c)."""
    w = _normalised(w, t)
    share = (w * t).mean()
    m = 1 / g + 1 / (1 - g) if estimand == "ate" else t / (share**2 * (1 - g))
    squares, nus = (y - np.where(t == 1, q1, q0)) ** 2, 2 * m - (riesz(t, g, estimand, w) / w) ** 2
    sigma2, nu2 = (w * squares).mean(), (w * nus).mean()
    if nu2 <= 0 or sigma2 <= 0:
        return None
    scale = float(np.sqrt(sigma2 * nu2))
    if estimand != "ate":  # The treated share is estimated too.
        nus = nus - 2 * nu2 * (t - share) / share
    return Estimate(scale, w * (sigma2 * (nus - nu2) + nu2 * (squares - sigma2)) / (2 * scale))


def strength_for(f: float) -> float:
    """The strength c at which c/√(1−c) is f."""
    return float((np.sqrt(f**4 + 4 * f**2) - f**2) / 2)


def robustness_value(
    y: Array,
    t: Array,
    q0: Array,
    q1: Array,
    g: Array,
    estimand: str = "att",
    w: Array | None = None,
) -> float | None:
    """The share of what is left of treatment and outcome that a hidden confounder must explain
    to bring AIPW's estimate to zero."""
    scale = bias_scale(y, t, q0, q1, g, estimand, w)
    if scale is None:
        return None
    return strength_for(aipw(y, t, q0, q1, g, estimand, w).value / scale.value)
