"""The options of the `space` commands."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from tellword.base import purposes
from tellword.base.files import PathLike
from tellword.options import shared
from tellword.options.declaring import Option, Options

_ONE_SPACE = Option("The space: english, or a file.", role="input", flag="argument")
Spaces = Annotated[
    Any,
    Option(
        "The spaces: english, which is the default, or files.",
        "SPACE",
        role="input",
        flag="argument",
        flag_type=list[str],
    ),
]


@dataclass(frozen=True, kw_only=True)
class TrainOptions(Options):
    """Train an interpretable space."""

    method: Annotated[str, Option("The method of training.", "nmf|nnse|spowv|spine|word2sense")]
    write: Annotated[
        PathLike, Option("Where to write the new space.", "PATH", writes=purposes.SPACE)
    ]
    corpus: Annotated[
        Any,
        Option("A table of texts, or a .txt with one a line.", "DATA", role="table"),
    ] = None
    vectors: Annotated[
        PathLike | None,
        Option(
            "A file of dense vectors, or a Hugging Face model.",
            "FILE_OR_MODEL",
            role="input",
        ),
    ] = None
    text: shared.Text = None
    dims: Annotated[int | None, Option("The dimensions; by default, what the data bears.")] = None
    sparsity: Annotated[float | None, Option("The share of codes that are zero, such as 0.95.")] = (
        None
    )
    words: Annotated[int, Option("The most words to keep.")] = 30_000
    window: Annotated[int, Option("The neighbours that count, on each side of a word.")] = 5
    rounds: Annotated[int | None, Option("The passes that the method makes.")] = None
    lang: shared.Lang = None
    read: shared.Read = None
    seed: shared.Seed = 0


@dataclass(frozen=True)
class ShowOptions(Options):
    """List a space's dimensions by their top words."""

    space: Annotated[Any, _ONE_SPACE] = None
    _: KW_ONLY
    word: Annotated[str | None, Option("Show only the dimensions most active for this word.")] = (
        None
    )
    top: Annotated[int, Option("How many words to show for each dimension.", least=1)] = 10


@dataclass(frozen=True)
class ScoreOptions(Options):
    """Measure sparsity, coherence, word similarity and automatic intrusion."""

    spaces: Spaces = None
    _: KW_ONLY
    pairs: Annotated[
        Any,
        Option("Pairs of words with people's scores.", "DATA", role="table", flag_type=list[str]),
    ] = None
    judge: Annotated[
        PathLike | None,
        Option("Vectors that the spaces do not rest on.", "MODEL_OR_SPACE", role="input"),
    ] = None
    read: shared.Read = None
    seed: shared.Seed = 0


@dataclass(frozen=True)
class IntrusionOptions(Options):
    """Make a blind quiz of word intrusion, or score its judges' answers."""

    spaces: Spaces = None
    _: KW_ONLY
    out: Annotated[
        PathLike | None, Option("Where to write the quiz's page.", "FILE", writes=purposes.REPORT)
    ] = None
    key: Annotated[
        PathLike | None,
        Option("The file of the quiz's solutions.", "FILE", writes=purposes.QUIZ_KEY),
    ] = None
    answers: Annotated[
        PathLike | Sequence[PathLike] | None,
        Option("A judge's answers; repeat it for each.", "FILE", role="input", flag_type=list[str]),
    ] = None
    test: Annotated[str, Option("How intruders are chosen.", choices=("classic", "hard"))] = "hard"
    questions: Annotated[int, Option("How many questions to ask of each space.", least=1)] = 50
    seed: shared.Seed = 0


@dataclass(frozen=True)
class ConvertOptions(Options):
    """Write a space in another layout."""

    space: Annotated[Any, _ONE_SPACE]
    _: KW_ONLY
    write: Annotated[
        PathLike, Option("Where to write the new file.", "PATH", writes=purposes.SPACE)
    ]
    to: Annotated[
        str | None,
        Option("The layout: tellword, glove, tsv, word2vec or word2vec-binary.", "LAYOUT"),
    ] = None
