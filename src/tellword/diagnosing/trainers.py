"""What the remedies are tried with: a stand-in for the user's model, or the user's own trainer."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import polars as pl
from scipy import special

from tellword.asking.answers import Reader
from tellword.asking.model import CHECKED_ROWS, Texts, UserModel
from tellword.asking.users_code import users_code
from tellword.auditing.probes.tags import tag_loss
from tellword.base.errors import TellwordError
from tellword.diagnosing.pool import TRAIN, Pool
from tellword.stats import word_model
from tellword.stats.blocks import Block
from tellword.stats.choice_tally import CHOSEN
from tellword.stats.folds import scramble
from tellword.stats.items import ItemRuns
from tellword.stats.softmax import Loss
from tellword.tasks.base import Task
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
    fit: Any  # A function, or an unfitted pipeline of scikit-learn.
    speaker: str
    new_reader: Callable[[], Reader]
    batch_size: int
    can_share_cores = False

    def __post_init__(self) -> None:
        if not (callable(self.fit) or hasattr(self.fit, "get_params")):
            raise TellwordError(
                "--fit needs a function fit(texts, labels, weights), or a pipeline of "
                f"scikit-learn, and not this {type(self.fit).__name__}."
            )

    def scores(self, training: TrainingSet, rows: np.ndarray) -> np.ndarray:
        pool, texts = self.pool, self._masked(training)
        given = as_examples(pool, training.rows, texts, training.weights)
        with users_code(self.speaker, f"It was given {len(given[0]):,} texts, labels and weights."):
            fitted = self.fit(*given) if callable(self.fit) else _fitted_copy(self.fit, *given)
        model = UserModel.of(fitted, self.new_reader(), pool.fields, self.batch_size)
        some = np.argsort(scramble(training.rows))[: CHECKED_ROWS * (pool.kind != "choice")]
        model.match([texts[at] for at in some], pool.y[training.rows[some], 0])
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


def as_examples(
    pool: Pool, rows: np.ndarray, texts: list[Texts], weights: np.ndarray
) -> tuple[list[Any], list[Any], np.ndarray]:
    """The texts, labels and weights that a trainer gets. An item is its prompt and its options."""
    if pool.kind == "choice":
        items = ItemRuns(pool.items[rows])
        each = [
            texts[start : start + size]
            for start, size in zip(items.starts, items.sizes, strict=True)
        ]
        winners = np.flatnonzero(pool.y[rows, 0] == CHOSEN) - items.starts
        given = [(str(own[0][0]), [option for _, option in own]) for own in each]
        return given, winners.tolist(), weights[items.starts]
    plain = [own if len(own) > 1 else own[0] for own in texts]
    return plain, labels_of(pool.tasks, pool.y[rows]), weights


def labels_of(tasks: list[Task], y: np.ndarray) -> list[Any]:
    """A class for each row, or its list of tags. Classes that are whole numbers stay numbers."""
    if tasks[0].kind == "multilabel":
        return [[t.names[PRESENT] for t, own in zip(tasks, row, strict=True) if own] for row in y]
    names: list[Any] = tasks[0].names
    if all(re.fullmatch(r"0|-?[1-9]\d{0,8}", name) for name in names):
        names = list(map(int, names))
    return [names[label] for label in y[:, 0]]


def _fitted_copy(pipeline: Any, texts: list[Any], labels: list[Any], weights: np.ndarray) -> Any:
    from sklearn.base import clone

    step = f"{pipeline.steps[-1][0]}__" if hasattr(pipeline, "steps") else ""
    return clone(pipeline).fit(texts, labels, **{f"{step}sample_weight": weights})
