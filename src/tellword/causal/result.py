"""The result of `effect`, and its exports."""

import math
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from tellword.base import purposes
from tellword.base.files import PathLike, check_replaceable, write_texts
from tellword.base.plain import Json
from tellword.base.result import Report
from tellword.causal import entries
from tellword.options.causal import exported_files
from tellword.tables.rows import RowCounts
from tellword.tables.writers.text import as_written


@dataclass(eq=False, repr=False, kw_only=True)
class EffectResult(Report):
    """Its attributes are the keys of the JSON in docs/reference.md."""

    _command = "effect"

    design: str = "two-arms"
    rows: RowCounts
    binary: bool
    mean_outcome: float | None = None
    clusters: int
    estimand: str
    estimator: str
    trusted: bool
    doubts: list[str]

    # A design with several estimates has no single one. These are then NaN, and null in the JSON.
    estimate: float = math.nan
    se: float = math.nan
    interval: list[float] = field(default_factory=lambda: [math.nan] * 2)
    unadjusted: float = math.nan
    unadjusted_interval: list[float] = field(default_factory=lambda: [math.nan] * 2)

    contrasts: list[entries.Contrast] | None = None
    themes: list[entries.Theme] | None = None
    features: list[entries.TextFeature] | None = None
    unconfirmed: list[entries.Theme] | list[entries.TextFeature] | None = None
    split: entries.Split | entries.ThemeSplit | None = None
    arms: list[entries.Arm] | None = None
    curves: dict[str, entries.DoseCurve] | None = None
    by_concepts: entries.ByConcepts | None = None
    pairs: list[entries.Pair] | None = None

    levels: entries.ArmNames | None = None
    estimates: entries.Estimates | None = None
    intervals: dict[str, list[float]] = field(default_factory=dict)
    overlap: entries.Overlap | None = None
    giveaways: list[str] = field(default_factory=list)
    robustness_value: float | None = None
    sensitivity: entries.Sensitivity | None = None
    balance: list[entries.Balance] = field(default_factory=list)
    confounders: list[entries.Confounder] = field(default_factory=list)
    checks: list[entries.Check] = field(default_factory=list)
    if_noisy: Json | None = None  # Only results that earlier releases stored have one.
    missing_outcomes: entries.MissingOutcomes | None = None
    model_doubt: float = 0.0
    indirect: entries.Effect | None = None
    total: entries.Effect | None = None
    alternative: entries.Alternative | None = None
    subgroups: entries.Subgroups | None = None
    placebo: entries.Placebo | None = None
    topics: list[entries.Topic] | None = None
    cut_short: int | None = None
    epochs_kept: list[int] | None = None
    gold: entries.Gold | None = None
    suspected: entries.Suspected | None = None
    to_label: int | None = None
    _by_row: pl.DataFrame | None = None

    def tidy(self) -> pl.DataFrame:
        """One row for each estimate: its term, value and 95% interval."""
        return self._tidy(self._viewed("terms"))

    @staticmethod
    def _tidy(terms: list[Any]) -> pl.DataFrame:
        if not terms:
            numbers = dict.fromkeys(("estimate", "se", "low", "high"), pl.Float64)
            return pl.DataFrame(schema=pl.Schema({"term": pl.String, **numbers}))
        return pl.DataFrame(terms, infer_schema_length=None).drop("kind")

    def predictions(self) -> pl.DataFrame:
        """Each used row's fold, predictions and signed weight, from the split nearest the median.

        For themes and features it is each row's part of the split, and which of them it has.
        """
        return self._with_rows(self._by_row)

    def balance_table(self) -> pl.DataFrame:
        """Standardised differences between the arms, before and after weighting."""
        texts = dict.fromkeys(("kind", "field", "name"), pl.String)
        numbers = dict.fromkeys(("treated", "controls", "before", "after"), pl.Float64)
        return pl.DataFrame([*self.balance, *self.confounders], pl.Schema({**texts, **numbers}))

    def _pairs_table(self) -> pl.DataFrame:
        sides = {"text": "shown", "treatment": "treatments", "outcome": "outcomes"}
        return pl.DataFrame(self.pairs, infer_schema_length=None).select(
            "term",
            "treated",
            "control",
            "distance",
            *(
                pl.col(key).list.get(place).alias(f"{side}_{name}")
                for name, key in sides.items()
                for place, side in enumerate(("treated", "control"))
            ),
        )

    def figures(self) -> dict[str, str]:
        """SVG documents, by name."""
        return dict(self._viewed("figures"))

    def to_latex(self) -> str:
        return str(self._viewed("latex"))

    def methods(self) -> str:
        """A paragraph that states what was run."""
        return str(self._viewed("methods"))

    def export(self, folder: PathLike) -> None:
        """Write every export into a folder, which is made if need be."""
        tables = {
            "estimates": self.tidy(),
            "predictions": self.predictions(),
        }
        if self.design == "two-arms":
            tables["balance"] = self.balance_table()
        if self.pairs:
            tables["pairs"] = self._pairs_table()
        files = {
            f"{name}.csv": pl.DataFrame(map(as_written, table)).write_csv()
            for name, table in tables.items()
        }
        files |= {f"{name}.svg": figure for name, figure in self.figures().items()}
        files |= {"table.tex": self.to_latex(), "methods.txt": self.methods() + "\n"}
        earlier = [path for path in exported_files(folder) if path.name not in files]
        for path in earlier:
            check_replaceable(path, purposes.EXPORT)
        write_texts(folder, files, purposes.EXPORT)
        for path in earlier:  # They would pass for a part of this result.
            path.unlink(missing_ok=True)
