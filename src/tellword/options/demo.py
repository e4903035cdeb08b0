"""The options of `demo`."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from tellword.base import purposes
from tellword.base.files import PathLike
from tellword.options import shared
from tellword.options.declaring import Option, Options


def report_paths(out: PathLike) -> list[Path]:
    """Where the audit's report goes, and the effect's."""
    return [Path(out), Path(out).parent / f"{Path(out).stem}-effect{Path(out).suffix}"]


@dataclass(frozen=True)
class DemoOptions(Options):
    """Try Tellword on made-up reviews with a planted shortcut and a planted effect."""

    out: Annotated[
        PathLike | None,
        Option(
            "Where the audit's report goes, with the effect's beside it.",
            "FILE",
            writes=purposes.REPORT,
            files=report_paths,
            flag_default="tellword-demo.html",
        ),
    ] = None
    _: KW_ONLY
    write: Annotated[
        PathLike | None,
        Option("Where to save the made-up reviews.", "FILE", writes=purposes.DEMO_DATA),
    ] = None
    seed: shared.Seed = 0
