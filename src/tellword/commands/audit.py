"""`audit`: what gives the labels away, and which of it looks like a shortcut?"""

import os
from dataclasses import replace
from functools import partial

from threadpoolctl import threadpool_limits

from tellword.auditing import gate, hygiene, stories
from tellword.auditing.accepted import read_accepted
from tellword.auditing.excerpts import with_excerpts
from tellword.auditing.fingerprint import fingerprint
from tellword.auditing.judging.verdicts import importance
from tellword.auditing.near_misses import near_misses
from tellword.auditing.procedures import ClassProcedure, Probed, procedure_for
from tellword.auditing.reading import read_data, read_on_workers, settings_of
from tellword.auditing.result import AuditResult
from tellword.auditing.steps import count_candidates, judged_studies, judging_settings
from tellword.auditing.study import Study
from tellword.base.progress import step
from tellword.base.threads import in_background
from tellword.base.workers import connected
from tellword.commands.running import command
from tellword.options.auditing import AuditOptions, StudyOptions
from tellword.options.declaring import several


@command(AuditOptions)
def audit(options: AuditOptions) -> AuditResult:
    """Find what gives the labels away, and say which of it looks like a shortcut.

    See docs/audit.md.
    """
    result = run_audit(options, on_workers=True)
    files = (os.fspath(path) for path in several(options.out))
    result._saved_as = next((path for path in files if path.lower().endswith(".json")), None)
    if options.save_accepted is not None:
        result.save_accepted(options.save_accepted)
    return result


def run_audit(
    options: StudyOptions, keep_values: bool = False, probes: bool = True, on_workers: bool = False
) -> AuditResult:
    """`on_workers` lets Dask's workers read and keep the rows, where they can."""
    accepted = read_accepted(options.accepted)
    # Threads run whole batches, so the linear algebra inside them must not spawn more.
    with threadpool_limits(1, "blas"), connected(options.scheduler):
        data = (read_on_workers if on_workers else read_data)(options, keep_values)
        if options.predictions is not None:
            data.only_task("--predictions")
            (data.test or data.corpus).data.source.column(options.predictions)  # Before the work.
        procedure = procedure_for(data, options)
        counted = count_candidates(data)
        # The later steps mostly use one core, so others run beside them.
        with in_background(_probes_and_repeats, procedure, probes) as checking:
            studies, notices = judged_studies(data, counted, options, accepted)
            with in_background(_stories, studies, procedure) as telling:
                studies = [replace(study, findings=with_excerpts(study)) for study in studies]
            step("Fitting probes")
        mark = fingerprint(data.corpus)
        (probed, repeats), classes = checking.result(), procedure.sizes()
    told, shortcut_accuracy = telling.result()
    model, notices = None, data.notices + notices
    if options.predictions is not None:
        studies, model, missing = procedure.with_model_accuracy(studies, options.predictions)
        notices += missing
    studies = [replace(s, findings=procedure.in_users_rows(s)) for s in studies]
    findings = sorted((f for study in studies for f in study.findings), key=importance)
    overlap = hygiene.overlap_rows(repeats)
    return AuditResult(
        settings_of(options, data) | judging_settings(options) | {"top": options.top},
        notices,
        task=data.tasks[0].kind,
        task_kind=studies[0].kind.name,
        fingerprint=mark,
        form_alone=studies[0].form,
        rows=data.corpus.data.accounting,
        test_rows=data.test.data.accounting if data.test else None,
        classes=classes,
        coverage=data.coverage,
        tests=max(study.tests for study in studies),
        probes=probed.probes,
        baselines=probed.baselines,
        baseline_intervals=probed.baseline_intervals,
        best_position=probed.best_position,
        stories=told,
        shortcut_accuracy=shortcut_accuracy,
        findings=findings,
        near_misses=near_misses(studies, counted),
        identity=procedure.identity(studies, counted),
        hygiene=repeats,
        model=model,
        failures=gate.failures(options, findings, overlap, notices, accepted),
        _studies=None if data.is_on_workers else studies,
        _explainers=None if data.is_on_workers else probed.explainers,
        _again=partial(run_audit, replace(options, scheduler=None)) if data.is_on_workers else None,
    )


def _probes_and_repeats(
    procedure: ClassProcedure, probes: bool
) -> tuple[Probed, list[hygiene.Repeats]]:
    return procedure.probed() if probes else Probed(), procedure.repeats()


def _stories(
    studies: list[Study], procedure: ClassProcedure
) -> tuple[list[stories.Story], float | None]:
    """Also returns the accuracy that the suspects give alone."""
    gains = list(map(procedure.gains, studies))
    told = [
        story for pair in zip(studies, gains, strict=True) for story in stories.tell_stories(*pair)
    ]
    told = stories.in_order(told, [finding for study in studies for finding in study.findings])
    return told, procedure.shortcut_accuracy(studies, gains)
