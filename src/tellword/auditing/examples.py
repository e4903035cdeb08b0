"""Example rows for findings, and short stretches of them with the cue marked."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tellword.auditing.discovery import Association, selection_of
from tellword.auditing.findings import Excerpt, Finding, MarkedText
from tellword.auditing.merging import SAMPLE_ROWS
from tellword.auditing.word_rows import word_rows
from tellword.base.privacy import quoted
from tellword.cues.base import Cue
from tellword.stats.folds import scramble
from tellword.tables.pages import Column
from tellword.tasks.base import Task
from tellword.text.corpus import Batch, Corpus
from tellword.text.spans import cut_texts, window

if TYPE_CHECKING:
    from tellword.auditing.study import Study

EXAMPLES = 5
_FIRST_FINDINGS = 100
_EXCERPTS_EACH = 3
_LIKELY_ROWS = 3_000

_Pairs = tuple[np.ndarray, np.ndarray]  # The places of some rows, and the cue that each has.


def example_rows(
    associations: list[Association], shown: list[np.ndarray], corpus: Corpus, task: Task
) -> list[np.ndarray]:
    """The places of rows that agree with each cue and hold one of its `shown` words, by hash."""
    found = [np.zeros(0, int)] * len(associations)
    # The rows that come first by hash are enough for most cues, so few need the larger samples.
    for size in (_LIKELY_ROWS, SAMPLE_ROWS, None):
        short = [
            i for i, rows in enumerate(found) if len(rows) < min(EXAMPLES, associations[i].hits)
        ]
        if not short:
            break
        again = [associations[i] for i in short], [shown[i] for i in short]
        for i, rows in zip(short, _first_rows(*again, corpus, task, size), strict=True):
            found[i] = rows
        if size and size >= corpus.size:
            break
    return found


def _first_rows(
    associations: list[Association],
    shown: list[np.ndarray],
    corpus: Corpus,
    task: Task,
    size: int | None,
) -> list[np.ndarray]:
    """In a sample of this `size`, or in all rows."""
    selection = selection_of(associations).with_words(shown)
    labels = np.array([each.label for each in associations])

    def in_rows(own: Corpus, among: np.ndarray | None = None) -> _Pairs:
        places = own.data.places

        def in_batch(batch: Batch) -> _Pairs:
            rows, owners = task.telling(selection.in_batch(batch), batch).tocoo().coords
            agrees = task.agrees(task.targets(batch)[rows], labels[owners])
            return _first((places[batch.rows[rows[agrees]]], owners[agrees]))

        return _first(*own.map(in_batch, among))

    if size:
        places, owners = in_rows(corpus, corpus.sample(size))
    else:
        places, owners = corpus.parts.total(in_rows, _first, "Finding examples")
    return np.split(places, np.searchsorted(owners, np.arange(1, len(associations))))


def _first(*found: _Pairs) -> _Pairs:
    """Each cue's first few rows by hash."""
    places, owners = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((scramble(places), owners))
    places, owners = places[order], owners[order]
    keep = np.arange(len(places)) - np.searchsorted(owners, owners) < EXAMPLES
    return places[keep], owners[keep]


def with_example_ids(findings: list[Finding], column: Column) -> list[Finding]:
    cells = column.gather([row for f in findings for row in f.examples])
    # A long number here is a key, and no phone number.
    keys = (quoted(key) if key and "@" in key else key for key in cells)
    return [replace(f, example_ids=[next(keys) for _ in f.examples]) for f in findings]


def with_excerpts(study: "Study", in_full: bool = True) -> list[Finding]:
    """Every finding gets one. `in_full` adds more for the first, and a row for each word."""
    findings, first_of_story = study.findings, dict[str | None, str]()
    for finding in sorted(findings, key=lambda finding: (finding.verdict != "suspect", -finding.z)):
        first_of_story.setdefault(finding.story, finding.id)
    leading = list(first_of_story.values())
    ids = dict.fromkeys([*leading[: _FIRST_FINDINGS // 3], *(f.id for f in findings)])
    chosen = set(list(ids)[: _FIRST_FINDINGS * in_full])
    rows = {f.id: f.examples[: _EXCERPTS_EACH if f.id in chosen else 1] for f in findings}
    wanted = [(f.cue, f.words, row) for f in findings if f.cue for row in rows[f.id]]
    made, words = iter(excerpts_of(wanted, study.corpus)), word_rows(study) if in_full else {}
    return [
        replace(f, excerpts=[next(made) for _ in rows[f.id]], word_rows=words.get(f.id, []))
        for f in findings
    ]


def excerpts_of(wanted: Sequence[tuple[Cue, list[str], int]], corpus: Corpus) -> list[Excerpt]:
    """Each is given by its cue, the cue's shown words and a row number."""
    data = corpus.data
    places = np.searchsorted(data.rows, [row for _, _, row in wanted]).astype(int)
    cells = {field: data.text(field, places) for field in corpus.fields}
    shown = [
        list(dict.fromkeys([*corpus.fields[:3], *(f for f in cue.fields if f in data.texts)]))
        for cue, _, _ in wanted
    ]
    texts = [cells[field][number] for number, fields in enumerate(shown) for field in fields]
    supply, excerpts = iter(cut_texts(texts, corpus.tokeniser)), []
    for (cue, words, row), fields in zip(wanted, shown, strict=True):
        cut = {field: next(supply) for field in fields}
        marked = [
            cue.marked(cut, field, words) if field in cue.fields else cut[field].mark_words(())
            for field in fields
        ]
        parts = [MarkedText(field=f, parts=window(*m)) for f, m in zip(fields, marked, strict=True)]
        excerpts.append(Excerpt(row=row, texts=parts))
    return excerpts
