"""From a model's out-of-fold scores to the rows whose labels are in doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from tellword.base.progress import step
from tellword.cues.selection import Selection
from tellword.reviewing.judge import LabelModel
from tellword.stats.balanced import balanced_mean
from tellword.stats.choice_tally import CHOSEN
from tellword.stats.items import ItemRuns
from tellword.text.corpus import Batch, Corpus

_IN_DOUBT = np.log(1.5)  # The log odds from which another answer is said to be the likelier.
_PUSHED = 0.5  # The log odds by which suspect cues must move our model, to excuse the user's.
_SURE_CLASS = 0.9  # The probability that a class gets, where the user's model gives nothing else.
LEAST_SKILL = 0.3  # The share of the way from guessing to no errors, below which none is flagged.
_WORDS, _RIDGE = 3, 10.0


class Doubts(NamedTuple):
    """For each row, of the output that speaks most against its label."""

    odds: np.ndarray  # The log odds that the label is wrong.
    rows: np.ndarray  # The row that has that output: its own or, in choices, a rival's.
    outputs: np.ndarray


class Doubted(NamedTuple):
    place: int
    score: float
    rival: int  # The place of the suggested option.
    output: int  # The suggested class, or the tag that is in doubt.
    words: list[str]


@dataclass
class Given:
    """The user's own out-of-fold predictions: each row's probability of each output."""

    chances: np.ndarray  # NaN in a row that has none.
    are_classes_only: bool


class LabelCheck:
    """Every row is read twice: as it is, and with the push of the suspect cues taken away.

    That push is measured by a regression of the scores on the cues, within each class. So it can
    be taken from any model's scores, and no model is trained again.
    """

    def __init__(self, corpus: Corpus, judge: LabelModel, suspects: Selection, given: Given | None):
        self._corpus, self._judge, self._suspects, self._given = corpus, judge, suspects, given
        rows, self._y = judge.sample, judge.y
        is_flat = self._y.ndim == 1
        self._shares = np.bincount(self._y) / len(self._y) if is_flat else self._y.mean(axis=0)
        scores = self._in_use(ours := judge.sample_scores, rows)
        present = suspects.present(corpus, rows).astype(np.float32)
        self._usual = present.mean(axis=0)
        is_own = given is None or given.are_classes_only
        self._pushes = self._regression(present, ours if is_own else scores, self._y[rows])
        # A model that is right only through shortcuts is no judge.
        push = (present @ self._pushes - self._usual @ self._pushes) * (not (given and is_own))
        self.accuracy, self.chance = self._accuracy(scores - push, rows)
        self.spared: list[int] = []

    @property
    def is_too_weak(self) -> bool:
        return self.accuracy - self.chance < LEAST_SKILL * (1 - self.chance)

    def _in_use(self, ours: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Where the user's model gives only a class, ours ranks the rows that it disputes."""
        if self._given is None:
            return ours
        chances = self._given.chances[rows]
        if self._judge.kind == "choice":
            own = self._runs(rows).chances(ours[:, 0])[:, None]
        else:
            own = special.softmax(ours, axis=1)
        if self._given.are_classes_only:
            chances = _SURE_CLASS * chances + (1 - _SURE_CLASS) * own
        return np.log(np.where(np.isnan(chances), 1 / chances.shape[1], chances).clip(1e-6))

    def _runs(self, rows: np.ndarray) -> ItemRuns:
        return ItemRuns(self._corpus.data.facts["item"][rows])

    def _accuracy(self, scores: np.ndarray, rows: np.ndarray) -> tuple[float, float]:
        """Balanced, and a guess's. A rare class is named where it is likelier than usual."""
        y, units = self._y[rows], np.arange(len(rows))
        if self._judge.kind == "choice":
            runs = self._runs(rows)
            return float(runs.pick(scores[:, 0])[y == CHOSEN].mean()), float(
                np.mean(1 / runs.sizes)
            )
        if self._judge.kind == "multilabel":
            right, strata = (scores > self._log_shares) == y, y + 2 * np.arange(y.shape[1])
            return balanced_mean(1.0 * right, strata, units).value, 0.5
        each = (1.0 * (own.argmax(axis=1) == y) for own in (scores, scores - self._log_shares))
        best = max(balanced_mean(right[:, None], y[:, None], units).value for right in each)
        return best, 1 / len(np.unique(y))

    @property
    def _log_shares(self) -> np.ndarray:
        shares = self._shares.clip(1e-9, 1 - 1e-9)
        return np.asarray(special.logit(shares) if self._y.ndim > 1 else np.log(shares))

    def _regression(self, present: sparse.sparray, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Cues by outputs."""
        labels = y.astype(np.float32) if y.ndim > 1 else np.eye(y.max() + 1, dtype=np.float32)[y]
        x = sparse.hstack([present, labels, np.ones((len(y), 1))], format="csr")
        ridge = np.where(np.arange(x.shape[1]) < present.shape[1], _RIDGE, 1e-3)
        solved = np.linalg.solve((x.T @ x).toarray() + np.diag(ridge), x.T @ scores)
        return np.asarray(solved[: present.shape[1]])

    def _doubts(self, scores: np.ndarray, rows: np.ndarray) -> Doubts:
        y, at = self._y[rows], np.arange(len(rows))
        if self._judge.kind == "choice":
            runs, rivals = self._runs(rows), np.where(y == CHOSEN, -np.inf, scores[:, 0])
            best = np.lexsort((-rivals, runs.owners))[runs.starts][runs.owners]
            odds = np.where(y == CHOSEN, rivals[best] - scores[:, 0], -np.inf)
            return Doubts(odds, best, np.zeros(len(rows), int))
        # A model doubts every row of a rare class or tag, so its rarity is not held against it.
        if self._judge.kind == "multilabel":
            odds = np.where(y, np.minimum(self._log_shares, 0) - scores, scores)
            return Doubts(odds.max(axis=1), at, odds.argmax(axis=1))
        odds = scores - scores[at, y][:, None]
        odds -= (self._log_shares - self._log_shares[y][:, None]).clip(0)
        odds[at, y] = -np.inf
        best = odds.argmax(axis=1)
        return Doubts(
            np.where(odds[at, best] > 0, special.logsumexp(odds, axis=1), -np.inf), at, best
        )

    def doubted(self) -> Iterator[Doubted]:
        """It also gathers the places of the rows that are `spared`."""
        weights = self._judge.word_weights()
        for done, (found, spared) in enumerate(self._corpus.map(lambda b: self._in(b, weights))):
            step("Judging labels", done, len(self._corpus.shards))
            self.spared += spared
            yield from found

    def _in(self, batch: Batch, weights: list[np.ndarray]) -> tuple[list[Doubted], list[int]]:
        rows, counts = batch.rows, {name: own.counts for name, own in batch.tokens.items()}
        ours = self._judge.scores(self._judge.features(batch.tokens, rows), rows)
        scores, push = self._in_use(ours, rows), np.zeros_like(ours)
        if len(self._pushes):
            push = self._suspects.in_batch(batch) @ self._pushes - self._usual @ self._pushes
        as_is = self._doubts(scores, rows)
        if self._given and self._given.are_classes_only:
            plain, cleared = (self._doubts(own, rows).odds for own in (ours, ours - push))
            is_excused = (plain > cleared + _PUSHED) & (cleared < _IN_DOUBT)
            blind = as_is._replace(odds=np.where(is_excused, -np.inf, as_is.odds))
        else:
            blind = self._doubts(scores - push, rows)
        is_flagged = blind.odds > _IN_DOUBT
        if self._given:
            is_flagged &= ~np.isnan(self._given.chances[rows, 0])
        at = np.flatnonzero(is_flagged)
        chances = special.expit((as_is.odds[at].clip(0) + blind.odds[at]) / 2)
        words = self._words(
            [own[blind.rows[at]] for own in counts.values()], weights, rows[at], blind.outputs[at]
        )
        each = (
            rows[at].tolist(),
            chances.tolist(),
            rows[blind.rows[at]].tolist(),
            blind.outputs[at].tolist(),
        )
        spared = rows[(as_is.odds > _IN_DOUBT) & ~is_flagged].tolist()
        return list(map(Doubted, *each, words)), spared

    def _words(
        self,
        counts: Sequence[sparse.csr_array],
        weights: Sequence[np.ndarray],
        rows: np.ndarray,
        outputs: np.ndarray,
    ) -> list[list[str]]:
        """Those that speak most for the suggestion, in our own model."""
        x, table = sparse.hstack(list(map(self._judge.tfidf, counts))).tocoo(), np.vstack(weights)
        row, column = x.coords
        pull = table[column, outputs[row]]
        if self._judge.kind == "classes":
            pull = pull - table[column, self._y[rows][row]]
        elif self._judge.kind == "multilabel":
            pull = pull * (1 - 2 * self._y[rows, outputs][row])
        order = np.lexsort((-pull * x.data, row))
        order = order[pull[order] > 0]
        order = order[np.arange(len(order)) - np.searchsorted(row[order], row[order]) < _WORDS]
        ids = self._judge.words[column[order] % len(self._judge.words)]
        found: list[list[str]] = [[] for _ in rows]
        for at, word in zip(row[order].tolist(), self._corpus.vocabulary.gather(ids), strict=True):
            found[at].append(word)
        return found
