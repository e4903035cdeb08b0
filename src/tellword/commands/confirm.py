"""`confirm`: choose findings on one half of the rows, and test them on the other (Egami 2022)."""

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from tellword.auditing.accepted import read_accepted
from tellword.auditing.findings import Finding
from tellword.auditing.reading import AuditData, read_data, settings_of
from tellword.auditing.steps import count_candidates, judged_studies, judging_settings
from tellword.base.errors import Notice, TellwordError
from tellword.base.progress import listening, track
from tellword.base.workers import connected
from tellword.causal.confirmation import Confirmation, ConfirmedFinding
from tellword.causal.result import EffectResult
from tellword.commands.effect import effect
from tellword.commands.running import command
from tellword.options.auditing import ConfirmOptions
from tellword.stats.folds import assign_folds

_OUTCOME, _GROUP = "tellword_class", "tellword_group"


@command(ConfirmOptions)
def confirm(options: ConfirmOptions) -> Confirmation:
    """What is left of the `top` findings, once the rest of the text is adjusted for.

    The `meta` columns are adjusted for too. See docs/effects.md.
    """
    accepted = read_accepted(options.accepted)
    with threadpool_limits(1, "blas"), connected(options.scheduler):
        data = read_data(options)
        data.only_task("confirm")
        rows = data.corpus.data
        if rows.items:
            raise TellwordError(
                "confirm is for classes. For choices, audit with --test, which tests each finding "
                "again on other items."
            )
        is_first = (
            assign_folds(rows.grouping.units, data.tasks[0].targets(rows), 2, options.seed) == 0
        )
        first, second = data.subset(np.flatnonzero(is_first)), np.flatnonzero(~is_first)
        (study,), notices = judged_studies(first, count_candidates(first), options, accepted)

        effects = []
        chosen = [finding for finding in study.findings if finding.words][: options.top]
        for finding in track("Testing findings", chosen):
            try:
                result = _estimate(finding, data, second, options.seed)
            except TellwordError as error:
                notices.append(Notice("not-tested", f"Could not test “{finding.title}”. {error}"))
            else:
                effects.append(_entry(finding, result))
                notices += [each for each in result.warnings if each.code == "levels-merged"]
    return Confirmation(
        settings_of(options, data) | judging_settings(options) | {"top": options.top},
        data.notices + notices,
        rows=rows.accounting,
        chosen_on=int(is_first.sum()),
        estimated_on=len(second),
        effects=effects,
    )


def _estimate(finding: Finding, data: AuditData, places: np.ndarray, seed: int) -> EffectResult:
    """The effect of the finding's cue on having its label, among the rows at `places`."""
    rows, context, task = data.corpus.data, data.context, data.tasks[0]
    has_label = task.agrees(task.targets(rows)[places], task.names.index(finding.label))
    frame = pl.DataFrame(
        {
            **{field: rows.text(field, places) for field in rows.texts},
            **{
                c: levels.apply(rows.column(c).gather(places)) for c, levels in context.meta.items()
            },
            _OUTCOME: has_label,
            _GROUP: rows.grouping.clusters[places],
        }
    )
    with listening(None):
        return effect(
            frame,
            outcome=_OUTCOME,
            treatment=finding,
            text=data.columns.text,
            categorical=data.columns.meta,
            group=_GROUP if rows.grouping.column else None,
            space=context.space,
            lang=context.lang,
            seed=seed,
        )


def _entry(finding: Finding, result: EffectResult) -> ConfirmedFinding:
    return {
        "id": finding.id,
        "kind": finding.kind,
        "field": finding.field,
        "label": finding.label,
        "title": finding.title,
        "words": finding.words,
        "verdict": finding.verdict,
        "treated_rows": result.overlap["treated"] if result.overlap else 0,
        "estimate": result.estimate,
        "se": result.se,
        "interval": result.interval,
        "unadjusted": result.unadjusted,
        "unadjusted_interval": result.unadjusted_interval,
        "trusted": result.trusted,
        "doubts": result.doubts,
    }
