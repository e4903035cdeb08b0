"""The user's own trainer, with which `diagnose` and `repair` try their remedies."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from tellword.asking.answers import AnswerReader
from tellword.asking.functions import imported
from tellword.asking.model import CHECKED_ROWS, Texts, UserModel, name_of, reader_for
from tellword.asking.users_code import users_code
from tellword.base.errors import TellwordError
from tellword.stats.choice_tally import CHOSEN
from tellword.stats.folds import scramble
from tellword.stats.items import ItemRuns
from tellword.tasks.base import Task
from tellword.tasks.tags import PRESENT
from tellword.text.corpus import Corpus


@dataclass
class OwnTrainer:
    fit: Any  # A function, or an unfitted pipeline of scikit-learn.
    name: str
    tasks: list[Task]
    fields: list[str]
    new_reader: Callable[[], AnswerReader]
    batch_size: int

    @classmethod
    def of(
        cls,
        given: Any,
        corpus: Corpus,
        tasks: list[Task],
        batch_size: int = 256,
        rename: Any = None,
    ) -> Self:
        """`given` is the value of --fit."""
        fit, name = imported(given, "--fit") if isinstance(given, str) else given, name_of(given)
        if not (callable(fit) or hasattr(fit, "get_params")):
            raise TellwordError(
                "--fit needs a function fit(texts, labels, weights), or a pipeline of "
                f"scikit-learn, and not this {type(fit).__name__}."
            )
        new_reader = partial(reader_for, corpus.data, tasks, f"The model from {name}", rename)
        return cls(fit, name, tasks, corpus.fields, new_reader, batch_size)

    def trained(
        self, texts: list[Texts], y: np.ndarray, weights: np.ndarray, items: np.ndarray
    ) -> UserModel:
        """`y` is rows by tasks. Options with the same number in `items` are one item."""
        given = self._examples(texts, y, weights, items)
        told = f"It was given {len(given[0]):,} texts, labels and weights."
        with users_code(f"The trainer {self.name}", told):
            fitted = self.fit(*given) if callable(self.fit) else _fitted_copy(self.fit, *given)
        model = UserModel.of(fitted, self.new_reader(), self.fields, self.batch_size)
        checked = CHECKED_ROWS * (self.tasks[0].kind != "choice")
        some = np.argsort(scramble(np.arange(len(texts))))[:checked]
        model.match([texts[at] for at in some], y[some, 0])
        return model

    def _examples(
        self, texts: list[Texts], y: np.ndarray, weights: np.ndarray, numbers: np.ndarray
    ) -> tuple[list[Any], list[Any], np.ndarray]:
        """The texts, labels and weights that it gets. An item is its prompt and its options."""
        if self.tasks[0].kind != "choice":
            plain = [own if len(own) > 1 else own[0] for own in texts]
            return plain, labels_of(self.tasks, y), weights
        items = ItemRuns(numbers)
        each = [texts[at : at + size] for at, size in zip(items.starts, items.sizes, strict=True)]
        winners = np.flatnonzero(y[:, 0] == CHOSEN) - items.starts
        given = [(str(own[0][0]), [option for _, option in own]) for own in each]
        return given, winners.tolist(), weights[items.starts]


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
