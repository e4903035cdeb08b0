"""What a model is challenged on: stories, findings, words, phrases and identity terms."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from tellword.auditing.findings import Finding
from tellword.auditing.stories import story_title
from tellword.auditing.study import Study, locate
from tellword.base.errors import TellwordError
from tellword.concepts.identity import IDENTITY_TERMS
from tellword.cues.base import Cue
from tellword.options.auditing import WORDS_ID
from tellword.options.declaring import comma_list
from tellword.tables.choice_columns import OPTION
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
    form: str = ""  # length, overlap or field, for a cue that has no place in a text.
    is_less: bool = False  # Whether less of that form goes with the label.
    other_field: str | None = None  # The one that it overlaps with, unless that is a prompt.

    @property
    def margin(self) -> int:
        """How many times the usual strength it needs. A short text also holds less evidence, which
        moves any classifier toward its commonest class."""
        return 3 if self.form == "length" and self is not PADDING else 1

    @property
    def variety(self) -> float:
        """The effective number of its terms."""
        weights = np.array([*self.terms.values()] or [1.0])
        return float(weights.sum() ** 2 / (weights @ weights))


PADDING = Subject(
    "padding", "Padding: length that adds nothing", "style", OPTION, None, {}, form="length"
)
_FORMS, _MOST_OF_CHOICES = ("length", "overlap"), 12


def subjects_of(
    study: Study, ids: list[str], word_lists: list[str], phrases: list[str]
) -> list[Subject]:
    """Those that are named or, with none, those that docs/models.md lists."""
    is_choice, forms, named = bool(study.corpus.data.items), _forms(study), list[Subject]()
    for name in ids:
        named += forms.get(name) or [_of_findings(study, name, locate(study.findings, [name]))]
    named += [s for own in word_lists for s in _of_terms(study, comma_list(own), "words")]
    named += [s for own in phrases for s in _of_terms(study, [own], "phrase")]
    stories = defaultdict(list)
    for finding in [] if named else study.findings:
        is_form = finding.kind in _FORMS and not finding.accepted and finding.verdict != "expected"
        is_editable = not (cue := study.evidence[finding.id].cue).aspect or cue.kind in _FORMS
        if is_editable if is_choice else finding.verdict == "suspect" or is_form:
            stories[str(finding.story)].append(finding)
    told = [_of_findings(study, name, findings) for name, findings in stories.items()]
    # The audit may have merged a form into another cue, as short texts into those with no stop.
    seen = {name.partition("-")[0] for f in study.findings for name in f.merged if not f.accepted}
    seen -= {subject.form for subject in told}
    told += [subject for name, own in forms.items() if name in seen for subject in own]
    usual = [PADDING, *told[:_MOST_OF_CHOICES]] if is_choice else told + _identity_terms(study)
    return list({subject.id: subject for subject in named or usual}.values())


def _forms(study: Study) -> dict[str, list[Subject]]:
    """Those that can be named whatever the audit found. They are tested for every class."""
    if study.corpus.data.items:
        return {PADDING.id: [PADDING], "length": [PADDING]}
    fields = study.corpus.fields
    longer = Subject("length", "A longer text", "style", fields[-1], None, {}, form="length")
    shared = replace(longer, id="overlap", title="More shared words", form="overlap")
    lengths, overlaps = [longer], [shared] * (len(fields) > 1)
    if len(study.task.names) > 2:  # Of two classes, one gains just what the other loses.
        lengths += [replace(longer, id="length:less", title="A shorter text", is_less=True)]
        overlaps += [
            replace(own, id="overlap:less", title="Fewer shared words", is_less=True)
            for own in overlaps
        ]
    return {
        "length": [
            replace(s, id=_id_in(f, fields, s.id), field=f) for f in fields for s in lengths
        ],
        "overlap": [replace(own, other_field=fields[-2]) for own in overlaps],
    }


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
    subject = Subject(name, title, cause.family, first.field, label, strongest, tuple(cues), trace)
    if (cue := study.evidence[first.id].cue).aspect == "length":
        return PADDING
    if cue.kind in _FORMS:
        other = cue.fields[0] if len(cue.fields) > 1 else None
        is_less = cue.key in ("short", "low", "least")
        return replace(subject, form=cue.kind, is_less=is_less, other_field=other)
    is_whole_field = (cause.family, cause.key, name) == ("one-field", first.field, first.story)
    return replace(subject, form="field") if is_whole_field else subject


def _of_terms(study: Study, typed: list[str], family: str) -> list[Subject]:
    """The user's own words, or phrase. One for each text column."""
    terms = [" ".join(words) for words in study.corpus.tokeniser.words_of(typed)]
    if not terms or not all(terms):
        raise TellwordError(f"--{family} {','.join(typed)!r} has an entry that holds no word.")
    prefix = WORDS_ID if family == "words" else "phrase:"
    fields, title = study.corpus.fields, ", ".join(dict.fromkeys(terms))
    return [
        Subject(
            _id_in(field, fields, prefix + title.replace(", ", ",")),
            f"“{typed[0]}”" if family == "phrase" else title,
            family,
            field,
            None,
            dict.fromkeys(terms, 1.0),
            typed=tuple(typed),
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
