"""The obvious text and label columns, for when the user names none."""

from tellword.base.errors import Notice, TellwordError, listing
from tellword.tables.messages import read_as_text
from tellword.tables.table import Table, fold, is_usable_name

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
# Where Label Studio, spaCy and Prodigy keep them.
_EXPORTED_TEXTS = ("data.text",)
_EXPORTED_LABELS = ("annotations.result.value.choices", "cats", "accept")
_SAMPLE = 2_000
_MOST_VALUES = 100


def text_columns(table: Table, given: list[str], taken: list[str]) -> list[str]:
    """From here on, these columns read as plain text even if they hold chat messages."""
    found = [table.column(name) for name in given]
    if not given:
        free = _free(table, taken)
        found = _named(free, _TEXT_SETS) or _exported(table, _EXPORTED_TEXTS)
        found = found or [column for column in free if is_prose(table, column)]
        if not found or len(found) > 2:
            raise _stop(table, "text")
        _announce(table, "text", found)
    for column in found:
        read_as_text(table, column)
    return found


def _free(table: Table, taken: list[str]) -> list[str]:
    return [
        c for c in table.columns if c not in taken and c not in table.rare and is_usable_name(c)
    ]


def _exported(table: Table, names: tuple[str, ...]) -> list[str]:
    return [table.column(name) for name in names if table.has(name)][:1]


def label_column(table: Table, taken: list[str]) -> str:
    free = _free(table, taken)
    found = _named(free, _LABELS) or _exported(table, _EXPORTED_LABELS)
    found = found or [c for c in free if _is_category(table, c)]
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
    if column in table.rare or not is_usable_name(column):
        return False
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
        f"The columns are {table.names_listed()}."
    )


def _announce(table: Table, flag: str, columns: list[str]) -> list[str]:
    message = f"Took {listing(columns)} as the {flag}. Choose another with --{flag}."
    table.notices.append(Notice("column-guessed", message))
    return columns
