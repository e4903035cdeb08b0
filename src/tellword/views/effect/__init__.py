"""How an effect is shown, whatever its design. `exports` has what a paper needs."""

from tellword.base.wording import sentences, short_name
from tellword.causal.result import EffectResult
from tellword.views.blocks import Block, Page, Paragraph, Section, Terms, Tone
from tellword.views.effect import answer, checks, details, tables
from tellword.views.effect.estimates import Units, estimates
from tellword.views.effect.exports import figures, latex
from tellword.views.effect.methods import methods
from tellword.views.effect.steps import next_steps
from tellword.views.effect.tables import terms

__all__ = ["figures", "latex", "methods", "page", "terms"]
_MOST_FURTHER = 12


def page(result: EffectResult) -> Page:
    tone: Tone = "good" if any(own.is_clear for own in estimates(result)) else "unsure"
    made_up = [warning.message for warning in result.warnings if warning.code == "synthetic"]
    blocks: list[Block] = [
        *tables.first_charts(result),
        Terms(_first_terms(result)),
        *map(Paragraph, answer.further(result)[:_MOST_FURTHER]),
        *details.examples(result),
        *tables.folds(result),
        *details.of_two_arms(result),
        checks.fold(result),
        Section(
            "methods",
            "Methods",
            [Paragraph(methods(result))],
            hint="a paragraph for a paper",
            is_for_documents=True,
        ),
    ]
    return Page(
        result,
        answer.headline(result),
        blocks,
        subject=short_name(result.settings["data"]),
        tone=tone if result.trusted else "bad",
        alerts=[*answer.suspicion(result), *result.doubts, *made_up],
        size=answer.size(result),
        trust=sentences(checks.in_brief(result), answer.how(result), answer.assumptions(result)),
        steps=next_steps(result),
    )


def _first_terms(result: EffectResult) -> dict[str, str]:
    is_search = bool(result.split and result.split["chosen_on"])
    side = ", on the side that the search expected" * is_search
    meanings = {
        "95% interval": "The range of effects that fit the data, drawn as a line. An effect is "
        f"clear if its range leaves out zero{side}."
    }
    if Units.of(result).is_share:
        meanings["Percentage points"] = "A rise from 10% to 12% is 2 points."
    if not (result.split or result.settings["randomised"]):
        meanings["Confounder"] = (
            "Something that drives both the treatment and the outcome, and so mimics an effect."
        )
    return meanings
