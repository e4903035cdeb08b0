"""Evidence from how a finding's words stand in its example rows: in a trace, or with a capital."""

import re

import numpy as np

from tellword.auditing.findings import Finding
from tellword.auditing.study import Study
from tellword.text.traces import TRACES

_MOSTLY = 0.7
_EXAMPLES, _CLOSING = 3, 200  # Rows of each finding, and characters at the end of a text.
_SENTENCE_END = re.compile(r"[.!?\n]")
_TEMPLATE_WORDS = 7  # People seldom repeat so many words by chance.


def traces_holding(study: Study) -> list[str | None]:
    """For each finding, the trace within which most uses of its words stand, if there is one.

    A word that only ever stands in a header is a finding about headers. That holds even where all
    rows have headers, so that they are no finding themselves.
    """
    corpus, data = study.corpus, study.corpus.data
    found: list[str | None] = [None] * len(study.findings)
    for field in corpus.fields:
        own = [i for i, f in enumerate(study.findings) if f.field == field and f.words]
        examples = {
            i: np.searchsorted(data.rows, study.findings[i].examples[:_EXAMPLES]) for i in own
        }
        rows = np.unique(np.concatenate([np.zeros(0, int), *examples.values()]))
        if not len(rows):
            continue
        texts, counts = data.text(field, rows), corpus.counts(field, rows)
        cells = [
            (i, row, word)
            for i in own
            for row in np.searchsorted(rows, examples[i]).tolist()
            for word in study.evidence[study.findings[i].id].word_ids[:20].tolist()
        ]
        owner, row, word = np.array(cells).T
        uses = np.bincount(owner, counts[row, word], len(found))
        for key, trace in TRACES.items():
            if trace.zone is None:
                continue
            zones = texts.str.extract_all(trace.zone).list.join(" ")
            if zones.str.len_bytes().sum():
                inside = np.bincount(owner, corpus.count_words(zones)[row, word], len(found))
                for i in np.flatnonzero((uses > 0) & (inside >= _MOSTLY * uses)).tolist():
                    found[i] = found[i] or key
    return found


def added_passages(study: Study, findings: list[Finding]) -> set[str]:
    """Which findings are passages that are added to texts, and not what those have to say.

    That is a template that fills only part of its rows, or a phrase that closes them on its own.
    """
    phrases = [f for f in findings if f.cue and f.cue.traits.is_ordered and f.examples]
    closings = [
        "".join(_SENTENCE_END.split(text.rstrip(" .!?\n")[-_CLOSING:])[1:][-1:])
        for texts in _example_texts(study, phrases)
        for text in texts
    ]
    supply, added = iter(study.corpus.tokeniser.words_of(closings)), set()
    for finding in phrases:
        words = study.evidence[finding.id].cue.words
        rows = np.searchsorted(study.corpus.data.rows, finding.examples)
        is_part = np.median(study.corpus.lengths(finding.field)[rows]) > 1.5 * len(words)
        closes = [next(supply) for _ in rows].count(list(words)) >= _MOSTLY * len(rows)
        if closes or (len(words) >= _TEMPLATE_WORDS and is_part):
            added.add(finding.id)
    return added


def capitalised(study: Study, findings: list[Finding]) -> list[bool]:
    """Whether each finding's first word mostly has a capital, even inside a sentence."""
    found = []
    for finding, texts in zip(findings, _example_texts(study, findings), strict=True):
        text, word = " ".join(texts), finding.words[0]
        capitals = text.count(f" {word.title()}") - text.count(f". {word.title()}")
        small = text.count(f" {word}")
        found.append(word.isalpha() and capitals >= max(2, _MOSTLY * (capitals + small)))
    return found


def _example_texts(study: Study, findings: list[Finding]) -> list[list[str]]:
    data, texts = study.corpus.data, {}
    for field in {finding.field for finding in findings}:
        rows = sorted({row for f in findings if f.field == field for row in f.examples})
        texts[field] = dict(
            zip(rows, data.text(field, np.searchsorted(data.rows, rows)), strict=True)
        )
    return [[texts[finding.field][row] for row in finding.examples] for finding in findings]
