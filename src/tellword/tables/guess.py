"""The obvious text and label columns, for when the user names none."""

from tellword.base.errors import Notice, TellwordError, listing
from tellword.tables.table import Table, fold

_TEXT_SETS = [
    ("premise", "hypothesis"),
    ("sentence1", "sentence2"),
    ("question1", "question2"),
    ("question", "passage"),
    ("question", "sentence"),
    ("text",),
    ("sentence",),
    ("review",),
]
_LABELS = [(name,) for name in ("label", "gold_label", "labels", "class", "target", "sentiment")]
_SAMPLE = 2_000
_MOST_VALUES = 100


def text_columns(table: Table, given: list[str], taken: list[str]) -> list[str]:
    if given:
        return [table.column(name) for name in given]
    free = [column for column in table.columns if column not in taken]
    found = _named(free, _TEXT_SETS) or [c for c in free if is_prose(table, c)]
    if not found or len(found) > 2:
        raise _stop(table, "text")
    return _announce(table, "text", found)


def label_column(table: Table, taken: list[str]) -> str:
    free = [column for column in table.columns if column not in taken]
    found = _named(free, _LABELS) or [c for c in free if _is_category(table, c)]
    if len(found) != 1:
        raise _stop(table, "label")
    if "header_line" in table.detected and (table[found[0]].whole() == found[0]).sum() > 2:
        raise TellwordError(
            f"The first row of {table.name} looks like data, since {found[0]!r} is also a value "
            "below it. Add --no-header, which names the columns 1, 2, …"
        )
    return _announce(table, "label", found)[0]


def _named(columns: list[str], choices: list) -> list[str]:
    by_name = {fold(column): column for column in columns}
    names = next((names for names in choices if set(names) <= set(by_name)), ())
    return [by_name[name] for name in names]


def is_prose(table: Table, column: str) -> bool:
    sample = table[column].gather(range(min(len(table), _SAMPLE))).drop_nulls()
    wordy = sample.str.count_matches(r"\p{L}\s+\p{L}|\p{Han}|\p{Thai}") >= 2
    return bool(wordy.sum() > len(sample) / 2 and sample.n_unique() > len(sample) / 10)


def _is_category(table: Table, column: str) -> bool:
    filled, values = 0, set[str]()
    for part in table[column].parts():
        filled += part.count()
        values.update(part.drop_nulls().unique().head(_MOST_VALUES + 1))
        if len(values) > _MOST_VALUES:
            return False
    return filled > len(table) / 2 and 2 <= len(values) <= filled / 2


def _stop(table: Table, flag: str) -> TellwordError:
    return TellwordError(
        f"No column of {table.name} is obviously the {flag}. Choose with --{flag}. "
        f"The columns are {listing(table.columns, 40)}."
    )


def _announce(table: Table, flag: str, columns: list[str]) -> list[str]:
    message = f"Took {listing(columns)} as the {flag}. Choose another with --{flag}."
    table.notices.append(Notice("column-guessed", message))
    return columns
