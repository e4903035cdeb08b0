"""Data that cannot answer the question, refused before any fitting."""

import numpy as np

from tellword.base.errors import TellwordError
from tellword.causal.problem import FEWEST_GROUPS_IN_ARM, FEWEST_IN_ARM, varying_blocks
from tellword.causal.question import Question
from tellword.tables.grouping import Grouping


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
    if min(groups) < FEWEST_GROUPS_IN_ARM:
        raise TellwordError(
            f"Each arm needs at least {FEWEST_GROUPS_IN_ARM} groups "
            f"({grouping.column or 'distinct texts'}), "
            f"but the {sizes[1]:,} treated rows are in {groups[1]:,} and the {sizes[0]:,} "
            f"controls in {groups[0]:,}."
        )
    check_outcome(q, y)
    if np.ptp(y[t == 0]) == np.ptp(y[t == 1]) == 0:
        raise TellwordError(f"The outcome {q.outcome!r} is the treatment under another name.")


def check_outcome(q: Question, y: np.ndarray) -> None:
    if np.ptp(y) == 0:
        raise TellwordError(f"The outcome {q.outcome!r} is constant: every row has {y[0]:g}.")


def check_varies_in_blocks(
    name: str, within: str, values: np.ndarray, blocks: np.ndarray, least: int = FEWEST_IN_ARM
) -> None:
    """At least `least` rows must be in blocks in which the values differ."""
    varies = varying_blocks(values, blocks)
    if varies.sum() < least:
        count, total = len(np.unique(blocks[varies])), len(np.unique(blocks))
        raise TellwordError(
            f"{name!r} is constant within {total - count:,} of the {total:,} blocks of {within!r}, "
            f"which leaves {varies.sum():,} of {len(values):,} rows to compare. If whole blocks "
            f"were treated, give --group {within} in place of --within."
        )


def check_covariates(
    covariates: np.ndarray, sources: list[str], t: np.ndarray, y: np.ndarray
) -> None:
    for column, name in zip(covariates.T, sources, strict=True):
        for role, values in (("outcome", y), ("treatment", t)):
            if (
                column.std() > 0
                and values.std() > 0
                and abs(np.corrcoef(column, values)[0, 1]) > 1 - 1e-9
            ):
                raise TellwordError(
                    f"The covariate {name!r} is a copy of the {role}. Leave it out."
                )
