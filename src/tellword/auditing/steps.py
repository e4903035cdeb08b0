"""The steps from tokenised rows to judged findings, which audit, repair and confirm all take."""

from dataclasses import replace

from tellword import cues
from tellword.auditing import rulings
from tellword.auditing.accepted import Accepted
from tellword.auditing.counting import Counted, count_cues
from tellword.auditing.meaning import descriptions_of, meanings_of
from tellword.auditing.reading import AuditData
from tellword.auditing.replication import retested
from tellword.auditing.study import Study, find_findings
from tellword.auditing.verdicts import importance, judged
from tellword.base.errors import Notice
from tellword.base.progress import step
from tellword.base.threads import in_background
from tellword.options.auditing import StudyOptions


def count_candidates(data: AuditData) -> list[Counted]:
    return count_cues("Testing cues", cues.candidates(data.context), data.corpus, data.tasks)


def judged_studies(
    data: AuditData, counted: list[Counted], options: StudyOptions, accepted: Accepted
) -> tuple[list[Study], list[Notice]]:
    """For each task, its findings with their verdicts, most important first."""
    descriptions = descriptions_of(data.corpus.data, options.describe or {})
    studies, notices, matched = [], list[Notice](), set[str]()
    for task, totals in zip(data.tasks, counted, strict=True):
        study = find_findings(data.context, task, totals, len(data.tasks))
        step("Weighing findings")
        with in_background(meanings_of, study, descriptions[task.column]) as weighing:
            study = replace(study, findings=retested(study, data.test))
        meanings, unknown = weighing.result()
        study = replace(study, findings=judged(study, meanings, data.columns.about))
        findings, used = rulings.overruled(study, options, accepted)
        studies.append(replace(study, findings=sorted(findings, key=importance)))
        notices += study.notices + unknown
        matched |= used
    return studies, notices + rulings.unmatched(options, matched)
