"""The result of `effect`, and its exports."""

from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from tellword.base.errors import TellwordError
from tellword.base.files import PathLike, write_text
from tellword.causal import entries
from tellword.report.result import Report
from tellword.tables.rows import RowCounts


@dataclass(eq=False, repr=False, kw_only=True)
class EffectResult(Report):
    """Its attributes are the keys of the JSON in docs/effect.md."""

    _command = _view = "effect"

    rows: RowCounts
    levels: entries.Levels
    binary: bool
    clusters: int
    estimand: str
    estimator: str
    estimate: float
    se: float
    interval: list[float]
    unadjusted: float
    unadjusted_interval: list[float]
    estimates: entries.Estimates
    intervals: dict[str, list[float]]
    trusted: bool
    doubts: list[str]
    overlap: entries.Overlap
    giveaways: list[str]
    robustness_value: float | None
    sensitivity: entries.Sensitivity
    balance: list[entries.Balance]
    confounders: list[entries.Confounder]
    checks: list[entries.Check] = field(default_factory=list)
    if_noisy: entries.IfNoisy | None = None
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
    _by_row: pl.DataFrame | None = None

    def tidy(self) -> pl.DataFrame:
        """One row for each estimate: its term, value and 95% interval."""
        return pl.DataFrame(self._show("terms"), infer_schema_length=None).drop("kind")

    def predictions(self) -> pl.DataFrame:
        """Each used row's fold, q0, q1, g and signed weight, from the split nearest the median."""
        return self._with_rows(self._by_row)

    def balance_table(self) -> pl.DataFrame:
        """Standardised differences between the arms, before and after weighting."""
        texts = dict.fromkeys(("kind", "field", "name"), pl.String)
        numbers = dict.fromkeys(("treated", "controls", "before", "after"), pl.Float64)
        return pl.DataFrame([*self.balance, *self.confounders], pl.Schema({**texts, **numbers}))

    def figures(self) -> dict[str, str]:
        """SVG documents, by name."""
        return dict(self._show("figures"))

    def to_latex(self) -> str:
        return str(self._show("latex"))

    def methods(self) -> str:
        """A paragraph that states what was run."""
        return str(self._show("methods"))

    def export(self, folder: PathLike) -> None:
        """Write every export into a folder, which is made if need be."""
        tables = {
            "estimates": self.tidy(),
            "predictions": self.predictions(),
            "balance": self.balance_table(),
        }
        files = {
            f"{name}.csv": _safe_for_spreadsheets(table).write_csv()
            for name, table in tables.items()
        }
        files |= {f"{name}.svg": figure for name, figure in self.figures().items()}
        files |= {"table.tex": self.to_latex(), "methods.txt": self.methods() + "\n"}
        if any(
            Path(folder, name).resolve() == Path(self.settings["data"]).resolve() for name in files
        ):
            raise TellwordError(
                f"An export would overwrite the input. Choose another folder than {folder}."
            )
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise TellwordError(f"Could not make the folder {folder}: {error.strerror}.") from error
        for name, content in files.items():
            write_text(Path(folder, name), content)


def _safe_for_spreadsheets(table: pl.DataFrame) -> pl.DataFrame:
    """An apostrophe keeps a spreadsheet from reading a user's name as a formula."""
    return table.with_columns(pl.col(pl.String).str.replace(r"^([=+@\t\r-])", "'$1"))
