"""Chooses the example rows of each finding."""

import numpy as np

from tellword.auditing.discovery import Association, selection_of
from tellword.auditing.merging import SAMPLE_ROWS
from tellword.stats.folds import scramble
from tellword.tasks.base import Task
from tellword.text.corpus import Batch, Corpus

EXAMPLES = 5
_LIKELY_ROWS = 3_000

_Pairs = tuple[np.ndarray, np.ndarray]  # The places of some rows, and the cue that each has.


def example_rows(
    associations: list[Association], shown: list[np.ndarray], corpus: Corpus, task: Task
) -> list[np.ndarray]:
    """The places of rows that agree with each cue and hold one of its `shown` words, by hash."""
    found = [np.zeros(0, int)] * len(associations)
    # The rows that come first by hash are enough for most cues, so few need the larger samples.
    for size in (_LIKELY_ROWS, SAMPLE_ROWS, None):
        short = [
            i for i, rows in enumerate(found) if len(rows) < min(EXAMPLES, associations[i].hits)
        ]
        if not short:
            break
        again = [associations[i] for i in short], [shown[i] for i in short]
        for i, rows in zip(short, _first_rows(*again, corpus, task, size), strict=True):
            found[i] = rows
        if size and size >= corpus.size:
            break
    return found


def _first_rows(
    associations: list[Association],
    shown: list[np.ndarray],
    corpus: Corpus,
    task: Task,
    size: int | None,
) -> list[np.ndarray]:
    """In a sample of this `size`, or in all rows."""
    selection = selection_of(associations).with_words(shown)
    labels = np.array([each.label for each in associations])

    def in_rows(own: Corpus, among: np.ndarray | None = None) -> _Pairs:
        places = own.data.places

        def in_batch(batch: Batch) -> _Pairs:
            rows, owners = task.telling(selection.in_batch(batch), batch).tocoo().coords
            agrees = task.agrees(task.targets(batch)[rows], labels[owners])
            return _first((places[batch.rows[rows[agrees]]], owners[agrees]))

        return _first(*own.map(in_batch, among))

    if size:
        places, owners = in_rows(corpus, corpus.sample(size))
    else:
        places, owners = corpus.parts.total(in_rows, _first, "Finding examples")
    return np.split(places, np.searchsorted(owners, np.arange(1, len(associations))))


def _first(*found: _Pairs) -> _Pairs:
    """Each cue's first few rows by hash."""
    places, owners = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((scramble(places), owners))
    places, owners = places[order], owners[order]
    keep = np.arange(len(places)) - np.searchsorted(owners, owners) < EXAMPLES
    return places[keep], owners[keep]
