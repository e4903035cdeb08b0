"""From the options of a run to labelled options, and whether they are a benchmark's."""

import re
from dataclasses import replace

import numpy as np

from tellword.auditing.readers import Reader
from tellword.base.errors import Notice, TellwordError
from tellword.options.declaring import flag_of
from tellword.stats.items import ItemRuns
from tellword.tables.choice_columns import ChoiceColumns
from tellword.tables.distributed.outline import without_texts
from tellword.tables.labelled import Labelled
from tellword.tables.table import Table, fold

_FEWEST_ITEMS = 10
_PREFERENCE = re.compile(r"chosen|rejected|prefer|winner|better|output|response|completion")
_SHORT_OPTION = 150  # Characters. A benchmark's options are phrases, and a model's answers longer.
_NO_MEANING = {
    "about": "use --choice-kind",
    "describe": "there are no classes to describe",
    "label_kind": "use --answers",
    "probe": "the probe is a conditional logit",
    **dict.fromkeys(("judge", "judge_model", "judge_rows"), "a judge is asked about classes"),
}


def labelled_options(tables: list[Table], columns: ChoiceColumns, reader: Reader) -> list[Labelled]:
    """One for each table."""
    options = reader.options
    for name in options.given(*_NO_MEANING):
        raise TellwordError(f"{flag_of(name)} has no meaning for choices: {_NO_MEANING[name]}.")
    if options.answers and not columns.answer:
        raise TellwordError("--answers says how --label is written. Give that column too.")
    table, *held = tables
    for column, where in ((options.id, table), (options.predictions, tables[-1])):
        if column:
            where.column(column)
    train = reader.choices(table, columns, options.answers, options.group)
    assert train.items
    count, units = train.accounting["used"], train.grouping.unit_count
    if count < _FEWEST_ITEMS or units < 2:
        raise TellwordError(
            f"{table.name} has {count:,} usable items in {units:,} groups of related or identical "
            f"items. An audit needs at least {_FEWEST_ITEMS} items and 2 groups."
        )
    kind, notices = _kind_of(train, options.choice_kind)
    sets = [replace(train, items=replace(train.items, kind=kind), notices=train.notices + notices)]
    for test in held:
        group = options.group if options.group and test.has(options.group) else None
        lacks_answers = columns.answer and reader.is_unlabelled(test, tables, [columns.answer])
        own = replace(columns, answer=None) if lacks_answers else columns
        sets.append(reader.choices(test, own, train.items.coding, group))
    return sets


def _kind_of(data: Labelled, asked: str | None) -> tuple[str, list[Notice]]:
    """A benchmark's verdicts are the harsher, so it is the guess only where everything fits."""
    if asked:
        return asked, []
    assert data.items
    columns = data.items.columns
    names = fold(" ".join([*columns.options, columns.answer or ""]))
    ((count, characters),) = without_texts(data.parts).map(_usual_sizes).values()
    has_question, is_short = bool(columns.prompt) or count > 2, characters <= _SHORT_OPTION
    if has_question and is_short and not _PREFERENCE.search(names):
        message = (
            "Took these for a benchmark's questions, where no option should give itself away. "
            "If the label says which one someone preferred, add --choice-kind preference."
        )
        return "benchmark", [Notice("choice-kind", message)]
    message = (
        "Took the label for a preference, for which an option's own words can be a fair reason. "
        "If it is the right answer to a question, add --choice-kind benchmark."
    )
    return "preference", [] if "chosen" in names else [Notice("choice-kind", message)]


def _usual_sizes(data: Labelled) -> tuple[float, float]:
    """The options of an item, and the characters of an option."""
    return np.median(ItemRuns(data.facts["item"]).sizes), np.median(data.facts["characters"])
