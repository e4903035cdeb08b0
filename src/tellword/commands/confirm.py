"""`confirm`: choose findings on one half of the rows, and test them on the other (Egami 2022)."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from tellword.auditing.findings import Finding
from tellword.auditing.gate import read_accepted
from tellword.auditing.settings import Settings
from tellword.auditing.study import prepare
from tellword.base.errors import Notice, TellwordError
from tellword.base.progress import listening, track
from tellword.base.workers import connected
from tellword.commands.audit import judged_studies, shown_settings
from tellword.commands.effect import effect
from tellword.commands.running import command
from tellword.options.auditing import ConfirmOptions
from tellword.report.result import Report
from tellword.stats.folds import assign_folds

_KEPT = ("estimate", "se", "interval", "unadjusted", "unadjusted_interval", "trusted", "doubts")
_OUTCOME, _GROUP = "tellword_class", "tellword_group"


class Confirmation(Report):
    """`effects` has an entry for each finding that was tested."""

    _command, _view = "confirm", "confirmation"

    def __init__(
        self, settings: dict[str, Any], warnings: Iterable[Notice], summary: dict[str, Any]
    ) -> None:
        super().__init__(settings, warnings)
        self._values, self.effects = summary, summary["effects"]

    def tidy(self) -> pl.DataFrame:
        return pl.DataFrame(self.effects)

    def _summary(self) -> dict[str, Any]:
        return self._values


@command(ConfirmOptions)
def confirm(options: ConfirmOptions) -> Confirmation:
    """What is left of the `top` findings once the rest of the text is adjusted for.

    `options` are those of `audit`.
    """
    settings = Settings.of(options)
    if len(settings.label) > 1:
        raise TellwordError("confirm takes one --label.")
    with connected(settings.scheduler):
        return _confirm(settings, options.top)


def _confirm(settings: Settings, top: int) -> Confirmation:
    (whole,) = prepare(settings)
    rows, space = whole.context.corpus.data, whole.context.space
    is_first = assign_folds(rows.grouping.units, rows.y, 2, settings.seed) == 0
    names = pl.Series(settings.label[0], rows.classes.names).gather(rows.y)
    first = rows.table.take(rows.rows[is_first]).frame.with_columns(names.filter(is_first))
    half = replace(
        settings, data=first, test=None, space=space, label_kind="classes", predictions=None
    )
    (study,), _ = judged_studies(prepare(half), half, read_accepted(settings.accepted))

    others = np.flatnonzero(~is_first)
    columns = [rows.text(field, others) for field in rows.texts]
    second = pl.DataFrame([*columns, pl.Series(_GROUP, rows.grouping.clusters[others])])
    notices, effects = list(whole.notices), []
    chosen = [finding for finding in study.findings if finding.words][:top]
    for finding in track("Testing findings", chosen):
        frame = second.with_columns((names.filter(~is_first) == finding.label).alias(_OUTCOME))
        group = _GROUP if rows.grouping.column else None
        try:
            with listening(None):
                result = effect(
                    frame,
                    outcome=_OUTCOME,
                    treatment=finding,
                    text=settings.text,
                    group=group,
                    space=space,
                    lang=settings.lang,
                    seed=settings.seed,
                )
        except TellwordError as error:
            notices.append(Notice("not-tested", f"Could not test “{finding.title}”. {error}"))
        else:
            effects.append(_about(finding) | {key: getattr(result, key) for key in _KEPT})
    summary = {
        "rows": rows.accounting,
        "chosen_on": int(np.sum(is_first)),
        "estimated_on": len(second),
        "effects": effects,
    }
    return Confirmation(shown_settings(settings, whole) | {"top": top}, notices, summary)


def _about(finding: Finding) -> dict[str, Any]:
    return {
        key: getattr(finding, key)
        for key in ("id", "kind", "field", "label", "title", "words", "verdict")
    }
