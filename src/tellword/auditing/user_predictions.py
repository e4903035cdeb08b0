"""The accuracy of the user's model on rows that agree with a cue, and on rows against it."""

from dataclasses import replace

import numpy as np
import polars as pl

from tellword.auditing.discovery import selection_of
from tellword.auditing.findings import ModelAccuracy
from tellword.auditing.study import Study
from tellword.base.errors import Notice, TellwordError, listing
from tellword.stats.scores import Accuracy, accuracy_on
from tellword.tables.labels import Classes
from tellword.tables.missing.marks import (
    is_missing,
)
from tellword.tasks.base import Task
from tellword.text.corpus import Corpus


def read_predictions(
    corpus: Corpus, task: Task, column: str
) -> tuple[np.ndarray, np.ndarray, list[Notice]]:
    """For each row, whether its prediction is right, and whether it has one."""
    guess = guessed_classes(corpus, task, column)
    return guess == task.targets(corpus.data), guess >= 0, unscored(guess >= 0, column)


def guessed_classes(corpus: Corpus, task: Task, column: str) -> np.ndarray:
    """With -1 in a row that has none."""
    data, values = corpus.data, corpus.data.column(column)
    classes, guess = data.classes[task.column], np.full(len(data), -1)
    marks = values.filter(is_missing(values)).drop_nulls().unique()
    no_class = [mark for mark in marks if classes.find(mark) is None]
    given = ~values.is_in(no_class).fill_null(True).to_numpy()
    guess[given] = _classes_of(values.filter(given), classes)
    return guess


def unscored(given: np.ndarray, column: str) -> list[Notice]:
    message = f"{(~given).sum():,} rows have no prediction in {column!r} and are not scored."
    return [] if given.all() else [Notice("predictions-missing", message)]


def with_model_accuracy(
    study: Study, corpus: Corpus, column: str
) -> tuple[Study, Accuracy, list[Notice]]:
    """`column` of `corpus` holds the predictions. Also returns the accuracy on all of them."""
    task, units = study.task, corpus.data.grouping.clusters
    right, given, notices = read_predictions(corpus, task, column)
    targets = task.targets(corpus.data)
    present, findings = selection_of(study.associations).present(corpus), []
    for j, (each, finding) in enumerate(zip(study.associations, study.findings, strict=True)):
        rows = present.indices[present.indptr[j] : present.indptr[j + 1]]
        rows = rows[given[rows]]
        agrees = task.agrees(targets[rows], each.label)
        agree, against = (accuracy_on(rows[side], right, units) for side in (agrees, ~agrees))
        findings.append(replace(finding, model=ModelAccuracy(agree=agree, against=against)))
    return (
        replace(study, findings=findings),
        accuracy_on(np.flatnonzero(given), right, units),
        notices,
    )


def _classes_of(values: pl.Series, classes: Classes) -> np.ndarray:
    codes = classes.codes(values)
    if not len(codes) or (codes < 0).any():
        raise TellwordError(
            f"{values.name!r} must hold predicted classes ({listing(classes.names)}), but it holds "
            f"{listing(values.filter(codes < 0).unique().sort(), 4) or 'nothing'}."
        )
    return codes
