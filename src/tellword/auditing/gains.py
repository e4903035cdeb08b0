"""How far a model gets from some findings' cues alone, on rows that it was not fitted to."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from operator import add
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tellword.auditing.discovery import selection_of
from tellword.auditing.merging import SAMPLE_ROWS
from tellword.auditing.study import Study
from tellword.cues.word_sets import membership
from tellword.stats.folds import assign_folds
from tellword.stats.matrices import indicator, ones_like
from tellword.tasks.base import HasLabels, Task
from tellword.text.corpus import Corpus

MOST_ROWS = 10_000
MOST_CUES = 300
RIDGE = 5.0
_FEW_CUES = 7
_BLOCK_ROWS = 2_000


class Alone(NamedTuple):
    accuracy: float
    gain: float  # The share of the label's variance that is explained, which is Brier's skill.


class Gains:
    """The model is a ridge regression of each label on the cues, which has a closed form.

    It is scored on the test set or else, in turn, on each half of the rows.
    """

    def __init__(self, study: Study, test: Corpus | None, seed: int) -> None:
        self._study, self._labels = study, len(study.task.names)
        self._columns = {name: column for column, name in enumerate(study.evidence)}
        self._selection = selection_of([each.association for each in study.evidence.values()])
        self._is_whole = study.corpus.size <= SAMPLE_ROWS  # Then the study knows every row's cues.
        self._split(study, test, seed)
        self.majority = self.alone([]).accuracy

    def _present(self, rows: np.ndarray) -> sparse.csc_array:
        study = self._study
        return (
            study.present[rows] if self._is_whole else self._selection.present(study.corpus, rows)
        )

    def _split(self, study: Study, test: Corpus | None, seed: int) -> None:
        """Choose the rows to fit on, and those to score."""
        corpus, task = study.corpus, study.task
        rows = corpus.sample(2 * MOST_ROWS, seed)
        cues, targets = self._present(rows), study.targets[rows]
        if test:
            held = test.sample(MOST_ROWS, seed)
            self._splits = [
                (cues, targets, self._selection.present(test, held), task.targets(test.data)[held])
            ]
        else:
            half = assign_folds(corpus.data.grouping.units[rows], targets, 2, seed)
            a, b = ((cues[at], targets[at]) for at in (np.flatnonzero(half == i) for i in (0, 1)))
            self._splits = [(*a, *b), (*b, *a)]

    def rows_by_label(self, stories: Sequence[Sequence[str]]) -> np.ndarray:
        """Stories by labels: how many rows have any of the cues of the story's findings."""
        columns = [np.array([self._columns[name] for name in ids]) for ids in stories]
        members, selection = membership(columns, len(self._columns)), self._selection
        count = partial(self._count_rows, self._study.task, members)
        if self._is_whole:
            return count(self._study.present, self._study.corpus.data)

        def in_part(part: Corpus) -> np.ndarray:
            return reduce(add, part.map(lambda batch: count(selection.in_batch(batch), batch)))

        return self._study.corpus.parts.total(in_part, what="Counting the rows of stories")

    @staticmethod
    def _count_rows(
        task: Task, members: sparse.csr_array, present: sparse.sparray, rows: HasLabels
    ) -> np.ndarray:
        has_any = ones_like(members.T.tocsr() @ present.T)
        return (has_any @ indicator(task.targets(rows), len(task.names)).T).toarray().astype(int)

    def alone(self, ids: Sequence[str]) -> Alone:
        """`ids` go from the strongest finding to the weakest."""
        columns = [self._columns[name] for name in ids[:MOST_CUES]]
        right = error = plain_error = rows = 0.0
        for cues, y, new, truth in self._splits:
            shares, intercepts, slopes = _ridge(*_alike_rows(cues, columns, y, self._labels))
            x, counts = _alike_rows(new, columns, truth, self._labels)
            scores, counts = intercepts + x @ slopes, counts.astype(float)
            right += counts[np.arange(len(scores)), scores.argmax(axis=1)].sum()
            error += counts.sum(axis=1) @ (scores**2).sum(axis=1) - 2 * np.vdot(counts, scores)
            error += len(truth)
            plain_error += counts.sum(axis=0) @ (shares @ shares - 2 * shares + 1)
            rows += len(truth)
        return Alone(float(right / rows), float(max(0.0, 1 - error / max(plain_error, 1e-12))))


def _ridge(
    x: np.ndarray | sparse.csc_array, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each label's share of the rows, its intercept and its slopes."""
    sizes, weights = counts.sum(axis=0, dtype=float), counts.sum(axis=1, dtype=np.float32)
    rows = max(int(sizes.sum()), 1)
    if isinstance(x, np.ndarray):
        products = (x.T * weights) @ x
    else:  # Each kind that has a cue is one row, so none needs a weight.
        blocks = (block.toarray() for block in _row_blocks(x.tocsr()))
        products = reduce(add, (block.T @ block for block in blocks))
    shares, mean = sizes / rows, x.T @ weights / rows
    gram = products - rows * np.outer(mean, mean) + RIDGE * np.eye(len(mean))
    slopes = np.linalg.solve(gram, x.T @ counts - np.outer(mean, sizes))
    return shares, shares - mean @ slopes, slopes


def _row_blocks(x: sparse.csr_array) -> Iterator[sparse.csr_array]:
    return (x[start : start + _BLOCK_ROWS] for start in range(0, x.shape[0], _BLOCK_ROWS))


def _alike_rows(
    cues: sparse.csc_array, columns: list[int], y: np.ndarray, labels: int
) -> tuple[np.ndarray | sparse.csc_array, np.ndarray]:
    """Kinds of rows by these cues, and by labels: how many rows of each kind have each label.

    With few cues there is a kind for each combination. With more, each row that has any is a kind
    of its own, and the first kind is all the rest.
    """
    owners = [cues.indices[slice(*cues.indptr[column : column + 2])] for column in columns]
    rows = np.concatenate([np.zeros(0, np.intp), *owners])
    column = np.repeat(np.arange(len(columns)), list(map(len, owners)))
    if len(columns) <= _FEW_CUES:
        kinds = np.bincount(rows, 1 << column, len(y)).astype(np.intp)
        bits = np.arange(2 ** len(columns))[:, None] >> np.arange(len(columns)) & 1
        x = bits.astype(np.float32)
    else:
        has_any = np.bincount(rows, minlength=len(y)) > 0
        kinds = np.where(has_any, np.cumsum(has_any), 0)
        shape = (has_any.sum() + 1, len(columns))
        x = sparse.csc_array((np.ones(len(rows), np.float32), (kinds[rows], column)), shape)
    counts = np.bincount(kinds * labels + y, minlength=x.shape[0] * labels)
    return x, counts.reshape(-1, labels).astype(np.float32)
