"""How many of a model's extra errors on the new rows go with each cue."""

from collections.abc import Sequence

import numpy as np

from tellword.diagnosing.pool import Pool
from tellword.stats.items import ItemRuns

_PRIOR_ROWS = 2.0  # A cue's effect is shrunk as if it had none in so many more new rows.


class Errors:
    """A model's errors on the familiar rows and on the new ones."""

    def __init__(self, pool: Pool, right: np.ndarray, sides: list[np.ndarray], strata: np.ndarray):
        """`sides` are the familiar and the new rows that were scored. `strata` are the pool's."""
        self._pool = pool
        # For each class: its familiar and its new rows, and whether the model is wrong in each.
        self._classes = [
            (rows, [1 - right[own, task] for own in rows])
            for task, column in enumerate(strata.T)
            for label in np.unique(column[sides[1]])
            if label >= 0
            for rows in [[own[column[own] == label] for own in sides]]
        ]

    def costs(self, cues: Sequence[np.ndarray]) -> np.ndarray:
        """In balanced accuracy. `cues` mark rows of the pool.

        This is Oaxaca and Blinder's decomposition, within each class: how much more common the
        cue has become there, times how much more often the model is wrong where it stands. The
        second is a regression on all the cues, in which both sides weigh the same.
        """
        has = np.array(cues, float).reshape(len(cues), len(self._pool)).T
        if self._pool.kind == "choice":  # What counts is the chosen option's lead over the others.
            has = ItemRuns(self._pool.items).centred(has)
        costs = np.zeros(len(cues))
        for (old, new), wrong in self._classes:
            spread, with_errors = _PRIOR_ROWS / len(new) * np.eye(len(cues)), np.zeros(len(cues))
            for rows, errors in zip((old, new), wrong, strict=True):
                centred = has[rows] - has[rows].mean(axis=0)
                spread += centred.T @ centred / len(rows)
                with_errors += centred.T @ errors / len(rows)
            growth = has[new].mean(axis=0) - has[old].mean(axis=0)
            costs += growth * np.linalg.solve(spread, with_errors)
        return costs / len(self._classes)

    def cost_of_shares(self) -> float:
        """What the new mix of classes adds to the plain error rate, at familiar rates of error."""
        old, new = np.array([list(map(len, rows)) for rows, _ in self._classes]).T
        rates = [wrong[0].mean() for _, wrong in self._classes]
        return float((new / new.sum() - old / old.sum()) @ rates)
