"""`demo`: an audit and an effect, on made-up hotel reviews."""

from pathlib import Path
from typing import Any

from tellword.auditing.result import AuditResult
from tellword.base.errors import Notice, check_at_least
from tellword.base.files import PathLike, check_writable
from tellword.causal.result import EffectResult
from tellword.causal.run import effect
from tellword.commands.audit import audit
from tellword.examples import (
    EFFECT,
    reviews,
)
from tellword.report.result import Result
from tellword.tables.reading import read_table
from tellword.tables.writing import Extended


class Demo(Result):
    _view = "demo"

    def __init__(self, settings: dict[str, Any], audit: AuditResult, effect: EffectResult) -> None:
        super().__init__(settings, [])
        self.audit, self.effect = audit, effect

    def _summary(self) -> dict[str, Any]:
        return {"audit": self.audit.to_dict(), "effect": self.effect.to_dict()}


def demo(out: PathLike | None = None, *, write: PathLike | None = None, seed: int = 0) -> Demo:
    """Audit the made-up reviews and estimate their effect.

    `out` is where the audit's report goes, with the effect's beside it. `write` saves the reviews.
    """
    check_at_least("seed", seed, 0)
    check_writable(out)
    frame = reviews(seed=seed)
    if write is not None:
        Extended(read_table(frame, keep_values=True), lambda cells, start: []).write(write)
    results = (
        audit(frame, "review", "label", seed=seed),
        effect(frame, outcome="votes", treatment="replied", text="review", seed=seed),
    )
    planted = (
        "The planted shortcut: positive reviews name one of 20 cities far more often.",
        f"The planted effect: a reply adds {EFFECT:g} votes, while spa hotels get more of both.",
    )
    paths = [] if out is None else [Path(out), Path(out).with_stem(Path(out).stem + "-effect")]
    for result, what in zip(results, planted, strict=True):
        result.settings["data"] = "synthetic hotel reviews"
        result.warnings.insert(0, Notice("synthetic", f"These reviews are synthetic. {what}"))
    for result, path in zip(results, paths, strict=False):
        result.save(path)
    return Demo(
        {"seed": seed, "written": [str(path) for path in [*paths, write] if path]}, *results
    )
