"""Data that cannot answer the question, refused before any fitting."""

import numpy as np

from tellword.base.errors import TellwordError
from tellword.causal.problem import FEWEST_IN_ARM
from tellword.causal.question import Question
from tellword.tables.grouping import Grouping

_FEWEST_GROUPS_IN_ARM = 5


def check_arms_and_outcome(
    q: Question, t: np.ndarray, y: np.ndarray, grouping: Grouping, levels: list[str]
) -> None:
    sizes = [int((t == arm).sum()) for arm in (0, 1)]
    if min(sizes) < FEWEST_IN_ARM:
        raise TellwordError(
            f"Each arm needs at least {FEWEST_IN_ARM} rows, but {sizes[1]:,} are treated "
            f"({levels[1]}) and {sizes[0]:,} are controls ({levels[0]})."
        )
    groups = [len(np.unique(grouping.units[t == arm])) for arm in (0, 1)]
    if min(groups) < _FEWEST_GROUPS_IN_ARM:
        raise TellwordError(
            f"Each arm needs at least {_FEWEST_GROUPS_IN_ARM} groups "
            f"({grouping.column or 'distinct texts'}), "
            f"but the {sizes[1]:,} treated rows are in {groups[1]:,} and the {sizes[0]:,} "
            f"controls in {groups[0]:,}."
        )
    if np.ptp(y) == 0:
        raise TellwordError(f"The outcome {q.outcome!r} is constant: every row has {y[0]:g}.")
    if np.ptp(y[t == 0]) == np.ptp(y[t == 1]) == 0:
        raise TellwordError(f"The outcome {q.outcome!r} is the treatment under another name.")


def check_covariates(
    covariates: np.ndarray, sources: list[str], t: np.ndarray, y: np.ndarray
) -> None:
    for column, name in zip(covariates.T, sources, strict=True):
        for role, values in (("outcome", y), ("treatment", t)):
            if column.std() > 0 and abs(np.corrcoef(column, values)[0, 1]) > 1 - 1e-9:
                raise TellwordError(
                    f"The covariate {name!r} is a copy of the {role}. Leave it out."
                )
