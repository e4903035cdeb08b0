"""The file of edited texts that the user scores elsewhere, and reading it back."""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from tellword.asking.answers import Answer, AnswerReader, ClassReader
from tellword.asking.model import Texts
from tellword.base import purposes
from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.files import PathLike
from tellword.tables.numbers import parse_numbers
from tellword.tables.reading import read_table
from tellword.tables.scales import known_mark
from tellword.tables.table import Table
from tellword.tables.writing import Extended

ID = "edit_id"
_PREDICTED = ("prediction", "predicted", "pred", "label")
_PREFIX = re.compile(r"(?i)^(?:p|probs?|proba|probability|score)[_. :]")


def _ids(texts: Sequence[Texts]) -> list[str]:
    """An id comes from its texts, and starts with a letter so that no spreadsheet changes it."""
    return ["t" + hashlib.sha256(json.dumps(each).encode()).hexdigest()[:15] for each in texts]


def write_edits(path: PathLike, texts: Sequence[Texts], fields: list[str]) -> list[Notice]:
    frame = pl.DataFrame(texts, dict.fromkeys(fields, pl.String), orient="row")
    frame = frame.insert_column(0, pl.Series(ID, _ids(texts), pl.String))
    unscored = purposes.table_of("a table of edited texts with no scores", frame.columns)
    return Extended(read_table(frame, keep_values=True), lambda *_: []).write(path, unscored)


def read_scores(
    source: Any, texts: Sequence[Texts], fields: list[str], reader: AnswerReader
) -> tuple[dict[Texts, Answer], list[Notice]]:
    """The rows of the file may be in any order."""
    table = read_table(source, [ID])
    ids = table[table.column(ID)].whole().to_list()
    given = _answers(table, fields, reader) if isinstance(reader, ClassReader) else _rewards(table)
    known: dict[str, Answer] = {}
    for name, answer in zip(ids, reader.parse(given, len(ids)), strict=True):
        if known.setdefault(name, answer) != answer:
            raise TellwordError(f"{table.name} gives the text {name} two different scores.")
    wanted = _ids(texts)
    if missing := sum(name not in known for name in wanted):
        raise TellwordError(
            f"{table.name} lacks {missing:,} of the {len(wanted):,} edited texts. Score every row, "
            "and give the same data, flags and seed as with --write."
        )
    notices = table.all_notices()
    if unused := len(known) - len(wanted):
        message = f"{unused:,} scored texts are not among this run's edits, and were not used."
        notices.append(Notice("scores-unused", message))
    return {text: known[name] for text, name in zip(texts, wanted, strict=True)}, notices


def _answers(table: Table, fields: list[str], reader: ClassReader) -> list[Any]:
    """From a column for each class's probability or, failing that, from the predicted class."""
    added = [name for name in table.columns if name not in (ID, *fields)]
    by_class = {}
    for name in added:
        for spelling in (name, _PREFIX.sub("", name)):
            if reader.find(spelling) is not None:
                by_class[spelling] = _probabilities(table, name)
                break
    if by_class:
        if len({reader.find(name) for name in by_class}) < len(by_class):
            raise TellwordError(f"{table.name} has two columns for one class. Keep one.")
        return [
            dict(zip(by_class, row, strict=True)) for row in zip(*by_class.values(), strict=True)
        ]
    if column := next((name for name in added if name.casefold() in _PREDICTED), None):
        return [_unpacked(cell) for cell in table[column].whole()]
    raise TellwordError(
        f"{table.name} holds no scores. Add each class's probability in a column of its name "
        f"({listing(reader.classes.names, 4)}), or the predicted class in a column 'prediction'."
    )


def _rewards(table: Table) -> list[float]:
    if not (name := next((table.column(n) for n in ("score", "reward") if table.has(n)), None)):
        raise TellwordError(f"{table.name} holds no scores. Add them in a column 'score'.")
    scores = parse_numbers(table[name].whole(), known_mark(table, name))
    if len(wrong := np.flatnonzero(~np.isfinite(scores))):
        raise TellwordError(f"In {name!r}, row {wrong[0]} of {table.name} holds no number.")
    return list(scores.tolist())


def _probabilities(table: Table, name: str) -> list[float]:
    chances = parse_numbers(table[name].whole(), known_mark(table, name))
    if len(wrong := np.flatnonzero(~((chances >= 0) & (chances <= 1)))):
        raise TellwordError(
            f"In {name!r}, row {wrong[0]} of {table.name} holds no probability from 0 to 1. Score "
            "every row, and remove any row that is not an edit, such as a total."
        )
    return list(chances.tolist())


def _unpacked(cell: str | None) -> Any:
    """A JSON file can hold a whole dict of probabilities in one cell."""
    try:
        return json.loads(cell) if cell and cell.startswith("{") else cell or None
    except ValueError:
        return cell
