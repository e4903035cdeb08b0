"""How a review is shown."""

from collections import Counter

from tellword.base.plain import Json
from tellword.report import pages
from tellword.report.next_steps import Step, follow_up
from tellword.report.terminal import Screen, line, table
from tellword.report.wording import count, percent, series, short_name

_IN_TERMINAL, _FIRM = 5, 0.95
_HEADERS = ["labelled", "suggested", ">rows"]


def _counts(summary: Json) -> list[str]:
    kinds = Counter((each["reason"], each["twin_in"] == "test") for each in summary["flagged"])
    found = {
        ("label is in doubt", "labels are in doubt"): kinds["label", False],
        (
            "row repeats another with a different label",
            "rows repeat another with a different label",
        ): kinds["conflict", False],
        ("row repeats an earlier one", "rows repeat an earlier one"): kinds["duplicate", False],
        ("row repeats a test row", "rows repeat a test row"): kinds["duplicate", True]
        + kinds["conflict", True],
    }
    return [count(number, *words) for words, number in found.items() if number]


def _headline(summary: Json) -> str:
    rows = count(summary["rows"]["used"], "item" if summary["task"] == "choice" else "row")
    said = f"Of {rows}, {series(found)}." if (found := _counts(summary)) else ""
    if summary["model"]["is_too_weak"]:
        return (
            f"We cannot tell which labels are wrong. {said or f'None of {rows} repeats another.'}"
        )
    return said or f"None of {rows} stands out for a second look."


def _size(summary: Json) -> str:
    rows = len({each["row"] for each in summary["flagged"]})
    share = percent(rows / summary["rows"]["used"], 1)
    said = f"That is {count(rows, 'row')} to look at, or {share}." * bool(rows)
    if firm := sum(f["reason"] == "label" and f["score"] >= _FIRM for f in summary["flagged"]):
        said += f" The model is over {_FIRM:.0%} sure of another answer in {firm:,} of them."
    if spared := len(summary["spared"]):
        said += (
            f" {count(spared, 'other')} looked wrong only through a suspect cue, and went "
            "unflagged. Keep those: rows against a shortcut teach a model to do without it."
        )
    return said


def _trust(summary: Json) -> str:
    model, is_own = summary["model"], summary["settings"]["predictions"]
    said = (
        f"{'Your' if is_own else 'Our'} model gets {percent(model['accuracy'], 1)} right on rows "
        f"that it did not see (balanced accuracy), where a guess gets {percent(model['chance'])}."
    ) + " That is without the help of suspect cues." * bool(summary["suspects"])
    if model["is_too_weak"]:
        return f"{said} It is too little to judge labels, so none is flagged."
    return f"{said} Its own mistakes are flagged too, and more of them further down the list."


def _steps(summary: Json) -> list[Step]:
    settings, steps = summary["settings"], list[Step]()
    same = {"predictions": settings["predictions"], "id": settings["id"]}
    if settings["write"]:
        sentence = f"Work through {short_name(settings['write'])} from the top, and stop when most"
        steps.append((f"{sentence} labels turn out right. No row was changed.", ""))
    elif summary["flagged"]:
        sentence = "Write a sheet for a person to work through, worst first."
        steps.append((sentence, follow_up("review", settings, **same, write="review.xlsx")))
    if summary["model"]["is_too_weak"] and not (settings["predictions"] or settings["sentences"]):
        sentence = "Try sentence vectors, or give a stronger model's answers with --predictions."
        steps.append((sentence, follow_up("review", settings, sentences=True)))
    return steps


def _sentence(each: Json) -> str:
    label, suggested = (
        f"“{each[key]}”" if each[key] else "no tag" for key in ("label", "suggested")
    )
    if each["reason"] == "label":
        because = f", going by {series(each['words'])}" if each["words"] else ""
        return f"Row {each['row']} has {label}, but looks like {suggested}{because}."
    twin = f"{'test row' if each['twin_in'] == 'test' else 'row'} {each['twin']}"
    if each["reason"] == "conflict":
        return f"Row {each['row']} has {label}, but repeats {twin}, which has {suggested}."
    return f"Row {each['row']} repeats {twin}."


def _view(summary: Json) -> Json:
    is_clear = not (summary["flagged"] or summary["model"]["is_too_weak"])
    return {
        "name": short_name(summary["settings"]["data"]),
        "headline": _headline(summary),
        "tone": "good" if is_clear else "unsure",
        "size": _size(summary),
        "trust": _trust(summary),
        "steps": _steps(summary),
        "shown": [each | {"sentence": _sentence(each)} for each in summary["shown"]],
        "headers": _HEADERS,
        "cells": [
            [own["label"] or "no tag", own["suggested"] or "no tag", f"{own['rows']:,}"]
            for own in summary["confused"]
        ],
    }


def html(summary: Json) -> str:
    return pages.page("review.html", **summary | _view(summary))


def markdown(summary: Json) -> str:
    return pages.render("review.md", **summary | _view(summary))


def terminal(summary: Json) -> Screen:
    view = _view(summary)
    screen: Screen = [
        line(view["headline"], "bold"),
        *map(line, filter(None, [view["size"]])),
        line(view["trust"], "dim"),
    ]
    for each in view["shown"][:_IN_TERMINAL]:
        screen += [line(), line(each["sentence"])]
        screen += [line("".join(text["parts"]), "dim") for text in each["texts"]]
    if view["cells"]:
        screen += [line(), table(_HEADERS, view["cells"][:_IN_TERMINAL])]
    for sentence, command in view["steps"]:
        screen += [line(), line(sentence, "bold"), *map(line, filter(None, [command]))]
    return screen
