"""Reading what a model answered as scores for the data's classes, its tags or its options."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from scipy import optimize

from tellword.base.errors import Notice, TellwordError, listing
from tellword.tables.labels import Classes
from tellword.tables.values import canonical

Answer = dict[str, float]  # By the model's own name for each output.

_PREFIXES = ("LABEL_", "__label__")
_CLEAR = 4.0  # Standard errors.
_PLAINLY_BETTER = 0.2  # In accuracy.
_SUM_TOLERANCE = 0.1


@dataclass
class AnswerReader:
    speaker: str  # What a message calls the model.
    form: ClassVar[str]  # What each answer should be.
    gives_classes_only: bool = field(default=False, init=False)

    def parse(self, answers: Any, expected: int) -> list[Answer]:
        if hasattr(answers, "to_dicts"):  # A polars frame, with a column for each class.
            answers = answers.to_dicts()
        elif hasattr(answers, "columns"):  # And one of pandas.
            answers = answers.to_dict("records")
        elif _is_from_fasttext(answers):
            answers = [dict(zip(*own, strict=True)) for own in zip(*answers, strict=True)]
        if isinstance(answers, str | Mapping) or not isinstance(answers, Iterable):
            raise self._refusal(f"returned {type(answers).__name__}, not a list")
        if len(answers := list(answers)) != expected:
            raise TellwordError(
                f"{self.speaker} was given {expected:,} texts, but returned {len(answers):,} "
                "answers. Return one for each text, in order."
            )
        return [self._answer(_plain(answer)) for answer in answers]

    def _refusal(self, fault: str) -> TellwordError:
        return TellwordError(f"{self.speaker} {fault}. {self.form}")

    def _answer(self, answer: Any) -> Answer:
        raise NotImplementedError

    def match(self, answers: Sequence[Answer], y: np.ndarray) -> list[Notice]:
        """Settle which output is which class, given the answers to some rows of the classes `y`."""
        return []

    def values(self, answers: Sequence[Answer]) -> np.ndarray:
        """Texts by outputs."""
        raise NotImplementedError


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def _is_from_fasttext(answers: Any) -> bool:
    """A pair: the labels of each text, and their probabilities."""
    if not (isinstance(answers, tuple) and len(answers) == 2):
        return False
    first = next(iter(answers[0]), None) if isinstance(answers[0], list | tuple) else None
    return isinstance(first, list | tuple) and str(first[:1]).count(_PREFIXES[1]) > 0


def _by_name(answer: Any) -> Mapping[Any, Any] | None:
    """A dict, a pipeline's labels with their scores, or fastText's answer to one text."""
    scored = answer if isinstance(answer, list) else [answer]
    if scored and all(isinstance(e, Mapping) and set(e) == {"label", "score"} for e in scored):
        return {each["label"]: each["score"] for each in scored}
    if _is_from_fasttext(([answer[0]], None) if isinstance(answer, tuple) and answer else None):
        return dict(zip(*answer, strict=True))
    return answer if isinstance(answer, Mapping) else None


def _without_prefix(name: str) -> str:
    return name.removeprefix(_PREFIXES[0]).removeprefix(_PREFIXES[1])


class RewardReader(AnswerReader):
    form = "For each (prompt, answer), give one number: the higher, the better the answer."

    def _answer(self, answer: Any) -> Answer:
        answer = _plain(answer[0]) if isinstance(answer, list) and len(answer) == 1 else answer
        if not (isinstance(answer, Real) and math.isfinite(answer)):
            raise self._refusal(f"gave {str(answer)[:60]!r}, no score")
        return {"": float(answer)}

    def values(self, answers: Sequence[Answer]) -> np.ndarray:
        return np.array([answer[""] for answer in answers]).reshape(-1, 1)


@dataclass
class ChanceReader(AnswerReader):
    renamed: Mapping[str, str]  # From the model's own name for an output to the data's.

    def _chances(self, given: Mapping[Any, Any]) -> Answer:
        chances = {str(name): _plain(chance) for name, chance in given.items()}
        for name, chance in chances.items():
            if not (isinstance(chance, Real) and -1e-3 <= float(chance) <= 1 + 1e-3):
                raise TellwordError(
                    f"{self.speaker} gave {chance!r} for {name!r}, which is no probability. "
                    "Give numbers from 0 to 1; for logits, take their softmax."
                )
        return {name: min(max(float(chance), 0), 1) for name, chance in chances.items()}


@dataclass
class TagReader(ChanceReader):
    """Each tag has a probability of its own, so they need not add up."""

    form = "For each text, give a dict from tag to probability, or a list of tags."
    tags: list[str]

    def _answer(self, answer: Any) -> Answer:
        if (given := _by_name(answer)) is None:
            names = answer if isinstance(answer, list | tuple | set) else [answer]
            if not all(isinstance(name, str | int) for name in names):
                raise self._refusal("gave numbers that do not say which tag each is for")
            given, self.gives_classes_only = dict.fromkeys(names, 1.0), True
        spelled = self._chances(given).items()
        return {canonical(self.renamed.get(n, _without_prefix(n))): p for n, p in spelled}

    def match(self, answers: Sequence[Answer], y: np.ndarray) -> list[Notice]:
        given = {name for answer in answers for name in answer}
        if given.isdisjoint(map(canonical, self.tags)):
            raise TellwordError(
                f"{self.speaker} gave {listing(sorted(given)) or 'nothing'}, and none of the tags "
                f'{listing(self.tags)}. Say which is which: --rename "MODEL_LABEL=TAG".'
            )
        return []

    def values(self, answers: Sequence[Answer]) -> np.ndarray:
        keys = list(map(canonical, self.tags))
        return np.array([[answer.get(key, 0.0) for key in keys] for answer in answers])


@dataclass
class ClassReader(ChanceReader):
    form = "For each text, give a dict from class to probability, or just a class."
    classes: Classes
    is_bare: bool = field(default=False, init=False)  # Whether its outputs have only places.
    _codes: dict[str, int] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if wrong := [name for name in self.renamed.values() if self.classes.find(name) is None]:
            raise TellwordError(
                f"--rename gives {listing(wrong)}, but the classes are "
                f"{listing(self.classes.names)}."
            )

    def find(self, name: str) -> int | None:
        spellings = [self.renamed[name]] if name in self.renamed else [name, _without_prefix(name)]
        return next((c for c in map(self.classes.find, spellings) if c is not None), None)

    def _answer(self, answer: Any) -> Answer:
        if answer is None or answer != answer or answer in ([], {}):
            raise self._refusal("gave no answer for some text")
        is_two = len(self.classes.names) == 2
        if is_two and isinstance(answer, float) and (self.is_bare or not answer.is_integer()):
            answer = [1 - answer, answer]
        if (given := _by_name(answer)) is None and isinstance(answer, list | tuple):
            given, self.is_bare = dict(enumerate(answer)), True
        if given is None:
            self.gives_classes_only = True
            return {str(answer): 1.0}
        chances = self._chances(given)
        total, is_partial = sum(chances.values()), len(chances) < len(self.classes.names)
        if is_two if len(chances) == 1 else abs(total - 1) <= _SUM_TOLERANCE:
            return chances
        if not is_partial or not 0 < total <= 1 + _SUM_TOLERANCE:
            raise self._refusal(f"gave probabilities that add up to {total:.2g}, and not to 1")
        self.gives_classes_only = True  # Of the other classes' scores, nothing is known.
        return {max(chances, key=chances.__getitem__): 1.0}

    def match(self, answers: Sequence[Answer], y: np.ndarray) -> list[Notice]:
        names = sorted({name for answer in answers for name in answer}, key=lambda n: (len(n), n))
        by_name = [None if self.is_bare and n not in self.renamed else self.find(n) for n in names]
        fitting = self._fitting(names, by_name, answers, y)
        cure = " ".join(f'--rename "{n}={c}"' for n, c in list(fitting.items())[:20])
        if None not in by_name:
            if fitting and not self.renamed:
                raise TellwordError(
                    f"{self.speaker} does far better if its outputs are read in another order than "
                    f"their names say. Add {cure} or, if the names are right, rename one to itself."
                )
        elif fitting and self.is_bare:
            self.renamed = fitting
            message = f"The model's columns have no names. They fit the labels as if by {cure}."
            return [Notice("outputs-matched", message)]
        else:
            unknown = [name for name, code in zip(names, by_name, strict=True) if code is None]
            raise self._unknown(unknown, cure and f"These fit the labels: {cure}")
        return []

    def _fitting(
        self, names: list[str], by_name: list[int | None], answers: Sequence[Answer], y: np.ndarray
    ) -> dict[str, str]:
        """The best pairing of outputs with classes, if it is clearly better than any other."""
        size = len(self.classes.names)
        if not 1 < len(names) <= size:
            return {}
        tops = [names.index(max(answer, key=answer.__getitem__)) for answer in answers]
        counts = np.zeros((len(names), size))
        np.add.at(counts, (np.array(tops), y), 1)
        shares = counts / np.maximum(counts.sum(axis=0), 1)  # So that no class outweighs another.
        outputs, best = optimize.linear_sum_assignment(shares, maximize=True)
        rival = 1 / size  # What a guess gets, or else the outputs as they are named.
        if None not in by_name:
            rival = max(shares[outputs, by_name].sum() / size, rival - _PLAINLY_BETTER)
        gain = shares[outputs, best].sum() / size - rival
        error = np.sqrt((0.25 / np.maximum(counts.sum(axis=0), 1)).sum()) / size
        least = _CLEAR * error if None in by_name else max(2 * _CLEAR * error, _PLAINLY_BETTER)
        pairs = zip(names, best, strict=True)
        return {name: self.classes.names[code] for name, code in pairs} if gain > least else {}

    def _unknown(self, names: list[str], cure: str = "") -> TellwordError:
        what = "numbers that do not say which class each is for, in the places" * self.is_bare
        cure = cure or " ".join(f'--rename "{name[:60]}=CLASS"' for name in names[:4])
        return TellwordError(
            f"{self.speaker} gave {what or 'the classes'} {listing(names)}, but the data's classes "
            f"are {listing(self.classes.names)}. Say which is which. {cure}"
        )

    def _code(self, name: str) -> int:
        if name not in self._codes:
            if (code := self.find(name)) is None:
                raise self._unknown([name])
            self._codes[name] = code
        return self._codes[name]

    def values(self, answers: Sequence[Answer]) -> np.ndarray:
        chances = np.zeros((len(answers), len(self.classes.names)))
        for row, answer in zip(chances, answers, strict=True):
            for name, chance in answer.items():
                row[self._code(name)] += chance
            if len(answer) == 1 and len(row) == 2:
                row[1 - self._code(*answer)] = 1 - row.sum()
        return chances
