"""From a table with a row for each item to labelled data with a row for each option."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.shelf import Shelf
from tellword.stats.choice_tally import CHOSEN, REJECTED
from tellword.stats.folds import scramble
from tellword.stats.items import ItemRuns
from tellword.tables import limits
from tellword.tables.cells import string_column
from tellword.tables.choice_columns import OPTION, PROMPT, ChoiceColumns
from tellword.tables.choices import options as cells
from tellword.tables.choices.answers import CODINGS, UNKNOWN, named_by, read_answers
from tellword.tables.choices.clusters import ItemLikeness, group_items, has_siblings, item_keys
from tellword.tables.grouping import Grouping, text_keys
from tellword.tables.labelled import Items, Labelled
from tellword.tables.labels import Classes
from tellword.tables.messages import read_as_text
from tellword.tables.pages import Column, RowPage
from tellword.tables.reading import check_text_size
from tellword.tables.rows import RowFilter
from tellword.tables.table import Table

LABEL = "choice"
_CLASSES = Classes(["chosen", "rejected"], {"chosen": CHOSEN, "rejected": REJECTED})
_SAMPLE, _SHORTEST_PROMPT = 500, 10


def label_options(
    table: Table, columns: ChoiceColumns, coding: str | None, group: str | None
) -> Labelled:
    """`coding` is how the answers are written, if that is known."""
    data, rows, likeness = unroll(table, columns, coding)
    grouping = group_items(likeness, rows.kept(table.column(group)) if group else None)
    data = grouped(data, grouping, has_siblings(likeness.numbers, grouping.clusters))
    return replace(data, notices=rows.own_notices() + grouping.notices)


def grouped(data: Labelled, grouping: Grouping, siblings: np.ndarray) -> Labelled:
    return replace(data, grouping=grouping, facts=data.facts | {"has siblings": siblings})


def unroll(
    table: Table, columns: ChoiceColumns, coding: str | None, are_dialogues: bool | None = None
) -> tuple[Labelled, RowFilter, ItemLikeness]:
    """The options, which are not grouped yet, and what is needed to count and to group them."""
    for name in columns.prompt:
        read_as_text(table, table.column(name))
    for name in (*columns.options, *columns.prompt):
        check_text_size(table, table.column(name))
    if are_dialogues is None:
        are_dialogues = _are_dialogues(table, columns)
    prompts, texts, facts = _unrolled(table, columns, are_dialogues)
    item, place = facts["item"].to_numpy(), facts["place"].to_numpy()

    rows = RowFilter(table)
    named = [*columns.options, *columns.prompt, *filter(None, [columns.answer])]
    rows.drop_non_data(list(map(table.column, named)))
    rows.drop("fewer than two options", np.bincount(item, minlength=len(table)) < 2)
    rows.drop("empty text", np.bincount(item, facts["characters"].to_numpy(), len(table)) == 0)
    right = np.zeros(len(table), int)
    if columns.answer:
        right, coding = _right_places(rows, columns, facts, coding)
    is_right = place == right[item]
    rows.drop("answer names no option", np.bincount(item, is_right, len(table)) == 0)

    used = np.flatnonzero(rows.keep[item])
    runs, options = ItemRuns(item[used]), facts["key"].to_numpy()[used]
    characters, asked = facts["characters"].to_numpy()[used], prompts.map(text_keys)[rows.keep]
    unrolled = replace(
        table, columns=list(texts.pages[0].cells), pages=texts.pages, derived={}, typed=False
    )
    data = Labelled(
        unrolled,
        {OPTION: texts},
        texts.map(lambda part: part.str.len_bytes().fill_null(0))[used],
        {OPTION: scramble(item_keys(runs, asked, options))[runs.owners] + options},
        used,
        {LABEL: np.where(is_right[used], CHOSEN, REJECTED).astype(np.int32)},
        {LABEL: _CLASSES},
        Grouping.of_no_rows(),
        rows.summary(),
        [],
        facts={
            "item": item[used],
            "place": place[used],
            "characters": characters,
            "has twin": facts["has twin"].to_numpy()[used],
        },
        items=Items(table, columns, coding if columns.answer else None, are_dialogues, prompts),
    )
    return data, rows, ItemLikeness(item[used], asked, options, characters)


def _options(
    table: Table, page: RowPage, start: int, columns: ChoiceColumns
) -> Iterator[list[cells.Option]]:
    """Those of each row of a page, which begins at the row `start`."""
    names = columns.options
    given = [page.column(table.column(name)).to_list() for name in names]
    for row, own in enumerate(zip(*given, strict=True), table.first_row + start):
        if len(own) == 1:
            found = cells.options_in_list(own[0])
        elif (found := cells.options_in_columns(own, columns.answer is None)) is None:
            raise TellwordError(
                f"In row {row:,} of {table.name}, {listing(names)} hold several answers, and it is "
                "not clear which one was chosen. Give each chosen answer a row of its own."
            )
        if found is None and own[0] != names[0]:  # A repeated header is counted later.
            raise TellwordError(
                f"In {names[0]!r}, row {row:,} of {table.name} holds {listing(own[:1])}, which "
                "is no list of options. Give --choice once for each option's column, or name a "
                "column of lists."
            )
        if len(found or []) > limits.OPTIONS:
            raise TellwordError(
                f"Row {row:,} of {table.name} has more options than the limit of {limits.OPTIONS}."
            )
        yield found or []


def _are_dialogues(table: Table, columns: ChoiceColumns) -> bool:
    """Options may start alike by chance, but only whole dialogues do so in most items."""
    first = zip(_options(table, table.pages[0], 0, columns), range(_SAMPLE), strict=False)
    items = [own for found, _ in first if len(own := list(filter(None, found))) > 1]
    starts = [cells.without_shared_start(own, True)[0] for own in items]
    if sum(len(start) >= _SHORTEST_PROMPT for start in starts) <= len(items) / 2:
        return False
    message = (
        f"In {listing(columns.options)}, took the start that an item's options share as its prompt."
    )
    table.notices.append(Notice("column-read", message))
    return True


def _unrolled(
    table: Table, columns: ChoiceColumns, are_dialogues: bool
) -> tuple[Column, Column, pl.DataFrame]:
    """Each row's prompt, each option's text, and some numbers about each option.

    An item's options are stored in the order of their hash. So no later step can learn from the
    order which one was chosen, even where that is always the first.
    """
    shelf, start = Shelf(), 0
    prompt_pages, option_pages, facts = [], [], []
    for page in table.pages:
        given = [page.column(table.column(name)).to_list() for name in columns.prompt]
        answers = page.column(table.column(columns.answer)).to_list() if columns.answer else None
        prompts, texts, numbers = [], list[str](), list[tuple[int, int, bool]]()
        for at, found in enumerate(_options(table, page, start, columns)):
            places = [place for place, option in enumerate(found) if option]
            present = list(filter(None, found))
            shared, own = (
                cells.without_shared_start(present, are_dialogues) if places[1:] else ("", [])
            )
            parts = [column[at] for column in given if column[at] and column[at] not in shared]
            prompts.append("\n".join(filter(None, [*parts, shared])))
            texts += own
            named = named_by(answers[at] if answers else None, own)
            numbers += [(start + at, places[i], i == named) for i in range(len(own))]
        options = string_column(OPTION, texts)
        frame = pl.DataFrame(
            numbers, {"item": pl.Int64, "place": pl.Int32, "is_named": pl.Boolean}, orient="row"
        ).with_columns(
            options, key=text_keys(options), characters=options.str.strip_chars().str.len_chars()
        )
        has_twin = pl.struct("item", pl.col(OPTION).str.strip_chars()).is_duplicated()
        frame = frame.with_columns(has_twin.alias("has twin")).sort("item", "key", "place")
        prompt_pages.append(RowPage.of(string_column(PROMPT, prompts).to_frame(), shelf))
        of_items = (page.column(table.column(name)).alias(name) for name in columns.meta)
        beside = (column.gather(frame["item"] - start) for column in of_items)
        option_pages.append(RowPage.of(frame.select(OPTION, *beside), shelf))
        facts.append(frame.drop(OPTION))
        start += page.rows
    return Column(PROMPT, prompt_pages), Column(OPTION, option_pages), pl.concat(facts)


def _right_places(
    rows: RowFilter, columns: ChoiceColumns, facts: pl.DataFrame, coding: str | None
) -> tuple[np.ndarray, str]:
    """Also drops the ties and the blanks, and returns the coding."""
    table, name = rows.table, rows.table.column(str(columns.answer))
    item, place, is_named = (facts[key].to_numpy() for key in ("item", "place", "is_named"))
    sizes, by_text = np.zeros(len(table), int), np.full(len(table), UNKNOWN)
    np.maximum.at(sizes, item, place + 1)
    by_text[item[is_named]] = place[is_named]
    values = table[name].whole().set(pl.Series(~rows.keep), None)
    answers = read_answers(values, columns.options, sizes, by_text, coding)
    rows.drop("empty label", answers.is_blank)
    rows.drop("tie", answers.is_tie)
    reading = CODINGS[answers.coding]
    if answers.coding == "from-0" and len(columns.options) == 2:
        reading += f", so that 1 means {columns.options[1]!r}. If not, add --answers first-wins"
    table.record(name, reading, is_notable=coding is None)
    return answers.places, answers.coding
