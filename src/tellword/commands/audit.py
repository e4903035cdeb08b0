"""The audit, step by step."""

import os
from typing import Any

from threadpoolctl import threadpool_limits

from tellword.auditing import gate, hygiene, replication
from tellword.auditing.excerpts import add_excerpts
from tellword.auditing.inspection import Inspection
from tellword.auditing.meaning import meanings_of
from tellword.auditing.probes.fitting import run_probes
from tellword.auditing.result import AuditResult
from tellword.auditing.settings import Settings
from tellword.auditing.study import Families, Prepared, Study, count_cues, find_tells, prepare
from tellword.auditing.user_predictions import add_model_accuracy
from tellword.auditing.verdicts import importance, judge
from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.progress import step
from tellword.base.threads import in_background
from tellword.base.workers import connected
from tellword.commands.running import command
from tellword.options.auditing import AuditOptions, InspectOptions
from tellword.options.declaring import as_list
from tellword.tables.writing import check_destination


@command(AuditOptions)
def audit(options: AuditOptions) -> AuditResult:
    """Find what gives the labels away, and say which of it looks like a shortcut.

    `data` and `test` are paths, data frames or Hugging Face data sets. Each other argument is
    the flag of the same name in docs/audit.md.
    """
    result = _audit(Settings.of(options))
    if options.save_accepted is not None:
        result.save_accepted(options.save_accepted)
    return result


@command(InspectOptions)
def inspect(options: InspectOptions) -> Inspection:
    """Audit with `options`, then follow up as `AuditResult.inspect` does."""
    if options.write is not None:
        check_destination(options.write)
    settings = Settings.of(options)
    result = _audit(settings, keep_values=options.write is not None).inspect(
        options.finding, words=options.words, row=options.row
    )
    if options.write is not None:
        result.write(options.write)
    return result


def _audit(settings: Settings, keep_values: bool = False) -> AuditResult:
    allowed = gate.read_accepted(settings.accepted)
    # Threads run whole batches, so the linear algebra inside them must not spawn more.
    with threadpool_limits(1, "blas"), connected(settings.scheduler):
        prepared = prepare(settings, keep_values)
        first, corpora = prepared[0], [part.context.corpus for part in prepared]

        # Each step has stretches that use one core, so another runs beside it.
        with in_background(hygiene.check, corpora, first.test) as checking:
            counted = [count_cues(part.context) for part in prepared]
        with in_background(_probe, prepared, settings) as probing:
            studies, notices = judged_studies(prepared, settings, allowed, counted)
            for study in studies:
                add_excerpts(study.findings, study.tells, study.corpus)
            step("Fitting probes")
        fits, issues = probing.result(), checking.result()
    model = None
    if settings.predictions is not None:
        if len(studies) > 1:
            raise TellwordError("--predictions takes one --label. Audit each label on its own.")
        model, missing = add_model_accuracy(studies[0], settings.predictions)
        notices += missing
    probes = [
        p | {"label": name} for name, fit in zip(settings.label, fits, strict=True) for p in fit[0]
    ]
    result = AuditResult(
        shown_settings(settings, first),
        notices,
        studies,
        [fit[1] for fit in fits],
        first.coverage,
        probes,
        issues,
        model,
    )
    overlap = gate.overlap_rows(issues)
    result.failures = gate.failures(settings, result.findings, overlap, notices, allowed)
    return result


def _probe(prepared: list[Prepared], settings: Settings) -> list[Any]:
    return [run_probes(part.context, part.test, settings.seed, settings.probe) for part in prepared]


def judged_studies(
    prepared: list[Prepared],
    settings: Settings,
    accepted: gate.Accepted,
    counted: list[Families] | None = None,
) -> tuple[list[Study], list[Notice]]:
    """The findings under each label column, with verdicts, most important first."""
    descriptions = _descriptions(prepared, settings)
    notices = [notice for part in prepared for notice in part.notices]
    studies, matched = [], set()
    counted = counted or [count_cues(part.context) for part in prepared]
    for part, families, describe in zip(prepared, counted, descriptions, strict=True):
        study = find_tells(part.context, families, part.test, len(prepared))
        step("Weighing findings")
        with in_background(meanings_of, study, describe) as weighing:
            _replicate(study)
        found, unknown = weighing.result()
        judge(study, found, settings.about)
        notices += study.notices + unknown
        matched |= gate.overrule(study, settings.expect, settings.never, accepted)
        order = sorted(range(len(study.tells)), key=lambda i: importance(study.findings[i]))
        study.tells = [study.tells[i] for i in order]
        study.words = [study.words[i] for i in order]
        study.findings = [study.findings[i] for i in order]
        if settings.id:
            rows = [row for finding in study.findings for row in finding.examples]
            keys = iter(study.corpus.data.table[settings.id].gather(rows))
            for finding in study.findings:
                finding.example_ids = [next(keys) for _ in finding.examples]
        studies.append(study)
    return studies, notices + gate.unmatched(settings.expect, matched)


def _replicate(study: Study) -> None:
    if study.test:
        for finding, check in zip(
            study.findings, replication.on_test(study.tells, study.test), strict=True
        ):
            finding.test = check
    places = [i for i, tell in enumerate(study.tells) if tell.kind != "meta"]
    for column, levels in study.context.meta.items():
        checks = replication.within([study.tells[i] for i in places], study.corpus, column, levels)
        for place, check in zip(places, checks, strict=True):
            study.findings[place].within[column] = check


def _descriptions(prepared: list[Prepared], settings: Settings) -> list[dict[int, list[str]]]:
    all_classes = [part.context.corpus.data.classes for part in prepared]
    found: list[dict[int, list[str]]] = [{} for _ in prepared]
    for name, words in settings.describe.items():
        codes = [classes.find(str(name)) for classes in all_classes]
        if all(code is None for code in codes):
            names = [name for classes in all_classes for name in classes.names]
            raise TellwordError(f"--describe names {name!r}, but the classes are {listing(names)}.")
        for described, code in zip(found, codes, strict=True):
            if code is not None:
                described[code] = as_list(words)
    return found


def shown_settings(settings: Settings, prepared: Prepared) -> dict[str, Any]:
    data = prepared.context.corpus.data
    names = (
        "text",
        "label",
        "lang",
        "encoder",
        "meta",
        "id",
        "predictions",
        "label_kind",
        "probe",
        "about",
        "expect",
        "never",
        "fail_on",
        "seed",
    )
    return {
        "data": data.table.name,
        "test": prepared.test.data.table.name if prepared.test else None,
        **{name: getattr(settings, name) for name in names},
        "group": data.grouping.column,
        "space": prepared.context.space.name,
        "describe": dict(settings.describe),
        "accepted": settings.accepted and os.fspath(settings.accepted),
        "read": data.table.detected,
    }
