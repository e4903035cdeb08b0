"""Which of a repair's columns to train on, if any. docs/models.md gives the rule."""

from typing import TypedDict

from tellword.repairing.trial import Changes, Retrained, accuracies
from tellword.stats.scores import AccuracyChange

HARMLESS = 0.01  # The loss of accuracy that a repair may cost without having to pay for it.


class Advice(TypedDict):
    use: str | None  # masked, weights or subset
    columns: list[str]
    outcome: str  # helps, harmless, costs more, cannot tell, no cure or nothing to repair
    judged: str  # The way of training that `outcome` is about.


def advise(
    comparison: list[Retrained],
    columns: dict[str, list[str]],
    makes_new_suspect: bool = False,
    stays_mixed: bool = False,
    cures_source: bool = False,
) -> Advice:
    """`columns` has those of each way that changes anything, and the first is the main one.

    The flags say what an audit of the masked text found.
    """
    ways = {e["training"]: e["changes"] for e in comparison if e["training"] in columns}
    if not ways:
        return Advice(use=None, columns=[], outcome="nothing to repair", judged="original")
    main = next(iter(ways))
    if stays_mixed:
        return Advice(use=None, columns=[], outcome="no cure", judged=main)
    outcomes = {
        name: outcome
        for name, changes in ways.items()
        if not (name == "masked" and makes_new_suspect)
        and (outcome := _outcome(name, changes, cures_source))
    }
    table = {entry["training"]: accuracies(entry) for entry in comparison}
    # Edited text works with every trainer, and a subset throws rows away, so the order decides
    # between ways of which neither is better throughout.
    for name, outcome in outcomes.items():
        if not any(_beats(table[other], table[name]) for other in outcomes):
            return Advice(use=name, columns=columns[name], outcome=outcome, judged=name)
    changes = ways[main]
    may_pay = (changes["even_odds"]["interval"] or [0, 0])[1] > _cost(changes)
    outcome = "costs more" if _bounds(changes["overall"])[1] < 0 and not may_pay else "cannot tell"
    return Advice(use=None, columns=[], outcome=outcome, judged=main)


def _outcome(way: str, changes: Changes, cures_source: bool) -> str | None:
    """None for a way that the evidence does not support."""
    if _bounds(changes["reliance"])[1] >= 0:
        return None
    if _pays(changes):
        return "helps"
    # A source's trace says nothing about a text, so its removal needs no proof of being cheap.
    is_free = way == "masked" and cures_source and _bounds(changes["overall"])[1] >= 0
    return "harmless" if is_free or (way != "subset" and _is_cheap(changes)) else None


def _beats(one: dict[str, float | None], other: dict[str, float | None]) -> bool:
    """Rows that agree with the shortcuts do not count: a gain on them is more reliance."""
    leads = [(one[rows] or 0) - (other[rows] or 0) for rows in ("all", "against", "worst_group")]
    return min(leads) >= 0 and max(leads) > 0


def _bounds(change: AccuracyChange) -> list[float]:
    return change["interval"] or [-1.0, 1.0]


def _is_cheap(changes: Changes) -> bool:
    return _bounds(changes["overall"])[0] >= -HARMLESS


def _pays(changes: Changes) -> bool:
    """It gains at little cost, or else it gains more than it costs."""
    if _bounds(changes["overall"])[0] > 0:
        return True
    gains = _bounds(changes["even_odds"])[0] > 0
    return gains and (_is_cheap(changes) or (changes["even_odds"]["change"] or 0) > _cost(changes))


def _cost(changes: Changes) -> float:
    return -(changes["overall"]["change"] or 0)
