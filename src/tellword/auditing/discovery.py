"""Test every cue against every label, and keep those that pass with family-wise error control."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from tellword.auditing.counting import Counted, clustered_variances
from tellword.cues.base import CueSet, Origin, Traits
from tellword.cues.selection import Selection
from tellword.cues.word_sets import WordSets
from tellword.stats.tally import Totals
from tellword.tasks.base import Task
from tellword.tasks.tags import ABSENT, PRESENT
from tellword.text.corpus import Corpus

ALPHA = 0.05
_CHUNK = 2_000
# Length, position and the like are asked about in every audit of choices. They get this share of
# the error rate to themselves, so that thousands of words do not drown them out.
_FOR_ASPECTS = 0.1
_LEANS = 3.0

OfTags = list[np.ndarray]  # For each set of cues, those that lean to some tag.


@dataclass(eq=False)
class Association:
    """A candidate cue that passed its test for one label. After merging it becomes a finding."""

    cues: CueSet
    index: int
    label: int
    rows: int
    hits: int  # The rows that have the cue and agree with the label.
    excess: float  # The hits beyond those that chance would give.
    z: float
    q: float
    merged: list["Association"] = dataclasses.field(default_factory=list)
    # A stronger cue that has much the same rows, though its remedy would not remove this one.
    goes_with: "Association | None" = None

    @property
    def origin(self) -> Origin | None:
        return self.cues.origin(self.index)

    @property
    def traits(self) -> Traits:
        return self.cues.kind.traits

    @property
    def field(self) -> str:
        return self.cues.fields[-1]

    @property
    def key(self) -> str:
        return str(self.cues.keys[self.index])

    @property
    def is_words(self) -> bool:
        """Whether a row has the cue by holding any one of its words."""
        return isinstance(self.cues, WordSets)

    @property
    def word_ids(self) -> np.ndarray:
        return self.cues.word_ids(self.index)


def selection_of(associations: Sequence[Association]) -> Selection:
    return Selection.from_sets([(each.cues, each.index) for each in associations])


def discover(
    corpus: Corpus, task: Task, counted: Counted, tasks: int = 1, of_tags: OfTags | None = None
) -> tuple[list[Association], int]:
    """What passed, and the number of tests. That many `tasks` share one error rate."""
    fewest, in_all = _worth_testing([totals for _, totals in counted])
    in_all, aspects = max(1, in_all) * tasks, sum(len(cues) for cues, _ in counted if cues.aspect)
    found: list[Association] = []
    for place, (cues, totals) in enumerate(counted):
        # One test's part of the error rate is 1 in `tests`.
        tests = in_all / (1 - _FOR_ASPECTS * bool(aspects))
        tests = aspects * len(task.names) / _FOR_ASPECTS if cues.aspect else tests
        # Clustering only ever widens the variance, so a first pass without it loses nothing.
        passed = {}
        for label in range(len(task.names)):
            variance = totals.variance(label)
            promising = _promising(totals, label, variance, fewest[label], np.log(ALPHA / tests))
            if of_tags and label == ABSENT:
                promising = promising[~of_tags[place][promising]]
            log_q = _log_q(totals, label, promising, variance[promising], tests)
            passed[label] = promising[log_q <= np.log(ALPHA)]
        if not any(map(len, passed.values())):
            continue
        clustered = clustered_variances(cues, totals, passed, corpus, task)
        for label, chosen in (own for own in passed.items() if len(own[1])):
            log_q = _log_q(totals, label, chosen, clustered[label], tests)
            excess, hits = totals.excess(label), totals.hits(label)
            best: dict[str, Association] = {}  # Of the versions that share a key.
            scores = -special.ndtri_exp(log_q - np.log(tests))
            for cue, z, q in zip(chosen.tolist(), scores.tolist(), np.exp(log_q), strict=True):
                rows = int(totals.rows[cue])
                each = Association(cues, cue, label, rows, int(hits[cue]), excess[cue], z, q)
                if q <= ALPHA and z > best.setdefault(each.key, each).z:
                    best[each.key] = each
            found += best.values()
    return _one_for_each_aspect(found), in_all


def _promising(
    totals: Totals, label: int, variance: np.ndarray, fewest: float, log_p: float
) -> np.ndarray:
    """The cues that are worth an exact test, which needs a p-value of exp(`log_p`) to pass."""
    excess = totals.excess(label)
    at = np.flatnonzero(
        (totals.rows >= fewest)
        & (excess > 1.5 * np.sqrt(variance))
        & (totals.plain_excess(label) > 0)
    )
    # In a rare class a single row makes a cue look strong. There its hits are close to Poisson's,
    # and one that does not get even halfway under that law has no hope.
    hits = totals.hits(label)[at]
    expected = hits - excess[at]
    is_rare = (expected > 0) & (np.abs(variance[at] - expected) <= 0.1 * expected)
    is_hopeless = is_rare & (special.pdtrc(hits - 1, expected) > np.exp(log_p / 2))
    # A common cue's log p is at most twice as far from 0 as the normal law has it, since the
    # divergence of Kullback and Leibler is at most chi-square.
    is_common = excess[at] <= variance[at]
    twice = special.log_ndtr(-excess[at] / np.sqrt(np.maximum(variance[at], 1e-12) / 2))
    return at[~(is_hopeless | (is_common & (twice > log_p)))]


def cues_of_tags(counted: list[Counted]) -> OfTags:
    """A cue of one tag is rare beside most others. Reported for each, it would be many findings."""
    return [
        np.any(
            [t.excess(PRESENT) >= _LEANS * np.sqrt(t.variance(PRESENT) + 0.25) for _, t in own], 0
        )
        for own in zip(*counted, strict=True)
    ]


def _one_for_each_aspect(found: list[Association]) -> list[Association]:
    """That the longest option wins and that the shortest loses are one finding, told as a win.

    Subsets have findings of their own only where one of them goes against the whole.
    """
    leaders: dict[str, dict[str, Association]] = defaultdict(dict)  # By aspect and subset.
    for each in sorted(found, key=lambda each: (each.label, -round(each.z, 6))):
        if each.cues.aspect:
            leader = leaders[each.cues.aspect].setdefault(each.cues.subset, each)
            leader.merged += [each] if leader is not each else []
    kept = set[Association]()
    for by_subset in leaders.values():
        whole, parts = by_subset.pop("", None), list(by_subset.values())
        if whole and all(
            p.key.startswith(f"{whole.key} ") and p.label == whole.label for p in parts
        ):
            whole.merged += parts
            parts = []
        kept |= {*parts, *filter(None, [whole])}
    return [each for each in found if each in kept or not each.cues.aspect]


def _log_q(
    totals: Totals, label: int, cues: np.ndarray, variance: np.ndarray, tests: float
) -> np.ndarray:
    parts = [
        totals.log_p_values(label, cues[i : i + _CHUNK], variance[i : i + _CHUNK])
        for i in range(0, len(cues), _CHUNK)
    ]
    return np.concatenate([np.zeros(0), *parts]) + np.log(tests)


def _worth_testing(totals: list[Totals]) -> tuple[np.ndarray, int]:
    """Tarone's rule: a cue that is too rare to pass, whatever its rows' labels, is not tested.

    Returns the fewest rows for each label, and the number of tests that remain.
    """
    sizes = np.sort(np.concatenate([each.rows for each in totals]))
    tests = len(sizes) * len(totals[0].base_rates)
    for _ in range(4):
        fewest = np.maximum(3, totals[0].fewest_rows(np.log(ALPHA / max(tests, 1))))
        tests = int((len(sizes) - np.searchsorted(sizes, fewest)).sum())
    return fewest, tests
