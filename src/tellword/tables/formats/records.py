"""JSON Lines, JSON arrays, fastText lines and plain lines."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import polars as pl

from tellword.base.errors import TellwordError
from tellword.base.plain import Json
from tellword.tables import limits
from tellword.tables.pages import Page, chunks
from tellword.tables.table import Request, Table, check_width

_LABEL = re.compile(r"(?:^|\s)__label__(\S*)")
_DECODER = json.JSONDecoder()


def read_lines(lines: Iterable[str], request: Request) -> Table:
    def pages() -> Iterator[list[Json]]:
        first = 1
        for chunk in chunks(iter(lines), len):
            yield _flat_records(chunk) or [
                _record(_parse(line, request.name, number), f"Line {number:,} of {request.name}")
                for number, line in enumerate(chunk, start=first)
                if not line.isspace()
            ]
            first += len(chunk)

    return _table(pages(), request, "jsonl")


def _flat_records(lines: list[str]) -> list[Json] | None:
    """The usual case, with no work in Python for a line. None if any line needs a closer look."""
    try:
        records = list(map(_DECODER.decode, lines))
        kinds = set(map(type, chain.from_iterable(map(dict.values, records))))
    except (ValueError, TypeError, RecursionError):
        return None
    return None if kinds & {dict, list} else records


def read_array(text: str, request: Request) -> Table:
    items = _parse(text, request.name, 1)
    if isinstance(items, dict):  # {"data": [...]}, as many exports wrap their rows.
        lists = [v for v in items.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        is_row = any(isinstance(value, str) for value in items.values())
        items = lists[0] if len(lists) == 1 else [items] if is_row and not lists else None
    if not isinstance(items, list):
        raise TellwordError(
            f"{request.name} is not a list of JSON objects. From pandas, save it with "
            "orient='records'."
        )
    records = (_record(item, f"Item {i:,} of {request.name}") for i, item in enumerate(items))
    return _table(chunks(records, _size), request, "json")


def read_fasttext(lines: Iterable[str], request: Request) -> Table:
    def records() -> Iterator[Json]:
        for number, line in enumerate(lines, start=1):
            labels = _LABEL.findall(line)
            if len(labels) > 1:
                raise TellwordError(
                    f"Line {number:,} of {request.name} has {len(labels)} labels. Save a table "
                    "with one column for each label."
                )
            if not line.isspace():
                yield {"label": next(iter(labels), None), "text": _LABEL.sub("", line).strip()}

    return _table(chunks(records(), _size), request, "fasttext")


def read_text(lines: Iterable[str], request: Request) -> Table:
    records = ({"text": line.strip()} for line in lines if not line.isspace())
    return _table(chunks(records, _size), request, "text")


def _parse(text: str, name: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        line += min(error.lineno - 1, text.rstrip().count("\n"))
        raise TellwordError(
            f"Line {line:,} of {name} is not valid JSON ({error.msg}). Mend or remove it."
        ) from error
    except RecursionError:
        raise _too_deep(f"Line {line:,} of {name}") from None
    except ValueError as error:
        raise TellwordError(f"Line {line:,} of {name} holds a number too long to read.") from error


def _too_deep(where: str) -> TellwordError:
    return TellwordError(f"{where} nests past the limit of {limits.JSON_DEPTH} levels. Flatten it.")


def _record(item: Any, where: str) -> Json:
    if not isinstance(item, dict):
        raise TellwordError(f'{where} is not a JSON object, such as {{"text": …, "label": …}}.')
    level = [value for value in item.values() if isinstance(value, dict | list)]
    for _ in range(limits.JSON_DEPTH):
        if not level:
            return item
        inner = (v for value in level for v in (value.values() if type(value) is dict else value))
        level = [value for value in inner if isinstance(value, dict | list)]
    raise _too_deep(where)


def cell(value: Any) -> str | None:
    """Any Python value as the text that a CSV file would hold for it."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, bool | dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def string_column(name: str, values: Iterable[Any]) -> pl.Series:
    cells = [value if type(value) is str else cell(value) for value in values]
    try:
        return pl.Series(name, cells, dtype=pl.String)
    except (UnicodeEncodeError, TypeError):  # Half an emoji, as in tweets that were cut short.
        mended = [c and c.encode("utf-8", "replace").decode() for c in cells]
        return pl.Series(name, mended, dtype=pl.String)


def _size(record: Json) -> int:
    return len(str(record))


def _table(parts: Iterator[list[Json]], request: Request, kind: str) -> Table:
    pages, keys = [], dict[str, None]()
    for records in filter(None, parts):
        keys |= dict.fromkeys(chain.from_iterable(records))
        check_width(request.name, len(keys))
        columns = [string_column(key, [r.get(key) for r in records]) for key in keys]
        frame = pl.DataFrame(columns).select(pl.all().replace("", None))
        pages.append(Page.of(frame, request.shelf, records if request.keep_values else None))
        pages[-1].rows = len(records)  # Even if they are all empty.
    if not keys:
        raise TellwordError(f"{request.name} is empty.")
    return Table(request.name, list(keys), pages, {"format": kind}, typed=request.keep_values)
