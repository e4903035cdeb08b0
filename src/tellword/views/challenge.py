"""How a challenge is shown."""

import re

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
from tellword.challenging.result import ChallengeResult
from tellword.challenging.shifts import Reliance, TurnedWrong
from tellword.views.blocks import (
    Block,
    Card,
    Colour,
    Forest,
    Page,
    Paragraph,
    Row,
    Section,
    Step,
    TableBlock,
    Terms,
    Tone,
    Versions,
    in_points,
)
from tellword.views.follow_ups import follow_up, repaired_name

_WORST, _IN_BRIEF, _IN_CHART, _MOST_CARDS = 3, 8, 20, 200
_COLOURS: dict[str, Colour] = {"relies": "red", "cannot tell": "grey", "little or none": "blue"}
_HEADERS = [
    "cue",
    "favours",
    "edit",
    ">shift",
    ">95% interval",
    ">flips",
    "turns wrong",
    "reliance",
]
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
    "Shift": "how many points the cue adds to the model's probability of that class",
    "95% interval": "the range in which the shift on other such texts is likely to lie",
    "Flips": "the share of texts in which the edit changes the model's answer",
    "Turns wrong": "the share of one class's right answers that the cue makes wrong",
}


def page(result: ChallengeResult) -> Page:
    settings, results = result.settings, result.results
    worst = [each for each in results if each["relies"]][:_WORST]
    untested = [Paragraph(f"{each['title'][:160]}. {each['reason']}") for each in result.untested]
    blocks: list[Block] = [
        Terms({"Cue": "some words, or a habit of style, that go with one class in the data"}),
        *(_card(each, result) for each in worst),
    ]
    if results:
        rows = [_cells(each, result) for each in results]
        table = TableBlock(_HEADERS, rows, brief=_IN_BRIEF, wide=("edit", ">flips"))
        others = [_card(each, result) for each in results if each not in worst][:_MOST_CARDS]
        blocks += [
            Section(
                "shifts", "How far each cue moves the model", [_chart(result)], is_open=not worst
            ),
            Section(
                "cues", "Every cue", [table, Terms(_TERMS)], hint=count(len(rows), "cue"), brief=1
            ),
            Section("edits", "An edit of each other cue", others),
        ]
    return Page(
        result,
        _headline(result),
        [*blocks, Section("untested", "Not tested", untested, hint=count(len(untested), "cue"))],
        subject=" · ".join(filter(None, [short_name(settings["data"]), settings["model"]])),
        tone=_tone(result),
        size=_size(result),
        trust=_trust(result),
        steps=[_step(result)],
    )


def _title(cue: Reliance, result: ChallengeResult) -> str:
    return cue["title"] + f" in {cue['field']}" * (len(result.settings["text"]) > 1)


def _headline(result: ChallengeResult) -> str:
    results, left = result.results, len(result.untested)
    if result.settings["write"]:
        return f"Wrote {count(result.texts, 'edited text')} for your model to score."
    if not results:
        return "Nothing was tested. Name cues with --words, --phrase or --finding."

    def named(cues: list[Reliance]) -> str:
        return series(quoted(_title(cue, result), 60) for cue in cues[:_WORST])

    tested = f"{count(len(results), 'cue')} tested"
    rest = f" {count(left, 'other')} could not be tested." * bool(left)
    if relied := [each for each in results if each["relies"]]:
        joint = ", most of all on" if len(relied) > _WORST else ":"
        return f"The model relies on {len(relied)} of the {tested}{joint} {named(relied)}.{rest}"
    if unsure := sum(each["verdict"] == "cannot tell" for each in results):
        return f"No reliance was shown, but for {unsure} of the {tested} we cannot tell.{rest}"
    joint = ", such as" if len(results) > _WORST else ":"
    return f"The model relies little or not at all on the {tested}{joint} {named(results)}.{rest}"


def _tone(result: ChallengeResult) -> Tone:
    verdicts = {each["verdict"] for each in result.results}
    is_clear = verdicts == {"little or none"} and not result.untested
    return "bad" if "relies" in verdicts else "good" if is_clear else "unsure"


def _size(result: ChallengeResult) -> str:
    if not (accuracy := result.accuracy):
        return ""
    return sentences(
        f"On {count(accuracy['rows'], 'row')} as they are, the model gets "
        f"{percent(accuracy['as_is'], 1)} right (balanced accuracy).",
        accuracy["cues"]
        and f"With {count(len(accuracy['cues']), 'cue')} evened out it gets "
        f"{percent(accuracy['evened'], 1)}, and with each row given another class's, "
        f"{percent(accuracy['crossed'], 1)} (a change of "
        f"{point_span((-end for end in reversed(accuracy['interval'])), '+')} points).",
    )


def _trust(result: ChallengeResult) -> str:
    unseen = sum(edit["unseen"] for each in result.results for edit in each["edits"])
    return sentences(
        result.results
        and f"The model answered {count(result.texts, 'real text')}, edited to have a cue or to "
        "lack it. A cue counts if it moves the model clearly more than ordinary words do in its "
        "place. Nothing is known of cues that were not tested.",
        unseen and f"{count(unseen, 'edit')} lay beyond what the model reads, and did not count.",
    )


def _step(result: ChallengeResult) -> Step:
    settings, results = result.settings, result.results
    if settings["write"]:
        added = (
            "each answer's score in a column called score"
            if settings["choice"]
            else "each class's probability in a column of its name, or the predicted class in a "
            "column called prediction"
        )
        return Step(f"Add {added}. Then run this command again, with --scored in place of --write.")
    if relied := [each for each in results if each["relies"]]:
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
        return Step(sentence, follow_up("repair", settings, **named, out="repair.html"))
    sentence = "See which other cues the data has, and name any with --finding."
    if any(each["verdict"] == "cannot tell" and not each["is_ordinary"] for each in results):
        sentence = f"To be surer, run this again with --pairs {4 * settings['pairs']}. {sentence}"
    return Step(sentence, follow_up("audit", settings, out="audit.html"))


def _worst_class(cue: Reliance) -> TurnedWrong | None:
    return next((own for own in cue["turned_wrong"] if own["share"]), None)


def _card(cue: Reliance, result: ChallengeResult) -> Card:
    target = f"the probability of “{cue['label']}”"
    if result.settings["choice"]:
        target = f"an answer's chance of {'winning' if cue['label'] == 'chosen' else 'losing'}"
    cost = f"flips {percent(cue['flips'])} of predictions"
    if worst := _worst_class(cue):
        cost = f"turns {percent(worst['share'])} of the right answers on “{worst['label']}” wrong"
    may_be_right = cue["family"] == "one-field" or cue["edit"] in ("share", "unshare")
    has_more_words = len(cue["words"]) > 1 and cue["family"] != "words"
    said = sentences(
        f"{_EDITS[cue['edit']]} {target} by {points(cue['shift'])} points "
        f"({point_span(cue['interval'])}), and {cost}.",
        may_be_right and "Such an edit can also change the right answer.",
        has_more_words and f"Its words: {', '.join(cue['words'][:8])[:160]}.",
    )
    examples = [
        Versions(
            {"With": example["with_cue"], "Without": example["without"]},
            [f"→ {percent(chance)} {cue['label'][:60]}" for chance in example["probabilities"]],
        )
        for example in cue["examples"][:1]
    ]
    return Card(
        _title(cue, result),
        [Paragraph(said), *examples],
        badge="" if cue["relies"] else cue["verdict"],
        tone="bad" if cue["relies"] else None,
        id=cue["id"],
    )


def _cells(cue: Reliance, result: ChallengeResult) -> list[str]:
    return [
        _title(cue, result),
        cue["label"],
        cue["edit"],
        points(cue["shift"], "+"),
        point_span(cue["interval"], "+"),
        percent(cue["flips"]),
        f"{percent(own['share'])} of {own['label']}" if (own := _worst_class(cue)) else "",
        cue["verdict"] + ": ordinary words move it too" * cue["is_ordinary"],
    ]


def _chart(result: ChallengeResult) -> Forest:
    rows = [
        Row(
            _title(cue, result),
            [in_points(cue["shift"], cue["interval"], _COLOURS[cue["verdict"]])],
            f"{points(cue['shift'], '+')} for {cue['label'][:60]}",
        )
        for cue in result.results[:_IN_CHART]
    ]
    return Forest("Shift, in points of probability, with its 95% interval", rows, _COLOURS)
