"""Pieces of terminal output. Users' text goes in as plain `Text`, never as markup."""

import io
import shutil
from collections.abc import Iterable, Sequence

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from tellword.report.wording import one_line

Screen = list[RenderableType]


def line(text: str = "", style: str = "") -> Text:
    return Text(one_line(text), style)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """A header that starts with '>' aligns its column to the right."""
    grid = Table(box=None, pad_edge=False, header_style="dim")
    for name in headers:
        is_right = name.startswith(">")
        title = line(name.removeprefix(">"))
        grid.add_column(
            title, justify="right" if is_right else "left", no_wrap=is_right, overflow="fold"
        )
    for cells in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else line(str(cell)) for cell in cells))
    return grid


def as_text(screen: Screen, is_terminal: bool = False) -> str:
    buffer = io.StringIO()
    width = shutil.get_terminal_size().columns if is_terminal else 110
    console = Console(file=buffer, width=width, force_terminal=is_terminal, force_jupyter=False)
    for part in screen:
        console.print(part)
    return "\n".join(text.rstrip() for text in buffer.getvalue().splitlines())
