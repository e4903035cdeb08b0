"""What a model is challenged on: suspect stories, named findings, words and identity terms."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from tellword.auditing.findings import Finding
from tellword.auditing.stories import story_title
from tellword.auditing.study import Study, locate
from tellword.base.errors import TellwordError
from tellword.concepts.identity import IDENTITY_TERMS
from tellword.cues.base import Cue
from tellword.options.declaring import comma_list
from tellword.text.tokens import positions

_CLEAR_Z, _MOST_WORDS = 2.0, 200
_FEWEST_ROWS = 10  # Of an identity term, for it to be tested unasked.


@dataclass(frozen=True)
class Subject:
    id: str
    title: str
    family: str
    field: str
    label: int | None  # None where the data gives no class, and so every class is tested.
    terms: dict[str, float]  # Its words and phrases, and how often each is to be inserted.
    cues: tuple[Cue, ...] = ()  # What else is deleted with it.
    trace: str | None = None
    typed: tuple[str, ...] = ()  # The terms as the user wrote them.


def subjects_of(study: Study, ids: list[str], word_lists: list[str]) -> list[Subject]:
    """Those that are named or, with none, the suspect stories and the identity terms."""
    if ids or word_lists:
        named = [_of_findings(study, name, locate(study.findings, [name])) for name in ids]
        return named + [each for words in word_lists for each in _of_words(study, words)]
    stories = defaultdict(list)
    for finding in study.findings:
        if finding.verdict == "suspect":
            stories[str(finding.story)].append(finding)
    told = [_of_findings(study, name, findings) for name, findings in stories.items()]
    return told + _identity_terms(study)


def _of_findings(study: Study, name: str, findings: list[Finding]) -> Subject:
    """A story can lean several ways. That of its strongest editable finding is tested."""
    findings = sorted(findings, key=lambda finding: -round(finding.z, 6))
    cause = study.causes[findings[0].id]
    trace = cause.key if cause.family == "source" else None
    first = next((f for f in findings if trace or study.evidence[f.id].cue.edits), findings[0])
    label, terms, cues = study.evidence[first.id].association.label, dict[str, float](), []
    for finding in (f for f in findings if (f.label, f.field) == (first.label, first.field)):
        found, cue, own = study.evidence[finding.id]
        if found.is_words:
            is_clear = study.leans.z(first.field, label, own) >= _CLEAR_Z
            own = own[is_clear | (np.arange(len(own)) == 0)]
            excess = study.leans.of(first.field, label)[0][own].clip(1).tolist()
            terms |= dict(zip(study.corpus.vocabulary.gather(own), excess, strict=True))
        else:
            terms |= dict.fromkeys(cue.terms if "insert" in cue.edits else [], float(found.excess))
            cues += [cue] if "delete" in cue.edits else []
    strongest = dict(sorted(terms.items(), key=lambda term: (-term[1], term[0]))[:_MOST_WORDS])
    title = story_title(cause, findings) if name == first.story else first.title
    return Subject(name, title, cause.family, first.field, label, strongest, tuple(cues), trace)


def _of_words(study: Study, listed: str) -> list[Subject]:
    """One for each text column."""
    terms = [" ".join(words) for words in study.corpus.tokeniser.words_of(comma_list(listed))]
    if not terms or not all(terms):
        raise TellwordError(f"--words {listed!r} has an entry that holds no word.")
    fields, title = study.corpus.fields, ", ".join(dict.fromkeys(terms))
    return [
        Subject(
            _id_in(field, fields, "words:" + title.replace(", ", ",")),
            title,
            "words",
            field,
            None,
            dict.fromkeys(terms, 1.0),
            typed=tuple(comma_list(listed)),
        )
        for field in fields
    ]


def _identity_terms(study: Study) -> list[Subject]:
    """Each in the column that has it most. A term that leads an expected finding is left out."""
    corpus = study.corpus
    expected = {f.words[0] for f in study.findings if f.verdict == "expected" and f.words}
    subjects = []
    for term, word in zip(
        IDENTITY_TERMS, positions(corpus.vocabulary, list(IDENTITY_TERMS)), strict=True
    ):
        rows = {field: counts[word] for field, counts in corpus.rows_with.items()}
        field = max(rows, key=rows.__getitem__)
        if word >= 0 and rows[field] >= _FEWEST_ROWS and term not in expected:
            subjects.append(Subject(f"identity:{term}", term, "identity", field, None, {term: 1.0}))
    return subjects if study.context.lang == "en" else []


def _id_in(field: str, fields: list[str], name: str) -> str:
    return name if len(fields) == 1 else f"{name}@{field}"
