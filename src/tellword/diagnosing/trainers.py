"""What the remedies are tried with: a stand-in for the user's model, or the user's own trainer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import polars as pl
from scipy import special

from tellword.asking.model import Texts
from tellword.asking.training import OwnTrainer
from tellword.auditing.probes.tags import tag_loss
from tellword.diagnosing.pool import TRAIN, Pool
from tellword.stats import word_model
from tellword.stats.blocks import Block
from tellword.stats.softmax import Loss
from tellword.tasks.tags import PRESENT
from tellword.text.masking import mask


@dataclass
class TrainingSet:
    rows: np.ndarray  # Of the pool, in rising order.
    weights: np.ndarray
    masked: np.ndarray  # The columns of `Pool.words` that are deleted.


class Trainer(Protocol):
    can_share_cores: bool

    def scores(self, training: TrainingSet, rows: np.ndarray) -> np.ndarray:
        """Train, and score these rows as they are. `Pool.right` says what scores are."""
        ...


def masked_words(pool: Pool, masked: np.ndarray) -> dict[str, list[str]]:
    vocabulary = pool.corpora[TRAIN].vocabulary
    fields, ids = np.divmod(masked, len(vocabulary))
    return {n: vocabulary.gather(ids[fields == at]).to_list() for at, n in enumerate(pool.fields)}


@dataclass
class StandIn:
    """Logistic regression on TF-IDF. It also sees what two texts share, and an option's length."""

    pool: Pool
    can_share_cores = True

    @cached_property
    def _others(self) -> Block:
        counts = self.pool.counts
        sizes, columns = [np.diff(own.indptr) for own in counts], []
        if len(counts) > 1:
            shared = np.diff((counts[0] * counts[-1]).indptr)
            columns.append(shared / np.minimum(sizes[0], sizes[-1]).clip(1))
        if self.pool.kind == "choice":
            columns.append(np.log1p(counts[0].sum(axis=1)))
        values = np.array(columns, np.float32).reshape(len(columns), len(self.pool)).T
        return Block("others", (), values - values.mean(axis=0))

    def scores(self, training: TrainingSet, rows: np.ndarray) -> np.ndarray:
        pool, at = self.pool, training.rows
        is_kept = np.ones(pool.words.shape[1], np.float32)
        is_kept[training.masked] = 0
        counts = [own[at] for own in pool.counts]
        for own, keep in zip(counts, np.split(is_kept, len(counts)), strict=True):
            own.data *= keep[own.indices].astype(own.dtype)
            own.eliminate_zeros()
        classes = len(pool.tasks[0].names)
        targets, outputs = pool.y[at, 0], 1 if classes == 2 else classes
        loss: Loss = pool.tasks[0].loss
        if pool.kind == "choice":
            targets = np.column_stack([targets, pool.items[at]])
        elif pool.kind == "multilabel":
            targets, outputs, loss = pool.y[at] == PRESENT, len(pool.tasks), tag_loss
        others = [self._others.take(at)]
        model, features = word_model.fit_with(
            counts, others, targets, training.weights, outputs, loss
        )
        blocks = [*features([own[rows] for own in pool.counts]), self._others.take(rows)]
        if pool.kind == "classes":
            return np.exp(model.log_probabilities(blocks))
        return (
            model.scores(blocks) if pool.kind == "choice" else special.expit(model.scores(blocks))
        )


@dataclass
class UsersTrainer:
    pool: Pool
    own: OwnTrainer
    can_share_cores = False

    def scores(self, training: TrainingSet, rows: np.ndarray) -> np.ndarray:
        pool, at = self.pool, training.rows
        model = self.own.trained(
            self._masked(training), pool.y[at], training.weights, pool.items[at]
        )
        return model.scores(pool.texts(rows))

    def _masked(self, training: TrainingSet) -> list[Texts]:
        texts = self.pool.texts(training.rows)
        if not len(training.masked):
            return texts
        tokeniser, words = (
            self.pool.corpora[TRAIN].tokeniser,
            masked_words(self.pool, training.masked),
        )
        columns = zip(zip(*texts, strict=True), words.values(), strict=True)
        return list(
            zip(*(mask(pl.Series(own), gone, tokeniser) for own, gone in columns), strict=True)
        )
