"""`demo`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import tellword
from tellword.cli import flags
from tellword.cli.output import progress, show


def demo(
    out: Annotated[
        Path, Option(metavar="FILE", help="The audit's report; the effect's goes beside it.")
    ] = Path("tellword-demo.html"),
    write: Annotated[
        Path | None, Option(metavar="FILE", help="Also save the made-up reviews.")
    ] = None,
    seed: flags.Seed = 0,
    as_json: flags.Json = False,
) -> None:
    """Try Tellword on made-up reviews with a planted shortcut and a planted effect."""
    with progress():
        result = tellword.demo(out, write=write, seed=seed)
    show(result, as_json)
