"""The user's model, however it is reached, as a function from texts to scores."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from tellword.asking import functions, networks
from tellword.asking.answers import Answer, AnswerReader, ClassReader, RewardReader, TagReader
from tellword.asking.prompts import prompts_of
from tellword.asking.users_code import users_code
from tellword.base.errors import Notice, TellwordError
from tellword.base.progress import step
from tellword.tables.choice_columns import OPTION
from tellword.tables.labelled import Labelled
from tellword.tasks.base import Task
from tellword.tasks.tags import PRESENT

Texts = tuple[str, ...]  # One for each text column or, of an option, its prompt and itself.
CHECKED_ROWS = 300  # Unedited rows, by which a model's outputs are matched to the classes.


def name_of(model: Any) -> str:
    is_named = isinstance(model, str | os.PathLike)
    return str(model) if is_named else getattr(model, "__name__", type(model).__name__)


def reached(predict: Any, model: Any, device: str) -> Any:
    """The object that `--predict` or `--model` names."""
    if isinstance(model, str | os.PathLike):
        return networks.load_pipeline(str(model), device)
    given = model if predict is None else predict
    return functions.imported(str(given)) if isinstance(given, str | os.PathLike) else given


def reader_for(
    data: Labelled, tasks: Sequence[Task], speaker: str, rename: Mapping[str, str] | None = None
) -> AnswerReader:
    if tasks[0].kind == "choice":
        if rename:
            raise TellwordError("--rename has no meaning for choices, where a model gives scores.")
        return RewardReader(speaker)
    if tasks[0].kind == "multilabel":
        return TagReader(speaker, rename or {}, [task.names[PRESENT] for task in tasks])
    return ClassReader(speaker, rename or {}, data.classes[tasks[0].column])


def texts_of(data: Labelled, places: np.ndarray) -> list[Texts]:
    """Some rows, as a model is given them."""
    if data.items:
        return list(zip(prompts_of(data, places), data.text(OPTION, places), strict=True))
    return list(zip(*(data.text(name, places) for name in data.texts), strict=True))


@dataclass
class UserModel:
    """It is asked about each text once."""

    predict: functions.Predict
    reader: AnswerReader
    batch_size: int
    # Its own classes for some texts, where its probabilities come without their names.
    own_classes: Callable[[list[Any]], Any] | None = None
    known: dict[Texts, Answer] = field(default_factory=dict)

    @classmethod
    def of(cls, model: Any, reader: AnswerReader, fields: list[str], batch_size: int) -> Self:
        if isinstance(reader, RewardReader):
            return cls(functions.of_reward_model(model), reader, batch_size)
        own_classes = getattr(model, "predict", None) if hasattr(model, "predict_proba") else None
        return cls(functions.of_classifier(model, fields), reader, batch_size, own_classes)

    def match(self, texts: Sequence[Texts], y: np.ndarray) -> list[Notice]:
        """Call this first, with some unedited rows of the data that it was trained for."""
        answers, reader = self._answers(texts), self.reader
        if isinstance(reader, ClassReader) and reader.is_bare and self.own_classes:
            said = [reader.find(str(own)) for own in self._call(self.own_classes, texts)]
            y = y if None in said else np.array(said)
        return reader.match(answers, y)

    def scores(self, texts: Sequence[Texts]) -> np.ndarray:
        """Texts by the probability of each class or tag, or by one reward."""
        return self.reader.values(self._answers(texts))

    def _answers(self, texts: Sequence[Texts]) -> list[Answer]:
        # Texts of like length in one batch spare a neural model its padding.
        new = sorted(
            {own for own in texts if own not in self.known},
            key=lambda own: (sum(map(len, own)), own),
        )
        for start in range(0, len(new), self.batch_size):
            step("Asking the model", start, len(new))
            batch = new[start : start + self.batch_size]
            answers = self.reader.parse(self._call(self.predict, batch), len(batch))
            self.known.update(zip(batch, answers, strict=True))
        return [self.known[text] for text in texts]

    def _call(self, function: functions.Predict, texts: Sequence[Texts]) -> Any:
        given = "texts" if len(texts[0]) == 1 else "tuples of texts"
        call = f"It was called with one list of {len(texts):,} {given}."
        with users_code(self.reader.speaker, call):
            answers = function([each if len(each) > 1 else each[0] for each in texts])
            answers = answers.tolist() if hasattr(answers, "tolist") else answers
            return list(answers) if hasattr(answers, "__next__") else answers
