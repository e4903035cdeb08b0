"""How the results of `validate` are shown."""

from tellword.base.plain import Json
from tellword.report import charts
from tellword.report.charts import BLUE, GREY, RED, Mark, Row
from tellword.report.tabular import Sheet, Views
from tellword.report.wording import amount, count, percent, series

_REFERENCES = ("unadjusted", "oracle")


def _covers(result: Json) -> bool:
    """At least 90%, within one and a half Monte Carlo errors of a method that has just that."""
    return bool(result["coverage"] >= 0.9 - 1.5 * (0.09 / result["draws"]) ** 0.5)


def _cells(r: Json) -> list[str]:
    step = r["rmse"] / 3

    def with_error(key: str, sign: str = "") -> str:
        error = r[f"{key}_se"]
        return amount(r[key], step, sign) + (
            f" ±{amount(error, step)}" if error is not None else ""
        )

    coverage = (
        "" if r["coverage"] is None else f"{percent(r['coverage'])} ±{100 * r['coverage_se']:.0f}"
    )
    return [
        r["scenario"],
        r["model"],
        r["estimator"],
        amount(r["truth"], step),
        with_error("bias", "+"),
        with_error("rmse"),
        coverage,
        *(
            "" if r.get(key) is None else percent(r[key])
            for key in ("trusted", "trusted_and_wrong")
        ),
    ]


def _row(r: Json) -> Row:
    spread = 1.96 * max(r["rmse"] ** 2 - r["bias"] ** 2, 0) ** 0.5
    colour = GREY if r["model"] in _REFERENCES else BLUE if _covers(r) else RED
    note = f"{percent(r['coverage'])}, RMSE {amount(r['rmse'], r['rmse'])}"
    return Row(
        r["model"], [Mark(r["bias"], [r["bias"] - spread, r["bias"] + spread], colour)], note
    )


def sheet(summary: Json) -> Sheet:
    settings, results = summary["settings"], summary["results"]
    main = [r for r in results if r["estimator"] in ("aipw", "unadjusted")]
    misses = {
        m: [r["scenario"] for r in main if r["model"] == m and not _covers(r)]
        for m in settings["model"]
    }
    best = min(misses, key=lambda model: len(misses[model]))
    total = len(settings["scenario"])
    headline = (
        f"The intervals of “{best}” held in {total - len(misses[best])} of "
        f"{count(total, 'scenario')}."
    )
    if settings["draws"] < 10:
        headline = f"{count(settings['draws'], 'draw')} cannot judge an interval. Use 20 or more."
    failed = "".join(
        f" “{model}” fell short in {series(names)}." for model, names in misses.items() if names
    )
    lead = (
        f"Each scenario simulates a known effect {count(settings['draws'], 'time')} on your "
        f"{count(summary['rows']['used'], 'text')}. Coverage is how often the 95% interval "
        "holds the truth, "
        f"and ± is the Monte Carlo error. The oracle is told the confounder.{failed}"
    )
    if judged := [
        r["trusted_and_wrong"] for r in main if r["model"] == best and r.get("trusted") is not None
    ]:
        lead += (
            f" In {percent(sum(judged) / len(judged))} of the draws, “{best}” was trusted and yet "
            "wrong by over three standard errors."
        )
    drawn = {
        f"{name}: error, coverage and RMSE": charts.forest(
            "Estimate − truth, in 95% of draws", [_row(r) for r in main if r["scenario"] == name]
        )
        for name in settings["scenario"]
    }
    headers = [
        "scenario",
        "model",
        "estimator",
        ">truth",
        ">bias",
        ">RMSE",
        ">coverage",
        ">trusted",
        ">and wrong",
    ]
    return Sheet(
        "validate",
        headline,
        lead,
        headers,
        [_cells(r) for r in results],
        drawn,
        [_cells(r) for r in main],
    )


_views = Views(sheet)
html, markdown, terminal = _views.html, _views.markdown, _views.terminal
