"""How a repair is shown, of classes or of choices."""

from tellword.base.wording import (
    count,
    percent,
    point_span,
    points,
    quoted,
    sentences,
    series,
    short_name,
    shortened,
)
from tellword.options.command_line import command_line, study_options
from tellword.repairing.account import Treated
from tellword.repairing.columns import EASY, KEEP, ORDER, SPLIT, WEIGHT
from tellword.repairing.result import RepairResult
from tellword.repairing.trial import Retrained, accuracies
from tellword.stats.scores import AccuracyChange
from tellword.views.blocks import (
    Block,
    Card,
    Page,
    Paragraph,
    Section,
    Step,
    TableBlock,
    Terms,
    Tone,
    Versions,
    aside,
)
from tellword.views.follow_ups import follow_up, masked_columns, repaired_name

_STORIES_IN_BRIEF, _MOST_STORIES, _WORDS = 8, 100, 200
_WAYS = {"masked": "the masked text", "weights": "the weights", "subset": "the subset"}
_USES = {"masked": "Train on", "weights": "Train with", "subset": "Keep the rows marked in"}
_TONES: dict[str, Tone] = {
    "helps": "good",
    "harmless": "good",
    "costs more": "bad",
    "no cure": "bad",
}
_DONE = {"delete": "deleted", "swap": "swapped", "even out": "evened out", "shuffle": "shuffled"}
_ROWS = {
    "all": "all {}s as they are",
    "agree": "{}s that agree with the shortcuts",
    "against": "{}s that go against the shortcuts",
    "worst_group": "the worst group",
}
_RULES = {
    "chance": "Guessing",
    "longest": "Always the longest",
    "shortest": "Always the shortest",
    "position": "Always the best position",
}
_RATES = [">before", ">with the weights", ">in the subset"]


def page(result: RepairResult) -> Page:
    is_dry = result.settings["dry_run"]
    cards = [_card(story, result) for story in result.stories[:_MOST_STORIES]]
    written = [
        f"Wrote {result.settings[k]}." for k in ("write", "write_test") if result.settings[k]
    ]
    blocks: list[Block] = [
        _trial(result),
        _rules(result),
        Section("stories", "What was done", cards, is_open=True, brief=_STORIES_IN_BRIEF),
        _findings(result),
        _columns(result),
        aside("This was a dry run: no data was written." if is_dry else sentences(*written)),
    ]
    return Page(
        result,
        _headline(result),
        blocks,
        subject=short_name(result.settings["data"]),
        tone=_TONES.get(result.recommended["outcome"] if result.recommended else "", "unsure"),
        alerts=[f"The gate failed. {reason}" for reason in result.failures[:3]],
        size=sentences(_evidence(result), _what_is_left(result)),
        trust=_trust(result),
        steps=[_step(result)],
    )


def _unit(result: RepairResult) -> str:
    return "item" if result.baselines else "row"


def _judged(result: RepairResult) -> Retrained | None:
    judged = result.recommended["judged"] if result.recommended else None
    return next((entry for entry in result.comparison[1:] if entry["training"] == judged), None)


def _headline(result: RepairResult) -> str:
    advice, entry = result.recommended, _judged(result)
    if not advice and result.repaired:
        return f"Repaired {count(len(result.repaired), 'finding')}."
    if not (advice and entry):
        is_shuffled = any(warning.code == "options-shuffled" for warning in result.warnings)
        return (
            "Nothing needs weights. The options are shuffled."
            if is_shuffled
            else "Nothing to repair."
        )
    if use := advice["use"]:
        gain = "it helps" if advice["outcome"] == "helps" else "a model leans less on the shortcuts"
        gain += " where the shortcuts fail" * (advice["outcome"] == "helps")
        return f"{_USES[use]} {series(advice['columns'])}: {gain}, {_largest_cost(result, entry)}."
    return {
        "costs more": "This repair cost more than it gained. Keep the data as it is.",
        "no cure": "No edit will cure this set: the form of the texts still gives the label away.",
    }.get(
        advice["outcome"], "We cannot tell whether this repair helps, so no column is recommended."
    )


def _largest_cost(result: RepairResult, entry: Retrained) -> str:
    falls = [(a - b, key, a, b) for key, a, b in _before_and_after(result, entry) if a > b]
    if not falls:
        return "at no cost that we measured"
    _, key, before, after = max(falls)
    where = _ROWS[key].format(_unit(result))
    return f"but on {where} accuracy falls from {percent(before, 1)} to {percent(after, 1)}"


def _before_and_after(result: RepairResult, entry: Retrained) -> list[tuple[str, float, float]]:
    before, after = accuracies(result.comparison[0]), accuracies(entry)
    pairs = [(key, before[key], after[key]) for key in _ROWS]
    return [(key, a, b) for key, a, b in pairs if a is not None and b is not None]


def _in_points(change: AccuracyChange) -> str:
    span = point_span(change["interval"] or (-1, 1), "+")
    return f"{points(change['change'] or 0, '+')} points ({span})"


def _evidence(result: RepairResult) -> str:
    if not (entry := _judged(result)):
        return f"{count(result.rows['used'], _unit(result))}."
    unit = _unit(result)
    parts = [
        f"from {percent(a, 1)} to {percent(b, 1)} on {_ROWS[key].format(unit)}"
        for key, a, b in _before_and_after(result, entry)
        if key != "agree"
    ]
    has_source = any(story["family"] == "source" for story in result.stories)
    return sentences(
        parts and f"With {_WAYS[entry['training']]}, accuracy goes {series(parts)}.",
        has_source
        and f"On {unit}s whose source does not show, it changes by "
        f"{_in_points(entry['changes']['overall'])}.",
    )


def _what_is_left(result: RepairResult) -> str:
    if result.left is None or not result.edited_rows:
        return ""
    titles = [quoted(own["title"], 40) + " (new)" * own["is_new"] for own in result.left]
    titles[3:] = [f"{len(titles) - 3} more"] if len(titles) > 4 else titles[3:]
    found = f"still finds {series(titles)}" if titles else "finds no suspect"
    return f"The text changes in {count(result.edited_rows, 'row')}, and an audit of it {found}."


def _trust(result: RepairResult) -> str:
    if not result.repaired:
        return "No finding was suspect or named, so no model was compared."
    fit, entry = result.settings["fit"], _judged(result)
    rows = count(result.comparison[0]["all"]["rows"], _unit(result))
    reliance = entry["changes"].get("reliance") if entry else None
    return sentences(
        f"{f'Your trainer, {fit},' if fit else 'A simple model'} was trained each way, and scored "
        f"on {rows} that it had not seen.",
        reliance
        and reliance["interval"]
        and f"Its reliance on the shortcuts changes by {_in_points(reliance)}.",
        not fit and "Yours can differ: give it with --fit.",
        not result.settings["test"] and "With no --test, a gain can be overstated.",
    )


def _trial(result: RepairResult) -> Section:
    unit, titles = _unit(result), {story["id"]: story["title"] for story in result.stories}
    rows = [
        [
            entry["training"],
            count(entry["effective_rows"]),
            *(percent(share, 1) for share in accuracies(entry).values()),
            f"“{worst['label']}” with{'out' * (not worst['has'])} "
            f"{quoted(titles.get(worst['story'], ''), 40)}, {count(worst['rows'], unit)}"
            if (worst := entry["worst_group"])
            else "",
        ]
        for entry in result.comparison
    ]
    headers = [
        "trained on",
        f">effective {unit}s",
        ">all",
        ">agree",
        ">against",
        ">worst group",
        "which",
    ]
    shown = len(headers) if any(row[-1] for row in rows) else -2
    meanings = {
        "Agree, against": f"accuracy on the {unit}s in which the shortcuts point to the right "
        "answer, and to a wrong one. The gap between them is the model's reliance",
    }
    if shown > 0:
        meanings["Worst group"] = "the lowest accuracy of any class, with or without any story"
    table = TableBlock(headers[:shown], [row[:shown] for row in rows], wide=["which"])
    blocks: list[Block] = [table, Terms(meanings)] if result.repaired else []
    return Section("trial", "A model trained each way", blocks, is_open=True, brief=1)


def _rules(result: RepairResult) -> Section:
    rows = [
        [name, *(percent(share, 1) for share in (own["before"], own["weighted"], own["kept"]))]
        for rule, name in _RULES.items()
        if (own := (result.baselines or {}).get(rule))
        and (rule != "position" or result.settings["label"])
    ]
    table: list[Block] = [TableBlock(["picking by", *_RATES], rows)] if rows else []
    return Section("rules", "What a rule scores", table, is_open=True, brief=1)


def _card(story: Treated, result: RepairResult) -> Card:
    rows, words = count(story["rows"], _unit(result)), story["words"]
    said = f"{rows} changed" if story["remedy"] in _DONE else f"It is in {rows}"
    listed = f"{count(len(words), 'word')}: {', '.join(words[:_WORDS])}" * bool(words)
    edits = [Versions({"Before": e["before"], "After": e["after"]}) for e in story["examples"]]
    return Card(
        story["title"],
        [Paragraph(f"{said}. {story['why']}"), *edits[:1], aside(listed), *edits[1:]],
        badge=_DONE.get(story["remedy"], "weights only"),
        id=story["id"],
        brief=4 if result.settings["dry_run"] else 1,
    )


def _findings(result: RepairResult) -> Section:
    rows = [
        [
            shortened(e["title"], 80),
            e["label"],
            count(e["rows"]),
            *map(percent, (e["base_rate"], e["rate"], e["weighted_rate"], e["kept_rate"])),
        ]
        for e in result.repaired
    ]
    table = TableBlock(["finding", "favours", f">{_unit(result)}s", ">by chance", *_RATES], rows)
    return Section(
        "findings", "Each finding's lean", [table] if rows else [], is_for_documents=bool(rows)
    )


def _columns(result: RepairResult) -> Section:
    masked = "the text, with the edits above" if result.edited_rows != 0 else "a copy of the text"
    columns = {f"{name}_masked": masked for name in result.settings["text"] if not result.baselines}
    columns |= {
        WEIGHT: "weights under which no shortcut says anything of the label",
        KEEP: "true for a subset that does the same, for a trainer that takes no weights",
        EASY: "how likely the right answer is from the shortcuts alone",
    }
    if result.baselines:
        columns[SPLIT] = "“hard” where the shortcuts fail. Score on these items as well as on all"
    if any(warning.code == "options-shuffled" for warning in result.warnings):
        columns[ORDER] = "the old places of the shuffled options"
    table = TableBlock(["column", "content"], list(map(list, columns.items())))
    return Section(
        "columns",
        "The new columns",
        [table],
        brief=int(bool(result.baselines)),
        is_for_documents=True,
    )


def _step(result: RepairResult) -> Step:
    settings, advice = result.settings, result.recommended
    if not result.repaired and not settings["shuffle"]:
        sentence = "See every story, and name any that should go with --finding."
        return Step(sentence, follow_up("audit", settings, out="audit.html"))
    named = {"finding": settings["finding"], "words": ",".join(settings["words"])}
    challenge = follow_up("challenge", settings, **named, write="edits.csv")
    written = None if settings["dry_run"] else settings["write"]
    if written and settings["accepted"] and not result.baselines:
        gate = follow_up("audit", masked_columns(settings, written), fail_on="suspect")
        left = count(len(result.left or []), "suspect")
        warning = f"It will fail, since {left} outlasted the edits." * bool(result.left)
        return Step(sentences("Check the repaired text against your marks.", warning), gate)
    if advice and advice["outcome"] == "no cure":
        sentence = (
            "Gather every class from the same source, or add rows of each class from the other's. "
            "To see what your own model leans on, write edited texts for it to score."
        )
        return Step(sentence, challenge)
    if advice and not advice["use"] and not result.baselines:
        return Step(
            "See whether your own model needs a repair: write texts for it to score.", challenge
        )
    if not written:
        asked = named | {"shuffle": settings["shuffle"], "write": repaired_name(settings)}
        sentence = "No file was written. This writes the data with the new columns."
        return Step(sentence, follow_up("repair", settings, **asked))
    if settings.get("choice_kind") == "benchmark":
        return Step("Score your model on all items, with the weights, and on the hard split.")
    if advice and advice["use"] != "masked":
        return Step(
            "Retrain. Then write edited texts for your model, to see if it is cured.", challenge
        )
    changed = {"new_text": masked_columns(settings, written)["text"], "out": "changes.html"}
    compare = command_line(
        "compare", [settings["data"], written], **study_options(settings) | changed
    )
    return Step("Retrain on it. To see what the repair changed, story by story:", compare)
