"""`space` and its subcommands."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import tellword
from tellword.cli import flags, output

app = Typer(no_args_is_help=True, help="Train, read and judge word spaces.", rich_markup_mode=None)
Spaces = Annotated[
    list[str] | None, Argument(metavar="[SPACE]...", help="english (the default), or files.")
]


def _run(name: str, as_json: bool, **options: Any) -> None:
    with output.progress():
        result = getattr(tellword.space, name)(**options)
    output.show(result, as_json)


@app.command()
@flags.with_flags(read=flags.reading)
def train(
    method: Annotated[str, Option(metavar="nmf|nnse|spowv|spine|word2sense", help="The method.")],
    write: Annotated[Path, Option(metavar="PATH", help="The new space's file.")],
    corpus: Annotated[
        str | None, Option(metavar="DATA", help="A table of texts, or a .txt with one a line.")
    ] = None,
    vectors: Annotated[
        str | None, Option(metavar="FILE_OR_MODEL", help="Dense vectors, or a Hugging Face model.")
    ] = None,
    text: flags.Text = None,
    dims: Annotated[int | None, Option(help="Dimensions; by default, what the data bears.")] = None,
    sparsity: Annotated[
        float | None, Option(help="The share of codes that are zero, such as 0.95.")
    ] = None,
    words: Annotated[int, Option(help="The most words to keep.")] = 30_000,
    window: Annotated[int, Option(help="Neighbours on each side of a word.")] = 5,
    rounds: Annotated[int | None, Option(help="Passes of the method.")] = None,
    lang: flags.Lang = None,
    seed: flags.Seed = 0,
    as_json: flags.Json = False,
    read: Any = None,
) -> None:
    """Train an interpretable space."""
    _run("train", **locals())


@app.command()
def show(
    space: Annotated[str | None, Argument(help="english (the default), or a file.")] = None,
    word: Annotated[
        str | None, Option(help="Only the dimensions most active for this word.")
    ] = None,
    top: Annotated[int, Option(help="Words a dimension.")] = 10,
    as_json: flags.Json = False,
) -> None:
    """List a space's dimensions by their top words."""
    _run("show", **locals())


@app.command()
@flags.with_flags(read=flags.reading)
def score(
    spaces: Spaces = None,
    pairs: Annotated[
        list[str] | None, Option(metavar="DATA", help="Pairs of words with people's scores.")
    ] = None,
    judge: Annotated[
        str | None, Option(metavar="MODEL_OR_SPACE", help="Vectors that the spaces do not rest on.")
    ] = None,
    seed: flags.Seed = 0,
    as_json: flags.Json = False,
    read: Any = None,
) -> None:
    """Measure sparsity, coherence, word similarity and automatic intrusion."""
    _run("score", **locals())


@app.command()
def intrusion(
    spaces: Spaces = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="The quiz's page.")] = None,
    key: Annotated[Path | None, Option(metavar="FILE", help="The quiz's solutions.")] = None,
    answers: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A judge's answers. Repeat it for each.")
    ] = None,
    test: Annotated[str, Option(metavar="classic|hard", help="How intruders are chosen.")] = "hard",
    questions: Annotated[int, Option(help="Questions for each space.")] = 50,
    seed: flags.Seed = 0,
    as_json: flags.Json = False,
) -> None:
    """Make a blind quiz of word intrusion, or score its judges' answers."""
    _run("intrusion", **locals())


@app.command()
def convert(
    space: Annotated[str, Argument(help="english, or a file.")],
    write: Annotated[Path, Option(metavar="PATH", help="The new file.")],
    to: Annotated[
        str | None,
        Option(metavar="LAYOUT", help="tellword, glove, tsv, word2vec or word2vec-binary."),
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Write a space in another layout."""
    _run("convert", **locals())
