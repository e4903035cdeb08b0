"""Labels as labelling tools export them: in lists, in dicts, or joined by a sign.

A cell that holds one label is unwrapped, several people's answers become their majority, and
several tags become one yes-or-no column for each tag.
"""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.tables import limits, nested
from tellword.tables.cells import cell, nested_value
from tellword.tables.missing.statuses import drop_void_answers
from tellword.tables.numbers import is_number
from tellword.tables.scales import known_mark
from tellword.tables.table import Table, fold
from tellword.tables.values import canonical, commonest_spellings, example

TIE = "\ufdd0tie"  # Stands in a column for answers that have no majority. No text holds this sign.
_SIGNS = "#|;,"
_NAMES_ANSWERS = ("response", "annotator", "rater", "vote", "worker")
_FEWEST_ROWS = 10
_LONGEST_CELL = 1_000  # A longer one is a text, and not some tags.
Answers = list[list[str]]  # For each person, the labels that they gave a row.


@dataclass(frozen=True)
class ListReading:
    """How one label column's cells are read. A test set is read as its training set was."""

    column: str
    sign: str = ""  # What joins several labels in a plain cell.
    are_answers: bool = False  # Whether the items of a list come from different people.
    are_flags: bool = False  # Whether a list has a 0 or a 1 for each possible label.
    tags: tuple[str, ...] = ()  # Empty if a row has one label.

    @property
    def columns(self) -> list[str]:
        return [f"{self.column}.{tag}" for tag in self.tags] or [self.column]

    def labels(self, text: str) -> list[str] | None:
        """The labels that most people gave, or None if they are tied."""
        people = [labels for labels in self._answers(nested_value(text)) if labels]
        votes = Counter(key for labels in people for key in set(map(canonical, labels)))
        spelled = {canonical(label): label for labels in people for label in labels}
        if all(len(labels) == 1 for labels in people) and votes:
            (first, most), *others = votes.most_common(2)
            return None if others and others[0][1] == most else [spelled[first]]
        return [spelled[key] for key, count in votes.items() if count > len(people) / 2]

    def _answers(self, value: Any) -> Answers:
        if isinstance(value, list) and self.are_flags:
            return [[str(place) for place, flag in enumerate(value) if flag]]
        is_people = isinstance(value, list) and (
            self.are_answers or any(isinstance(item, list | dict) for item in value)
        )
        return [self._names(item) for item in (value if is_people else [value])]

    def _names(self, value: Any) -> list[str]:
        if isinstance(value, list):
            if len({isinstance(item, str) for item in value if item is not None}) > 1:
                raise ValueError  # Numbers beside names, as in a span: [0, 5, "PERSON"].
            return [name for item in value for name in self._names(item)]
        if isinstance(value, dict):
            if value and all(isinstance(v, int | float | None) for v in value.values()):
                return [str(key) for key, score in value.items() if (score or 0) >= 0.5]
            keys = [key for key in ("choices", "value") if key in value] or list(value)
            if len(keys) > 1:
                raise ValueError
            return self._names(value[keys[0]]) if keys else []
        parts = (cell(value) or "").split(self.sign or TIE)
        return [part.strip() for part in parts if part.strip()]

    def apply(self, table: Table) -> None:
        """Rewrite the column, or add one for each tag."""
        name = table.column(self.column)
        found = {text: self.labels(text) for text in table[name].whole().drop_nulls().unique()}

        def converter(convert: Any) -> Any:
            new = {text: TIE if row is None else convert(row) for text, row in found.items()}
            return lambda texts: texts.replace_strict(new, default=None, return_dtype=pl.String)

        for tag, column in zip(self.tags, self.columns, strict=False):
            table.derive(column, name, converter(partial(_yes_or_no, canonical(tag))))
        if not self.tags:
            table.rewrite(name, converter(lambda row: ", ".join(sorted(row)) or None))


def _yes_or_no(key: str, labels: list[str]) -> str:
    return "yes" if key in map(canonical, labels) else "no"


def find_reading(table: Table, name: str) -> ListReading | None:
    """None if each cell is a class as it stands."""
    column, asked = table[name].whole(), table.options.lists
    counts = dict(column.drop_nulls().value_counts(name="count\0").sort(name).iter_rows())
    values = {text: nested_value(text) for text in counts}
    plain = [text for text, value in values.items() if isinstance(value, str)]
    sign = _joining_sign(plain, is_asked=asked in ("tags", "answers"))
    if not (sign or asked or known_mark(table, name)):
        _refuse_pairs_of_codes(column, plain)
    if len(plain) == len(values) and not sign:
        return None
    table.used_options.add("lists")
    if asked == "classes":
        return None
    lists = [value for value in values.values() if isinstance(value, list)]
    reading = ListReading(name, sign, *_what_lists_hold(column, lists, asked))
    rows = {}
    for text in counts:
        try:
            rows[text] = reading.labels(text)
        except ValueError:
            paths = nested.paths_in(column.drop_nulls().head(50))
            cure = f"Name one part: {listing(paths)}." if paths else "Give a column of classes."
            raise TellwordError(
                f"In {name!r}, {example(column, column == text)}, which is not a label. {cure}"
            ) from None
    uses = Counter[str]()
    for text, labels in rows.items():
        uses.update(dict.fromkeys(labels or [], counts[text]))
    if any(labels and len(labels) > 1 for labels in rows.values()) or len(uses) == 1:
        tags = _tags_to_test(table, name, uses, sum(counts.values()))
        return ListReading(name, sign, reading.are_answers, reading.are_flags, tags)
    has_people = reading.are_answers or any(len(value) > 1 for value in lists)
    is_majority = has_people and not reading.are_flags
    what = "the majority of its answers" if is_majority else "the one label in each list or record"
    table.record(name, what, is_notable=True)
    return reading


def _what_lists_hold(column: pl.Series, lists: list[Any], asked: str | None) -> tuple[bool, bool]:
    """Whether the lists hold several people's answers, and whether they hold flags."""
    flat = [row for row in lists if not any(isinstance(item, list | dict) for item in row)]
    is_named = any(word in fold(column.name) for word in _NAMES_ANSWERS)
    if asked == "answers" or (is_named and not asked):
        return True, False
    items = {item for row in flat for item in row}
    if any(isinstance(item, float) and not item.is_integer() for item in items):
        raise TellwordError(
            f"{column.name!r} holds lists of scores, as {example(column, column.is_not_null())}. "
            "Give a column with the class, or with one score."
        )
    if items == {0, 1} and len(lengths := set(map(len, flat))) == 1 and lengths != {1}:
        if asked or all(sum(row) == 1 for row in flat):
            return False, True
        rows, first = column.is_not_null(), column.drop_nulls()[0]
        other = f" and {example(column, column != first)}" if (column != first).any() else ""
        raise TellwordError(
            f"In {column.name!r}, {example(column, rows)}{other}. If each place is a tag, add "
            "--lists tags. If each is one person's answer, add --lists answers."
        )
    # A row has a tag only once, but people often agree. A stray repeat among tags proves nothing.
    several = [row for row in flat if len(row) > 1]
    repeats = sum(len(set(row)) < len(row) for row in several)
    return not asked and repeats > len(several) / 10, False


def _joining_sign(values: list[str], is_asked: bool) -> str:
    """A class's own name can hold a sign, so most joined values must show that they are lists.

    They do if their parts also stand alone, or if they also come in another order.
    """
    if len(values) > 20 * limits.CLASSES or any(len(value) > _LONGEST_CELL for value in values):
        return ""
    for sign in _SIGNS:
        joined = [value for value in values if sign in value]
        # Numbers such as 3,5 are no lists, but 3,5,12 shows that they are all lists of ids.
        if not joined or (not is_asked and is_number(pl.Series(joined)).all()):
            continue
        rows = [tuple(map(canonical, value.split(sign))) for value in joined]
        alone, orders = set(map(canonical, values)), Counter(map(frozenset, set(rows)))
        shown = sum(set(row) <= alone or orders[frozenset(row)] > 1 for row in rows)
        are_ids = all(part.isdecimal() for row in rows for part in row)
        if is_asked or are_ids or shown > len(rows) / 2:
            return sign
    return ""


def _refuse_pairs_of_codes(column: pl.Series, values: list[str]) -> None:
    """`1,3` is a list or a decimal. Lists draw both parts from one set, and never repeat a part."""
    pairs = {value: value.strip().split(",") for value in values if "," in value}
    if not pairs or not all(len(own) == 2 and "".join(own).isdecimal() for own in pairs.values()):
        return
    firsts, seconds = map(set, zip(*pairs.values(), strict=True))
    elsewhere = firsts | {value.strip() for value in values}
    if len(seconds) > 1 and seconds & elsewhere and all(a != b for a, b in pairs.values()):
        raise TellwordError(
            f"In {column.name!r}, {example(column, column.is_in(list(pairs)))}. If that is a list "
            "of codes, add --lists tags. If it is a number, add --decimal comma."
        )


def _tags_to_test(table: Table, name: str, uses: Counter[str], rows: int) -> tuple[str, ...]:
    spellings, totals = commonest_spellings(sorted(uses.items())), Counter[str]()
    for label, count in uses.items():
        totals[spellings[canonical(label)]] += count
    tags = sorted(tag for tag, count in totals.items() if min(count, rows - count) >= _FEWEST_ROWS)
    if not 0 < len(tags) <= limits.TAGS:
        raise TellwordError(
            f"{name!r} holds {len(totals):,} tags, of which {len(tags):,} are in at least "
            f"{_FEWEST_ROWS} rows and missing from as many. An audit takes from 1 to "
            f"{limits.TAGS} such tags. If each whole cell is one class, add --lists classes."
        )
    message = (
        f"{name!r} holds tags, and each is tested against its absence: {listing(tags)}. For one "
        f"alone, give --label {name}.{tags[0]}. If the cells hold people's answers, add "
        "--lists answers, and if each whole cell is one class, --lists classes."
    )
    if rare := sorted(set(totals) - set(tags)):
        message += f" Too few rows have or lack {listing(rare, 5)}, which went untested."
    table.record(name, "tags")
    table.notices.append(Notice("tags-as-labels", message))
    return tuple(tags)


def label_columns(tables: list[Table], asked: str) -> list[str]:
    """The columns of classes that one --label stands for. The first table is the training set."""
    table, wanted = tables[0], None
    if not table.has(asked) and (stem := asked.rpartition(".")[0]) and table.has(stem):
        asked, wanted = stem, asked  # It may name one tag of a column.
    name = table.column(asked)
    for each in tables:
        drop_void_answers(each, each.column(name))
    reading = find_reading(table, name)
    if reading and wanted:
        tags = tuple(tag for tag in reading.tags if fold(f"{name}.{tag}") == fold(wanted))
        table.notices = [notice for notice in table.notices if notice.code != "tags-as-labels"]
        reading = ListReading(name, reading.sign, reading.are_answers, reading.are_flags, tags)
    if wanted and not (reading and reading.tags):
        table.column(wanted)  # Refuses it, and lists the names that there are.
    for each in tables if reading else []:
        assert reading
        reading.apply(each)
    return reading.columns if reading else [name]


def one_for_each_control(table: Table, asked: str) -> list[str]:
    """Label Studio keeps the answers to all of a form's controls in one list of results."""
    stem, found, path = asked.partition(".result.value.")
    if not (found and table.has(asked) and table.has(stem)):
        return [asked]
    cells = table[stem].whole().drop_nulls()
    controls = {name for text in cells for name in nested.controls(nested_value(text), path)}
    return [f"{stem}.{name}" for name in sorted(controls)] if len(controls) > 1 else [asked]
