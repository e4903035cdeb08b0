"""Evidence from how a finding's words stand in its example rows: in a trace, or with a capital."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from tellword.auditing.findings import Finding
from tellword.auditing.judging.profiles import Profile
from tellword.auditing.study import Study
from tellword.concepts.families import are_small
from tellword.concepts.identity import is_about_people
from tellword.text.tokens import INNER_CAPITAL
from tellword.text.traces import TRACES

_MOSTLY = 0.7
_EXAMPLES, _CLOSING = 3, 200  # Rows of each finding, and characters at the end of a text.
_SENTENCE_END = re.compile(r"[.!?\n]")
_PHRASE_ROWS = 150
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


def set_phrases(study: Study, findings: list[Finding]) -> dict[str, tuple[str, ...]]:
    """For findings whose first word mostly stands in one run of three words, that run."""
    corpus, found = study.corpus, dict[str, tuple[str, ...]]()
    rows, cut = corpus.sample(_PHRASE_ROWS), corpus.tokeniser.words_of
    words = {
        f: cut(corpus.data.text(f, rows).to_list()) for f in {f.field for f in findings if f.words}
    }
    for finding in (f for f in findings if f.words and not f.is_phrase):
        having = [own for own in words[finding.field] if finding.words[0] in own]
        runs = Counter(
            run
            for own in having
            for run in set(zip(own, own[1:], own[2:], strict=False))
            if finding.words[0] in run
        )
        run, count = max(runs.items(), key=lambda pair: pair[::-1], default=((), 0))
        if count >= max(10, len(having) / 2) and not are_small(run):
            found[finding.id] = run
    return found


def families_in_use(study: Study, profiles: Sequence[Profile]) -> list[str | None]:
    """Each finding's family, if its words are used as such: *Rose*, but not *a rose*."""
    families = [None if p.cue.traits.is_ordered else p.family for p in profiles]
    asked = [
        place
        for place, (p, family) in enumerate(zip(profiles, families, strict=True))
        if p.finding.words and not p.cue.traits.is_ordered
        if family in ("names", "places", "identity") or p.meaning is None
    ]
    examples = _example_texts(study, [profiles[place].finding for place in asked])
    for place, texts in zip(asked, examples, strict=True):
        profile, text = profiles[place], " ".join(texts)
        words = profile.finding.words
        if families[place] == "identity":
            is_of_people = study.kind.name == "abuse" or is_about_people(words[0], text)
            is_used = profile.families[0] == "identity" and is_of_people
        elif profile.breadth >= 2 and not re.search(INNER_CAPITAL, text):
            continue  # Lower case cannot show it, but several words fix each other's sense.
        else:
            is_used = _are_capitalised(words, text)
        families[place] = (families[place] or "names") if is_used else None
    return families


def _are_capitalised(words: list[str], text: str) -> bool:
    """Mostly, and even inside a sentence."""
    words = list(filter(str.isalpha, words))
    capitals = sum(text.count(f" {w.title()}") - text.count(f". {w.title()}") for w in words)
    small = sum(text.count(f" {word}{end}") for word in words for end in " ,.")
    return capitals >= max(2, _MOSTLY * (capitals + small))


def _example_texts(study: Study, findings: list[Finding]) -> list[list[str]]:
    data, texts = study.corpus.data, {}
    for field in {finding.field for finding in findings}:
        rows = sorted({row for f in findings if f.field == field for row in f.examples})
        texts[field] = dict(
            zip(rows, data.text(field, np.searchsorted(data.rows, rows)), strict=True)
        )
    return [[texts[finding.field][row] for row in finding.examples] for finding in findings]
