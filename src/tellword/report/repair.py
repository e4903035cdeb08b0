"""How a repair is shown."""

from tellword.base.plain import Json
from tellword.report import pages, repair_page
from tellword.report.terminal import Screen, line, table
from tellword.report.wording import change_of, count, percent, series

_IN_TERMINAL = 8
_WAYS = {"masked": "the masked text", "weights": "the weights", "subset": "the subset"}
_REMEDIES = {
    "delete": "deleted",
    "swap": "swapped",
    "even out": "evened out",
    "reweight": "weights only",
}


def _changes(summary: Json) -> Json:
    """Those of the way of training that the advice is about."""
    judged = summary["recommended"]["judged"]
    return next(dict(e["changes"]) for e in summary["comparison"] if e["training"] == judged)


def _has_source(summary: Json) -> bool:
    return any(story["family"] == "source" for story in summary["stories"])


def _headline(summary: Json) -> str:
    if not summary["repaired"]:
        return "Nothing to repair."
    if not (advice := summary["recommended"]):
        return f"Repaired {count(len(summary['repaired']), 'finding')}."
    use = "Train with" if advice["use"] == "weights" else "Train on"
    use = "Keep the rows marked in" if advice["use"] == "subset" else use
    gain = "it helps where the shortcuts fail"
    if advice["outcome"] == "helps" and (_changes(summary)["even_odds"]["interval"] or [0])[0] <= 0:
        gain = "it raises accuracy" + " on texts whose source does not show" * _has_source(summary)
    return {
        "helps": f"{use} {series(advice['columns'])}: {gain}.",
        "harmless": f"{use} {series(advice['columns'])}: it takes shortcuts out at little cost.",
        "costs more": "This repair cost more than it gained. Keep the data as it is.",
        "cannot tell": "We cannot tell whether this repair helps, so no column is recommended.",
    }[advice["outcome"]]


def _evidence(summary: Json) -> str:
    if not summary["repaired"] or not (advice := summary["recommended"]):
        return ""
    changes = _changes(summary)
    said = f"With {_WAYS[advice['judged']]}, accuracy changes by {change_of(changes['overall'])}"
    if _has_source(summary):
        said += " on rows whose source does not show"
    if changes["even_odds"]["change"] is not None:
        said += (
            f", and by {change_of(changes['even_odds'])} where the main shortcut misleads as often "
            "as it helps"
        )
    return said + "."


def _left(summary: Json) -> str:
    if summary["left"] is None or not summary["edited_rows"]:
        return ""
    titles = [each["title"] + " (new)" * each["is_new"] for each in summary["left"]]
    found = f"still finds: {'; '.join(titles)}" if titles else "finds no suspect"
    swapped = {story["id"] for story in summary["stories"] if story["remedy"] == "swap"}
    if any(each["id"] in swapped for each in summary["left"]):
        found += ". A swap hides which word stood in a text, but not that one did; weights do both"
    return f"The text changes in {count(summary['edited_rows'], 'row')}. An audit of it {found}."


def _view(summary: Json) -> Json:
    first = summary["comparison"][0]
    where = "test" if summary["settings"]["test"] else "held-out"
    model = "A TF-IDF model was trained" if summary["recommended"] else "The probe was retrained"
    return summary | {
        "headline": _headline(summary),
        "evidence": _evidence(summary),
        "audited": _left(summary),
        "stories": [story | {"done": _REMEDIES[story["remedy"]]} for story in summary["stories"]],
        "method": (
            f"{model} each way and scored on {count(first['all']['rows'], where + ' row')}, left "
            f"as they are. {count(first['agree']['rows'])} agree with the shortcuts and "
            f"{count(first['against']['rows'])} go against them; a narrower gap means less "
            "reliance."
        ),
    }


def html(summary: Json) -> str:
    return repair_page.html(_view(summary))


def markdown(summary: Json) -> str:
    return pages.render("repair.md", **_view(summary))


def terminal(summary: Json) -> Screen:
    view, is_dry = _view(summary), summary["settings"].get("dry_run")
    screen: Screen = [line(view["headline"], "bold")]
    screen += [line(view[key]) for key in ("evidence", "audited") if view[key]]
    for story in view["stories"][:_IN_TERMINAL]:
        done = f"{story['title']}: {story['done']}, in {count(story['rows'], 'row')}"
        screen += [line(), line(done, "bold"), line(story["why"])]
        if words := story["words"]:
            screen.append(line(f"{count(len(words), 'word')}: {', '.join(words[:12])}", "dim"))
        for edit in story["examples"][: 2 if is_dry else 0]:
            screen += [line(f"- {edit['before']}", "dim"), line(f"+ {edit['after']}", "dim")]
    if len(view["stories"]) > _IN_TERMINAL:
        screen.append(line(f"and {len(view['stories']) - _IN_TERMINAL:,} more", "dim"))
    if summary["repaired"]:
        scores = [
            (
                e["training"],
                count(e["effective_rows"]),
                *(percent(e[p]["accuracy"], 1) for p in ("all", "agree", "against")),
            )
            for e in summary["comparison"]
        ]
        headers = ["trained on", ">effective rows", ">all", ">agree", ">against"]
        screen += [line(), line(view["method"]), table(headers, scores)]
    if is_dry:
        return [*screen, line("This was a dry run: no data was written.")]
    written = (summary["settings"][key] for key in ("write", "write_test"))
    return screen + [line(f"Wrote {path}") for path in written if path]
