"""How much of each tell's link to its class is left once the strongest others are held fixed."""

import numpy as np
from scipy import sparse

from tellword.auditing.discovery import Selection
from tellword.auditing.study import Study

_CONTROLS = 100
_MOST_ROWS = 30_000


def share_left(study: Study) -> np.ndarray:
    """The ratio of adjusted to raw slopes in a linear model of the class, from 0 to 1.

    Tells must be in order of strength.
    """
    corpus, rows = study.corpus, study.corpus.sample(_MOST_ROWS)
    if not study.tells:
        return np.zeros(0)
    cues = Selection(study.tells).present(corpus, rows)
    lengths = [np.log1p(corpus.lengths(field)[rows]) for field in corpus.fields]
    held = cues[:, :_CONTROLS]
    controls = np.column_stack([held.toarray(), *lengths]).astype(np.float32, order="C")
    controls -= controls.mean(axis=0)
    labels, column = np.unique([tell.label for tell in study.tells], return_inverse=True)
    y = (corpus.data.y[rows, None] == labels).astype(np.float32)
    y -= y.mean(axis=0)

    inverse = np.linalg.inv((controls.T @ controls).astype(float) + np.eye(controls.shape[1]))
    slopes = inverse @ (controls.T @ y)
    each = np.arange(len(column))
    shared = sparse.csr_array(cues).T @ controls
    covariance, size = (cues.T @ y)[each, column], cues.sum(axis=0)
    variance = np.maximum(size * (1 - size / len(rows)), 1)
    adjusted = (covariance - (shared @ slopes)[each, column]) / np.maximum(
        variance - ((shared @ inverse) * shared).sum(axis=1), 1
    )
    first = each[: held.shape[1]]
    adjusted[first] = slopes[first, column[first]]
    return np.clip(adjusted * variance / np.maximum(covariance, 1e-9), 0, 1)
