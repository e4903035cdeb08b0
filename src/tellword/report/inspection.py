"""How a follow-up is shown."""

from tellword.base.plain import Json
from tellword.report.terminal import Screen, line, table
from tellword.report.wording import amount, count, percent

_WORDS, _FINDINGS = 15, 5


def terminal(summary: Json) -> Screen:
    screen: Screen = []
    if summary["classes"]:
        rows = [
            (
                c["label"],
                count(c["rows"]),
                percent(c["share_of_class"], 1),
                percent(c["rate"], 1),
                percent(c["base_rate"], 1),
                amount(c["r"], 0.01, "+"),
            )
            for c in summary["classes"]
        ]
        first = ", ".join(map(str, summary["rows"][:10])) or "none"
        screen += [
            line(
                f"The cue is in {count(len(summary['rows']), 'row')}. The first: {first}.", "bold"
            ),
            table(
                ["class", ">rows", ">of the class", ">rate", ">base rate", ">r of its count"], rows
            ),
        ]
    for finding in summary["findings"][:_FINDINGS]:
        about = f"{finding['title']} favours “{finding['label']}” and is {finding['verdict']}."
        screen.append(line(f"{about} {finding['reason']} [{finding['id']}]"))
    for told in summary["explanations"] or filter(None, [summary["explanation"]]):
        parts = [
            (w["word"], w["field"], amount(w["contribution"], 0.01, "+"))
            for w in told["words"][:_WORDS]
        ]
        screen += [
            line(
                f"Row {told['row']} is labelled “{told['label']}”. The probe says "
                f"“{told['predicted']}” ({percent(told['probability'])}).",
                "bold",
            ),
            table(["word", "field", f">towards {told['predicted']}"], parts),
        ]
    return screen
