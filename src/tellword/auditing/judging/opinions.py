"""`--judge`: asking a language model whether each finding's words suggest its class."""

import json
from collections.abc import Mapping, Sequence

import numpy as np

from tellword.auditing.findings import Finding
from tellword.auditing.judging.verdicts import Opinions
from tellword.auditing.study import Study
from tellword.base.errors import Notice
from tellword.base.privacy import quoted
from tellword.encoders.questions import answer, judge_of
from tellword.options.auditing import StudyOptions

_WORDS, _CLASSES, _ROW_CHARACTERS = 3, 8, 300


def opinions_of(
    study: Study, describe: Mapping[int, Sequence[str]], options: StudyOptions
) -> tuple[Opinions | None, list[Notice]]:
    if not options.judge:
        return None, options.ignoring("there is no --judge", "judge_model", "judge_rows")
    judge, names = judge_of(options.judge, options.judge_model), study.task.names
    notices = (
        []
        if judge.is_server
        else options.ignoring("only a server has several models", "judge_model")
    )
    classes = [
        f"{name} ({' '.join(describe[label])})" if label in describe else name
        for label, name in enumerate(names)
    ]
    # A code means nothing to the judge, so it is not asked about such a class.
    has_meaning = {
        name for name, told in zip(names, classes, strict=True) if sum(map(str.isalpha, told)) > 1
    }
    findings = [f for f in study.findings if f.words and f.label in has_meaning]
    questions = [
        question(
            terms_of(f, study), names.index(f.label), classes, _rows(f, study, options.judge_rows)
        )
        for f in findings
    ]
    answers = dict(zip((f.id for f in findings), answer(judge, questions), strict=True))
    log_odds = {name: value for name, value in answers.items() if value is not None}
    if missing := sum(bool(f.words) for f in study.findings) - len(log_odds):
        why = (
            "gave no yes or no"
            if None in answers.values()
            else "needs --describe for their classes"
        )
        message = f"{missing:,} findings keep the usual verdict, since the judge {why}."
        notices.append(Notice("not-judged", message))
    return Opinions(judge.name, log_odds), notices


def terms_of(finding: Finding, study: Study) -> list[str]:
    cue = study.evidence[finding.id].cue
    return [" ".join(finding.words)] if cue.traits.is_ordered else finding.words[:_WORDS]


def _rows(finding: Finding, study: Study, count: int) -> list[str]:
    if not count:
        return []
    data = study.corpus.data
    places = np.searchsorted(data.rows, finding.examples[:count]).astype(int)
    return [quoted(text, 0, _ROW_CHARACTERS) for text in data.text(finding.field, places)]


def question(
    terms: Sequence[str], label: int, classes: Sequence[str], rows: Sequence[str] = ()
) -> str:
    """Whatever comes from the user's data is quoted as a JSON string, so that it stays data."""

    def listed(texts: Sequence[str]) -> str:
        return ", ".join(json.dumps(text, ensure_ascii=False) for text in texts)

    names = [name.replace("_", " ")[:200] for name in classes]
    others = [name for place, name in enumerate(names) if place != label][: _CLASSES - 1]
    return (
        f"Texts are sorted into classes such as {listed([names[label], *others])}. "
        + (f"Some of them are: {listed(rows)}. " if rows else "")
        + f"Does a text that uses {listed(terms)} suggest the class {listed([names[label]])}? "
        "Answer yes or no."
    )
