"""The results of the `space` commands. docs/spaces.md and docs/spaces.md list their keys."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from tellword.base.result import Result


class SpaceOrigin(TypedDict, total=False):
    """How a space was made. A file of published vectors says little of this."""

    method: str
    lang: str
    sources: list[str]
    seed: int
    repeated_words: int


class SpaceFacts(SpaceOrigin):
    name: str
    words: int
    dims: int


class Health(TypedDict):
    """How sparse a space is, and how much of it goes unused."""

    words: int
    dims: int
    sparsity: float
    active: float  # The number of dimensions in which an average word is active.
    dead_dims: int
    empty_words: int


class TrainedFacts(SpaceFacts, Health):
    pass


class Dimension(TypedDict):
    id: int
    value: NotRequired[float]  # How active the word that was asked about is in this dimension.
    words: list[str]


class AutomaticIntrusion(TypedDict):
    """The share of intruders that the judge found in each test, and the number of questions."""

    classic: float | None
    hard: float | None
    questions: int | None


class Similarity(TypedDict):
    """The agreement with people's scores, on the `pairs` that the space knows out `of` all."""

    set: str
    spearman: float | None
    pairs: int
    of: int


class SpaceScore(Health):
    space: str
    coherence: float | None
    automatic_intrusion: AutomaticIntrusion
    similarity: list[Similarity]


class Agreement(TypedDict):
    """How well some judges did in a quiz, and how far they agree with each other."""

    accuracy: float | None
    majority: float | None
    unanimous: float | None
    kappa: float | None
    questions: int
    answers: int
    complete: int  # The number of questions that every judge answered.


class QuizScore(Agreement):
    space: str


@dataclass(eq=False, repr=False, kw_only=True)
class TrainedSpace(Result):
    """The answer of `space train`. `dims` are a few of the dimensions, drawn at random."""

    _command = "space train"

    space: TrainedFacts
    objective: list[float]
    dims: list[Dimension]


@dataclass(eq=False, repr=False, kw_only=True)
class ShownSpace(Result):
    """The answer of `space show`."""

    _command = "space show"

    space: SpaceFacts
    dims: list[Dimension]


@dataclass(eq=False, repr=False, kw_only=True)
class ConvertedSpace(Result):
    """The answer of `space convert`."""

    _command = "space convert"

    space: SpaceFacts


@dataclass(eq=False, repr=False, kw_only=True)
class ScoredSpaces(Result):
    """The answer of `space score`."""

    _command = "space score"

    scores: list[SpaceScore]


@dataclass(eq=False, repr=False, kw_only=True)
class WrittenQuiz(Result):
    """The answer of `space intrusion --out`: the quiz's id, and each space's question count."""

    _command = "space quiz"

    quiz: str
    questions: dict[str, int]


@dataclass(eq=False, repr=False, kw_only=True)
class ScoredAnswers(Result):
    """The answer of `space intrusion --answers`."""

    _command = "space answers"

    judges: list[str]
    scores: list[QuizScore]


SPACE_RESULTS = (TrainedSpace, ShownSpace, ConvertedSpace, ScoredSpaces, WrittenQuiz, ScoredAnswers)
