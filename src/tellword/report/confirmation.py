"""How the results of `confirm` are shown."""

from tellword.report import charts
from tellword.report.charts import BLUE, GREY, RED, Mark, Row
from tellword.report.tabular import Sheet, Summary, Views
from tellword.report.wording import amount, count, span


def sheet(summary: Summary) -> Sheet:
    effects = summary["effects"]
    left = sum(e["trusted"] and e["interval"][0] > 0 for e in effects)
    headline = (
        f"{left} of {count(len(effects), 'finding')} still predict the label after adjustment."
    )
    lead = (
        f"The findings were chosen on {count(summary['chosen_on'], 'row')} and estimated on "
        "the other "
        f"{summary['estimated_on']:,}. Each figure is how much the cue's words raise the "
        "chance of its class, "
        "before and after adjusting for the rest of the text. Where the label caused the "
        "text, that is "
        "an adjusted association and no effect."
    )
    rows = [
        Row(
            e["title"],
            [
                Mark(e["unadjusted"], e["unadjusted_interval"], GREY),
                Mark(e["estimate"], e["interval"], BLUE if e["trusted"] else RED),
            ],
            e["label"][:22],
        )
        for e in effects
    ]
    legend = {"raw": GREY, "adjusted": BLUE} | (
        {} if all(e["trusted"] for e in effects) else {"not trusted": RED}
    )
    drawn = (
        {"Raw against adjusted": charts.forest("Change in the chance of the class", rows, legend)}
        if rows
        else {}
    )
    cells = [
        [
            e["title"],
            e["label"],
            e["verdict"],
            *(amount(e[key], 0.01, "+") for key in ("unadjusted", "estimate")),
            span(e["interval"][0], e["interval"][1], 0.01),
            "yes" if e["trusted"] else "no",
        ]
        for e in effects
    ]
    headers = ["finding", "favours", "verdict", ">raw", ">adjusted", ">95% interval", "trusted"]
    return Sheet(
        "confirm",
        headline if effects else "There is no finding to test.",
        lead,
        headers,
        cells,
        drawn,
    )


_views = Views(sheet)
html, markdown, terminal = _views.html, _views.markdown, _views.terminal
