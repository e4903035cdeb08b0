"""The weights, subset and difficulty of all rows, and the tables that get them as columns.

Each row's values depend on all the others. So on a cluster one worker gathers every row's class,
unit and shortcuts, but no text, and deals the results back to the parts.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tellword.base.parts import Parts
from tellword.repairing.balancing import balanced_subset, independence_weights
from tellword.repairing.bias_only import class_chances, fit_bias_only, out_of_fold
from tellword.repairing.columns import EASY, KEEP, SPLIT, WEIGHT, AddedColumns
from tellword.repairing.masking import Masker
from tellword.repairing.shortcuts import Shortcut, presence
from tellword.stats.softmax import Softmax
from tellword.tables.writing import Extended
from tellword.tasks.base import Task
from tellword.text.corpus import Corpus

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Balanced:
    present: sparse.csc_array  # Rows by shortcuts.
    y: np.ndarray
    weights: np.ndarray
    keep: np.ndarray
    easy: np.ndarray
    ends: np.ndarray  # Where each part's rows end.

    def rows_with(self, shortcut: int) -> np.ndarray:
        return self.present.indices[slice(*self.present.indptr[shortcut : shortcut + 2])]

    def effective_rows(self) -> dict[str, float]:
        weights = self.weights
        return {"weights": weights.sum() ** 2 / (weights @ weights), "subset": self.keep.sum()}

    def dealt(self) -> Mapping[int, Columns]:
        columns = {WEIGHT: self.weights, KEEP: self.keep, EASY: self.easy}
        return {
            part: {name: values[start:end] for name, values in columns.items()}
            for part, (start, end) in enumerate(zip([0, *self.ends], self.ends, strict=False))
        }


def balance(shortcuts: list[Shortcut], corpus: Corpus, task: Task, seed: int) -> Parts[Balanced]:
    """One part, for all rows."""

    def numbers(part: Corpus) -> tuple[sparse.csc_array, np.ndarray, np.ndarray]:
        return presence(shortcuts, part), task.targets(part.data), part.data.grouping.units

    def solve(parts: list[tuple[sparse.csc_array, np.ndarray, np.ndarray]]) -> Balanced:
        cues, labels, units = zip(*parts, strict=True)
        present, y = sparse.vstack(cues, format="csc"), np.concatenate(labels)
        return Balanced(
            present,
            y,
            independence_weights(present, y),
            balanced_subset(present, y, seed),
            out_of_fold(present.tocsr(), y, np.concatenate(units), len(task.names), seed),
            np.cumsum(list(map(len, labels))),
        )

    return corpus.parts.map(numbers).gathered().map(solve)


def training_table(corpus: Corpus, masker: Masker, balanced: Parts[Balanced]) -> Parts[Extended]:
    dealt = balanced.map(Balanced.dealt).shuffled(len(corpus.parts))
    return corpus.parts.map(lambda part, own: _extended(part, masker, own[0]), dealt)


def held_out_table(
    test: Corpus, task: Task, shortcuts: list[Shortcut], masker: Masker, balanced: Parts[Balanced]
) -> Parts[Extended]:
    """Its columns come from a model that sees only the shortcuts."""

    def in_part(part: Corpus, model: Softmax) -> Extended:
        chances = class_chances(model, presence(shortcuts, part).tocsr())
        truth = task.targets(part.data)
        columns = {
            EASY: chances[np.arange(len(truth)), truth],
            SPLIT: np.where(chances.argmax(axis=1) == truth, "easy", "hard"),
        }
        return _extended(part, masker, columns)

    model = balanced.map(lambda own: fit_bias_only(own.present.tocsr(), own.y, len(task.names)))
    return test.parts.map(in_part, model)


def _extended(part: Corpus, masker: Masker, columns: Columns) -> Extended:
    return Extended(part.data.table, AddedColumns.of(part.data, masker, columns))
