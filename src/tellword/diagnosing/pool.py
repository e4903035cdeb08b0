"""Samples of the training set, the test set and the new rows, stacked as one set of rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from tellword.asking.model import Texts, texts_of
from tellword.auditing.reading import AuditData
from tellword.cues.base import Cue
from tellword.cues.selection import Selection
from tellword.diagnosing.twins import linked_by_twins
from tellword.stats.choice_tally import CHOSEN
from tellword.stats.folds import codes
from tellword.stats.items import ItemRuns
from tellword.stats.matrices import ones_like
from tellword.tasks.base import Task
from tellword.text.corpus import Corpus

TRAIN, TEST, NEW = range(3)
_MOST_ROWS = {TRAIN: 30_000, TEST: 5_000, NEW: 10_000}
_MOST_WORDS, _MOST_CELLS = 4_000_000, 600_000  # Of the training rows. Cells are rows times classes.


@dataclass
class Pool:
    """Each array has an entry for each row. In choices a row is an option, and items are whole."""

    tasks: list[Task]
    corpora: dict[int, Corpus]  # By side.
    side: np.ndarray
    places: np.ndarray  # In the side's own corpus.
    copies: int  # New rows that were left out, since the training set has them.

    @classmethod
    def of(cls, data: AuditData, seed: int) -> "Pool":
        given = {TRAIN: data.corpus, TEST: data.test, NEW: data.new}
        corpora = {side: corpus for side, corpus in given.items() if corpus}
        words = sum(lengths.mean for lengths in data.corpus.census.lengths.values())
        outputs = max(len(data.tasks), len(data.tasks[0].names))
        most = int(min(_MOST_ROWS[TRAIN], _MOST_WORDS / max(words, 1), _MOST_CELLS / outputs))
        sizes = _MOST_ROWS | {TRAIN: most}
        places = {side: corpus.sample(sizes[side], seed) for side, corpus in corpora.items()}
        sampled = len(places[NEW])
        for side in corpora.keys() - {TRAIN}:
            places[side] = places[side][~_are_in(corpora[side], places[side], data.corpus)]
        sides = np.repeat(list(places), list(map(len, places.values())))
        copies = sampled - len(places[NEW])
        return cls(data.tasks, corpora, sides, np.concatenate(list(places.values())), copies)

    def __len__(self) -> int:
        return len(self.side)

    @property
    def kind(self) -> str:
        return self.tasks[0].kind

    @property
    def fields(self) -> list[str]:
        return self.corpora[TRAIN].fields

    def rows(self, side: int) -> np.ndarray:
        return np.flatnonzero(self.side == side)

    @property
    def familiar(self) -> np.ndarray:
        """The rows that stand for what the model was trained on."""
        return self.rows(TEST if TEST in self.corpora else TRAIN)

    def _each(self) -> Iterator[tuple[Corpus, np.ndarray]]:
        return ((own, self.places[self.side == side]) for side, own in self.corpora.items())

    @cached_property
    def counts(self) -> list[sparse.csr_array]:
        """For each field, rows by words."""
        return [
            sparse.vstack([corpus.counts(name, at) for corpus, at in self._each()], format="csr")
            for name in self.fields
        ]

    @cached_property
    def words(self) -> sparse.csr_array:
        """Rows by the words of the first field, then those of the second, and so on."""
        return ones_like(sparse.hstack(self.counts, format="csr"))

    @cached_property
    def y(self) -> np.ndarray:
        """Rows by tasks."""
        each = ([task.targets(own.data)[at] for task in self.tasks] for own, at in self._each())
        return np.hstack(list(each)).T

    @cached_property
    def items(self) -> np.ndarray:
        """Rows with one number are one row of the user's."""
        numbers = np.concatenate([own.data.source_rows[at] for own, at in self._each()])
        return codes(3 * numbers + self.side)

    @cached_property
    def in_class(self) -> np.ndarray:
        """Rows by labels. Those of the second task follow those of the first."""
        labels = np.arange(len(self.tasks[0].names))
        return (self.y[:, :, None] == labels).reshape(len(self), -1)

    @property
    def labels(self) -> list[str]:
        return [name for task in self.tasks for name in task.names]

    @cached_property
    def strata(self) -> np.ndarray:
        """Rows by tasks: the label that accuracy is balanced over, or -1 for a rejected option."""
        if self.kind == "choice":
            return np.where(self.y == CHOSEN, 0, -1)
        return self.y + len(self.tasks[0].names) * np.arange(len(self.tasks))

    @cached_property
    def units(self) -> np.ndarray:
        """Rows that share a number are no independent evidence, on one side or across sides."""
        groups = np.concatenate([own.data.grouping.units[at] for own, at in self._each()])
        keys = [
            np.concatenate([own.data.keys[name][at] for own, at in self._each()])
            for name in self.fields
        ]
        return linked_by_twins(codes(3 * groups + self.side), self.counts, keys, self.side != TRAIN)

    def presence(self, cues: Sequence[Cue]) -> sparse.csr_array:
        selection = Selection.of(cues, self.corpora[TRAIN].vocabulary)
        parts = [selection.present(corpus, at) for corpus, at in self._each()]
        return self.telling(sparse.vstack(parts, format="csr").astype(np.float32))

    def telling(self, present: sparse.csr_array) -> sparse.csr_array:
        """A cue that all options of an item have says nothing there."""
        return ItemRuns(self.items).contested(present) if self.kind == "choice" else present

    def texts(self, rows: np.ndarray) -> list[Texts]:
        """`rows` are in rising order."""
        return [
            text
            for side, corpus in self.corpora.items()
            for text in texts_of(corpus.data, self.places[rows[self.side[rows] == side]])
        ]

    def right(self, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Rows by tasks, from the probabilities of classes or tags, or from options' scores."""
        if self.kind == "choice":
            return ItemRuns(self.items[rows]).pick(scores[:, 0])[:, None]
        guess = scores > 0.5 if self.kind == "multilabel" else scores.argmax(axis=1)[:, None]
        return np.asarray(guess == self.y[rows], float)


def _are_in(corpus: Corpus, places: np.ndarray, train: Corpus) -> np.ndarray:
    keys = corpus.data.joint_keys[places]
    return np.asarray(train.parts.total(lambda own: 1 * np.isin(keys, own.data.joint_keys)) > 0)
