"""From a model's answers on pairs of texts to how far each cue moves it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

import numpy as np
from scipy import special, stats

from tellword.challenging.answering import Answered
from tellword.text.edits import difference

_ERROR_RATE, _EXAMPLES, _WORDS_SHOWN, _FEWEST_RIGHT = 0.05, 3, 20, 5


class Example(TypedDict):
    row: int
    with_cue: str
    without: str
    probabilities: list[float]


class EditShift(TypedDict):
    edit: str
    pairs: int
    unseen: int
    shift: float
    interval: list[float]
    strength: float
    flips: float
    p: float


class TurnedWrong(TypedDict):
    label: str
    right: int
    share: float


class Reliance(TypedDict):
    id: str
    title: str
    family: str
    field: str
    words: list[str]
    label: str
    shift: float
    interval: list[float]
    strength: float
    flips: float
    turned_wrong: list[TurnedWrong]
    relies: bool
    verdict: str
    is_ordinary: bool  # It moves the model, but not clearly more than ordinary words do.
    edit: str
    edits: list[EditShift]
    examples: list[Example]


@dataclass
class _Test:
    """Of one edit, for one label."""

    answered: Answered
    label: int

    def __post_init__(self) -> None:
        own = self.answered.chances, self.answered.standard
        self.shifts, self.strengths = (-np.diff(each[:, :, self.label])[:, 0] for each in own)
        self.shift, self.strength = float(self.shifts.mean()), float(self.strengths.mean())
        self.flips = float(np.diff(self.answered.chances.argmax(axis=2)).astype(bool).mean())

    @cached_property
    def among_ordinary_words(self) -> tuple[float, int]:
        """The variance of their own effects, by one-way ANOVA, and how many were tried."""
        controls = np.unique([p.control for p in self.answered.trial.pairs], return_inverse=True)[1]
        sizes, rows = np.bincount(controls), len(controls)
        if not 1 < len(sizes) < rows:
            return 0.0, rows
        means = np.bincount(controls, self.strengths) / sizes
        within = ((self.strengths - means[controls]) ** 2).sum() / (rows - len(sizes))
        between = sizes @ (means - self.strength) ** 2 / (len(sizes) - 1)
        return max(0.0, float(between - within) / sizes.mean()), len(sizes)

    def p(self, ordinary: float, tried: int) -> float:
        """Of a t-test against a rise, doubled. `ordinary` is the variance of the rise that some
        ordinary words in the cue's place would bring, out of those `tried`."""
        error = np.sqrt(self.strengths.var(ddof=1) / len(self.strengths) + ordinary)
        freedom = min(tried, len(self.strengths)) - 1
        return min(1.0, 2 * float(special.stdtr(freedom, -self.strength / max(error, 1e-12))))


def _interval(values: np.ndarray, tests: int) -> list[float]:
    """Wide enough to hold for all of a subject's tests at once, so that one may be picked."""
    half = special.stdtrit(len(values) - 1, 1 - _ERROR_RATE / 2 / tests) * values.std(ddof=1)
    ends = values.mean() + np.array([-1, 1]) * half / np.sqrt(len(values))
    return list(ends.clip(-1, 1).tolist())


def holm(p: np.ndarray) -> np.ndarray:
    """
    >>> holm(np.array([0.01, 0.04, 0.03])).round(2).tolist()
    [0.03, 0.06, 0.06]
    """
    order, adjusted = np.argsort(p, kind="stable"), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted


def reliances(
    answers: Sequence[Answered], names: list[str], fields: list[str], least: float, can_clear: bool
) -> list[Reliance]:
    """One for each subject, the worst first. `least` is the smallest strength that counts.

    From classes alone, a model that moves without changing its answer cannot be cleared.
    """
    by_subject: dict[str, list[_Test]] = {}
    for own in answers:
        subject = own.trial.subject
        labels = range(len(names)) if subject.label is None else [subject.label]
        by_subject.setdefault(subject.id, []).extend(_Test(own, label) for label in labels)
    p = iter(_corrected(list(by_subject.values())).tolist())
    results = [
        _reliance([(test, next(p)) for test in own], names, fields, least, can_clear)
        for own in by_subject.values()
    ]
    return sorted(results, key=lambda result: (not result["relies"], -round(result["shift"], 9)))


def _corrected(subjects: list[list[_Test]]) -> np.ndarray:
    """A cue must move the model at all, and more than ordinary words do.

    The second is corrected for the false discovery rate. Where no cue stands out that is as strict
    as Holm's correction, and where many do it loses fewer of them.
    """
    if not subjects:
        return np.zeros(0)
    moves = holm(np.array([test.p(0, len(test.shifts)) for own in subjects for test in own]))
    each = [np.minimum(len(own) * np.array(_beyond_ordinary(own)), 1) for own in subjects]
    rates = stats.false_discovery_control([own.min() for own in each])
    return np.maximum(moves, np.concatenate(list(map(np.maximum, each, rates))))


def _beyond_ordinary(tests: list[_Test]) -> list[float]:
    """Only an insertion tries ordinary words one by one. It speaks for the other local edits."""
    found = []
    for test in tests:
        spreads = [
            (variance * max(1, test.answered.trial.words / own.answered.trial.words) ** 2, tried)
            for own in tests
            if own.label == test.label and test.answered.trial.is_local
            for variance, tried in [own.among_ordinary_words]
            if variance
        ]
        variance, tried = max(spreads, default=(0.0, len(test.shifts)))
        found.append(test.p(variance, tried))
    return found


def _reliance(
    tests: list[tuple[_Test, float]],
    names: list[str],
    fields: list[str],
    least: float,
    can_clear: bool,
) -> Reliance:
    def shows_reliance(test: _Test, p: float) -> bool:
        return p < _ERROR_RATE and test.strength >= least * test.answered.trial.subject.margin

    def interval(values: np.ndarray) -> list[float]:
        return _interval(values, len(tests))

    # A swap cannot tell one word's pull from the other's push, so it does not choose the class.
    adding = [test for test, _ in tests if test.answered.trial.edit not in ("delete", "swap")]
    label = max(adding or [test for test, _ in tests], key=lambda own: round(own.shift, 9)).label
    own = [(test, p) for test, p in tests if test.label == label]
    best, p = max(own, key=lambda t: (shows_reliance(*t), round(interval(t[0].shifts)[0], 9)))
    subject, relies = best.answered.trial.subject, shows_reliance(best, p)
    is_small = can_clear and all(np.abs(interval(t.strengths)).max() < least for t, _ in own)
    # The cost is that of giving the cue to rows that lack it, which the first edit does.
    costly = best if any(test is best for test in adding) else own[0][0]
    return Reliance(
        id=subject.id,
        title=subject.title,
        family=subject.family,
        field=subject.field,
        words=list(subject.terms)[: None if subject.label is None else _WORDS_SHOWN],
        label=names[best.label],
        shift=best.shift,
        interval=interval(best.shifts),
        strength=min(best.strength, 1.0),
        flips=best.flips,
        turned_wrong=_turned_wrong(costly.answered, names),
        relies=relies,
        verdict="relies" if relies else "little or none" if is_small else "cannot tell",
        is_ordinary=not relies
        and best.answered.trial.is_local
        and interval(best.strengths)[0] > least,
        edit=best.answered.trial.edit,
        edits=[
            EditShift(
                edit=test.answered.trial.edit,
                pairs=len(test.shifts),
                unseen=test.answered.unseen,
                shift=test.shift,
                interval=interval(test.shifts),
                strength=min(test.strength, 1.0),
                flips=test.flips,
                p=adjusted,
            )
            for test, adjusted in own
        ],
        examples=_clearest(best, fields.index(subject.field)),
    )


def _turned_wrong(answered: Answered, names: list[str]) -> list[TurnedWrong]:
    """For each class, of the rows that the model gets right without the cue. Worst first."""
    truth = np.array([pair.truth for pair in answered.trial.pairs])
    with_cue, without = (answered.chances.argmax(axis=2) == truth[:, None]).T
    found = [
        TurnedWrong(label=name, right=int(right.sum()), share=float(1 - with_cue[right].mean()))
        for label, name in enumerate(names)
        if (right := without & (truth == label)).sum() >= _FEWEST_RIGHT
    ]
    # A row's label does not hold for another row's text.
    return [] if answered.trial.edit == "mismatch" else sorted(found, key=lambda own: -own["share"])


def _clearest(test: _Test, column: int) -> list[Example]:
    examples = []
    for at in np.argsort(-test.shifts.round(9), kind="stable")[:_EXAMPLES]:
        pair, chances = test.answered.trial.pairs[at], test.answered.chances[at, :, test.label]
        with_cue, without = difference(pair.with_cue[column], pair.without[column])
        examples.append(
            Example(
                row=pair.row, with_cue=with_cue, without=without, probabilities=chances.tolist()
            )
        )
    return examples
