"""In an experiment, which covariates must have come after the treatment was assigned."""

import numpy as np
from scipy import special

from tellword.base.errors import Notice, listing
from tellword.causal.question import Question
from tellword.stats.regression import Residualiser
from tellword.tables.grouping import Grouping

_FALSE_ALARMS = 0.01  # Over all covariates. One that is left out by chance only costs precision.


def changed_by_treatment(
    covariates: np.ndarray,
    names: list[str],
    arms: np.ndarray,
    blocks: np.ndarray | None,
    grouping: Grouping,
    q: Question,
) -> tuple[np.ndarray, list[Notice]]:
    """Marks the columns of each covariate that differs between the arms beyond chance.

    Random assignment cannot have made such a difference, so the treatment did, and adjusting for
    it would hide a part of the effect. `names` has each column's covariate, and `arms` a column
    for each arm but the control, or the dose.
    """
    within = Residualiser(covariates[:, :0], blocks)
    arms, tested = within(arms), ~np.isin(names, q.mediators)
    z = np.zeros(len(names))
    for place in np.flatnonzero(tested):
        values = within(covariates[:, place])
        for arm in arms.T:
            scores = np.bincount(grouping.clusters, arm * values)
            z[place] = max(z[place], abs(scores.sum()) / max(np.linalg.norm(scores).item(), 1e-9))
    bar = -special.ndtri(_FALSE_ALARMS / 2 / max(tested.sum() * arms.shape[1], 1))
    later = list(dict.fromkeys(name for name, own in zip(names, z, strict=True) if own > bar))
    message = (
        f"Not adjusted for: {listing(later)}. The arms differ in that by more than chance, so it "
        "seems to have come after assignment. If the treatment works through it, give it as "
        "--mediator. If the chance of treatment depended on it, give it as --within."
    )
    return np.isin(names, later), [Notice("after-assignment", message)] * bool(later)
