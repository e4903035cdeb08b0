"""The result of `effect`, and its exports."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError
from tellword.base.files import PathLike, write_text
from tellword.base.plain import plain
from tellword.causal.analysis import Analysis
from tellword.causal.problem import Problem
from tellword.report.result import Report


class EffectResult(Report):
    """Its attributes are the keys of the JSON in docs/effect.md."""

    _command = _view = "effect"
    estimate: float
    se: float
    interval: list[float]
    unadjusted: float
    trusted: bool

    def __init__(
        self,
        settings: dict[str, Any],
        warnings: Iterable[Notice],
        summary: dict[str, Any],
        problem: Problem,
        analysis: Analysis,
        rows: np.ndarray,
    ) -> None:
        super().__init__(settings, warnings)
        self._values = plain(summary)
        vars(self).update(self._values)
        self._by_row = pl.DataFrame(
            {
                "row": rows,
                "treatment": problem.t.astype(np.int8),
                "outcome": problem.y,
                "fold": analysis.folds,
                **analysis.predictions._asdict(),
                "weight": analysis.alpha,
                "trimmed": ~analysis.kept,
            }
        )

    def _summary(self) -> dict[str, Any]:
        return dict(self._values)

    def tidy(self) -> pl.DataFrame:
        """One row for each estimate: its term, value and 95% interval."""
        return pl.DataFrame(self._show("terms"), infer_schema_length=None).drop("kind")

    def predictions(self) -> pl.DataFrame:
        """Each used row's fold, q0, q1, g and signed weight, from the split nearest the median."""
        return self._by_row

    def balance_table(self) -> pl.DataFrame:
        """Standardised differences between the arms, before and after weighting."""
        types: dict[str, Any] = dict.fromkeys(("kind", "field", "name"), pl.String)
        types |= dict.fromkeys(("treated", "controls", "before", "after"), pl.Float64)
        entries = self._values["balance"] + self._values["confounders"]
        return pl.DataFrame({key: [entry[key] for entry in entries] for key in types}, types)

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
        files = {f"{name}.csv": _inert(table).write_csv() for name, table in tables.items()}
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


def _inert(table: pl.DataFrame) -> pl.DataFrame:
    """An apostrophe keeps a spreadsheet from reading a user's name as a formula."""
    return table.with_columns(pl.col(pl.String).str.replace(r"^([=+@\t\r-])", "'$1"))
