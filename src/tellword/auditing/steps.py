"""The steps from tokenised rows to judged findings, which audit, repair and confirm all take."""

from dataclasses import replace
from typing import NamedTuple

from tellword import cues
from tellword.auditing import rulings
from tellword.auditing.accepted import Accepted
from tellword.auditing.counting import Counted, count_cues
from tellword.auditing.discovery import cues_of_tags
from tellword.auditing.form_alone import form_alone
from tellword.auditing.gathering import in_stories
from tellword.auditing.judging.meaning import descriptions_of
from tellword.auditing.judging.opinions import opinions_of
from tellword.auditing.judging.profiles import Profile, profiles_of
from tellword.auditing.judging.task_kind import kind_of_task
from tellword.auditing.judging.titles import with_titles
from tellword.auditing.judging.verdicts import importance, judged
from tellword.auditing.reading import AuditData
from tellword.auditing.replication import retested
from tellword.auditing.study import Study, find_findings
from tellword.base.errors import Notice, TellwordError
from tellword.base.plain import Json
from tellword.base.progress import step
from tellword.base.threads import in_background
from tellword.options.auditing import LOCAL_JUDGE, StudyOptions


def count_candidates(data: AuditData) -> list[Counted]:
    return count_cues("Testing cues", cues.candidates(data.context), data.corpus, data.tasks)


def judged_studies(
    data: AuditData, counted: list[Counted], options: StudyOptions, accepted: Accepted
) -> tuple[list[Study], list[Notice]]:
    """For each task, its findings with their verdicts, most important first."""
    descriptions = descriptions_of(data.corpus.data, options.describe or {})
    weighed = weighed_studies(data, counted, options)
    studies, notices, matched = [], list[Notice](), set[str]()
    for study, profiles, classes_have_meaning in weighed:
        opinions, unjudged = opinions_of(study, descriptions[study.task.column], options)
        findings, causes = judged(study, profiles, data.columns.about, opinions)
        scope = study.task.column if len(data.tasks) > 1 else ""
        findings, causes = in_stories(findings, profiles, causes, scope, len(data.tasks))
        study, untitled = with_titles(replace(study, findings=findings, causes=causes), options)
        findings, used = rulings.overruled(study, options, accepted)
        studies.append(replace(study, findings=sorted(findings, key=importance)))
        notices += study.notices + unjudged + untitled
        if not (classes_have_meaning or data.corpus.data.items):
            notices += _ask_for_descriptions(studies[-1])
        matched |= used
    return studies, notices + rulings.unmatched(options, matched)


class Weighed(NamedTuple):
    """A study with all that its verdicts rest on."""

    study: Study
    profiles: list[Profile]
    classes_have_meaning: bool


def weighed_studies(
    data: AuditData, counted: list[Counted], options: StudyOptions
) -> list[Weighed]:
    corpus, first = data.corpus, data.tasks[0]
    if corpus.data.items and options.task_kind:
        raise TellwordError("--task-kind is for classes. For choices, give --choice-kind.")
    descriptions = descriptions_of(corpus.data, options.describe or {})
    of_tags = cues_of_tags(counted) if data.columns.tags else None
    weighed = []
    for task, totals in zip(data.tasks, counted, strict=True):
        with in_background(form_alone, corpus, task, options.seed) as blanking:
            study = find_findings(data.context, task, totals, len(data.tasks), of_tags)
            step("Weighing findings")
            with in_background(retested, study, data.test) as retesting:
                profiles, has_meaning, unknown = profiles_of(study, descriptions[task.column])
        pairs = zip(profiles, retesting.result(), strict=True)
        study = replace(study, form=blanking.result(), notices=study.notices + unknown)
        weighed.append(Weighed(study, [replace(p, finding=f) for p, f in pairs], has_meaning))
    if first.kind == "choice":
        return weighed
    studies, every = [own.study for own in weighed], [p for own in weighed for p in own.profiles]
    kind = kind_of_task(studies, every, studies[0].form, options.task_kind)
    return [own._replace(study=replace(own.study, kind=kind)) for own in weighed]


def judging_settings(options: StudyOptions) -> Json:
    judge = LOCAL_JUDGE if options.judge is True else options.judge or None
    return {"judge": judge, "judge_model": options.judge_model, "judge_rows": options.judge_rows}


def _ask_for_descriptions(study: Study) -> list[Notice]:
    if not (unclear := sum(f.verdict == "unclear" and bool(f.words) for f in study.findings)):
        return []
    message = (
        f"The names of the classes say nothing of their meaning, and {unclear:,} findings stay "
        f'unclear. Describe each class in a few words: --describe "{study.task.names[0]}=WORDS".'
    )
    return [Notice("describe-classes", message)]
