"""How a diagnosis is shown."""

from tellword.base.plain import Json
from tellword.report import pages, plots
from tellword.report.charts import BLUE, GREY, Mark, Row
from tellword.report.next_steps import Step, command_line, study_options
from tellword.report.terminal import Screen, line, table
from tellword.report.wording import count, percent, series, short_name

_TO_LABEL = 200
_REMEDIES = {
    "none": "Nothing",
    "threshold": "Move the threshold, by class weights",
    "mask": "Delete misleading words",
    "weights": "Weight the rows against the broken cues",
    "add": "Add the new rows",
    "mask+add": "Delete misleading words, and add the new rows",
}
_HEADERS = ["remedy", ">familiar rows", ">new rows", ">gain on new rows", ">95% interval"]
_TERMS = {
    "Accuracy": "balanced: the mean of each class's own accuracy",
    "Familiar rows": "rows like the training set's, which the model did not see",
    "Gain": "points of accuracy, on new rows that played no part in the remedy",
}


def _points(share: float, sign: str = "") -> str:
    return f"{round(100 * share, 1) + 0:{sign}.1f}".replace("-", "−")


def _span(interval: list[float], sign: str = "") -> str:
    return " to ".join(_points(end, sign) for end in interval)


def _is_own_model(settings: Json) -> bool:
    return bool(settings["model"] or settings["predictions"] or settings["fit"])


def _has_dropped(summary: Json) -> bool:
    return bool(summary["drop"] and summary["drop"]["interval"][0] > 0)


def _headline(summary: Json) -> str:
    if not (drop := summary["drop"]):
        grew = count(len(summary["causes"]), "cue or theme has", "cues or themes have")
        found = f"{grew} grown" if summary["causes"] else "No cue or theme has clearly grown"
        return f"{found} in the new rows. Without labels, we cannot tell if a model is worse there."
    model = "Your model" if _is_own_model(summary["settings"]) else "A simple model"
    familiar, new = percent(drop["familiar"], 1), percent(drop["new"], 1)
    if _has_dropped(summary):
        return f"{model} falls from {familiar} on familiar rows to {new} on the new ones."
    both = f"{model.lower()} gets {familiar} on familiar rows and {new} on the new ones."
    return (
        f"It is better on the new rows: {both}"
        if drop["interval"][1] < 0
        else f"No clear drop: {both}"
    )


def _name(cause: Json) -> str:
    return (
        "the new shares of the classes"
        if cause["kind"] == "shares"
        else f"“{cause['title'].strip('“”')[:80]}”"
    )


def _sentence(cause: Json) -> str:
    before, after, label = percent(cause["before"]), percent(cause["after"]), f"“{cause['label']}”"
    if cause["kind"] == "shares":
        return (
            f"{label} was {before} of the training rows, and is {after} of the new ones. That "
            f"costs {_points(cause['cost'])} points of plain accuracy, and none of the balanced."
        )
    if cause["kind"] != "broken":
        return f"It is in {after} of the new rows, and was in {before} of the training rows."
    if cause["is_gone"]:
        return f"It was in {before} of the training rows of {label}, and is in {after} of the new."
    rows = count(cause["rows"], "new row")
    without = " and ".join(map(percent, cause["elsewhere"]))
    return (
        f"With it, {before} of the training rows were {label}, but {after} of {rows} are "
        f"(without it, {without})."
    )


def _cost(cause: Json, summary: Json) -> str:
    if cause["cost"] is None or cause["kind"] == "shares":
        return ""
    share = f", or {percent(cause['share_of_errors'])} of the extra errors" * _has_dropped(summary)
    return f" It costs this model about {_points(cause['cost'])} points{share}."


def _size(summary: Json) -> str:
    if not (drop := summary["drop"]):
        return ""
    change = drop["familiar"] - drop["new"]
    said = f"The drop is {_points(change)} points (95% interval {_span(drop['interval'])})."
    if not (causes := [cause for cause in summary["causes"] if cause["cost"]]):
        return said + " No cause stands out from chance." * _has_dropped(summary)
    if not _has_dropped(summary):
        return f"{said} Even so, {series(map(_name, causes[:3]))} may cost accuracy there."
    if not (causes := [cause for cause in causes if cause["share_of_errors"]]):
        return f"{said} No cue stands out from chance."
    named = series(f"{percent(c['share_of_errors'])} come with {_name(c)}" for c in causes[:3])
    rest = f" For {percent(summary['unexplained'])} we found no cause."
    return f"{said} Of the extra errors, {named}." + rest * (summary["unexplained"] >= 0.005)


def _trust(summary: Json) -> str:
    settings, drop = summary["settings"], summary["drop"]
    if not drop:
        return "Growth is tested against chance, with one error rate for all cues and themes."
    said = (
        f"Accuracy is balanced over the classes, on {count(drop['familiar_rows'], 'familiar row')} "
        f"and {count(drop['new_rows'], 'new one')} that the model did not see."
    )
    if settings["fit"]:
        return f"{said} Remedies were tried with your trainer."
    return f"{said} Remedies were tried with a simple model of words; --fit tries them with yours."


def _advice(summary: Json) -> str:
    best = next((r for r in summary["remedies"] if r["name"] == summary["recommended"]), None)
    if not best:
        hope = max(summary["remedies"], key=lambda remedy: remedy["gain"])
        if hope["interval"][0] > 0:
            return (
                f"No remedy is recommended: the best gains {_points(hope['gain'])} points on new "
                f"rows, but costs {_points(hope['cost'])} on familiar ones."
            )
        more = " With more labelled rows, a smaller gain would show." * _has_dropped(summary)
        return f"No remedy gave a clear gain on the new rows, so none is recommended.{more}"
    cost = (
        f"costs {_points(best['cost'])}" if best["cost"] > 0 else f"gains {_points(-best['cost'])}"
    )
    return (
        f"{_REMEDIES[best['name']]}: that gains {_points(best['gain'])} points on new rows "
        f"({_span(best['interval'])}), and {cost} on familiar ones."
    )


def _again(settings: Json, new: str, **options: object) -> str:
    same = study_options(settings) | {"test": settings["test"]}
    same |= {"fit": settings["fit"]} if ":" in (settings["fit"] or "") else {}
    return command_line("diagnose", [settings["data"], new], **same | options)


def _steps(summary: Json) -> list[Step]:
    settings = summary["settings"]
    if summary["to_label"]:
        sentence = (
            f"Label all {summary['to_label']:,} rows of {short_name(settings['write'])}. They were "
            "drawn at random, so skipping the hard ones would bias the drop. Then run:"
        )
        return [(sentence, _again(settings, settings["write"], out="diagnosis.html"))]
    if not summary["drop"]:
        sentence = "Draw some of the new rows for a person to label."
        return [
            (sentence, _again(settings, settings["new"], to_label=_TO_LABEL, write="to-label.csv"))
        ]
    if not settings["write"]:
        command = _again(settings, settings["new"], write="better.jsonl")
        return [(_advice(summary), command if summary["recommended"] else "")]
    if not summary["recommended"]:
        return [(f"{_advice(summary)} {short_name(settings['write'])} holds TRAIN as it is.", "")]
    used = f"Train on {short_name(settings['write'])}, with tellword_weight as the rows' weights."
    return [(f"{_advice(summary)} {used}", "")]


def _view(summary: Json) -> Json:
    settings, drop, words = summary["settings"], summary["drop"], summary["masked_words"]
    is_clear = drop and not summary["causes"] and drop["interval"][1] < 0.05
    return summary | {
        "name": f"{short_name(settings['data'])} → {short_name(settings['new'])}",
        "headline": _headline(summary),
        "tone": "bad" if _has_dropped(summary) else "good" if is_clear else "unsure",
        "size": _size(summary),
        "trust": _trust(summary),
        "steps": _steps(summary),
        "causes": [
            cause | {"sentence": _sentence(cause) + _cost(cause, summary)}
            for cause in summary["causes"]
        ],
        "deleted": f"{count(len(words), 'word')} would go: {', '.join(words[:200])}." * bool(words),
        "headers": _HEADERS,
        "cells": [
            [
                _REMEDIES[each["name"]] + " (best)" * (each["name"] == summary["recommended"]),
                percent(each["familiar"], 1),
                percent(each["new"], 1),
                *(
                    [_points(each["gain"], "+"), _span(each["interval"], "+")]
                    if any(each["interval"])
                    else ["–", ""]
                ),
            ]
            for each in summary["remedies"]
        ],
        "terms": _TERMS,
    }


def html(summary: Json) -> str:
    rows = [
        Row(
            _REMEDIES[each["name"]],
            [
                Mark(100 * each["gain"], [100 * end for end in each["interval"]], BLUE),
                Mark(
                    -100 * each["cost"], [-100 * end for end in each["cost_interval"][::-1]], GREY
                ),
            ],
            f"{_points(each['gain'], '+')} new, {_points(-each['cost'], '+')} familiar",
            each["name"] == summary["recommended"],
        )
        for each in summary["remedies"]
        if any(each["interval"])
    ]
    legend = {"new rows": BLUE, "familiar rows": GREY}
    chart = plots.forest("Change in accuracy, in points", rows, legend) if rows else ""
    return pages.page("diagnose.html", chart=chart, **_view(summary))


def markdown(summary: Json) -> str:
    return pages.render("diagnose.md", **_view(summary))


def terminal(summary: Json) -> Screen:
    view = _view(summary)
    screen: Screen = [line(view["headline"], "bold"), *map(line, filter(None, [view["size"]]))]
    screen.append(line(view["trust"], "dim"))
    for cause in view["causes"]:
        screen += [line(), line(cause["title"], "bold"), line(cause["sentence"])]
        screen += [line(f"id: {cause['id']}", "dim")] * (cause["kind"] != "shares")
    if view["cells"]:
        screen += [line(), table(_HEADERS, view["cells"])]
    for sentence, command in view["steps"]:
        screen += [line(), line(sentence, "bold"), *map(line, filter(None, [command]))]
    return screen
