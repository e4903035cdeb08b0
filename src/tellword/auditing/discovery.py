"""Test every cue against every class, and keep those that pass with family-wise error control."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse, special

from tellword.cues.base import Cues, WordSets, own_strata
from tellword.stats.clustered import variances
from tellword.stats.significance import log_p_values
from tellword.stats.tally import Tally
from tellword.text.corpus import Batch, Corpus

ALPHA = 0.05
_CHUNK = 2_000


@dataclass(eq=False)
class Tell:
    """A cue that favours a class."""

    cues: Cues
    index: int
    label: int
    rows: int
    hits: int
    excess: float
    z: float
    q: float
    merged: list["Tell"] = dataclasses.field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.cues.kind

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


class Leanings:
    """How each single word of each field leans towards each class."""

    def __init__(self, families: Sequence[tuple[Cues, Tally]]) -> None:
        self._words = {
            cues.fields[0]: (cues.members, counts)
            for cues, counts in families
            if isinstance(cues, WordSets) and cues.kind == "word"
        }
        self.of = cache(self._of)

    def _of(self, field: str, label: int) -> tuple[np.ndarray, np.ndarray]:
        """The excess and its variance, over the vocabulary."""
        members, counts = self._words[field]
        excess, variance = members @ counts.excess(label), members @ counts.variance(label)
        return excess.astype(np.float32), variance.astype(np.float32)

    def z(self, field: str, label: int, ids: np.ndarray | slice = slice(None)) -> np.ndarray:
        excess, variance = self.of(field, label)
        return excess[ids] / np.sqrt(variance[ids] + 0.25)


class Selection:
    """The cues of some tells, ready to be found in a batch together.

    `words` replace the words of each cue that is a set of words.
    """

    def __init__(self, tells: Sequence[Tell], words: Sequence[np.ndarray] | None = None) -> None:
        places: dict[int, list[int]] = {}
        for place, tell in enumerate(tells):
            places.setdefault(id(tell.cues), []).append(place)
        self.parts = [
            (tells[at[0]].cues.take(np.array([tells[place].index for place in at])), at)
            for at in places.values()
        ]
        if words is not None:
            self.parts = [
                (
                    cues.with_words([words[i] for i in at]) if isinstance(cues, WordSets) else cues,
                    at,
                )
                for cues, at in self.parts
            ]
        self._places = np.array([place for _, at in self.parts for place in at], np.int32)

    def present(self, corpus: Corpus, rows: np.ndarray | None = None) -> sparse.csc_array:
        """Rows by tells."""
        if not self.parts:
            return sparse.csc_array((len(corpus.data if rows is None else rows), 0))
        return sparse.vstack(list(corpus.map(self.in_batch, rows)), format="csr").tocsc()

    def in_batch(self, batch: Batch) -> sparse.csr_array:
        both = sparse.hstack([cues.present(batch) for cues, _ in self.parts], format="csr")
        return sparse.csr_array((both.data, self._places[both.indices], both.indptr), both.shape)


def discover(
    corpus: Corpus, families: Sequence[tuple[Cues, Tally]], runs: int = 1
) -> tuple[list[Tell], int]:
    """The tells and the number of tests. `runs` is how many label columns share the error rate."""
    base_rates = corpus.data.class_sizes / len(corpus.data)
    fewest, tests = _worth_testing([counts.rows for _, counts in families], base_rates)
    tests = max(1, tests) * runs
    tells: list[Tell] = []
    for cues, counts in families:
        # Clustering only ever widens the variance, so a first pass without it loses nothing.
        passed = {}
        for label, rate in enumerate(base_rates):
            variance = counts.variance(label)
            promising = np.flatnonzero(
                (counts.rows >= fewest[label])
                & (counts.excess(label) > 1.5 * np.sqrt(variance))
                & (counts.hits(label) > rate * counts.rows)
            )
            log_q = _log_q(counts, label, promising, variance[promising], tests)
            passed[label] = promising[log_q <= np.log(ALPHA)]
        if not any(map(len, passed.values())):
            continue
        clustered = variances(cues, corpus, counts, passed, own_strata)
        for label, chosen in passed.items():
            log_q = _log_q(counts, label, chosen, clustered[label], tests)
            excess, hits = counts.excess(label), counts.hits(label)
            best: dict[str, Tell] = {}
            scores = -special.ndtri_exp(log_q - np.log(tests))
            for cue, z, log in zip(chosen.tolist(), scores.tolist(), log_q, strict=True):
                rows = int(counts.rows[cue])
                tell = Tell(cues, cue, label, rows, int(hits[cue]), excess[cue], z, np.exp(log))
                if tell.q <= ALPHA and z > best.setdefault(tell.key, tell).z:
                    best[tell.key] = tell
            tells += best.values()
    return tells, tests


def _log_q(
    counts: Tally, label: int, cues: np.ndarray, variance: np.ndarray, tests: int
) -> np.ndarray:
    parts = [
        log_p_values(counts, label, cues[i : i + _CHUNK], variance[i : i + _CHUNK])
        for i in range(0, len(cues), _CHUNK)
    ]
    return np.concatenate([np.zeros(0), *parts]) + np.log(tests)


def _worth_testing(rows: list[np.ndarray], base_rates: np.ndarray) -> tuple[np.ndarray, int]:
    """Tarone's rule: a cue too rare to pass even with all its rows in a class is not tested.

    Returns the fewest rows for each class, and the number of tests that remain.
    """
    sizes = np.sort(np.concatenate(rows))
    surprise = -np.log(np.clip(base_rates, 1e-12, 1 - 1e-12))
    tests = len(sizes) * len(base_rates)
    for _ in range(4):
        fewest = np.maximum(3, np.log(max(tests, 1) / ALPHA) / surprise)
        tests = int((len(sizes) - np.searchsorted(sizes, fewest)).sum())
    return fewest, tests
