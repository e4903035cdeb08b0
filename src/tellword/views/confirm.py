"""How the results of `confirm` are shown."""

from tellword.base.wording import count, point_span, points, short_name
from tellword.causal.confirmation import Confirmation, ConfirmedFinding
from tellword.options.command_line import command_line, study_options
from tellword.views.blocks import (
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
    in_points,
)

_HEADERS = ["finding", "favours", "verdict", ">raw points", ">adjusted", ">95% interval", "trusted"]
_TERMS = {
    "Percentage points": "A rise from 10% to 12% is 2 points.",
    "Raw": "The class's share of the rows with the cue, less its share of the others.",
    "Adjusted": "The same between rows whose other words are alike.",
    "95% interval": "The range of adjusted values that fit the data.",
    "Trusted": "Whether the estimate passed all the checks of an effect.",
}


def page(result: Confirmation) -> Page:
    effects, settings = result.effects, result.settings
    left = [e for e in effects if e["trusted"] and e["interval"][0] > 0]
    headline = (
        f"{len(left)} of {count(len(effects), 'finding')} still predict{'s' * (len(left) == 1)} "
        "the label after adjustment."
    )
    if doubted := sum(not e["trusted"] for e in effects):
        unknown = f"For {doubted} of {count(len(effects), 'finding')} we cannot tell"
        headline = (
            f"{headline} For {doubted} we cannot tell."
            if doubted < len(effects)
            else f"{unknown} what is left after adjustment."
        )
    method = (
        f"The findings were chosen on {count(result.chosen_on, 'row')} and estimated on the other "
        f"{result.estimated_on:,}. Each figure is how much the cue's words raise the chance of "
        "its class, before and after adjusting for the rest of the text. Where the label caused "
        "the text, that is an adjusted association and no effect."
    )
    table = TableBlock(_HEADERS, list(map(_cells, effects)), brief=len(effects))
    audit = command_line("audit", settings["data"], **study_options(settings), out="audit.html")
    return Page(
        result,
        headline if effects else "There is no finding to test.",
        [
            Paragraph(method),
            _chart(effects),
            Section("figures", "All figures", [table, Terms(_TERMS)], brief=1),
        ],
        subject=short_name(settings["data"]),
        tone="unsure" if doubted and not left else _tone(effects, left),
        size=_size(effects),
        trust=_trust(effects),
        steps=[Step("See the findings in all the rows, with examples and verdicts.", audit)],
    )


def _cells(effect: ConfirmedFinding) -> list[str]:
    sizes = points(effect["unadjusted"], "+"), points(effect["estimate"], "+")
    names = effect["title"], effect["label"], effect["verdict"]
    return [*names, *sizes, point_span(effect["interval"]), "yes" if effect["trusted"] else "no"]


def _chart(effects: list[ConfirmedFinding]) -> Forest:
    rows = [
        Row(
            e["title"],
            [
                in_points(e["unadjusted"], e["unadjusted_interval"], "grey"),
                in_points(e["estimate"], e["interval"], "blue" if e["trusted"] else "red"),
            ],
            f"{points(e['estimate'], '+')} to {e['label'][:40]}",
        )
        for e in effects
    ]
    legend: dict[str, Colour] = {"raw": "grey", "adjusted": "blue"}
    if not all(e["trusted"] for e in effects):
        legend["failed a check"] = "red"
    return Forest("Change in the chance of the class, in percentage points", rows, legend)


def _tone(effects: list[ConfirmedFinding], left: list[ConfirmedFinding]) -> Tone:
    """That the words of a class predict it is no bad news."""
    if any(e["verdict"] == "suspect" for e in left):
        return "bad"
    return "good" if all(e["verdict"] == "expected" for e in effects) else "unsure"


def _size(effects: list[ConfirmedFinding]) -> str:
    if not effects:
        return "The first half of the rows showed no cue with words."
    best = max(effects, key=lambda e: (e["trusted"], e["interval"][0]))
    return (
        f"With “{best['title']}”, the chance of “{best['label']}” changes by "
        f"{points(best['estimate'], '+')} percentage points between texts that are otherwise "
        f"alike. Before that adjustment it is {points(best['unadjusted'], '+')}."
    )


def _trust(effects: list[ConfirmedFinding]) -> str:
    text = "No row that chose a finding was used to test it. Each interval holds on its own."
    if doubted := [e for e in effects if not e["trusted"]]:
        text += (
            f" {len(doubted)} of the {len(effects)} estimates failed a check, and are not counted. "
            f"For “{doubted[0]['title']}”: {doubted[0]['doubts'][0]}"
        )
    return text
