"""A page in the terminal. Users' text goes in as plain `Text`, never as markup."""

import io
import shutil
from collections.abc import Iterator, Sequence

from rich import table as rich_table
from rich.console import Console, RenderableType
from rich.text import Text

from tellword.base.wording import one_line, shortened
from tellword.views.blocks import (
    Block,
    Card,
    Interactive,
    Page,
    Paragraph,
    Quote,
    Section,
    TableBlock,
    Toned,
    Versions,
)

_STYLES = {"good": "green", "bad": "bold red", "unsure": "yellow"}
_WIDTH_OF_FILES, _LONGEST_QUOTE = 110, 300


def draw(page: Page, has_colours: bool = False) -> str:
    parts: list[RenderableType] = [_line(page.headline, "bold")]
    parts += [_line(text) for text in (*page.alerts, page.size) if text]
    parts += [_line(page.trust, "dim")] * bool(page.trust)
    parts += _drawn(page.blocks)
    buffer = io.StringIO()
    width = shutil.get_terminal_size().columns if has_colours else _WIDTH_OF_FILES
    console = Console(file=buffer, width=width, force_terminal=has_colours, force_jupyter=False)
    for part in parts:
        console.print(part)
    for sentence, command in page.steps:
        console.print(_line(), _line(sentence, "bold"), sep="\n")
        if command:
            console.print(_line(command), soft_wrap=True)  # A broken line could not be pasted.
    return "\n".join(text.rstrip() for text in buffer.getvalue().splitlines())


def _line(text: str = "", style: str = "") -> Text:
    return Text(one_line(text), style)


def _drawn(blocks: Sequence[Block]) -> Iterator[RenderableType]:
    for block in blocks:
        match block:
            case Paragraph(text, is_aside) if text:
                yield _line(text, "dim" * is_aside)
            case TableBlock(_, rows) if rows:
                yield from (_line(), _table(block))
                if (more := len(rows) - block.brief) > 0:
                    yield _line(f"and {more:,} more; --out report.html shows all", "dim")
            case Quote(texts, source):
                whole = " | ".join("".join(pieces).strip() for pieces in texts.values())
                yield _line(f"  {source}: {shortened(whole, _LONGEST_QUOTE)}", "dim")
            case Versions(texts, remarks):
                for (name, text), remark in zip(texts.items(), remarks, strict=True):
                    yield _line(f"  {name}: {text} {remark}", "dim")
            case Card(title, inner):
                yield _line()
                yield _line(title + f" ({block.badge})" * bool(block.badge), "bold")
                yield from _drawn(inner[: block.brief])
            case Section(_, _, inner):
                yield from _drawn(inner[: block.brief])
            case Interactive():
                yield from _drawn(block.otherwise)


def _table(table: TableBlock) -> rich_table.Table:
    grid = rich_table.Table(box=None, pad_edge=False, header_style="dim")
    shown = [at for at, name in enumerate(table.headers) if name not in table.wide]
    for name in (table.headers[at] for at in shown):
        is_number = name.startswith(">")
        grid.add_column(
            _line(name.removeprefix(">")),
            justify="right" if is_number else "left",
            no_wrap=is_number,
            overflow="fold",
        )
    for row in table.rows[: table.brief]:
        grid.add_row(*(_cell(row[at]) for at in shown))
    return grid


def _cell(cell: str | Toned) -> Text:
    return _line(cell.text, _STYLES[cell.tone]) if isinstance(cell, Toned) else _line(cell)
