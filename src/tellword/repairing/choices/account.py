"""An account of a repair of choices: what picked the winner before, and what does now."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tellword.auditing.choices.baselines import plain_rules
from tellword.auditing.stories import story_title
from tellword.auditing.study import Study
from tellword.repairing.account import Repaired, Treated
from tellword.repairing.advice import Advice
from tellword.repairing.advice import advise as advise_on_classes
from tellword.repairing.choices.shuffling import Shuffle
from tellword.repairing.columns import KEEP, WEIGHT
from tellword.repairing.result import RuleScores
from tellword.repairing.shortcuts import Shortcut
from tellword.repairing.trial import Retrained
from tellword.stats.choice_tally import CHOSEN, contests
from tellword.stats.items import ItemRuns


@dataclass
class Account:
    """`weights` and `keep` have one entry for each item."""

    study: Study
    weights: np.ndarray
    keep: np.ndarray
    shuffle: Shuffle | None

    def __post_init__(self) -> None:
        self._facts, self._won = self.study.corpus.data.facts, self.study.targets == CHOSEN
        self._items = ItemRuns(self._facts["item"])

    def baselines(self) -> dict[str, RuleScores]:
        data = self.study.corpus.data
        scores = {}
        for name, rule in plain_rules(data, None).items():
            right = self._items.pick(rule)[self._won]
            scores[name] = self._scores(np.arange(len(right)), right, right)
        if data.items and data.items.has_order:
            old = self._facts["place"][self._won]
            new = self.shuffle.new[self._won] if self.shuffle else old
            at_best = (places == np.bincount(places).argmax() for places in (old, new))
            scores["position"] = self._scores(np.arange(len(old)), *at_best)
        return scores

    def _scores(
        self,
        items: np.ndarray,
        before: np.ndarray,
        after: np.ndarray,
        sizes: np.ndarray | None = None,
    ) -> RuleScores:
        """Sums over the items, divided by the sums of `sizes`, which are 1 by default."""
        sizes = np.ones(len(items)) if sizes is None else sizes
        kept, weights = self.keep[items], self.weights[items]
        return RuleScores(
            before=float(before.sum() / sizes.sum()),
            weighted=float(after @ weights / (sizes @ weights)),
            kept=float(after[kept].sum() / sizes[kept].sum()) if kept.any() else None,
        )

    def describe(self, shortcut: Shortcut, present: sparse.csc_array) -> Repaired:
        """`present` has one column. As in an audit, rates are of the options that have the cue."""
        found = contests(present.tocsr(), self._items, self._won, self._facts["chance"])
        won = after = found.won == 1
        if self.shuffle and shortcut.remedy == "shuffle":
            has = np.zeros(len(self._won), bool)
            has[present.indices] = True
            # The cue belongs to a place, so the winner has it if the option that stood there did.
            by_place = np.lexsort((self.shuffle.old, self._items.owners))
            by_new = np.lexsort((self.shuffle.new, self._items.owners))
            after = has[by_place][self._won[by_new]][found.item]
        even = found.options / self._items.sizes[found.item]
        hits = [
            own if shortcut.label == CHOSEN else found.options - own for own in (won, after, even)
        ]
        rates = self._scores(found.item, hits[0], hits[1], found.options)
        even_rates = self._scores(found.item, hits[2], hits[2], found.options)
        shown = next(
            (f.words for f in self.study.findings if f.id == shortcut.id), shortcut.cue.words
        )
        return Repaired(
            id=shortcut.id,
            story=shortcut.story,
            kind=shortcut.cue.kind,
            field=shortcut.field,
            label=self.study.task.names[shortcut.label],
            title=shortcut.title,
            base_rate=even_rates["before"],
            words=list(shown),
            masked=False,
            remedy=shortcut.remedy,
            rows=len(won),
            rate=rates["before"],
            weighted_rate=rates["weighted"],
            kept_rate=rates["kept"],
            kept_base_rate=even_rates["kept"],
            missing_classes=[self.study.task.names[1 - shortcut.label]]
            if (won == (shortcut.label == CHOSEN)).all()
            else [],
        )

    def treatments(self, shortcuts: list[Shortcut], present: sparse.csc_array) -> list[Treated]:
        treated = []
        for name, first in {each.story: each for each in reversed(shortcuts)}.items():
            places = [at for at, each in enumerate(shortcuts) if each.story == name]
            ids = {shortcuts[at].id for at in places}
            own = [finding for finding in self.study.findings if finding.id in ids]
            contested = self._items.contested(present[:, places].tocsr()).sum(axis=1)
            story = Treated(
                id=name,
                title=story_title(self.study.causes[own[0].id], own) if own else first.title,
                family=first.family,
                remedy=first.remedy,
                why=first.why + ".",
                rows=int(np.count_nonzero(self._items.total(contested))),
                words=[],
                examples=[],
            )
            treated.append((places[0], story))
        return [story for _, story in sorted(treated, key=lambda pair: pair[0])]


def advise(comparison: list[Retrained], is_balanced: bool) -> Advice:
    """Held-out items share the shortcuts, so a loss on them is never advice against a repair."""
    if not is_balanced:
        return Advice(use=None, columns=[], outcome="nothing to repair", judged="original")
    advice = advise_on_classes(comparison, {"weights": [WEIGHT], "subset": [KEEP]})
    return advice if advice["use"] else advice | {"outcome": "cannot tell"}
