"""How much of each cue's link to its class is left once the strongest others are held fixed."""

import numpy as np
from scipy import sparse

from tellword.auditing.discovery import Association
from tellword.auditing.merging import SAMPLE_ROWS
from tellword.tasks.base import Task
from tellword.text.corpus import Corpus

_CONTROLS = 100
_MOST_ROWS = 30_000


def share_left(
    found: list[Association], present: sparse.csc_array, corpus: Corpus, task: Task
) -> np.ndarray:
    """The ratio of adjusted to raw slopes in a linear model of the class, from 0 to 1.

    `found` and `present` are what `merge` returns.
    """
    if not found:
        return np.zeros(0)
    rows, cues = corpus.sample(_MOST_ROWS), present
    if len(rows) < present.shape[0]:
        cues = present[np.searchsorted(corpus.sample(SAMPLE_ROWS), rows)]
    lengths = [np.log1p(corpus.lengths(field)[rows]) for field in corpus.fields]
    held = cues[:, :_CONTROLS]
    controls = np.column_stack([held.toarray(), *lengths]).astype(np.float32, order="C")
    controls -= controls.mean(axis=0)
    labels, column = np.unique([each.label for each in found], return_inverse=True)
    targets = task.targets(corpus.data)[rows]
    y = np.column_stack([task.agrees(targets, label) for label in labels]).astype(np.float32)
    y -= y.mean(axis=0)

    inverse = np.linalg.inv((controls.T @ controls).astype(float) + np.eye(controls.shape[1]))
    slopes = inverse @ (controls.T @ y)
    each = np.arange(len(column))
    shared = cues.T @ controls
    covariance, size = (cues.T @ y)[each, column], cues.sum(axis=0)
    variance = np.maximum(size * (1 - size / len(rows)), 1)
    adjusted = (covariance - (shared @ slopes)[each, column]) / np.maximum(
        variance - ((shared @ inverse) * shared).sum(axis=1), 1
    )
    first = each[: held.shape[1]]
    adjusted[first] = slopes[first, column[first]]
    return np.clip(adjusted * variance / np.maximum(covariance, 1e-9), 0, 1)
