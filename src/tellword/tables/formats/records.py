"""JSON Lines, JSON arrays, fastText lines and plain lines."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import polars as pl

from tellword.base.errors import TellwordError
from tellword.base.plain import Json
from tellword.tables import limits
from tellword.tables.cells import as_cells, string_column
from tellword.tables.pages import RowPage, Scattered, chunks
from tellword.tables.table import Request, Table, check_width

_LABEL = re.compile(r"(?:^|\s)__label__(\S*)")
_DECODER = json.JSONDecoder()
_PAGE_CELLS, _FEW_KEYS = 2_000_000, 50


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
        for line in lines:
            labels = _LABEL.findall(line)
            label = labels if len(labels) > 1 else next(iter(labels), None)
            if not line.isspace():
                yield {"label": label, "text": _LABEL.sub("", line).strip()}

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


def _size(record: Json) -> int:
    return len(str(record))


def _table(parts: Iterator[list[Json]], request: Request, kind: str) -> Table:
    table = Table(request.name, [], [], {"format": kind}, typed=request.keep_values)
    uses = Counter[str]()
    for records in filter(None, parts):
        uses.update(chain.from_iterable(records))
        check_width(request.name, len(uses))
        # With very many keys, a page is kept short enough to be written out in full.
        size = max(100, _PAGE_CELLS // max(1, len(uses)))
        for start in range(0, len(records), size):
            table.pages.append(_page(records[start : start + size], table, request))
    if not uses:
        raise TellwordError(f"{request.name} is empty.")
    table.columns, rows = list(uses), len(table)
    if len(uses) > _FEW_KEYS:
        table.rare = {key for key, count in uses.items() if count < rows / 100}
    return table


def _page(records: list[Json], table: Table, request: Request) -> RowPage:
    uses = Counter(chain.from_iterable(records))
    scattered: dict[str, list[int]] = {k: [] for k, n in uses.items() if n < len(records) / 20}

    def values_of(key: str, among: Iterable[Json]) -> list[Any]:
        values = [record.get(key) for record in among]
        if float in map(type, values):
            table.declared[key] = "number"
        return values

    usual = (key for key in uses if key not in scattered)
    frame = pl.DataFrame([as_cells(string_column(key, values_of(key, records))) for key in usual])
    page = RowPage.of(frame, request.shelf, records if request.keep_values else None)
    page.rows = len(records)  # Even if they are all empty.
    for row, record in enumerate(records if scattered else []):
        for key in record.keys() & scattered.keys():
            scattered[key].append(row)
    for key, rows in scattered.items():
        values = values_of(key, (records[row] for row in rows))
        page.cells[key] = request.shelf.put(Scattered(rows, values), 200 + len(str(values)))
    return page
