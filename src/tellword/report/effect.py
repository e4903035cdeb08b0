"""How an effect is shown."""

from typing import Any

from tellword.base.plain import Json
from tellword.report import charts, effect_checks, pages
from tellword.report import effect_prose as prose
from tellword.report.charts import BLUE, GREY, RED, Mark, Row
from tellword.report.effect_prose import methods
from tellword.report.terminal import Screen, line, table
from tellword.report.wording import amount, latex_text, span

_TOPICS_DRAWN = 12
ESTIMATORS = {
    "q_only": "Q-only",
    "plugin": "Plug-in",
    "aipw_full": "AIPW, full propensity",
    "tmle": "TMLE",
}


def terms(summary: Json) -> list[Json]:
    def term(
        name: str, kind: str, value: float | None, bounds: Any, se: float | None = None
    ) -> Json:
        low, high = bounds or (None, None)
        return {"term": name, "kind": kind, "estimate": value, "se": se, "low": low, "high": high}

    def of(name: str, kind: str, entry: Json) -> Json:
        return term(name, kind, entry["estimate"], entry["interval"], entry["se"])

    found = [
        term("Unadjusted", "raw", summary["unadjusted"], summary["unadjusted_interval"]),
        of(f"Adjusted {summary['estimand'].upper()}", "main", summary),
    ]
    if noisy := summary["if_noisy"]:
        found.append(
            term("If the text is a noisy measure", "further", noisy["estimate"], noisy["interval"])
        )
    is_plain = summary["settings"]["weighting"] == "propensity"
    for key, name in ESTIMATORS.items():
        if summary["estimates"][key] is not None and not (is_plain and key == "aipw_full"):
            found.append(
                term(name, "check", summary["estimates"][key], summary["intervals"].get(key))
            )
    for key, name in {
        "indirect": "Indirect effect",
        "total": "Total effect",
        "placebo": "Placebo",
    }.items():
        found += [of(name, "further", summary[key])] if summary[key] else []
    if other := summary["alternative"]:
        found.append(
            of(f"{'With' if other['reads_text'] else 'Without'} the whole text", "further", other)
        )
    for group in (summary["subgroups"] or {}).get("groups", []):
        found.append(of(f"{summary['settings']['by']}: {group['name']}", "further", group))
    return found


def _cells(summary: Json) -> list[tuple[str, str, str]]:
    se = summary["se"]
    return [
        (t["term"], amount(t["estimate"], se), span(t["low"], t["high"], se))
        for t in terms(summary)
    ]


def figures(summary: Json) -> dict[str, str]:
    colours = {
        "raw": GREY,
        "main": BLUE if summary["trusted"] else RED,
        "check": GREY,
        "further": BLUE,
    }
    rows = [
        Row(
            t["term"],
            [
                Mark(
                    t["estimate"],
                    None if t["low"] is None else [t["low"], t["high"]],
                    colours[t["kind"]],
                )
            ],
            amount(t["estimate"], summary["se"], "+"),
            t["kind"] == "main",
        )
        for t in terms(summary)
        if t["estimate"] is not None
    ]
    bars, levels = summary["overlap"]["histogram"], summary["levels"]
    names = [f"treated: {levels['treated']}", f"controls: {levels['control']}"]
    drawn = {
        "estimates": charts.forest(f"Change in {summary['settings']['outcome']}", rows),
        "overlap": charts.mirrored_histogram(
            "Predicted chance of treatment", bars["treated"], bars["controls"], names
        ),
    }
    for key in ("confounders", "balance"):
        rows = [
            Row(
                e["name"],
                [Mark(e["before"], colour=GREY), Mark(e["after"])],
                f"{amount(e['before'], 0.1)} → {amount(e['after'], 0.1)}",
            )
            for e in summary[key][:60]
        ]
        if rows:
            drawn[key] = charts.forest(
                "Standardised gap, treated − controls",
                rows,
                {"before": GREY, "after weighting": BLUE},
            )
    if summary["topics"]:
        rows = [
            Row(
                ", ".join(topic["words"][:4]),
                [Mark(topic["with_treatment"], colour=GREY), Mark(topic["with_outcome"])],
                ", ".join(amount(topic[k], 0.1, "+") for k in ("with_treatment", "with_outcome")),
            )
            for topic in summary["topics"][:_TOPICS_DRAWN]
        ]
        legend = {"with the treatment": GREY, "with the outcome": BLUE}
        drawn["topics"] = charts.forest("Correlation of a topic's share", rows, legend)
    return drawn


def _view(summary: Json) -> Json:
    names = ("headline", "answer", "assumptions", "further", "methods")
    return (
        summary
        | {name: getattr(prose, name)(summary) for name in names}
        | {"bearable": prose.sensitivity(summary), "checked": effect_checks.checked(summary)}
        | {"blind_spots": effect_checks.blind_spots(summary)}
    )


def html(summary: Json) -> str:
    return pages.page("effect.html", figures=figures(summary), **_view(summary))


def markdown(summary: Json) -> str:
    return pages.render("effect.md", cells=_cells(summary), **_view(summary))


def latex(summary: Json) -> str:
    rows = [" & ".join(map(latex_text, cells)) + r" \\" for cells in _cells(summary)]
    head = [r"\begin{tabular}{lrr}", r"\hline", r"Term & Estimate & 95\% interval \\", r"\hline"]
    notes = [f"% Not trusted: {latex_text(doubt)}" for doubt in summary["doubts"]]
    return "\n".join([*notes, *head, *rows, r"\hline", r"\end{tabular}", ""])


def terminal(summary: Json) -> Screen:
    view = _view(summary)
    screen: Screen = [
        line(view["headline"], "bold" if summary["trusted"] else "bold red"),
        line(view["answer"]),
        line(),
    ]
    screen += [table(["", ">estimate", ">95% interval"], _cells(summary)), line()]
    if confounders := summary["confounders"][:3]:
        screen.append(
            line(
                "Concepts that confound: " + "; ".join(entry["name"] for entry in confounders) + "."
            )
        )
    if summary["topics"]:
        names = (", ".join(topic["words"][:4]) for topic in summary["topics"][:3])
        screen.append(line(f"Topics most tied to treatment and outcome: {'; '.join(names)}."))
    return [
        *screen,
        *map(line, view["further"]),
        line(f"{view['checked']} {view['blind_spots']}".strip()),
        line(f"{view['assumptions']} {view['bearable']}", "dim"),
    ]


__all__ = ["figures", "html", "latex", "markdown", "methods", "terminal", "terms"]
