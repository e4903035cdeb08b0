"""CSV, TSV and their kin.

Python's csv module parses them, because it is strict about quotes and knows each row's line.
"""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from tellword.base.errors import Notice, TellwordError
from tellword.tables import limits
from tellword.tables.formats import grid
from tellword.tables.table import Detected, Request, Table

Lines = Callable[[], Iterator[str]]
_SEPARATORS = ["\t", ",", ";", "|"]
_ESCAPED = re.compile(r'\\(["\\])')


def read(lines: Lines, request: Request) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    separator = request.options.separator or _choose_separator(lines, request)
    separator = {"\\t": "\t", "tab": "\t"}.get(separator, separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise TellwordError(f"--separator must be one character or 'tab', not {separator!r}.")
    try:
        return _read(lines, separator, request)
    except TellwordError:
        # Spark writes a quote inside a cell as \", which breaks the usual rules.
        if request.options.quoting is False or not any('\\"' in line for line in lines()):
            raise
        with suppress(TellwordError):
            table = _read(lambda: map(_with_doubled_quotes, lines()), separator, request)
            table.detected["escape"] = "\\"
            return table
        raise


def _with_doubled_quotes(line: str) -> str:
    if '"' not in line:
        return line
    return _ESCAPED.sub(lambda found: '""' if found[1] == '"' else "\\", line)


def _read(lines: Lines, separator: str, request: Request) -> Table:
    quoting = request.options.quoting
    if quoting is None:
        quoting = separator not in "\t|" or not _quotes_are_text(lines, separator, request)
    detected: Detected = {"format": "csv", "separator": separator, "quoting": quoting}
    # A file that was typed by hand may have a space after every separator, before any quote.
    first = [cells for _, cells in _sample(lines, separator, False)[:5] if len(cells) > 1]
    is_spaced = bool(first) and all(cell[:1] == " " for cell in first[0][1:])
    is_spaced = is_spaced and all(row[1][:1] == " " for row in first)
    rows = _rows(lines(), separator, quoting, request.name, is_spaced and separator != " ")
    table = grid.build(rows, request, detected)
    table.origin.line_end = "\r\n" if next(lines()).endswith("\r\n") else "\n"
    if not quoting and request.options.quoting is None:
        message = (
            f"Quotes in {request.name} do not enclose its cells, so they were read as text. To "
            "overrule, add --quoting."
        )
        table.notices.append(Notice("quotes-as-text", message))
    return table


def _rows(
    lines: Iterable[str], separator: str, quoting: bool, name: str, is_spaced: bool = False
) -> Iterator[grid.Row]:
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        skipinitialspace=is_spaced,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise TellwordError(
            f"The row at line {line:,} of {name} has a quote that does not close its cell "
            f'({error}). Double the quotes inside a text (""), or give --no-quoting.'
        ) from error


def _sample(lines: Lines, separator: str, quoting: bool) -> list[grid.Row]:
    """The first rows, up to any that cannot be parsed this way."""
    sample: list[grid.Row] = []
    rows = grid.non_empty(_rows(lines(), separator, quoting, ""))
    with suppress(TellwordError):
        sample.extend(islice(rows, grid.SAMPLE_ROWS))
    return sample


def _choose_separator(lines: Lines, request: Request) -> str:
    def merit(separator: str) -> tuple[int, bool, float, int]:
        samples = [_sample(lines, separator, quoting) for quoting in (True, False)]
        header = grid.named_header(samples[0], request) or grid.named_header(samples[1], request)
        if header:
            return len(header[1]), True, 1.0, separator == ","
        width, steady = max(
            (grid.usual_width(sample) for sample in samples if sample),
            key=lambda found: found[1] * (found[0] > 1),
            default=(0, 0.0),
        )
        return 0, width > 1, steady, separator == "\t"

    return max(_SEPARATORS, key=merit)


def _quotes_are_text(lines: Lines, separator: str, request: Request) -> bool:
    """Many TSV files are written with no quoting, so that a text may start with a lone quote.

    The signs are a quote that cannot be parsed, or quotes that join lines of which each is
    a whole row.
    """
    width = grid.usual_width(_sample(lines, separator, True))[0]
    enclosed = whole = 0
    try:
        for _, cells in _rows(lines(), separator, True, request.name):
            if any("\n" in cell or "\r" in cell for cell in cells):
                parts = re.split(r"[\r\n]+", separator.join(cells))
                rows = [part.split(separator) for part in parts]
                enclosed += 1
                whole += all(
                    len(row) == max(width, len(cells)) and sum(map(bool, row)) > 1 for row in rows
                )
            elif any(separator in cell for cell in cells):
                enclosed += 1  # Only real quotes can keep a separator inside one line's cell.
    except TellwordError:
        return True
    return enclosed > 0 and whole == enclosed
