"""A page as Markdown, for a data card or a comment. It quotes no row of the data."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tellword.base.wording import one_line, shortened
from tellword.views.blocks import (
    Block,
    Card,
    Interactive,
    Page,
    Paragraph,
    Section,
    TableBlock,
    Terms,
    Toned,
)

_SPECIAL = re.compile(r"[\\`*_{}\[\]<>|#!~&$@]|(?<=\w):(?=//)|(?<=www)\.")
# A comment on GitHub holds 65,536 characters.
_MOST_ROWS, _LONGEST_CELL, _MOST_NOTES, _LONGEST_NOTE = 100, 100, 10, 500


def draw(page: Page) -> str:
    notes = [notice.message for notice in page.result.warnings if notice.message not in page.alerts]
    paragraphs = [
        f"## Tellword {page.result._command}: {_escaped(page.subject)}",
        f"**{_escaped(page.headline)}** {_escaped(page.size)}".strip(),
        _listed(page.alerts),
        _escaped(page.trust),
        *_drawn(page.blocks),
        _escaped(" ".join(step.sentence for step in page.steps if not step.command)),
        _listed(notes),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda match: "\\" + match[0], one_line(text))


def _listed(notes: Sequence[str]) -> str:
    return "\n".join(f"- {_escaped(shortened(n, _LONGEST_NOTE))}" for n in notes[:_MOST_NOTES])


def _drawn(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Paragraph(text):
                yield _escaped(text)
            case Terms(meanings):
                yield _listed([f"{term}: {meaning}" for term, meaning in meanings.items()])
            case TableBlock(_, rows) if rows:
                yield from _table(block)
            case Card(title, inner):
                yield f"**{_escaped(shortened(title, 2 * _LONGEST_CELL))}**"
                yield from _drawn(inner[: block.brief])
            case Section(_, title, inner) if block.is_for_documents:
                yield from (f"### {_escaped(title)}", *_drawn(inner))
            case Section(_, _, inner):
                yield from _drawn(inner[: block.brief])
            case Interactive():
                yield from _drawn(block.otherwise)


def _table(table: TableBlock) -> Iterator[str]:
    def line(cells: Iterable[str | Toned]) -> str:
        texts = (cell.text if isinstance(cell, Toned) else cell for cell in cells)
        return f"| {' | '.join(_escaped(shortened(text, _LONGEST_CELL)) for text in texts)} |"

    rows = table.rows[: min(table.brief, _MOST_ROWS)]
    head = line(name.removeprefix(">") for name in table.headers)
    rule = "".join("|--:" if name.startswith(">") else "|---" for name in table.headers) + "|"
    yield "\n".join([head, rule, *map(line, rows)])
    if len(table.rows) > len(rows):
        yield f"These are the first {len(rows):,} of {len(table.rows):,}."
