"""The result of an audit."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

import polars as pl

from tellword.auditing.accepted import write_accepted
from tellword.auditing.choices.baselines import Baselines
from tellword.auditing.findings import Finding
from tellword.auditing.form_alone import FormAlone
from tellword.auditing.hygiene import Repeats
from tellword.auditing.identity import IdentityRates
from tellword.auditing.inspection import Inspection, follow_up
from tellword.auditing.near_misses import NearMisses
from tellword.auditing.probes.fitting import Probe
from tellword.auditing.procedures import Explainer
from tellword.auditing.stories import Story
from tellword.auditing.study import Study
from tellword.base.files import PathLike
from tellword.base.plain import Json
from tellword.base.result import Report
from tellword.options.auditing import ids_and_words
from tellword.options.declaring import Names, as_list
from tellword.stats.scores import Accuracy
from tellword.tables.rows import RowCounts

_TIDY = pl.Schema(
    dict.fromkeys(("id", "kind", "field", "label", "title"), pl.String())
    | {"words": pl.List(pl.String), "rows": pl.Int64()}
    | dict.fromkeys(("rate", "base_rate", "z", "q", "suspicion"), pl.Float64())
    | dict.fromkeys(("verdict", "reason", "story"), pl.String())
)


@dataclass(eq=False, repr=False, kw_only=True)
class AuditResult(Report):
    """Its attributes are the keys of the JSON in docs/reference.md."""

    _command = "audit"

    task: str = "classes"
    task_kind: str | None = None
    form_alone: FormAlone | None = None
    fingerprint: str | None = None
    rows: RowCounts
    test_rows: RowCounts | None
    classes: dict[str, int]
    coverage: float
    tests: int
    probes: list[Probe]
    baselines: Baselines | None = None
    baseline_intervals: dict[str, list[float]] | None = None
    best_position: int | None = None
    stories: list[Story] = field(default_factory=list)
    shortcut_accuracy: float | None = None
    findings: list[Finding]
    near_misses: NearMisses | None = None
    identity: list[IdentityRates] = field(default_factory=list)
    hygiene: list[Repeats]
    model: Accuracy | None
    failures: list[str]
    _saved_as: str | None = None  # Where its JSON was written, for the commands that it offers.
    _studies: list[Study] | None = None
    _explainers: list[Explainer] | None = None
    # Where the rows stayed on Dask's workers, a follow-up first runs the audit again, here.
    _again: Callable[[], "AuditResult"] | None = None

    @classmethod
    def _from_dict(cls, saved: Json) -> Self:
        findings = [Finding._from_dict(finding) for finding in saved["findings"]]
        stories = [Story._from_dict(story) for story in saved["stories"]]
        return super()._from_dict(saved | {"findings": findings, "stories": stories})

    @property
    def suspects(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict == "suspect"]

    @property
    def counted_rows(self) -> int:
        """The rows that cues were counted in. In a choice task, each option is one."""
        return sum(self.classes.values()) if self.task == "choice" else self.rows["used"]

    def tidy(self) -> pl.DataFrame:
        """One row for each finding."""
        return pl.DataFrame({key: [getattr(f, key) for f in self.findings] for key in _TIDY}, _TIDY)

    def inspect(
        self,
        finding: Finding | Story | Names = None,
        *,
        words: Names = None,
        row: int | None = None,
    ) -> Inspection:
        """Follow up on some findings or on your own words. `row` also explains that row."""
        ids, lists = ids_and_words(finding.id if isinstance(finding, Finding | Story) else finding)
        if self._again and self._studies is None:
            here = self._again()
            self._studies, self._explainers = here._studies, here._explainers
        studies, explainers = self._with_rows(self._studies), self._with_rows(self._explainers)
        corpus, tasks = studies[0].corpus, [study.task for study in studies]
        return follow_up(
            self, self.findings, corpus, tasks, explainers, ids, as_list(words) + lists, row
        )

    def save_accepted(self, path: PathLike) -> None:
        """Accept all of today's findings, so that a gate fails only on new ones."""
        write_accepted(path, self)
