"""An audit of the repaired text, which says what is left."""

from dataclasses import replace
from typing import TypedDict

import numpy as np
import polars as pl

from tellword.auditing.accepted import Accepted
from tellword.auditing.findings import Finding
from tellword.auditing.reading import AuditData
from tellword.auditing.steps import count_candidates, judged_studies
from tellword.auditing.stories import story_title
from tellword.auditing.study import Study
from tellword.cues.base import Context
from tellword.options.auditing import StudyOptions
from tellword.repairing.masking import Masker
from tellword.repairing.shortcuts import deleted_instead, fit_shortcuts
from tellword.tables.reading import read_table
from tellword.text.corpus import build_corpora

_MOST_ROWS, _ROUNDS = 50_000, 4


class Left(TypedDict):
    id: str
    title: str
    family: str
    words: list[str]
    is_new: bool


def checked(
    masker: Masker, data: AuditData, study: Study, options: StudyOptions, accepted: Accepted
) -> tuple[Masker, list[Left], bool]:
    """The final masker, the suspects in its text, and whether form still gives the label away.

    A strong trace hides weaker ones of its kind. Those that come to light are evened out too. With
    a file of accepted findings the text must pass a gate, so there every edited story is pursued,
    as is a mark that the edits made telling.
    """
    if not masker.edits_text:
        return masker, _what_is_left(study, study), study.is_mixed
    own = [s for s in masker.shortcuts if s.trace or (options.accepted and s.remedy != "reweight")]
    given_up = {each.id for each in masker.shortcuts if each.remedy == "reweight"}
    pursued = {each.story for each in own}
    for remaining in reversed(range(_ROUNDS)):
        after = _audit(masker, data, replace(options, task_kind=study.kind.name), accepted)
        suspects = (f for f in after.findings if f.verdict == "suspect")
        left = [f for f in suspects if f.story in pursued or (f.mark and f.id not in given_up)]
        made = [f for f in after.findings if f.standing == "stronger" and not f.words]
        failed = {f.story for f in left} & {s.story for s in masker.shortcuts if s.remedy == "swap"}
        known = {(each.id, each.cue.words) for each in masker.shortcuts}
        found = fit_shortcuts(
            after, made + [f for f in left if f.story not in failed], [f.id for f in made]
        )
        more = [deleted_instead(s, study) for s in found if (s.id, s.cue.words) not in known]
        if not ((more or failed) and remaining):
            break
        own = [deleted_instead(s, study) if s.story in failed else s for s in masker.shortcuts]
        masker = Masker.of(own + more, study, options.seed)
    return masker, _what_is_left(study, after), after.is_mixed


def _audit(masker: Masker, data: AuditData, options: StudyOptions, accepted: Accepted) -> Study:
    corpus, space = data.corpus, data.context.space
    rows = corpus.data.subset(corpus.sample(_MOST_ROWS, options.seed))
    places, fields = np.arange(len(rows)), corpus.fields
    table = read_table(pl.DataFrame([masker(rows.text(f, places), f, rows.rows) for f in fields]))
    texts = {field: table[field] for field in fields}
    (repaired,) = build_corpora([replace(rows, texts=texts, rows=places)], corpus.tokeniser)
    context = Context(repaired, space, space.lookup(repaired.vocabulary), data.context.lang)
    if (sentences := data.context.sentences) and sentences.embedder.reads_new_texts:
        context = replace(context, sentences=sentences)
    again = replace(data, context=context, test=None)
    return judged_studies(again, count_candidates(again), options, accepted)[0][0]


def _what_is_left(before: Study, after: Study) -> list[Left]:
    """A suspect is new if none of its cues was a finding before, and its story no suspect."""
    known = {finding.story for finding in before.findings if finding.verdict == "suspect"}
    seen = {name for finding in before.findings for name in (finding.id, *finding.merged)}
    stories: dict[str, list[Finding]] = {}
    for finding in after.findings:
        if finding.verdict == "suspect":
            stories.setdefault(str(finding.story), []).append(finding)
    return [
        Left(
            id=name,
            title=story_title(after.causes[findings[0].id], findings),
            family=after.causes[findings[0].id].family,
            words=findings[0].words,
            is_new=name not in known and seen.isdisjoint(f.id for f in findings),
        )
        for name, findings in stories.items()
    ]
