"""From a model's answers on pairs of texts to how far each cue moves it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypedDict

import numpy as np
from scipy import special

from tellword.challenging.pairs import Texts, Trial
from tellword.text.edits import difference

_ERROR_RATE, _EXAMPLES, _WORDS_SHOWN = 0.05, 3, 20


class Example(TypedDict):
    row: int
    with_cue: str
    without: str
    probabilities: list[float]


class EditShift(TypedDict):
    edit: str
    pairs: int
    shift: float
    interval: list[float]
    flips: float
    p: float


class Reliance(TypedDict):
    id: str
    title: str
    family: str
    field: str
    words: list[str]
    label: str
    shift: float
    interval: list[float]
    flips: float
    relies: bool
    verdict: str
    edit: str
    edits: list[EditShift]
    examples: list[Example]


class _Test(NamedTuple):
    trial: Trial
    label: int
    chances: np.ndarray  # Of the label. Pairs by two: with the cue, and without it.
    flips: float

    @property
    def shift(self) -> float:
        return float((self.chances[:, 0] - self.chances[:, 1]).mean())

    @property
    def error(self) -> float:
        return float(np.diff(self.chances).std(ddof=1) / np.sqrt(len(self.chances)))

    @property
    def p(self) -> float:
        """Of a paired t-test against a rise, doubled so that it agrees with the interval."""
        tail = special.stdtr(len(self.chances) - 1, -self.shift / max(self.error, 1e-12))
        return min(1.0, 2 * float(tail))

    def interval(self, tests: int) -> list[float]:
        """Wide enough to hold for all of a subject's tests at once, so that one may be picked."""
        half = self.error * special.stdtrit(len(self.chances) - 1, 1 - _ERROR_RATE / 2 / tests)
        return [float(np.clip(self.shift + sign * half, -1, 1)) for sign in (-1, 1)]


def holm(p: np.ndarray) -> np.ndarray:
    """
    >>> holm(np.array([0.01, 0.04, 0.03])).round(2).tolist()
    [0.03, 0.06, 0.06]
    """
    order, adjusted = np.argsort(p, kind="stable"), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted


def reliances(
    trials: Sequence[Trial],
    answers: Mapping[Texts, np.ndarray],
    names: list[str],
    fields: list[str],
    least_shift: float,
) -> list[Reliance]:
    """One for each subject, the worst first."""
    tests = []
    for trial in trials:
        both = np.array([(answers[pair.with_cue], answers[pair.without]) for pair in trial.pairs])
        flips = float((both[:, 0].argmax(axis=1) != both[:, 1].argmax(axis=1)).mean())
        labels = range(len(names)) if trial.subject.label is None else [trial.subject.label]
        tests += [_Test(trial, label, both[:, :, label], flips) for label in labels]
    by_subject: dict[str, list[tuple[_Test, float]]] = {}
    for test, p in zip(tests, holm(np.array([test.p for test in tests])).tolist(), strict=True):
        by_subject.setdefault(test.trial.subject.id, []).append((test, p))
    results = [_reliance(own, names, fields, least_shift) for own in by_subject.values()]
    return sorted(results, key=lambda result: (not result["relies"], -round(result["shift"], 9)))


def _reliance(
    tests: list[tuple[_Test, float]], names: list[str], fields: list[str], least_shift: float
) -> Reliance:
    def shows_reliance(test: _Test, p: float) -> bool:
        return p < _ERROR_RATE and test.shift >= least_shift

    # A swap cannot tell one word's pull from the other's push, so it does not choose the class.
    first = (test for test, _ in tests if test.trial is tests[0][0].trial)
    label = max(first, key=lambda test: round(test.shift, 9)).label
    own = [(test, p) for test, p in tests if test.label == label]
    best, p = max(
        own, key=lambda pair: (shows_reliance(*pair), round(pair[0].interval(len(tests))[0], 9))
    )
    subject, relies = best.trial.subject, shows_reliance(best, p)
    is_small = all(test.interval(len(tests))[1] < least_shift for test, _ in own)
    return Reliance(
        id=subject.id,
        title=subject.title,
        family=subject.family,
        field=subject.field,
        words=list(subject.terms)[: None if subject.label is None else _WORDS_SHOWN],
        label=names[best.label],
        shift=best.shift,
        interval=best.interval(len(tests)),
        flips=best.flips,
        relies=relies,
        verdict="relies" if relies else "little or none" if is_small else "cannot tell",
        edit=best.trial.edit,
        edits=[
            EditShift(
                edit=test.trial.edit,
                pairs=len(test.chances),
                shift=test.shift,
                interval=test.interval(len(tests)),
                flips=test.flips,
                p=adjusted,
            )
            for test, adjusted in own
        ],
        examples=_clearest(best, fields.index(subject.field)),
    )


def _clearest(test: _Test, column: int) -> list[Example]:
    examples = []
    for at in np.argsort(np.diff(test.chances)[:, 0].round(9), kind="stable")[:_EXAMPLES]:
        pair, chances = test.trial.pairs[at], test.chances[at].tolist()
        with_cue, without = difference(pair.with_cue[column], pair.without[column])
        if chances[0] > chances[1]:
            examples.append(
                Example(row=pair.row, with_cue=with_cue, without=without, probabilities=chances)
            )
    return examples
