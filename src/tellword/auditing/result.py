"""The result of an audit."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from tellword.auditing import gate
from tellword.auditing.findings import Finding
from tellword.auditing.inspection import Inspection, follow_up, word_contributions
from tellword.auditing.study import Study
from tellword.auditing.verdicts import importance
from tellword.base.errors import Notice
from tellword.base.files import PathLike
from tellword.options.declaring import Names
from tellword.report.result import Report
from tellword.stats.softmax import Softmax


class AuditResult(Report):
    """Its attributes are the keys of the JSON in docs/audit.md."""

    _command = _view = "audit"

    def __init__(
        self,
        settings: dict[str, Any],
        warnings: Iterable[Notice],
        studies: list[Study],
        models: list[Softmax],
        coverage: float,
        probes: list[dict[str, Any]],
        hygiene: list[dict[str, Any]],
        model: dict[str, Any] | None,
    ) -> None:
        super().__init__(settings, warnings)
        self._studies, self._models = studies, models
        self.rows = studies[0].corpus.data.accounting
        self.classes = {
            name: int(size)
            for data in (study.corpus.data for study in studies)
            for name, size in zip(data.classes.names, data.class_sizes, strict=True)
        }
        self.coverage, self.probes, self.hygiene, self.model = coverage, probes, hygiene, model
        self.findings = sorted((f for study in studies for f in study.findings), key=importance)
        self.failures: list[str] = []

    @property
    def suspects(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict == "suspect"]

    def tidy(self) -> pl.DataFrame:
        """One row for each finding."""
        types: dict[str, Any] = dict.fromkeys(("id", "kind", "field", "label", "title"), pl.String)
        types |= {"words": pl.List(pl.String), "rows": pl.Int64}
        types |= dict.fromkeys(("rate", "base_rate", "z", "q", "suspicion"), pl.Float64)
        types |= dict.fromkeys(("verdict", "reason"), pl.String)
        return pl.DataFrame({key: [getattr(f, key) for f in self.findings] for key in types}, types)

    def inspect(
        self, finding: Finding | Names = None, *, words: Names = None, row: int | None = None
    ) -> Inspection:
        """Follow up on some findings or on your own words. `row` also explains that row."""
        ids = [finding.id] if isinstance(finding, Finding) else finding
        explained = (
            None if row is None else word_contributions(self._studies[0], self._models[0], row)
        )
        return follow_up(self._studies, ids, words, explained, self.settings, self.warnings)

    def save_accepted(self, path: PathLike) -> None:
        """Accept all of today's findings, so that a gate fails only on new ones."""
        gate.write_accepted(path, self.findings, gate.overlap_rows(self.hygiene))

    def _summary(self) -> dict[str, Any]:
        test = self._studies[0].test
        return {
            "rows": self.rows,
            "test_rows": test.data.accounting if test else None,
            "classes": self.classes,
            "coverage": self.coverage,
            "tests": max(study.tests for study in self._studies),
            "probes": self.probes,
            "findings": [vars(finding) for finding in self.findings],
            "hygiene": self.hygiene,
            "model": self.model,
            "failures": self.failures,
        }
