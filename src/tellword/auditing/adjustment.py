"""How much of each tell's link to its class is left once the strongest others are held fixed."""

import numpy as np
from scipy import sparse

from tellword.auditing.discovery import Tell
from tellword.auditing.merging import SAMPLE_ROWS
from tellword.text.corpus import Corpus

_CONTROLS = 100
_MOST_ROWS = 30_000


def share_left(tells: list[Tell], present: sparse.csc_array, corpus: Corpus) -> np.ndarray:
    """The ratio of adjusted to raw slopes in a linear model of the class, from 0 to 1.

    `tells` and `present` are what `merge` returns.
    """
    if not tells:
        return np.zeros(0)
    rows, cues = corpus.sample(_MOST_ROWS), present
    if len(rows) < present.shape[0]:
        cues = present[np.searchsorted(corpus.sample(SAMPLE_ROWS), rows)]
    lengths = [np.log1p(corpus.lengths(field)[rows]) for field in corpus.fields]
    held = cues[:, :_CONTROLS]
    controls = np.column_stack([held.toarray(), *lengths]).astype(np.float32, order="C")
    controls -= controls.mean(axis=0)
    labels, column = np.unique([tell.label for tell in tells], return_inverse=True)
    y = (corpus.data.y[rows, None] == labels).astype(np.float32)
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
