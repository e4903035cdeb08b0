"""An audit works on options, but the user's rows are items. This turns the one into the other."""

from dataclasses import replace

import numpy as np

from tellword.auditing.findings import Excerpt, Finding, MarkedText, WordRow
from tellword.base.privacy import quoted
from tellword.base.shelf import Shelf
from tellword.stats.choice_tally import CHOSEN
from tellword.stats.items import ItemRuns
from tellword.tables.choice_columns import OPTION, PROMPT
from tellword.tables.choices.unrolling import LABEL
from tellword.tables.grouping import text_keys
from tellword.tables.labelled import Labelled
from tellword.tables.pages import Column, RowPage
from tellword.text.spans import EXCERPT_LENGTH

_SHOWN = 160  # Characters of a prompt.


def item_rows(data: Labelled) -> Labelled:
    """A row for each item, with its prompt and its chosen option, for the checks of repeats."""
    assert data.items
    at = np.flatnonzero(data.labels[LABEL] == CHOSEN)
    numbers, prompts = data.facts["item"][at], data.items.prompts
    shelf, pages = Shelf(), []
    for start, part in zip(prompts.starts, prompts.parts(), strict=False):
        own = slice(*np.searchsorted(numbers, [start, start + len(part)]))
        chosen = part.clear(len(part)).scatter(numbers[own] - start, data.text(OPTION, at[own]))
        pages.append(RowPage.of(chosen.alias(OPTION).to_frame(), shelf))
    answers = Column(OPTION, pages)
    answer_keys = answers.map(text_keys)[numbers]
    return replace(
        data.subset(at),
        table=data.items.table,
        texts={PROMPT: prompts, OPTION: answers},
        keys={"item": data.keys[OPTION][at] - answer_keys},
        rows=numbers,
        labels={LABEL: answer_keys},
        facts={"has twins": ItemRuns(data.facts["item"]).total(data.facts["has twin"] * 1) > 0},
        items=None,
        in_whole=data.items.table.first_row + numbers,
    )


def in_items(findings: list[Finding], data: Labelled) -> list[Finding]:
    """With the items' row numbers. An excerpt gains the prompt, and a rival of its option."""
    assert data.items
    numbers, is_chosen = data.facts["item"], data.labels[LABEL] == CHOSEN

    def item_of(row: int) -> int:
        return int(numbers[np.searchsorted(data.rows, row)])

    shown = np.searchsorted(data.rows, [e["row"] for f in findings for e in f.excerpts])
    shown = shown.astype(int)
    starts = np.searchsorted(numbers, numbers[shown])
    winners = np.flatnonzero(is_chosen)
    rivals = np.where(
        is_chosen[shown], starts + (starts == shown), winners[np.searchsorted(winners, starts)]
    )
    prompts = data.items.prompts.gather(numbers[shown]).fill_null("")
    sizes = data.text(OPTION, shown).str.len_chars()
    supply = zip(prompts, sizes, data.text(OPTION, rivals), is_chosen[shown], strict=True)

    def whole(excerpt: Excerpt) -> Excerpt:
        prompt, size, rival, wins = next(supply)
        own, other = ("chosen", "rejected") if wins else ("rejected", "chosen")
        if max(size, len(rival)) > EXCERPT_LENGTH:  # The cut would hide which is the longer.
            own, other = f"{own}, {size:,} characters", f"{other}, {len(rival):,} characters"
        asked = quoted(prompt, max(0, len(prompt) - _SHOWN))
        texts = [MarkedText(field=PROMPT, parts=[asked])] if prompt else []
        texts.append(MarkedText(field=own, parts=excerpt["texts"][0]["parts"]))
        texts.append(MarkedText(field=other, parts=[quoted(rival, 0, EXCERPT_LENGTH)]))
        return Excerpt(row=item_of(excerpt["row"]), texts=texts)

    return [
        replace(
            finding,
            examples=list(dict.fromkeys(map(item_of, finding.examples))),
            excerpts=list(map(whole, finding.excerpts)),
            word_rows=[
                WordRow(word=each["word"], row=item_of(each["row"]), parts=each["parts"])
                for each in finding.word_rows
            ],
        )
        for finding in findings
    ]
