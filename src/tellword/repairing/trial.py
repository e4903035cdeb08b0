"""What a trial of a repair reports, of classes or of choices."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

import numpy as np

from tellword.stats.scores import Accuracy, AccuracyChange, accuracy_on, change_on, mean_change

FEWEST_IN_GROUP = 20


class Changes(TypedDict):
    """In accuracy, against training on the original."""

    overall: AccuracyChange  # With traces of a source evened out, as their gain is not real.
    agree: AccuracyChange
    against: AccuracyChange
    even_odds: AccuracyChange  # On the strongest story's rows, were it as often wrong as right.
    reliance: AccuracyChange  # In the lead of the rows that agree over those that go against.


class Group(NamedTuple):
    """The rows of one class that have a story, or that lack it."""

    story: str
    label: str
    has: bool
    rows: np.ndarray


class WorstGroup(Accuracy):
    story: str
    label: str
    has: bool


class Retrained(TypedDict):
    training: str
    effective_rows: float
    all: Accuracy
    agree: Accuracy
    against: Accuracy
    worst_group: WorstGroup | None
    changes: Changes


def accuracies(entry: Retrained) -> dict[str, float | None]:
    worst = entry["worst_group"]
    return {
        "all": entry["all"]["accuracy"],
        "agree": entry["agree"]["accuracy"],
        "against": entry["against"]["accuracy"],
        "worst_group": worst["accuracy"] if worst else None,
    }


class Right(NamedTuple):
    """Whether a model is right on each scored row, as it is and without its source's traces."""

    as_given: np.ndarray
    evened: np.ndarray


@dataclass
class Scored:
    """The held-out rows. A vote is above zero where cues point to the right answer."""

    units: np.ndarray
    votes: np.ndarray
    of_strongest: np.ndarray
    chance: float = 0.5  # How often the strongest would point to the right answer by luck.
    groups: Sequence[Group] = field(default_factory=list)

    def entry(
        self, name: str, effective_rows: float, before: Right, after: Right | None
    ) -> Retrained:
        """`after` is None for a way that leaves too little to train on."""
        is_trained, after, units = after is not None, after or before, self.units
        whole, agree, against, *sides = (
            np.flatnonzero(rows & is_trained)
            for rows in (
                units >= 0,
                self.votes > 0,
                self.votes < 0,
                self.of_strongest > 0,
                self.of_strongest < 0,
            )
        )

        def on(rows: np.ndarray) -> AccuracyChange:
            return change_on(rows, before.as_given, after.as_given, units)

        reliance = mean_change([on(agree), on(against)], [1, -1])
        if len(against) < FEWEST_IN_GROUP and (before.as_given != before.evened).any():
            # No row shows what happens when a trace misleads, but evening it out does.
            leads = (1.0 * own.as_given - own.evened for own in (before, after))
            reliance = change_on(whole, next(leads), next(leads), units)
        return Retrained(
            training=name,
            effective_rows=float(effective_rows),
            all=accuracy_on(whole, after.as_given, units),
            agree=accuracy_on(agree, after.as_given, units),
            against=accuracy_on(against, after.as_given, units),
            worst_group=self._worst_group(after.as_given) if is_trained else None,
            changes=Changes(
                overall=change_on(whole, before.evened, after.evened, units),
                agree=on(agree),
                against=on(against),
                even_odds=mean_change(list(map(on, sides)), [self.chance, 1 - self.chance]),
                reliance=reliance,
            ),
        )

    def _worst_group(self, right: np.ndarray) -> WorstGroup | None:
        groups = [group for group in self.groups if len(group.rows) >= FEWEST_IN_GROUP]
        if not groups:
            return None
        story, label, has, rows = min(groups, key=lambda group: right[group.rows].mean())
        return {**accuracy_on(rows, right, self.units), "story": story, "label": label, "has": has}
