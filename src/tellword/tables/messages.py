"""Texts that are stored as chat messages, or as lists of strings, read as their plain text."""

import json
from collections.abc import Callable, Iterator
from typing import Any

import polars as pl

from tellword.base.errors import Notice, listing
from tellword.options.declaring import several
from tellword.tables import nested
from tellword.tables.cells import nested_value, string_column
from tellword.tables.table import Table

_NESTED = r"""^\s*(?:\{\s*["']|\[\s*[{\]"'\[])"""
_SPEAKERS, _CONTENTS = ("role", "from", "speaker"), ("content", "value", "text")
_CALL_TYPES = ("tool_use", "tool_call", "function_call")
TOOL_CALL = r"(?m)^→ [^\s(]+\("  # How a call is spelled in a plain text. It adds no word.
_Place = tuple[Any, Any]  # A list or a dict, and the index or key under which it holds a text.


def read_as_text(table: Table, name: str) -> None:
    """From now on the column's cells are plain text. The messages are joined by line breaks."""
    if name in table.detected.get("columns", {}):
        return
    table.record(name, "text")
    column = table[name]
    count = column.map(lambda texts: texts.str.contains(_NESTED).fill_null(False)).sum()
    if not count:
        return
    # A text may happen to look like a list of strings, but a whole column does not.
    is_all = count == sum(part.count() for part in column.parts())

    def plain(text: str | None) -> str | None:
        value = nested_value(text)
        if not (turns := turns_of(value, is_all)):
            return None if is_all and value == [] else text
        return "\n".join(turns) or None

    sample = next(cells for part in column.parts() if len(cells := _nested_cells(part).head(50)))
    if any(plain(text) not in (text, None) for text in sample) or (is_all and "[]" in sample):
        table.rewrite(name, lambda texts: string_column(name, map(plain, texts)))
        table.record(name, "the plain text of its messages or parts", is_notable=True)
    elif is_all and (paths := nested.paths_in(sample)):
        message = (
            f"{name!r} holds records, which were read as they are spelled, keys and all. To read "
            f"one part, give a dotted name: {listing(paths, 6)}."
        )
        table.notices.append(Notice("column-read", message))


def turns_of(value: Any, with_strings: bool = False) -> list[str]:
    """The text of each chat message in a nested value. Empty for any other value.

    >>> call = {"function": {"name": "weather", "arguments": '{"city": "Oslo"}'}}
    >>> turns_of([{"role": "assistant", "content": None, "tool_calls": [call]}])
    ['→ weather(Oslo)']
    """
    if isinstance(value, list):
        each = (
            [v] if isinstance(v, str) and with_strings else turns_of(v, with_strings) for v in value
        )
        return [turn for turns in each for turn in turns]
    lines = [holder[key] for holder, key in _places(value, with_strings)]
    lines += [f"→ {name}({', '.join(_leaves(given))})" for name, given in _tool_calls(value)]
    return ["\n".join(filter(None, lines))] if lines else []


def _tool_calls(message: Any) -> Iterator[tuple[str, Any]]:
    """Each one's name and arguments. They stand beside the content, or are parts of it."""
    if not isinstance(message, dict):
        return
    calls = [*several(message.get("tool_calls")), *several(message.get("function_call"))]
    for part in (message, *several(message.get("content"))):
        calls += [part] if isinstance(part, dict) and part.get("type") in _CALL_TYPES else []
    for call in (own.get("function") or own for own in calls if isinstance(own, dict)):
        if isinstance(call, dict) and call.get("name"):
            given = call.get("arguments") or call.get("input")
            yield call["name"], nested_value(given) if isinstance(given, str) else given


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None:
        yield str(value)


def _nested_cells(texts: pl.Series) -> pl.Series:
    return texts.filter(texts.str.contains(_NESTED))


def _places(value: Any, with_strings: bool = True) -> Iterator[_Place]:
    if isinstance(value, list):
        for place, item in enumerate(value):
            if isinstance(item, str) and with_strings:
                yield value, place
            else:
                yield from _places(item, with_strings)
    elif isinstance(value, dict):
        is_message = any(key in value for key in _SPEAKERS) or value.get("type") in (
            "text",
            "tool_result",
        )
        key = next((key for key in _CONTENTS if is_message and value.get(key) is not None), None)
        if isinstance(value.get(key), str):
            yield value, key
        elif key:
            yield from _places(value[key])  # The content is a list of parts.


def edit_each(
    given: pl.Series, plain: pl.Series, edit: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    """The cells in their own shape, with every message edited by itself.

    `given` are the cells as the source spelled them, and `plain` what was read from them. `edit`
    gets the first message of each row, then the second, and so on.
    """
    # Each value goes into a list, so that a cell of plain text has a place too.
    holders = [[g if g == p else nested_value(g)] for g, p in zip(given, plain, strict=True)]
    places = [list(_places(holder)) for holder in holders]
    for turn in range(max(map(len, places), default=0)):
        texts = [row[turn][0][row[turn][1]] if turn < len(row) else None for row in places]
        for row, text in zip(places, edit(string_column(given.name, texts)), strict=True):
            if turn < len(row):
                row[turn][0][row[turn][1]] = text
    cells = (
        json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
        for (value,) in holders
    )
    return string_column(given.name, cells)
