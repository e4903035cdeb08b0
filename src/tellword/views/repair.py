"""How a repair is shown, of classes or of choices."""

from tellword.base.wording import short_name
from tellword.repairing.account import Treated
from tellword.repairing.result import RepairResult
from tellword.views.blocks import (
    Block,
    Card,
    Fold,
    Page,
    Sentence,
    Versions,
)

_IN_BRIEF = 8
_REMEDIES = {"delete": "deleted", "swap": "swapped", "even out": "evened out"}


def page(result: RepairResult) -> Page:
    cards = list(map(_card, result.stories[:100]))
    blocks: list[Block] = [Fold("stories", "What was done", cards, is_open=True, brief=_IN_BRIEF)]
    return Page(result, "Repaired.", blocks, subject=short_name(result.settings["data"]))


def _card(story: Treated) -> Card:
    edits = [Versions({"Before": e["before"], "After": e["after"]}) for e in story["examples"][:1]]
    return Card(
        story["title"],
        [Sentence(story["why"]), *edits],
        badge=_REMEDIES.get(story["remedy"], "weights only"),
        id=story["id"],
    )
