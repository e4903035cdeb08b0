"""Reading what a model answered as probabilities of the data's classes."""

import math
from collections.abc import Iterable, Mapping, Sized
from dataclasses import dataclass
from numbers import Real
from typing import Any, Protocol

import numpy as np

from tellword.base.errors import TellwordError, listing
from tellword.tables.labels import Classes

_FORM = "For each text, give a dict from class to probability, or just a class."


class Reader(Protocol):
    model: str

    def read(self, answers: Any, expected: int) -> np.ndarray: ...


def as_answers(answers: Any, expected: int, model: str, form: str) -> list[Any]:
    """What a model returned, as a list. `form` says what each answer should be."""
    if isinstance(answers, str | Mapping) or not isinstance(answers, Iterable):
        raise TellwordError(f"{model} returned {type(answers).__name__}, not a list. {form}")
    answers = answers.tolist() if hasattr(answers, "tolist") else list(answers)
    if len(answers) != expected:
        raise TellwordError(
            f"{model} was given {expected:,} texts, but returned {len(answers):,} answers. "
            "Return one for each text, in order."
        )
    return list(answers)


@dataclass
class AnswerReader:
    classes: Classes
    renamed: Mapping[str, str]  # From the model's own name for a class to the data's.
    model: str  # What to call the model in a message.

    def __post_init__(self) -> None:
        self._codes: dict[str, int | None] = {}
        if wrong := [name for name in self.renamed.values() if self.classes.find(name) is None]:
            raise TellwordError(
                f"--rename gives {listing(wrong)}, but the classes are "
                f"{listing(self.classes.names)}."
            )

    def find(self, name: object) -> int | None:
        if (own := str(name)) not in self._codes:
            self._codes[own] = self.classes.find(self.renamed.get(own, own))
        return self._codes[own]

    def code(self, name: object) -> int:
        if (code := self.find(name)) is not None:
            return code
        raise TellwordError(
            f"{self.model} gave the class {str(name)[:60]!r}, but the data's classes are "
            f"{listing(self.classes.names)}. Say which one it is: "
            f'--rename "{str(name)[:60]}=CLASS". {_FORM}'
        )

    def read(self, answers: Any, expected: int) -> np.ndarray:
        """Texts by classes."""
        if hasattr(answers, "to_dicts"):  # A polars frame, with a column for each class.
            answers = answers.to_dicts()
        elif hasattr(answers, "columns"):  # And one of pandas.
            answers = answers.to_dict("records")
        answers = as_answers(answers, expected, self.model, _FORM)
        return np.array([self._chances(answer) for answer in answers])

    def _chances(self, answer: Any) -> np.ndarray:
        chances = np.zeros(len(self.classes.names))
        given = self._by_class(answer)
        for name, chance in given.items():
            chance = chance.item() if hasattr(chance, "item") else chance
            if not (isinstance(chance, Real) and -1e-6 <= float(chance) <= 1 + 1e-6):
                raise TellwordError(
                    f"{self.model} gave {chance!r} for {str(name)!r}, which is no probability. "
                    "Give numbers from 0 to 1; for logits, take their softmax."
                )
            chances[self.code(name)] += float(chance)
        if len(given) == 1 and len(chances) == 2:
            chances[1 - self.code(next(iter(given)))] = 1 - chances.sum()
        if not chances.any():
            raise TellwordError(f"{self.model} gave every class a probability of 0. {_FORM}")
        return chances

    def _by_class(self, answer: Any) -> Mapping[Any, Any]:
        """A Hugging Face pipeline's answers, each a label with a score, are read too."""
        scored = answer if isinstance(answer, list) else [answer]
        if scored and all(isinstance(e, Mapping) and set(e) == {"label", "score"} for e in scored):
            return {each["label"]: each["score"] for each in scored}
        if isinstance(answer, Mapping) and answer:
            return answer
        if answer is None or (isinstance(answer, float) and math.isnan(answer)):
            raise TellwordError(f"{self.model} gave no answer for some text. {_FORM}")
        if isinstance(answer, Sized) and not isinstance(answer, str):
            raise TellwordError(
                f"{self.model} gave numbers that do not say which class each is for. {_FORM}"
            )
        return {answer: 1.0}
