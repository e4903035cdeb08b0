"""How the results of `validate` are shown."""

from dataclasses import replace

from tellword.base.plain import Json
from tellword.base.wording import amount, count, percent, sentences, series, short_name
from tellword.causal.entries import ScenarioScore
from tellword.causal.validation import ValidationResult
from tellword.options.command_line import command_line
from tellword.views.blocks import (
    Card,
    Colour,
    Forest,
    Mark,
    Page,
    Paragraph,
    Row,
    Section,
    Step,
    TableBlock,
    Terms,
)

_REFERENCES = ("unadjusted", "oracle")
_FEWEST_DRAWS, _ENOUGH_DRAWS = 10, 20
_LEGEND: dict[str, Colour] = {
    "its intervals hold": "blue",
    "they fall short": "red",
    "for reference": "grey",
}
_HEADERS = ["scenario", "model", "estimator", ">truth", ">bias", ">RMSE", ">coverage"]
_HEADERS += [">trusted", ">and wrong"]
_TERMS = {
    "Bias": "The mean of the estimate less the truth.",
    "RMSE": "The root mean squared error: how far a typical estimate is from the truth.",
    "Coverage": "How often the 95% interval holds the truth. It should be near 95%.",
    "Trusted, and wrong": "The share of draws that pass the checks, and of those that pass while "
    "over three standard errors from the truth.",
    "aipw": "The estimate that effect leads with: a model's prediction, corrected by its weighted "
    "errors. aipw_full weights by the chance of treatment, and tmle corrects in another way.",
    "q_only, plugin": "The model's prediction with no correction. They have no interval.",
    "Unadjusted, oracle": "The raw difference, and a method that is told the confounder.",
}


def page(result: ValidationResult) -> Page:
    settings, draws = result.settings, result.settings["draws"]
    main = [r for r in result.results if r["estimator"] in ("aipw", "unadjusted")]
    misses = {
        model: [r["scenario"] for r in main if r["model"] == model and not _covers(r)]
        for model in settings["model"]
    }
    best, total = min(misses, key=lambda model: len(misses[model])), len(settings["scenario"])
    own = [r for r in main if r["model"] == best]
    headline = (
        f"The intervals of “{best}” held in {total - len(misses[best])} of "
        f"{count(total, 'scenario')}."
        if draws >= _FEWEST_DRAWS
        else f"{count(draws, 'draw')} cannot judge an interval. Use {_ENOUGH_DRAWS} or more."
    )
    wrong = [share for r in own if (share := r["trusted_and_wrong"]) is not None]
    method = sentences(
        f"Each scenario simulates a known effect {count(draws, 'time')} on your "
        f"{count(result.rows['used'], 'text')}. Coverage is how often the 95% interval holds the "
        "truth, and ± is the Monte Carlo error. The oracle is told the confounder.",
        *(f"“{model}” fell short in {series(names)}." for model, names in misses.items() if names),
        wrong
        and f"In {percent(sum(wrong) / len(wrong))} of the draws, “{best}” passed its checks and "
        "was yet wrong by over three standard errors.",
    )
    charts = [
        Card(f"Scenario: {name}", [Forest("Estimate − truth, in 95% of draws", rows, _LEGEND)])
        for name in settings["scenario"]
        for rows in [[_row(r) for r in main if r["scenario"] == name]]
    ]
    table = TableBlock(_HEADERS, list(map(_cells, main)), brief=len(main))
    others = replace(table, rows=[_cells(r) for r in result.results if r not in main], brief=100)
    return Page(
        result,
        headline,
        [
            Paragraph(method),
            Section("scenarios", "Scenario by scenario", charts, is_open=True),
            Section(
                "figures",
                "All figures",
                [table, others, Terms(_TERMS)],
                brief=1,
                is_for_documents=True,
            ),
        ],
        subject=short_name(settings["data"]),
        tone="unsure" if draws < _FEWEST_DRAWS else "bad" if misses[best] else "good",
        size=_size(own, main),
        trust=(
            f"With {count(draws, 'draw')}, a coverage is known to about "
            f"±{100 * 2 * _coverage_error(draws):.0f} points. The effects are simulated, so a "
            "confounder unlike those of these scenarios could still mislead."
        ),
        steps=[_step(settings, best)],
    )


def _coverage_error(draws: int) -> float:
    """The Monte Carlo error for a method that covers in 90% of draws."""
    return float((0.09 / draws) ** 0.5)


def _covers(score: ScenarioScore) -> bool:
    return (score["coverage"] or 0) >= 0.9 - 1.5 * _coverage_error(score["draws"])


def _cells(r: ScenarioScore) -> list[str]:
    step = r["rmse"] / 3

    def with_error(value: float, error: float | None, sign: str = "") -> str:
        return amount(value, step, sign) + f" ±{amount(error, step)}" * (error is not None)

    error = r["coverage_se"]
    return [
        r["scenario"],
        r["model"],
        r["estimator"],
        amount(r["truth"], step),
        with_error(r["bias"], r["bias_se"], "+"),
        with_error(r["rmse"], r["rmse_se"]),
        "" if error is None else f"{percent(r['coverage'])} ±{100 * error:.0f}",
        *("" if own is None else percent(own) for own in (r["trusted"], r["trusted_and_wrong"])),
    ]


def _row(r: ScenarioScore) -> Row:
    spread = 1.96 * max(r["rmse"] ** 2 - r["bias"] ** 2, 0) ** 0.5
    colour: Colour = "grey" if r["model"] in _REFERENCES else "blue" if _covers(r) else "red"
    note = f"holds in {percent(r['coverage'])}; typical error {amount(r['rmse'], r['rmse'])}"
    mark = Mark(r["bias"], [r["bias"] - spread, r["bias"] + spread], colour)
    return Row(r["model"], [mark], note)


def _size(own: list[ScenarioScore], main: list[ScenarioScore]) -> str:
    worst = min(own, key=lambda r: r["coverage"] or 0)
    raw = [r for r in main if r["model"] == "unadjusted" and r["scenario"] == worst["scenario"]]
    against = "".join(f", against {amount(r['rmse'], r['rmse'])} with no adjustment" for r in raw)
    return (
        f"At worst, in “{worst['scenario']}”, its interval held the true effect in "
        f"{percent(worst['coverage'])} of the draws, where 95% is right. Its typical error there "
        f"was {amount(worst['rmse'], worst['rmse'])}{against}."
    )


def _step(settings: Json, model: str) -> Step:
    data, options = settings["data"], {"text": settings["text"], **settings.get("given", {})}
    if settings["draws"] < _ENOUGH_DRAWS:
        options |= {n: settings[n] for n in ("treatment", "confounder", "outcome", "scenario")}
        return Step("Run more draws.", command_line("validate", data, **options, draws=50))
    options |= {"outcome": "OUTCOME", "treatment": settings["treatment"] or "TREATMENT"}
    command = command_line("effect", data, **options, model=None if model == "default" else model)
    return Step("Put in your own columns, and estimate the real effect.", command)
