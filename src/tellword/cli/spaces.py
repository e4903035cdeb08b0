"""`space` and its subcommands."""

from typing import Annotated

from typer import Argument, Option, Typer

import tellword
from tellword.cli import flags, output

app = Typer(no_args_is_help=True, help="Look inside word spaces.", rich_markup_mode=None)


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
    output.show(tellword.space.show(space, word=word, top=top), as_json)
