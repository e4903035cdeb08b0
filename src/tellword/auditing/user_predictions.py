"""A model's accuracy on the rows that agree with a cue, and on those that go against it."""

from typing import Any

import numpy as np
import polars as pl

from tellword.auditing.discovery import Selection
from tellword.auditing.probes.fitting import accuracy_interval
from tellword.auditing.study import Study
from tellword.base.errors import Notice, TellwordError, listing
from tellword.tables.labels import Classes
from tellword.tables.values import is_blank


def accuracy_on(rows: np.ndarray, right: np.ndarray, units: np.ndarray) -> dict[str, Any]:
    if not len(rows):
        return {"rows": 0, "accuracy": None, "interval": None}
    interval = accuracy_interval(right[rows], np.unique(units[rows], return_inverse=True)[1])
    return {"rows": len(rows), "accuracy": float(right[rows].mean()), "interval": interval}


def add_model_accuracy(study: Study, column: str) -> tuple[dict[str, Any], list[Notice]]:
    """`column` holds the user's predictions, in the test set if there is one."""
    corpus = study.test or study.corpus
    data, values = corpus.data, corpus.data.column(column)
    given = ~is_blank(values).to_numpy()
    guess = np.full(len(data), -1)
    guess[given] = _classes_of(values.filter(given), data.classes)
    right, units = guess == data.y, data.grouping.clusters
    present = Selection(study.tells).present(corpus)
    for j, (tell, finding) in enumerate(zip(study.tells, study.findings, strict=True)):
        rows = present.indices[present.indptr[j] : present.indptr[j + 1]]
        rows = rows[given[rows]]
        agrees = data.y[rows] == tell.label
        finding.model = {
            "agree": accuracy_on(rows[agrees], right, units),
            "against": accuracy_on(rows[~agrees], right, units),
        }
    message = f"{(~given).sum():,} rows have no prediction in {column!r} and are not scored."
    notices = [] if given.all() else [Notice("predictions-missing", message)]
    return accuracy_on(np.flatnonzero(given), right, units), notices


def _classes_of(values: pl.Series, classes: Classes) -> np.ndarray:
    codes = classes.codes(values)
    if not len(codes) or (codes < 0).any():
        raise TellwordError(
            f"{values.name!r} must hold predicted classes ({listing(classes.names)}), but it holds "
            f"{listing(values.filter(codes < 0).unique().sort(), 4) or 'nothing'}."
        )
    return codes
