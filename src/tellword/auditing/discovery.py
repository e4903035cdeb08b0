"""Test every cue against every label, and keep those that pass with family-wise error control."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from tellword.auditing.counting import Counted, clustered_variances
from tellword.cues.base import CueSet, Traits
from tellword.cues.selection import Selection
from tellword.cues.word_sets import WordSets
from tellword.stats.tally import Totals
from tellword.tasks.base import Task
from tellword.text.corpus import Corpus

ALPHA = 0.05
_CHUNK = 2_000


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
    corpus: Corpus, task: Task, counted: Counted, tasks: int = 1
) -> tuple[list[Association], int]:
    """What passed, and the number of tests. That many `tasks` share one error rate."""
    fewest, tests = _worth_testing([totals for _, totals in counted])
    tests = max(1, tests) * tasks
    found: list[Association] = []
    for cues, totals in counted:
        # Clustering only ever widens the variance, so a first pass without it loses nothing.
        passed = {}
        for label, rate in enumerate(totals.base_rates):
            variance = totals.variance(label)
            promising = np.flatnonzero(
                (totals.rows >= fewest[label])
                & (totals.excess(label) > 1.5 * np.sqrt(variance))
                & (totals.hits(label) > rate * totals.rows)
            )
            log_q = _log_q(totals, label, promising, variance[promising], tests)
            passed[label] = promising[log_q <= np.log(ALPHA)]
        if not any(map(len, passed.values())):
            continue
        clustered = clustered_variances(cues, totals, passed, corpus, task)
        for label, chosen in passed.items():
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
    return found, tests


def _log_q(
    totals: Totals, label: int, cues: np.ndarray, variance: np.ndarray, tests: int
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
