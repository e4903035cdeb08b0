"""An audit's answer in plain words: what was found, how big it is, how sure, and what to do."""

from tellword.base.plain import Json
from tellword.report import choices
from tellword.report.next_steps import Step, follow_up, masked_columns, repaired_name
from tellword.report.wording import count, percent, series

MARKS_FILE = "marks.json"
_NOTICEABLE = 0.01  # A gain in accuracy.
_GOOD_MODEL = 0.6  # The share of the way from guessing to no errors.


def has_warning(summary: Json, code: str) -> bool:
    return any(warning["code"] == code for warning in summary["warnings"])


def headline(summary: Json, suspects: list[Json]) -> str:
    if suspects:
        verb = "looks like a shortcut" if len(suspects) == 1 else "look like shortcuts"
        return f"{count(len(suspects), 'story', 'stories')} {verb}."
    if has_warning(summary, "low-coverage"):
        known = percent(summary["coverage"])
        return f"This audit is incomplete: the space knows {known} of the words."
    if choices.is_guessable(summary):
        return "No story is suspect, but the options alone do better than guessing."
    if findings := summary["findings"]:
        return (
            f"No firm sign of a shortcut is left to review, in {count(len(findings), 'finding')}."
        )
    if has_warning(summary, "few-clusters"):
        return "No finding, but there are too few independent rows to tell."
    return "No cue predicts the label beyond chance."


def tone(summary: Json, stories: list[Json]) -> str:
    verdicts = {story["verdict"] for story in stories}
    is_blind = has_warning(summary, "low-coverage") or has_warning(summary, "few-clusters")
    if "suspect" in verdicts or summary["failures"]:
        return "bad"
    is_open = is_blind or "unclear" in verdicts or choices.is_guessable(summary)
    return "unsure" if is_open else "good"


def gist(summary: Json) -> list[str]:
    """What the probes mean, in a sentence each."""
    if summary["task"] == "multilabel":
        return list(map(_of_tags, summary["probes"]))
    is_choice = summary["task"] == "choice"
    sentences = choices.gist(summary) if is_choice else []
    for probe in [] if is_choice else summary["probes"]:
        where = "test" if probe["scored_on"] == "test" else "held-out"
        accuracy, of = percent(probe["accuracy"], 1), ""
        if len(summary["settings"]["label"]) > 1:
            of = f" for “{probe['label']}”"
        if probe["fields"] == summary["settings"]["text"]:
            sentences.append(
                f"A simple model gets {accuracy} of {where} rows right{of}; always naming the "
                f"commonest class gets {percent(probe['majority'], 1)}."
            )
        elif probe["interval"][0] > probe["majority"] + 0.02:
            part = series(f"“{field}”" for field in probe["fields"])
            unread = ", without reading any text" if probe["metadata"] else ""
            sentences.append(f"From {part} alone it gets {accuracy}{of}{unread}.")
    suspects = [story for story in summary["stories"] if story["verdict"] == "suspect"]
    if suspects and len(summary["settings"]["label"]) <= 1:
        sentences.insert(1, _from_suspects(summary["shortcut_accuracy"], suspects[0]["majority"]))
    return sentences[:5]


def _of_tags(probe: Json) -> str:
    part = series(f"“{field}”" for field in probe["fields"])
    return (
        f"From {part}, a simple model finds a tag's rows with an average precision of "
        f"{percent(probe['average_precision'], 1)}; guessing gets "
        f"{percent(probe['chance_precision'], 1)}."
    )


def _from_suspects(accuracy: float, guessing: float) -> str:
    said, gain = f"From the suspects alone it gets {percent(accuracy, 1)}", accuracy - guessing
    if gain < _NOTICEABLE:
        return f"{said}, so they do little for the whole set, but can sway the rows that have them."
    return f"{said}, which is {count(100 * gain, 'point')} more than guessing."


def trust(summary: Json, stories: list[Json]) -> str:
    tests = count(summary["tests"], "test")
    if not stories:
        return f"None of {tests} passed. A cue in very few rows can still escape them."
    said = [f"Each pattern below is too strong for chance, even after {tests}."]
    suspects = [story for story in stories if story["verdict"] == "suspect"]
    if retests := [story["first"]["test"] for story in suspects if story["first"]["test"]]:
        held = sum(retest["holds"] is True for retest in retests)
        said.append(f"On the test set, {held} of {count(len(retests), 'suspect')} showed again.")
    said.append("Whether it is a shortcut is a judgement that can be wrong, so read its example.")
    if unclear := sum(story["verdict"] == "unclear" for story in stories):
        said.append(f"For {unclear:,} of them we cannot tell.")
    return " ".join(said)


def let_through(suspects: list[Json]) -> str:
    """A suspect that passes the gate needs a word of explanation."""
    if not (unsure := sum(all(f["standing"] == "unsure" for f in s["own"]) for s in suspects)):
        return ""
    return (
        f"The gate lets {count(unsure, 'suspect')} pass: the accepted data may have had the same, "
        "just too faint to be found."
    )


def steps(summary: Json, suspects: list[Json]) -> list[Step]:
    settings = summary["settings"]
    if not suspects and has_warning(summary, "low-coverage"):
        sentence = "Build a space for these texts. Unless they are English, add --lang CODE."
        return [(sentence, follow_up("audit", settings, space="data", out="audit.html"))]
    if not suspects:
        sentence = "Save today's findings, so that a later version can be checked against them."
        return [(sentence, follow_up("audit", settings, save_accepted="accepted.json"))]
    if not _can_repair(summary):
        first = follow_up("inspect", settings, finding=suspects[0]["id"], write="rows.csv")
        return [("Read the rows behind the first suspect.", first)]
    sentence = "Take the suspects out of a copy of the data, and see whether that helps."
    if summary["task"] == "choice":
        sentence = "Write a copy with weights under which the suspects no longer pick the winner."
    return [
        (sentence, follow_up("repair", settings, write=repaired_name(settings), out="repair.html"))
    ]


def to_review(summary: Json) -> list[Step]:
    """Worth it where labels conflict, or where a simple model is good enough to doubt some."""
    settings, probes = summary["settings"], summary["probes"][:1]
    has_conflicts = any(entry["kind"] == "conflicts" for entry in summary["hygiene"])
    can_doubt = any(
        _GOOD_MODEL * (1 - p["majority"]) < p["accuracy"] - p["majority"] and p["accuracy"] < 1
        for p in probes
    )
    if len(settings["label"]) > 1 or not (has_conflicts or can_doubt):
        return []
    sentence = "List the rows whose labels may be wrong, and the copies."
    return [(sentence, follow_up("review", settings, out="review.html"))]


def steps_with_marks(summary: Json) -> list[Step]:
    settings = summary["settings"]
    gate: Json = {"accepted": MARKS_FILE, "fail_on": "suspect"}
    later = "Fail on a suspect that is unmarked, new or grown, here or in a later version."
    if not _can_repair(summary):
        return [(later, follow_up("audit", settings, **gate))]
    repaired = masked_columns(settings, repaired_name(settings))
    steps = [
        (later, follow_up("audit", settings, **gate)),
        (
            "Or first repair what you marked to repair, and any suspect that you left unmarked.",
            follow_up("repair", settings, accepted=MARKS_FILE, write=repaired_name(settings)),
        ),
        ("Then check the repaired text.", follow_up("audit", repaired, **gate)),
    ]
    return steps[:2] if summary["task"] == "choice" else steps  # There no text is edited.


def _can_repair(summary: Json) -> bool:
    return len(summary["settings"]["label"]) <= 1 and summary["task"] != "multilabel"
