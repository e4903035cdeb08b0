"""How a diagnosis is shown."""

from tellword.base.plain import Json
from tellword.base.wording import (
    count,
    percent,
    point_span,
    points,
    quoted,
    sentences,
    series,
    short_name,
)
from tellword.diagnosing.causes import ErrorCause
from tellword.diagnosing.remedies import Remedy
from tellword.diagnosing.result import Diagnosis
from tellword.options.command_line import command_line, study_options
from tellword.views.blocks import (
    Block,
    Card,
    Forest,
    Page,
    Paragraph,
    Row,
    Section,
    Step,
    TableBlock,
    Terms,
    aside,
    in_points,
)
from tellword.views.excerpts import quote

_TO_LABEL = 200
_SMALL_DROP = 0.05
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


def page(result: Diagnosis) -> Page:
    settings, drop = result.settings, result.drop
    is_clear = drop and not result.causes and drop["interval"][1] < _SMALL_DROP
    cards = [_card(cause, result, place) for place, cause in enumerate(result.causes, start=1)]
    return Page(
        result,
        _headline(result),
        [*cards, _remedies(result)] if result.remedies else cards,
        subject=f"{short_name(settings['data'])} → {short_name(settings['new'])}",
        tone="bad" if _has_dropped(result) else "good" if is_clear else "unsure",
        alerts=result.failures,
        size=_size(result),
        trust=_trust(result),
        steps=[_step(result)],
    )


def _has_dropped(result: Diagnosis) -> bool:
    return bool(result.drop and result.drop["interval"][0] > 0)


def _headline(result: Diagnosis) -> str:
    if not (drop := result.drop):
        grew = count(len(result.causes), "cue or theme has", "cues or themes have")
        found = f"{grew} grown" if result.causes else "No cue or theme has clearly grown"
        return f"{found} in the new rows. Without labels, we cannot tell if a model is worse there."
    is_own = any(result.settings[name] for name in ("model", "predictions", "fit"))
    model = "Your model" if is_own else "A simple model"
    familiar, new = percent(drop["familiar"], 1), percent(drop["new"], 1)
    if _has_dropped(result):
        return f"{model} falls from {familiar} on familiar rows to {new} on the new ones."
    verdict = "It is better on the new rows" if drop["interval"][1] < 0 else "No clear drop"
    return f"{verdict}: {model.lower()} gets {familiar} on familiar rows and {new} on the new ones."


def _name(cause: ErrorCause) -> str:
    return "the new shares of the classes" if cause["kind"] == "shares" else quoted(cause["title"])


def _size(result: Diagnosis) -> str:
    if not (drop := result.drop):
        return ""
    change, span = points(drop["familiar"] - drop["new"]), point_span(drop["interval"])
    said = f"The drop is {change} points (95% interval {span})."
    if not (causes := [cause for cause in result.causes if cause["cost"]]):
        return said + " No cause stands out from chance." * _has_dropped(result)
    if not _has_dropped(result):
        return f"{said} Even so, {series(map(_name, causes[:3]))} may cost accuracy there."
    if not (causes := [cause for cause in causes if cause["share_of_errors"]]):
        return f"{said} No cue stands out from chance."
    named = series(f"{percent(c['share_of_errors'])} come with {_name(c)}" for c in causes[:3])
    rest = f" For {percent(result.unexplained)} we found no cause."
    return f"{said} Of the extra errors, {named}." + rest * ((result.unexplained or 0) >= 0.005)


def _trust(result: Diagnosis) -> str:
    if not (drop := result.drop):
        return "Growth is tested against chance, with one error rate for all cues and themes."
    own = "a simple model of words; --fit tries them with yours"
    return (
        f"Accuracy is balanced over the classes, on {count(drop['familiar_rows'], 'familiar row')} "
        f"and {count(drop['new_rows'], 'new one')} that the model did not see. Remedies were "
        f"tried with {'your trainer' if result.settings['fit'] else own}."
    )


def _advice(result: Diagnosis) -> str:
    if best := next((r for r in result.remedies if r["name"] == result.recommended), None):
        cost = f"{'costs' if best['cost'] > 0 else 'gains'} {points(abs(best['cost']))}"
        return (
            f"{_REMEDIES[best['name']]}: that gains {points(best['gain'])} points on new rows "
            f"({point_span(best['interval'])}), and {cost} on familiar ones."
        )
    hope = max(result.remedies, key=lambda remedy: remedy["gain"])
    if hope["interval"][0] > 0:
        return (
            f"No remedy is recommended: the best gains {points(hope['gain'])} points on new "
            f"rows, but costs {points(hope['cost'])} on familiar ones."
        )
    more = " With more labelled rows, a smaller gain would show." * _has_dropped(result)
    return f"No remedy gave a clear gain on the new rows, so none is recommended.{more}"


def _again(settings: Json, new: str, **options: object) -> str:
    same = study_options(settings) | {"test": settings["test"]}
    same |= {"fit": settings["fit"]} if ":" in (settings["fit"] or "") else {}
    return command_line("diagnose", [settings["data"], new], **same | options)


def _step(result: Diagnosis) -> Step:
    settings, written = result.settings, short_name(result.settings["write"] or "")
    if result.to_label:
        return Step(
            f"Label all {result.to_label:,} rows of {written}. They were drawn at random, so "
            "skipping the hard ones would bias the drop. Then run:",
            _again(settings, settings["write"], out="diagnosis.html"),
        )
    if not result.drop:
        command = _again(settings, settings["new"], to_label=_TO_LABEL, write="to-label.csv")
        return Step("Draw some of the new rows for a person to label.", command)
    if not written:
        command = _again(settings, settings["new"], write="better.jsonl")
        return Step(_advice(result), command if result.recommended else "")
    if not result.recommended:
        return Step(f"{_advice(result)} {written} holds TRAIN as it is.")
    return Step(f"{_advice(result)} Train on {written}, with tellword_weight as the rows' weights.")


def _what_happened(cause: ErrorCause) -> str:
    before, after, label = percent(cause["before"]), percent(cause["after"]), f"“{cause['label']}”"
    if cause["kind"] == "shares":
        return (
            f"{label} was {before} of the training rows, and is {after} of the new ones. That "
            f"costs {points(cause['cost'])} points of plain accuracy, and none of the balanced."
        )
    if cause["kind"] != "broken":
        return f"It is in {after} of the new rows, and was in {before} of the training rows."
    if cause["is_gone"]:
        return f"It was in {before} of the training rows of {label}, and is in {after} of the new."
    without = " and ".join(map(percent, cause["elsewhere"] or []))
    return (
        f"With it, {before} of the training rows were {label}, but {after} of "
        f"{count(cause['rows'], 'new row')} are (without it, {without})."
    )


def _card(cause: ErrorCause, result: Diagnosis, place: int) -> Card:
    is_cue = cause["kind"] != "shares"
    share = f", or {percent(cause['share_of_errors'])} of the extra errors" * _has_dropped(result)
    said = sentences(
        _what_happened(cause),
        is_cue
        and cause["cost"] is not None
        and f"It costs this model about {points(cause['cost'])} points{share}.",
    )
    blocks: list[Block] = [
        Paragraph(said),
        aside(f"For --finding: {cause['id']}" * is_cue),
        *(quote(excerpt, "training row") for excerpt in cause["familiar_examples"][:1]),
        *(quote(excerpt, "new row") for excerpt in cause["new_examples"]),
    ]
    return Card(
        cause["title"],
        blocks,
        badge="gone" if cause["is_gone"] else cause["kind"],
        tone="bad" if cause["share_of_errors"] else "unsure",
        id=f"cause-{place}",
        brief=2,
    )


def _remedies(result: Diagnosis) -> Section:
    def cells(each: Remedy) -> list[str]:
        name = _REMEDIES[each["name"]] + " (best)" * (each["name"] == result.recommended)
        gain = [points(each["gain"], "+"), point_span(each["interval"], "+")]
        scores = percent(each["familiar"], 1), percent(each["new"], 1)
        return [name, *scores, *(gain if any(each["interval"]) else ["–", ""])]

    rows = [
        Row(
            _REMEDIES[each["name"]],
            [
                in_points(each["gain"], each["interval"]),
                in_points(-each["cost"], [-end for end in each["cost_interval"]], "grey"),
            ],
            f"{points(each['gain'], '+')} new, {points(-each['cost'], '+')} familiar",
            each["name"] == result.recommended,
        )
        for each in result.remedies
        if any(each["interval"])
    ]
    words = result.masked_words
    blocks: list[Block] = [
        Forest(
            "Change in accuracy, in points", rows, {"new rows": "blue", "familiar rows": "grey"}
        ),
        TableBlock(_HEADERS, list(map(cells, result.remedies))),
        Terms(_TERMS),
        aside(f"{count(len(words), 'word')} would go: {', '.join(words[:200])}." * bool(words)),
    ]
    return Section("remedies", "The remedies that were tried", blocks, is_open=True, brief=2)
