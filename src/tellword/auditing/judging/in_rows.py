"""Evidence from how a finding's words stand in its example rows: in a trace, or with a capital."""

import re

import numpy as np

from tellword.auditing.findings import Finding
from tellword.auditing.study import Study
from tellword.text.masking import phrase_pattern
from tellword.text.traces import TRACES

_MOSTLY = 0.7
_IN_SENTENCE = re.compile(r"(?:[a-z,] |\()\Z")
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
        examples = {i: np.searchsorted(data.rows, study.findings[i].examples) for i in own}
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


def added_passages(study: Study) -> list[bool]:
    """Whether each finding is a passage that is added to texts, and not what they have to say.

    That is a template that fills under half of its rows, or a phrase that closes them on its own.
    """
    found = []
    for finding in study.findings:
        cue, is_added = study.evidence[finding.id].cue, False
        if cue.traits.is_ordered and finding.examples:
            rows = np.searchsorted(study.corpus.data.rows, finding.examples)
            texts = study.corpus.data.text(finding.field, rows)
            closing = rf"[.!?\n]\W*{phrase_pattern(cue.words)}\W*$"
            is_part = np.median(study.corpus.lengths(finding.field)[rows]) > 1.5 * len(cue.words)
            is_added = (len(cue.words) >= _TEMPLATE_WORDS and is_part) or (
                texts.str.contains(closing).sum() >= _MOSTLY * len(rows)
            )
        found.append(bool(is_added))
    return found


def capitalised(study: Study, findings: list[Finding]) -> list[bool]:
    """Whether each finding's first word mostly has a capital, even inside a sentence."""
    data, found = study.corpus.data, []
    for finding in findings:
        text = "\n".join(data.text(finding.field, np.searchsorted(data.rows, finding.examples)))
        word = re.escape(finding.words[0])
        found_at = re.finditer(rf"(?i)\b{word}\b", text)
        uses = [
            use[0]
            for use in found_at
            if _IN_SENTENCE.search(text, max(0, use.start() - 3), use.start())
        ]
        found.append(
            len(uses) > 1
            and sum(use.istitle() and use.isalpha() for use in uses) >= _MOSTLY * len(uses)
        )
    return found
