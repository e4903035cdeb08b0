"""Short stretches of a finding's example rows, with its cue marked."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tellword.auditing.findings import Excerpt, Finding, MarkedText
from tellword.auditing.study import Study
from tellword.auditing.word_rows import word_rows
from tellword.base.privacy import quoted
from tellword.cues.base import Cue
from tellword.tables.pages import Column
from tellword.text.corpus import Corpus
from tellword.text.spans import cut_texts, window

_FIRST_FINDINGS = 100
_EXCERPTS_EACH = 3


def with_example_ids(findings: list[Finding], column: Column) -> list[Finding]:
    cells = column.gather([row for f in findings for row in f.examples])
    # A long number here is a key, and no phone number.
    keys = (quoted(key) if key and "@" in key else key for key in cells)
    return [replace(f, example_ids=[next(keys) for _ in f.examples]) for f in findings]


def with_excerpts(study: Study, in_full: bool = True) -> list[Finding]:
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
    if len(data.labels) == 1:
        ((column, codes),) = data.labels.items()
        for excerpt, code in zip(excerpts, codes[places].tolist(), strict=True):
            excerpt["label"] = data.classes[column].names[code]
    return excerpts
