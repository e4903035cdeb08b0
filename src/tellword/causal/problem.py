"""The arrays of one causal question, and which of their rows belong together."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from tellword.base.errors import Notice, TellwordError
from tellword.causal.blocks import are_clusters, crossed_with, is_nested
from tellword.causal.inputs import Inputs
from tellword.causal.sentences import SentenceConfounder
from tellword.causal.terms.forms import columns_of
from tellword.causal.terms.search import Found, find_terms
from tellword.stats.folds import codes
from tellword.tables.grouping import FEW_CLUSTERS, Grouping, group_rows, text_keys, value_codes
from tellword.tables.rows import RowCounts
from tellword.tables.table import Table

FEWEST_IN_ARM, FEWEST_GROUPS_IN_ARM = 20, 5


@dataclass
class Problem:
    inputs: Inputs
    t: np.ndarray
    y: np.ndarray
    w: np.ndarray
    grouping: Grouping
    blocks: np.ndarray | None = None
    groups: Grouping | None = None  # The user's groups, where `grouping` follows the blocks.
    is_rate: bool = False  # Whether the outcome is successes out of trials.
    _terms: dict[bool, Found] = field(default_factory=dict, init=False)

    @cached_property
    def clusterings(self) -> list[Grouping]:
        """One way in which rows belong together, or two that cross."""
        if self.groups is None or is_nested(self.groups.clusters, self.grouping.clusters):
            return [self.grouping]
        return [self.grouping, self.groups]

    @cached_property
    def blocks_are_in_clusters(self) -> bool:
        return self.blocks is not None and is_nested(self.blocks, self.grouping.clusters)

    def terms(self, reads_text: bool) -> Found:
        """The terms that drive the outcome in all rows, for the weights and the checks.

        The outcome model never sees these. Each of its folds finds its own.
        """
        if reads_text not in self._terms:
            material, controls = self.inputs.material(reads_text), self.inputs.controls(reads_text)
            self._terms[reads_text] = find_terms(material, self.t, self.y, controls, self.blocks)
        return self._terms[reads_text]

    def term_values(self, reads_text: bool, only_firm: bool = False) -> np.ndarray:
        found = self.terms(reads_text)
        return columns_of(
            found.firm if only_firm else found.terms, self.inputs.material(reads_text)
        )

    @property
    def binary(self) -> bool:
        return bool(np.isin(self.y, (0, 1)).all())

    def shown(self, change: float, form: str = ".3g") -> str:
        """An effect as a message gives it. A change in a chance or a rate is in points."""
        is_share = self.is_rate or self.binary
        number = format(100 * change if is_share else change, form).replace("-", "−")
        return number + " percentage points" * is_share

    @property
    def arms(self) -> list[np.ndarray]:
        """Marks for the controls and for the treated. A dose has one arm, with all the rows."""
        arms = [self.t == 0, self.t == 1]
        return arms if (arms[0] | arms[1]).all() else [np.ones(len(self.t), bool)]


class LeftOut(NamedTuple):
    """The rows that have a treatment and an outcome, and those of them that were not used."""

    t: np.ndarray
    y: np.ndarray
    is_lost: np.ndarray
    reasons: list[str]


@dataclass
class Source:
    """Where a problem came from, for the report."""

    table: Table
    rows: np.ndarray
    accounting: RowCounts
    levels: list[str]  # The control's name, and the treatment's.
    covariates: list[str]  # What each column of the covariates stands for.
    subgroups: dict[str, np.ndarray]
    lang: str
    notices: list[Notice]
    # Where outcomes are missing: the rows with and without one, and a `y` that says which have.
    everyone: Problem | None
    sentences: list[SentenceConfounder] = field(default_factory=list)  # Among the covariates.
    left_out: LeftOut | None = None

    @property
    def numbers(self) -> np.ndarray:
        """The rows as the user counts them. With `--counts`, the table holds each many times."""
        return self.rows if self.table.numbers is None else self.table.numbers[self.rows]

    def per_row(self, name: str, values: Any, dtype: type | None = float) -> np.ndarray:
        """From a user's array with an entry for each row of the table, those of the used rows."""
        values = values.toarray() if sparse.issparse(values) else values
        array, size = np.asarray(values, dtype), len(self.table)
        size = size if self.table.numbers is None else max(len(array), self.table.numbers[-1] + 1)
        if array.shape[:1] != (size,):
            raise TellwordError(
                f"{name} needs one entry for each of the {size:,} rows; its shape is {array.shape}."
            )
        if dtype is float and not np.isfinite(array[self.numbers]).all():
            raise TellwordError(f"{name} holds values that are not finite.")
        return array[self.numbers]


def cluster(
    size: int, texts: dict[str, pl.Series], within: pl.Series | None, group: pl.Series | None
) -> tuple[Grouping, Grouping | None]:
    """What folds and standard errors follow, and the user's groups if that is not they."""
    if within is None or not are_clusters(value_codes(within)):
        return group_texts(size, texts, group), None
    by_block = group_texts(size, texts, within)
    if group is None:
        return by_block, None
    by_group = group_texts(size, texts, group)
    if is_nested(by_block.clusters, by_group.clusters):
        return by_group, None
    if is_nested(by_group.clusters, by_block.clusters):
        return by_block, by_group
    few = [notice for notice in by_group.notices if notice.code == "few-clusters"]
    return crossed_with(replace(by_block, notices=by_block.notices + few), group), by_group


def group_texts(size: int, texts: dict[str, pl.Series], column: pl.Series | None) -> Grouping:
    keys = {name: text_keys(text) for name, text in texts.items()}
    grouping = group_rows(size, keys, column)
    if grouping.column is None:
        # A stock text in hundreds of rows ("thanks") is many observations, not one.
        common = np.bincount(grouping.clusters)[grouping.clusters] > max(10, size / 100)
        if common.any():
            alone = codes(np.where(common, -1 - np.arange(size), grouping.clusters))
            units = grouping.units if grouping.units.max() + 1 >= FEW_CLUSTERS else alone
            grouping = replace(grouping, clusters=alone, units=units, notices=[])
    return grouping


def varying_blocks(values: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """Marks the rows of the blocks that hold more than one value."""
    _, first, own = np.unique(blocks, return_index=True, return_inverse=True)
    return (np.bincount(own, values != values[first][own]) > 0)[own]


def comparable_counts(values: np.ndarray, problem: Problem, among: np.ndarray) -> tuple[int, int]:
    """The rows, and their groups, that differ from the commonest value in a block that varies."""
    at = np.flatnonzero(among)
    if problem.blocks is not None and len(at):
        at = at[varying_blocks(values[at], problem.blocks[at])]
    if not len(at):
        return 0, 0
    _, places, counts = np.unique(values[at], return_inverse=True, return_counts=True)
    rarer = at[places != counts.argmax()]
    return len(rarer), len(np.unique(problem.grouping.clusters[rarer]))


def has_enough(values: np.ndarray, problem: Problem, among: np.ndarray) -> bool:
    rows, groups = comparable_counts(values, problem, among)
    return rows >= FEWEST_IN_ARM and groups >= FEWEST_GROUPS_IN_ARM
