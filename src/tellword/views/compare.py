"""How a comparison is shown."""

from collections import Counter

from tellword.base.plain import Json
from tellword.base.wording import (
    count,
    percent,
    points,
    quoted,
    sentences,
    series,
    short_name,
    with_words,
)
from tellword.comparing.changes import Change, Level
from tellword.comparing.result import Comparison
from tellword.options.command_line import command_line, study_options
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
    Toned,
    aside,
    in_points,
)
from tellword.views.excerpts import quote

_RISES, _MOVES = ("new", "stronger"), ("new", "stronger", "gone", "weaker")
_CARDS, _IN_CHART = 6, 20
_NOTICEABLE = 0.02  # The strength at which a cue alone is right one point more often than a coin.
_HEADERS = ["story", "change", "verdict", "favours", ">before", ">after"]
_STRENGTH = (
    "Before and after are a cue's strength: its share of the class's rows less its share of the "
    "other rows, in points."
)
_FIRST_TERMS = {
    "Story": "the cues, such as words or themes, that give the label away for one reason",
    "Suspect": "that reason seems to have nothing to do with what the label means",
}
_TERMS = {
    "Same": "it cannot have changed by half",
    "Unsure": "no change was shown, and none was ruled out",
}


def page(result: Comparison) -> Page:
    settings = result.settings
    moved = [change for change in result.changes if change["change"] in _MOVES]
    unmoved = [change for change in result.changes if change["change"] not in _MOVES]
    headline, tone = _headline(result, moved)
    moves = TableBlock(_HEADERS, list(map(_cells, moved)), brief=settings["top"])
    rest: list[Block] = [TableBlock(_HEADERS, list(map(_cells, unmoved))), Terms(_TERMS)]
    blocks: list[Block] = [
        Section("moved", "What changed", list(map(_card, moved[:_CARDS])), is_open=True),
        Section("strengths", "Before and after", [_chart(result.changes), aside(_STRENGTH)]),
        Section(
            "changes",
            "Every story",
            [moves, aside(_STRENGTH), *rest],
            hint=count(len(result.changes), "story", "stories"),
            brief=2 * bool(moved),
        ),
    ]
    return Page(
        result,
        headline,
        [Terms(_FIRST_TERMS), *blocks] if result.changes else [],
        subject=f"{short_name(settings['old'])} → {short_name(settings['data'])}",
        tone=tone,
        alerts=result.failures[:3],
        size=_size(moved[0]) if moved else "",
        trust=_trust(result),
        steps=[_step(settings, moved)],
    )


def _title(change: Change) -> str:
    return with_words(change["title"], change["words"])


def _is_worse(change: Change) -> bool:
    return change["change"] in _RISES and change["verdict"] == "suspect"


def _tone(change: Change) -> Tone:
    if change["change"] not in _RISES:
        return "good"
    return "bad" if _is_worse(change) and (change["after"] or 0) >= _NOTICEABLE else "unsure"


def _headline(result: Comparison, moved: list[Change]) -> tuple[str, Tone]:
    if not moved:
        if any(warning.code == "low-coverage" for warning in result.warnings):
            return (
                "No change was found, but the space knows too few of the words to tell.",
                "unsure",
            )
        if result.changes and all(None in (c["old"], c["new"]) for c in result.changes):
            return "No change was shown, but no story could be measured on both sides.", "unsure"
        return "No change was found in what gives the label away.", "good"
    sizes = Counter(change["change"] for change in moved)
    first, *rest = (name for name in _MOVES if sizes[name])
    said = f"{count(sizes[first], 'story', 'stories')} {'is' if sizes[first] == 1 else 'are'}"
    said = series([f"{said} {first}", *(f"{sizes[name]:,} {name}" for name in rest)])
    tones = set(map(_tone, moved))
    tone: Tone = "bad" if "bad" in tones else "unsure" if "unsure" in tones else "good"
    if not (worse := [change for change in moved if _is_worse(change)]):
        harmless = " None that rose looks like a shortcut." * (tone == "unsure")
        return f"{said}, led by {quoted(moved[0]['title'], 60)}.{harmless}", tone
    worst = max(worse, key=lambda change: change["after"] or 0)
    faint = ", though a faint one" * (tone != "bad")
    return f"{said}. {quoted(worst['title'], 60)} rose, and looks like a shortcut{faint}.", tone


def _size(change: Change) -> str:
    before, after = (
        percent(0.5 + (own or 0) / 2, 1) for own in (change["before"], change["after"])
    )
    earlier = "" if change["before"] is None else f", against {before} before"
    return (
        f"{quoted(_title(change))} alone now tells “{change['label']}” from other rows {after} of "
        f"the time{earlier}. A coin toss gets 50%."
    )


def _trust(result: Comparison) -> str:
    shared = f", {result.shared_rows:,} of them in common" if result.shared_rows else ""
    unsure = sum(change["change"] == "unsure" for change in result.changes)
    return sentences(
        f"The old side has {count(result.old_rows['used'], 'row')} and the new "
        f"{result.new_rows['used']:,}{shared}.",
        "Chance alone shows a change in under one comparison in twenty.",
        result.settings["old_is_saved"]
        and "The old side is a saved result, so a weak cue that is new can go unseen.",
        unsure and f"For {count(unsure, 'story', 'stories')} we cannot tell.",
    )


def _step(settings: Json, moved: list[Change]) -> Step:
    data, options = settings["data"], study_options(settings)
    risen = [change for change in moved if change["change"] in _RISES]
    if found := next((change for change in risen if change["still_found"]), None):
        command = command_line("inspect", data, **options, finding=found["findings"][0])
        return Step(f"Read the rows behind {quoted(found['title'], 60)}.", command)
    unchanged = "A shortcut that both sides have is no change. " * (not risen)
    command = command_line("audit", data, **options, out="audit.html")
    return Step(f"{unchanged}See every story of the new data.", command)


def _level(level: Level | None, label: str) -> str:
    if level is None:
        return "too faint to be found"
    if level["rate"] is None:
        return "in no row"
    return f"in {percent(level['share'], 1)} of rows, {percent(level['rate'])} of them “{label}”"


def _card(change: Change) -> Card:
    before, after = (_level(level, change["label"]) for level in (change["old"], change["new"]))
    said = f"It was {before}, and is now {after}."
    if change["change"] == "weaker" and change["new"] and not change["new"]["share"]:
        said = f"Its main cue was {before}, and is now {after}. Other cues of the story remain."
    blocks: list[Block] = [Paragraph(f"{said} Verdict: {change['verdict']}.")]
    if change["excerpt"]:
        blocks.append(quote(change["excerpt"], f"{change['excerpt_from']} row".strip()))
    return Card(_title(change), blocks, badge=change["change"], tone=_tone(change), id=change["id"])


def _cells(change: Change) -> list[str | Toned]:
    what = (
        Toned(change["change"], _tone(change)) if change["change"] in _MOVES else change["change"]
    )
    sizes = points(change["before"]), points(change["after"])
    return [_title(change)[:100], what, change["verdict"], change["label"][:60], *sizes]


def _chart(changes: list[Change]) -> Forest:
    legend: dict[str, Colour] = {"before": "grey", "after": "blue"}
    rows = [
        Row(
            _title(change),
            [
                in_points(value, colour=colour)
                for value, colour in zip(both, legend.values(), strict=True)
                if value is not None
            ],
            change["change"],
            change["change"] in _MOVES,
        )
        for change in changes[:_IN_CHART]
        for both in [(change["before"], change["after"])]
    ]
    return Forest("Strength, in points", rows, legend)
