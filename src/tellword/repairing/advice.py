"""Which of a repair's columns to train on, if any. docs/repair.md gives the rule."""

from typing import TypedDict

from tellword.repairing.before_after import Changes, Retrained
from tellword.stats.scores import Change

HARMLESS = 0.01  # The loss of accuracy that a repair may cost without having to pay for it.


class Advice(TypedDict):
    use: str | None  # masked, weights or subset
    columns: list[str]
    outcome: str  # helps, harmless, costs more, cannot tell or nothing to repair
    judged: str  # The way of training that `outcome` is about.


def advise(comparison: list[Retrained], cured: set[str], columns: dict[str, list[str]]) -> Advice:
    """`cured` are the families of the stories that the repaired text no longer has. `columns` has
    those of each way that changes anything, and the first is the main one."""
    ways = [entry for entry in comparison if entry["training"] in columns]
    if not ways:
        return Advice(use=None, columns=[], outcome="nothing to repair", judged="original")
    # Edited text works with every trainer, and a subset throws rows away, so the order decides.
    if name := next((entry["training"] for entry in ways if _helps(entry["changes"])), None):
        return Advice(use=name, columns=columns[name], outcome="helps", judged=name)
    name, changes = ways[0]["training"], ways[0]["changes"]
    loses = _bounds(changes["overall"])[1] < 0
    # A source's trace says nothing about a text, so taking it out needs no proof that it is cheap.
    if name == "masked" and cured and (_is_cheap(changes) or ("source" in cured and not loses)):
        return Advice(use=name, columns=columns[name], outcome="harmless", judged=name)
    may_pay = (changes["even_odds"]["interval"] or [0, 0])[1] > _cost(changes)
    outcome = "costs more" if loses and not may_pay else "cannot tell"
    return Advice(use=None, columns=[], outcome=outcome, judged=name)


def _bounds(change: Change) -> list[float]:
    return change["interval"] or [-1.0, 1.0]


def _is_cheap(changes: Changes) -> bool:
    return _bounds(changes["overall"])[0] >= -HARMLESS


def _helps(changes: Changes) -> bool:
    """It gains at little cost, or else it gains more than it costs."""
    if _bounds(changes["overall"])[0] > 0:
        return True
    gains = _bounds(changes["even_odds"])[0] > 0
    return gains and (_is_cheap(changes) or (changes["even_odds"]["change"] or 0) > _cost(changes))


def _cost(changes: Changes) -> float:
    return -(changes["overall"]["change"] or 0)
