"""How a review is shown."""

from collections import Counter

from tellword.base.wording import count, percent, sentences, series, short_name
from tellword.reviewing.result import Review, Shown
from tellword.views.blocks import Card, Page, Section, Step, TableBlock
from tellword.views.excerpts import quote_texts
from tellword.views.follow_ups import follow_up

_IN_BRIEF, _FIRM = 5, 0.95
_REASONS = {
    "label": "The labels most in doubt",
    "conflict": "Copies whose labels differ",
    "duplicate": "Other copies",
}


def page(result: Review) -> Page:
    folds = [
        Section(reason, title, cards, is_open=is_first, brief=_IN_BRIEF * is_first)
        for reason, title in _REASONS.items()
        if (cards := [_card(each) for each in result.shown if each["reason"] == reason])
        for is_first in [result.shown[0]["reason"] == reason]
    ]
    rows = [
        [own["label"] or "no tag", own["suggested"] or "no tag", count(own["rows"])]
        for own in result.confused
    ]
    if rows:
        table = TableBlock(["labelled", "suggested", ">rows"], rows, brief=_IN_BRIEF)
        folds.append(
            Section("confused", "Which labels are confused", [table], is_open=True, brief=1)
        )
    return Page(
        result,
        _headline(result),
        folds,
        subject=short_name(result.settings["data"]),
        tone="unsure" if result.flagged or result.model["is_too_weak"] else "good",
        size=_size(result),
        trust=_trust(result),
        steps=_steps(result),
    )


def _counts(result: Review) -> list[str]:
    kinds = Counter((each["reason"], each["twin_in"] == "test") for each in result.flagged)
    other = "another with a different label"
    found = [
        (kinds["label", False], "label is in doubt", "labels are in doubt"),
        (kinds["conflict", False], f"row repeats {other}", f"rows repeat {other}"),
        (kinds["duplicate", False], "row repeats an earlier one", "rows repeat an earlier one"),
        (
            kinds["duplicate", True] + kinds["conflict", True],
            "row repeats a test row",
            "rows repeat a test row",
        ),
    ]
    return [count(number, one, several) for number, one, several in found if number]


def _headline(result: Review) -> str:
    rows = count(result.rows["used"], "item" if result.task == "choice" else "row")
    said = f"Of {rows}, {series(found)}." if (found := _counts(result)) else ""
    if result.model["is_too_weak"]:
        said = said or f"None of {rows} repeats another."
        return f"We cannot tell which labels are wrong. {said}"
    return said or f"None of {rows} stands out for a second look."


def _size(result: Review) -> str:
    rows = len({each["row"] for each in result.flagged})
    firm = sum(each["reason"] == "label" and each["score"] >= _FIRM for each in result.flagged)
    share = percent(rows / result.rows["used"], 1)
    return sentences(
        rows and f"That is {count(rows, 'row')} to look at, or {share}.",
        firm and f"The model is over {_FIRM:.0%} sure of another answer in {firm:,} of them.",
        result.spared
        and f"{count(len(result.spared), 'other')} looked wrong only through a suspect cue, and "
        "went unflagged. Keep those: rows against a shortcut teach a model to do without it.",
    )


def _trust(result: Review) -> str:
    model = result.model
    return sentences(
        f"{'Your' if result.settings['predictions'] else 'Our'} model gets "
        f"{percent(model['accuracy'], 1)} right on rows that it did not see (balanced accuracy), "
        f"where a guess gets {percent(model['chance'])}.",
        result.suspects and "That is without the help of suspect cues.",
        "It is too little to judge labels, so none is flagged."
        if model["is_too_weak"]
        else "Its own mistakes are flagged too, and more of them further down the list.",
    )


def _steps(result: Review) -> list[Step]:
    settings, steps = result.settings, list[Step]()
    same = {"predictions": settings["predictions"], "id": settings["id"]}
    if settings["write"]:
        sentence = f"Work through {short_name(settings['write'])} from the top, and stop when most"
        steps.append(Step(f"{sentence} labels turn out right. No row was changed."))
    elif result.flagged:
        sentence = "Write a sheet for a person to work through, worst first."
        steps.append(Step(sentence, follow_up("review", settings, **same, write="review.xlsx")))
    if result.model["is_too_weak"] and not (settings["predictions"] or settings["sentences"]):
        sentence = "Try sentence vectors, or give a stronger model's answers with --predictions."
        steps.append(Step(sentence, follow_up("review", settings, sentences=True)))
    return steps


def _card(each: Shown) -> Card:
    label, other = (f"“{own}”" if own else "no tag" for own in (each["label"], each["suggested"]))
    twin = f"{'test row' if each['twin_in'] == 'test' else 'row'} {each['twin']}"
    because = f", going by {series(each['words'])}" if each["words"] else ""
    title = {
        "label": f"Row {each['row']} has {label}, but looks like {other}{because}.",
        "conflict": f"Row {each['row']} has {label}, but repeats {twin}, which has {other}.",
        "duplicate": f"Row {each['row']} repeats {twin}.",
    }[each["reason"]]
    quotes = [quote_texts(each["texts"], f"row {each['row']}")]
    quotes += [quote_texts(each["twin_texts"], twin)] * bool(each["twin_texts"])
    return Card(title, quotes, brief=1)
