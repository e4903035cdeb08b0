"""The results of the `space` commands. docs/spaces.md and docs/training.md list their keys."""

from dataclasses import dataclass
from typing import Any, ClassVar, NotRequired, TypedDict

from tellword.report.result import Result


class Origin(TypedDict, total=False):
    """How a space was made. A file of published vectors says little of this."""

    method: str
    lang: str
    sources: list[str]
    seed: int
    repeated_words: int


class SpaceFacts(Origin):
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


class _SpaceResult(Result):
    """These results have no page, so each names just its function in tellword.report.space."""

    _screen: ClassVar[str]

    def _show(self, form: str) -> Any:
        from tellword.report import space as views  # Only what is shown needs its libraries.

        return getattr(views, self._screen)(self.to_dict())


@dataclass(eq=False, repr=False, kw_only=True)
class TrainedSpace(_SpaceResult):
    """The answer of `space train`. `dims` are a few of the dimensions, drawn at random."""

    _command, _screen = "space train", "trained"

    space: TrainedFacts
    objective: list[float]
    dims: list[Dimension]


@dataclass(eq=False, repr=False, kw_only=True)
class ShownSpace(_SpaceResult):
    """The answer of `space show`."""

    _command, _screen = "space show", "shown"

    space: SpaceFacts
    dims: list[Dimension]


@dataclass(eq=False, repr=False, kw_only=True)
class ConvertedSpace(_SpaceResult):
    """The answer of `space convert`."""

    _command, _screen = "space convert", "converted"

    space: SpaceFacts


@dataclass(eq=False, repr=False, kw_only=True)
class ScoredSpaces(_SpaceResult):
    """The answer of `space score`."""

    _command, _screen = "space score", "scored"

    scores: list[SpaceScore]


@dataclass(eq=False, repr=False, kw_only=True)
class WrittenQuiz(_SpaceResult):
    """The answer of `space intrusion --out`: the quiz's id, and each space's question count."""

    _command, _screen = "space quiz", "quizzed"

    quiz: str
    questions: dict[str, int]


@dataclass(eq=False, repr=False, kw_only=True)
class ScoredAnswers(_SpaceResult):
    """The answer of `space intrusion --answers`."""

    _command, _screen = "space answers", "judged"

    judges: list[str]
    scores: list[QuizScore]


SPACE_RESULTS = (TrainedSpace, ShownSpace, ConvertedSpace, ScoredSpaces, WrittenQuiz, ScoredAnswers)
