"""How a challenge is shown."""

from tellword.base.plain import Json
from tellword.report import charts, pages
from tellword.report.charts import BLUE, GREY, RED, Mark, Row
from tellword.report.terminal import Screen, line, table
from tellword.report.wording import count, percent, series

_WORST, _IN_TERMINAL, _IN_CHART = 3, 8, 20
_COLOURS = {"relies": RED, "cannot tell": GREY, "little or none": BLUE}
_EDITS = {
    "insert": "Inserted in a text, it raises",
    "delete": "Where it stands in a text, it raises",
    "swap": "Against others of its family, it raises",
}


def _points(share: float) -> str:
    return f"{round(100 * share, 1) + 0:+.1f}"


def _headline(summary: Json) -> str:
    results = summary["results"]
    if summary["settings"]["write"]:
        return f"Wrote {count(summary['texts'], 'edited text')} for your model to score."
    if not results:
        return "Nothing was tested. Name cues with --words or --finding."
    tested = f"{count(len(results), 'cue')} tested"
    if relied := [result["title"] for result in results if result["relies"]]:
        worst = series(f"“{title[:60]}”" for title in relied[:_WORST])
        joint = ", most of all on" if len(relied) > _WORST else ":"
        return f"The model relies on {len(relied)} of the {tested}{joint} {worst}."
    if unsure := sum(result["verdict"] == "cannot tell" for result in results):
        return f"No reliance was shown, but for {unsure} of the {tested} we cannot tell."
    return f"The model relies little or not at all on the {tested}."


def _lead(summary: Json) -> str:
    if summary["settings"]["write"]:
        return (
            "Add each class's probability in a column of its name, or the predicted class in a "
            "column called prediction. Then run this command again, with --scored in place of "
            "--write."
        )
    return (
        "A shift is how many points a cue adds to its class's probability, beyond a control edit "
        f"of the same shape. Reliance needs at least {100 * summary['settings']['min_shift']:g} "
        "points, and significance after allowing for every test. The model answered "
        f"{count(summary['texts'], 'text')}."
    )


def _sentence(result: Json) -> str:
    low, high = (f"{100 * end:.1f}" for end in result["interval"])
    caveat = " Such an edit can also change the right answer." * (result["family"] == "one-field")
    return (
        f"{_EDITS[result['edit']]} “{result['label']}” by {100 * result['shift']:.1f} points "
        f"({low} to {high}), and flips {percent(result['flips'])} of predictions.{caveat}"
    )


def _view(summary: Json) -> Json:
    results = summary["results"]
    return summary | {
        "headline": _headline(summary),
        "lead": _lead(summary),
        "worst": [each | {"sentence": _sentence(each)} for each in results if each["relies"]][
            :_WORST
        ],
        "headers": ["cue", "favours", "edit", ">shift", ">95% interval", ">flips", "reliance"],
        "cells": [
            [
                each["title"] + f" in {each['field']}" * (len(summary["settings"]["text"]) > 1),
                each["label"],
                each["edit"],
                _points(each["shift"]),
                " to ".join(map(_points, each["interval"])),
                percent(each["flips"]),
                each["verdict"],
            ]
            for each in results
        ],
    }


def html(summary: Json) -> str:
    rows = [
        Row(
            each["title"],
            [Mark(100 * each["shift"], [100 * end for end in each["interval"]], colour)],
            each["label"][:22],
        )
        for each in summary["results"][:_IN_CHART]
        for colour in [_COLOURS[each["verdict"]]]
    ]
    chart = charts.forest("Shift, in points of probability", rows, _COLOURS) if rows else ""
    return pages.page("challenge.html", chart=chart, **_view(summary))


def markdown(summary: Json) -> str:
    return pages.render("challenge.md", **_view(summary))


def terminal(summary: Json) -> Screen:
    view = _view(summary)
    screen: Screen = [line(view["headline"], "bold"), line(view["lead"], "dim")]
    for each in view["worst"]:
        screen += [line(), line(each["title"], "bold"), line(each["sentence"])]
        for example in each["examples"][:1]:
            chances = (percent(chance).rjust(4) for chance in example["probabilities"])
            texts = example["with_cue"], example["without"]
            screen += [line(f"{p}  {text}", "dim") for p, text in zip(chances, texts, strict=True)]
    if cells := view["cells"]:
        screen += [line(), table(view["headers"], cells[:_IN_TERMINAL])]
    if len(cells) > _IN_TERMINAL:
        screen.append(line(f"and {len(cells) - _IN_TERMINAL:,} more; --out shows all", "dim"))
    return screen
