"""An audit's answer in plain words: what was found, how big it is, how sure, and what to do."""

from tellword.auditing.probes.fitting import Probe
from tellword.auditing.result import AuditResult
from tellword.base.plain import Json
from tellword.base.wording import count, percent, quoted, sentences, series
from tellword.options.command_line import command_line, study_options
from tellword.views.audit.stories import Told
from tellword.views.blocks import Step, Tone
from tellword.views.follow_ups import follow_up, masked_columns, repaired_name

MARKS_FILE = "marks.json"
_NOTICEABLE = 0.02  # A gain in accuracy.
_GOOD_MODEL = 0.6  # The share of the way from guessing to no errors.
_MOST_SENTENCES = 5
_KINDS = {
    "plain": "a quality of the text",
    "relation": "how texts relate",
    "topics": "a topic or an intent",
    "abuse": "about abuse",
}


def _has_warning(result: AuditResult, code: str) -> bool:
    return any(warning.code == code for warning in result.warnings)


def is_mixed(result: AuditResult) -> bool:
    return bool(result.form_alone and result.form_alone["mixed_sources"])


def _is_guessable(result: AuditResult) -> bool:
    """Many faint cues can add up, though none is a finding."""
    chance = result.baselines["chance"] if result.baselines else 1
    return any(low > chance + _NOTICEABLE for low, _ in (result.baseline_intervals or {}).values())


def headline(result: AuditResult, suspects: list[Told]) -> str:
    first = ""
    if suspects:  # A trace's name says what to look for, and its words would only puzzle.
        story = suspects[0].story
        first = quoted(story.title if story.family == "source" else suspects[0].title)
    if is_mixed(result):
        return sentences(
            "The classes were written or processed differently, so a model need not read.",
            first and f"Of {count(len(suspects), 'likely shortcut')}, the strongest is {first}.",
        )
    if suspects:
        return (
            f"The data has {count(len(suspects), 'likely shortcut')}, which a model could learn in "
            f"place of the task{':' if len(suspects) == 1 else '. The strongest is'} {first}."
        )
    if _has_warning(result, "low-coverage"):
        return f"This audit is incomplete: the space knows {percent(result.coverage)} of the words."
    if _is_guessable(result):
        return "No one cue looks like a shortcut, but the options alone do better than guessing."
    if result.findings:
        findings = count(len(result.findings), "finding")
        return f"No firm sign of a shortcut is left to review, in {findings}."
    if _has_warning(result, "few-clusters"):
        return "No finding, but there are too few independent rows to tell."
    return "No cue predicts the label beyond chance."


def tone(result: AuditResult) -> Tone:
    verdicts = {story.verdict for story in result.stories}
    if "suspect" in verdicts or result.failures or is_mixed(result):
        return "bad"
    is_blind = _has_warning(result, "low-coverage") or _has_warning(result, "few-clusters")
    return "unsure" if is_blind or "unclear" in verdicts or _is_guessable(result) else "good"


def size(result: AuditResult) -> str:
    """What the probes mean, in a sentence each."""
    rows, settings = result.rows["used"], result.settings
    if result.baselines:
        scored = "test" if settings["test"] else "held-out"
        said = [
            f"{count(rows, 'item')}. Without reading the prompt, a simple model picks the winner "
            f"in {percent(result.baselines['choices_only'], 1)} of {scored} items; guessing gets "
            f"{percent(result.baselines['chance'], 1)}."
        ]
    elif result.task == "multilabel":
        tags = count(len(result.classes), "tag")
        return sentences(f"{count(rows, 'row')}, {tags}.", *map(_of_tags, result.probes))
    else:
        said = list(filter(None, (_of_classes(probe, settings) for probe in result.probes)))
        size = f"{count(rows, 'row')}, {count(len(result.classes), 'class', 'classes')}."
        said[:1] = [sentences(size, *said[:1])]
    suspect = next((story for story in result.stories if story.verdict == "suspect"), None)
    if (form := result.form_alone) and is_mixed(result):
        said[1:] = [
            f"With every word blanked, the form of the texts alone gets "
            f"{percent(form['accuracy'], 1)} on classes of equal size, where their words get "
            f"{percent(form['words_accuracy'], 1)}."
        ]
    elif suspect and result.shortcut_accuracy is not None and len(settings["label"]) <= 1:
        said.insert(1, _of_suspects(result.shortcut_accuracy, suspect.majority))
    return sentences(*said[:_MOST_SENTENCES], _of_users_model(result))


def _of_users_model(result: AuditResult) -> str:
    """Where it falls furthest short of its own accuracy, on rows that go against a cue."""
    if not result.model or (overall := result.model["accuracy"]) is None:
        return ""
    shortfalls = [
        (overall - against["interval"][1], f, against)
        for f in result.findings
        if f.model and (against := f.model["against"])["interval"]
    ]
    said = f"Your model is right on {percent(overall, 1)} of rows"
    if not any(gap > 0 for gap, _, _ in shortfalls):
        return f"{said}, and on no cue's exceptions is it clearly worse."
    _, finding, against = max(shortfalls, key=lambda own: own[0])
    return (
        f"{said}, but on {percent(against['accuracy'], 1)} of the {against['rows']:,} that have "
        f"{quoted(finding.title, 50)} and are not “{finding.label}”."
    )


def _of_classes(probe: Probe, settings: Json) -> str:
    accuracy = percent(probe["accuracy"], 1)
    of = f" for “{probe['label']}”" * (len(settings["label"]) > 1)
    if probe["fields"] == settings["text"]:
        scored = "test" if probe["scored_on"] == "test" else "held-out"
        return (
            f"A simple model gets {accuracy} of {scored} rows right{of}; always naming the "
            f"commonest class gets {percent(probe['majority'], 1)}."
        )
    if probe["interval"][0] <= probe["majority"] + _NOTICEABLE:
        return ""
    unread = ", without reading any text" * probe["metadata"]
    fields = series(map(quoted, probe["fields"]))
    return f"Reading all of {fields} and nothing else, it gets {accuracy}{of}{unread}."


def _of_tags(probe: Probe) -> str:
    return (
        f"From {series(map(quoted, probe['fields']))}, a simple model finds a tag's rows with an "
        f"average precision of {percent(probe['average_precision'], 1)}; guessing gets "
        f"{percent(probe['chance_precision'], 1)}."
    )


def _of_suspects(accuracy: float, guessing: float) -> str:
    said = f"From the likely shortcuts alone it gets {percent(accuracy, 1)}"
    if accuracy - guessing < _NOTICEABLE / 2:
        return f"{said}, so they do little for the whole set, but can sway the rows that have them."
    return f"{said}, which is {count(100 * (accuracy - guessing), 'point')} more than guessing."


def trust(result: AuditResult, suspects: list[Told]) -> str:
    tests = count(result.tests, "test")
    if not result.stories:
        return f"None of {tests} passed. A cue in very few rows can still escape them."
    retests = [test for told in suspects if (test := told.findings[0].test)]
    held = sum(retest["holds"] is True for retest in retests)
    unclear = sum(story.verdict == "unclear" for story in result.stories)
    return sentences(
        f"Each pattern below is too strong for chance, even after {tests}.",
        retests and f"On the test set, {held} of {count(len(retests), 'shortcut')} showed again.",
        _of_the_task(result),
        "Whether it is a shortcut is a judgement that can be wrong, so read its example.",
        unclear and f"For {unclear:,} of them we cannot tell.",
    )


def _of_the_task(result: AuditResult) -> str:
    if result.task == "choice" or not result.task_kind:
        return ""
    how = "as you said" if result.settings["task_kind"] else "--task-kind overrules that"
    return f"The label is taken to be {_KINDS[result.task_kind]} ({result.task_kind}; {how})."


def let_through(suspects: list[Told]) -> list[str]:
    """A suspect that passes the gate needs a word of explanation."""
    unsure = sum(all(f.standing == "unsure" for f in told.findings) for told in suspects)
    return [
        f"The gate lets {count(unsure, 'suspect')} pass: the accepted data may have had the same, "
        "just too faint to be found."
    ] * bool(unsure)


def steps(result: AuditResult, suspects: list[Told]) -> list[Step]:
    review = follow_up("review", result.settings, out="review.html")
    doubted = Step("List the rows whose labels may be wrong, and the copies.", review)
    return [_first_step(result, suspects), *[doubted] * _is_worth_reviewing(result)]


def _first_step(result: AuditResult, suspects: list[Told]) -> Step:
    settings = result.settings
    if not suspects and _has_warning(result, "low-coverage"):
        sentence = "Build a space for these texts. Unless they are English, add --lang CODE."
        return Step(sentence, follow_up("audit", settings, space="data", out="audit.html"))
    if not suspects:
        sentence = "Save today's findings, so that a later version can be checked against them."
        return Step(sentence, follow_up("audit", settings, save_accepted="accepted.json"))
    leading = suspects[0].findings[0]
    if leading.test and leading.test.get("breaks") and len(settings["label"]) <= 1:
        options = study_options(settings) | {"out": "diagnosis.html"}
        diagnose = command_line("diagnose", [settings["data"], settings["test"]], **options)
        return Step("See what the change costs a model, and which remedy helps.", diagnose)
    if not _can_repair(result) or is_mixed(result) or result.task_kind == "relation":
        first = follow_up("inspect", settings, finding=suspects[0].story.id, write="rows.csv")
        return Step(sentences(without_cure(result), "Read the rows behind the strongest."), first)
    sentence = "Take the shortcuts out of a copy of the data, and see whether that helps."
    if result.task == "choice":
        sentence = "Write a copy with weights under which the shortcuts no longer pick the winner."
    return Step(sentence, repair_command(settings))


def without_cure(result: AuditResult) -> str:
    if is_mixed(result):
        return "No edit is known to cure this: gather every class from the same source."
    return ("No edit is known to cure this: add rows in which the same text has another label.") * (
        result.task_kind == "relation"
    )


def repair_command(settings: Json, **options: object) -> str:
    written = repaired_name(settings)
    return follow_up("repair", settings, **options, write=written, out="repair.html")


def _is_worth_reviewing(result: AuditResult) -> bool:
    """Where labels conflict, or where a simple model is good enough to doubt some."""
    has_conflicts = any(entry["kind"] == "conflicts" for entry in result.hygiene)
    can_doubt = any(
        _GOOD_MODEL * (1 - p["majority"]) < p["accuracy"] - p["majority"] and p["accuracy"] < 1
        for p in result.probes[:1]
    )
    return len(result.settings["label"]) <= 1 and (has_conflicts or can_doubt)


def steps_with_marks(result: AuditResult) -> list[Step]:
    settings = result.settings
    gate: Json = {"accepted": MARKS_FILE, "fail_on": "suspect"}
    repaired = masked_columns(settings, repaired_name(settings))
    steps = [
        Step(
            "Fail on a suspect that is unmarked, new or grown, here or in a later version.",
            follow_up("audit", settings, **gate),
        ),
        Step(
            "Or first repair what you marked to repair, and any suspect that you left unmarked.",
            repair_command(settings, accepted=MARKS_FILE),
        ),
        Step("Then check the repaired text.", follow_up("audit", repaired, **gate)),
    ]
    # A repair of choices edits no text.
    return steps[: 1 if not _can_repair(result) else 2 if result.task == "choice" else 3]


def _can_repair(result: AuditResult) -> bool:
    return len(result.settings["label"]) <= 1 and result.task != "multilabel"
