"""How the user's own model, which is trained already, fares on the familiar and the new rows."""

import numpy as np

from tellword.asking.model import CHECKED_ROWS, UserModel
from tellword.auditing import user_predictions
from tellword.auditing.choices import predictions
from tellword.base.errors import Notice, TellwordError
from tellword.diagnosing.pool import NEW, TEST, TRAIN, Pool
from tellword.stats.folds import scramble
from tellword.stats.items import ItemRuns


def held_out_rows(pool: Pool) -> np.ndarray:
    """Marks the rows that it cannot have seen: neither they nor a twin are in the training set."""
    return ~np.isin(pool.units, pool.units[pool.rows(TRAIN)])


def right_by_model(pool: Pool, model: UserModel) -> tuple[np.ndarray, list[Notice]]:
    """Rows by tasks, with NaN in a row that was not scored."""
    train, rows = pool.rows(TRAIN), np.flatnonzero(held_out_rows(pool))
    some = np.sort(train[np.argsort(scramble(train))[:CHECKED_ROWS]])
    notices = [] if pool.kind == "choice" else model.match(pool.texts(some), pool.y[some, 0])
    right = np.full(pool.y.shape, np.nan)
    if len(rows):
        right[rows] = pool.right(model.scores(pool.texts(rows)), rows)
    return right, notices


def right_by_column(pool: Pool, column: str) -> tuple[np.ndarray, list[Notice]]:
    if pool.kind == "multilabel" and len(pool.tasks) > 1:
        raise TellwordError(f"--predictions takes one tag, as in --label {pool.tasks[0].column}.")
    right, notices = np.full(pool.y.shape, np.nan), list[Notice]()
    read = predictions if pool.kind == "choice" else user_predictions
    for side in (TEST, NEW):
        corpus, rows = pool.corpora[side], pool.rows(side)
        is_right, is_given, missing = read.read_predictions(corpus, pool.tasks[0], column)
        own = np.where(is_given, is_right, np.nan)
        own = own[ItemRuns(corpus.data.facts["item"]).owners] if pool.kind == "choice" else own
        right[rows, 0], notices = own[pool.places[rows]], notices + missing
    right[~held_out_rows(pool)] = np.nan
    return right, notices
