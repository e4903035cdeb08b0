"""How a follow-up on some findings or words is shown."""

from tellword.auditing.inspection import Inspection
from tellword.auditing.probes.explaining import Explanation
from tellword.base.wording import amount, count, percent
from tellword.views.blocks import Block, Card, Page, Paragraph, TableBlock

_WORDS, _FINDINGS, _ROWS = 15, 5, 10


def page(result: Inspection) -> Page:
    rates = [
        [
            own["label"],
            count(own["rows"]),
            *(
                percent(share, 1)
                for share in (own["share_of_class"], own["rate"], own["base_rate"])
            ),
            amount(own["r"], 0.01, "+"),
        ]
        for own in result.classes
    ]
    headers = ["class", ">rows", ">of the class", ">rate", ">base rate", ">r of its count"]
    blocks: list[Block] = [TableBlock(headers, rates, brief=len(rates))]
    blocks += [
        Paragraph(f"{f.title} favours “{f.label}” and is {f.verdict}. {f.reason} [{f.id}]")
        for f in result.findings[:_FINDINGS]
    ]
    blocks += map(_explained, result.explanations or filter(None, [result.explanation]))
    first = ", ".join(map(str, result.rows[:_ROWS])) or "none"
    found = f"The cue is in {count(len(result.rows), 'row')}. The first: {first}."
    return Page(result, found if result.classes else "What the probe makes of the row.", blocks)


def _explained(told: Explanation) -> Card:
    parts = [[w["word"], w["field"], amount(w["contribution"], 0.01, "+")] for w in told["words"]]
    return Card(
        f"Row {told['row']} is labelled “{told['label']}”. The probe says "
        f"“{told['predicted']}” ({percent(told['probability'])}).",
        [TableBlock(["word", "field", f">towards {told['predicted']}"], parts[:_WORDS])],
    )
