"""How a challenge is shown."""

import re

from tellword.base.plain import Json
from tellword.report import pages, plots
from tellword.report.charts import BLUE, GREY, RED, Mark, Row
from tellword.report.next_steps import Step, follow_up, repaired_name
from tellword.report.terminal import Screen, line, table
from tellword.report.wording import count, percent, series

_WORST, _IN_TERMINAL, _IN_CHART = 3, 8, 20
_COLOURS = {"relies": RED, "cannot tell": GREY, "little or none": BLUE}
_EDITS = {
    "insert": "Inserted in a text, it raises",
    "delete": "Where it stands in a text, it raises",
    "swap": "Against others of its family, it raises",
    "prepend": "Put before a text, it raises",
    "append": "Put after a text, it raises",
    "pad": "Changed by padding the text, it raises",
    "repeat": "Changed by repeating the text, it raises",
    "share": "Changed by adding words, it raises",
    "unshare": "Changed by deleting words, it raises",
    "mismatch": "Even beside the rest of another row, it raises",
}
_TERMS = {
    "Cue": "some words, or a habit of style, that go with one class in the data",
    "Shift": "how many points the cue adds to the model's probability of that class",
    "95% interval": "the range in which the shift on other such texts is likely to lie",
    "Flips": "the share of texts in which the edit changes the model's answer",
    "Turns wrong": "the share of one class's right answers that the cue makes wrong",
}


def _points(share: float) -> str:
    return f"{round(100 * share, 1) + 0:+.1f}"


def _quoted(title: str) -> str:
    return f"“{title.strip('“”')[:60]}”"


def _is_choice(summary: Json) -> bool:
    return bool(summary["settings"].get("choice"))


def _target(result: Json, summary: Json) -> str:
    """What a shift is a shift of."""
    if _is_choice(summary):
        return f"an answer's chance of {'winning' if result['label'] == 'chosen' else 'losing'}"
    return f"the probability of “{result['label']}”"


def _headline(summary: Json) -> str:
    results = summary["results"]
    if summary["settings"]["write"]:
        return f"Wrote {count(summary['texts'], 'edited text')} for your model to score."
    if not results:
        return "Nothing was tested. Name cues with --words, --phrase or --finding."
    tested, left = f"{count(len(results), 'cue')} tested", len(summary["untested"])
    rest = f" {count(left, 'other')} could not be tested." * bool(left)
    if relied := [result["title"] for result in results if result["relies"]]:
        worst = series(map(_quoted, relied[:_WORST]))
        joint = ", most of all on" if len(relied) > _WORST else ":"
        return f"The model relies on {len(relied)} of the {tested}{joint} {worst}.{rest}"
    if unsure := sum(result["verdict"] == "cannot tell" for result in results):
        return f"No reliance was shown, but for {unsure} of the {tested} we cannot tell.{rest}"
    named = series(_quoted(result["title"]) for result in results[:_WORST])
    joint = ", such as" if len(results) > _WORST else ":"
    return f"The model relies little or not at all on the {tested}{joint} {named}.{rest}"


def _lead(summary: Json) -> str:
    if summary["settings"]["write"]:
        added = (
            "each answer's score in a column called score"
            if _is_choice(summary)
            else "each class's probability in a column of its name, or the predicted class in a "
            "column called prediction"
        )
        return f"Add {added}. Then run this command again, with --scored in place of --write."
    return f"{_size(summary)} {_trust(summary)}".strip()


def _worst_class(result: Json) -> Json | None:
    return next((own for own in result.get("turned_wrong", []) if own["share"]), None)


def _sentence(result: Json, summary: Json) -> str:
    low, high = (f"{100 * end:.1f}" for end in result["interval"])
    cost = f"flips {percent(result['flips'])} of predictions."
    if worst := _worst_class(result):
        cost = f"turns {percent(worst['share'])} of the right answers on “{worst['label']}” wrong."
    may_be_right = result["family"] == "one-field" or result["edit"] in ("share", "unshare")
    return (
        f"{_EDITS[result['edit']]} {_target(result, summary)} by {100 * result['shift']:.1f} "
        f"points ({low} to {high}), and {cost}"
    ) + " Such an edit can also change the right answer." * may_be_right


def _size(summary: Json) -> str:
    if not (accuracy := summary["accuracy"]):
        return ""
    rows, as_is = count(accuracy["rows"], "row"), percent(accuracy["as_is"], 1)
    said = f"On {rows} as they are, the model gets {as_is}"
    if not accuracy["cues"]:
        return f"{said} right (balanced accuracy)."
    low, high = (_points(-end) for end in reversed(accuracy["interval"]))
    return (
        f"{said} right (balanced accuracy). With {count(len(accuracy['cues']), 'cue')} evened out "
        f"it gets {percent(accuracy['evened'], 1)}, and with each row given another class's, "
        f"{percent(accuracy['crossed'], 1)} (a change of {low} to {high} points)."
    )


def _trust(summary: Json) -> str:
    if not (results := summary["results"]):
        return ""
    said = (
        f"The model answered {count(summary['texts'], 'real text')}, edited to have a cue or to "
        "lack it. A cue counts if it moves the model clearly more than ordinary words do in its "
        "place. Nothing is known of cues that were not tested."
    )
    if unseen := sum(edit.get("unseen", 0) for result in results for edit in result["edits"]):
        said += f" {count(unseen, 'edit')} lay beyond what the model reads, and did not count."
    return said


def _steps(summary: Json) -> list[Step]:
    settings, results = summary["settings"], summary["results"]
    if settings["write"]:
        return [(_lead(summary), "")]
    if relied := [result for result in results if result["relies"]]:
        # An identity term, or a word that the user named, belongs to no finding.
        loose = [
            each for each in relied if each["id"].startswith(("identity:", "words", "phrase:"))
        ]
        words = [word for each in loose for word in each["words"] if word.isalnum()]
        ids = [each["id"] for each in relied if each not in loose]
        named = {"finding": ids, "words": ",".join(words), "write": repaired_name(settings)}
        # These are no findings, whatever their column or direction. A plain repair balances them.
        if any(re.fullmatch(r"(padding|length|overlap)([:@].*)?", name) for name in ids):
            named = {"write": repaired_name(settings)}
        sentence = "Take these cues out of a copy of the data. Then retrain, and challenge again."
        return [(sentence, follow_up("repair", settings, **named, out="repair.html"))]
    sentence = "See which other cues the data has, and name any with --finding."
    if any(own["verdict"] == "cannot tell" and not own.get("is_ordinary") for own in results):
        sentence = f"To be surer, run this again with --pairs {4 * settings['pairs']}. {sentence}"
    return [(sentence, follow_up("audit", settings, out="audit.html"))]


def _tone(summary: Json) -> str:
    verdicts = {result["verdict"] for result in summary["results"]}
    is_clear = verdicts == {"little or none"} and not summary["untested"]
    return "bad" if "relies" in verdicts else "good" if is_clear else "unsure"


def _view(summary: Json) -> Json:
    results = summary["results"]
    told = [each | {"sentence": _sentence(each, summary)} for each in results]
    return summary | {
        "headline": _headline(summary),
        "lead": _lead(summary),
        "worst": [each for each in told if each["relies"]][:_WORST],
        "told": told,
        "headers": [
            "cue",
            "favours",
            "edit",
            ">shift",
            ">95% interval",
            ">flips",
            "turns wrong",
            "reliance",
        ],
        "cells": [
            [
                each["title"] + f" in {each['field']}" * (len(summary["settings"]["text"]) > 1),
                each["label"],
                each["edit"],
                _points(each["shift"]),
                " to ".join(map(_points, each["interval"])),
                percent(each["flips"]),
                f"{percent(own['share'])} of {own['label']}" if (own := _worst_class(each)) else "",
                each["verdict"] + ": ordinary words move it too" * each.get("is_ordinary", False),
            ]
            for each in results
        ],
    }


def html(summary: Json) -> str:
    rows = [
        Row(
            each["title"],
            [Mark(100 * each["shift"], [100 * end for end in each["interval"]], colour)],
            f"{_points(each['shift'])} for {each['label'][:60]}",
        )
        for each in summary["results"][:_IN_CHART]
        for colour in [_COLOURS[each["verdict"]]]
    ]
    return pages.page(
        "challenge.html",
        chart=plots.forest("Shift, in points of probability", rows, _COLOURS) if rows else "",
        charted=len(rows),
        tone=_tone(summary),
        size=_size(summary),
        trust=_trust(summary),
        steps=_steps(summary),
        terms=_TERMS,
        **_view(summary),
    )


def markdown(summary: Json) -> str:
    return pages.render("challenge.md", **_view(summary))


def terminal(summary: Json) -> Screen:
    view = _view(summary)
    screen: Screen = [line(view["headline"], "bold"), line(view["lead"])]
    for each in view["worst"]:
        screen += [line(), line(each["title"], "bold"), line(each["sentence"])]
        for example in each["examples"][:1]:
            chances = (percent(chance).rjust(4) for chance in example["probabilities"])
            texts = example["with_cue"], example["without"]
            screen += [line(f"{p}  {text}", "dim") for p, text in zip(chances, texts, strict=True)]
    if cells := view["cells"]:
        narrow = [[own[at] for at in (0, 1, 3, 4, 6, 7)] for own in (view["headers"], *cells)]
        screen += [line(), table(narrow[0], narrow[1 : _IN_TERMINAL + 1])]
    if len(cells) > _IN_TERMINAL:
        screen.append(line(f"and {len(cells) - _IN_TERMINAL:,} more; --out shows all", "dim"))
    return screen
