"""Does a tell hold elsewhere: on the test set, and within the values of a metadata column?"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tellword.auditing.discovery import Selection, Tell
from tellword.cues.base import STRATA, Cues, Strata, own_strata
from tellword.stats.clustered import variances
from tellword.stats.significance import log_p_values
from tellword.stats.tally import Tally, tallies
from tellword.tables.levels import Levels
from tellword.text.corpus import Batch, Corpus


def on_test(tells: list[Tell], test: Corpus) -> list[dict[str, Any]]:
    return _retest(tells, test, own_strata, STRATA)


def within(tells: list[Tell], corpus: Corpus, column: str, levels: Levels) -> list[dict[str, Any]]:
    """Compares only rows with the same value and a similar length."""
    bands = STRATA // 3 + 1

    def strata(cues: Cues, batch: Batch) -> np.ndarray:
        return levels.apply(batch.meta[column]) * bands + cues.strata(batch) // 3

    return _retest(tells, corpus, strata, (len(levels.names) + 1) * bands)


def _retest(tells: list[Tell], corpus: Corpus, strata: Strata, size: int) -> list[dict[str, Any]]:
    parts, results = Selection(tells).parts, dict[int, dict[str, Any]]()
    totals = tallies("Testing findings again", [cues for cues, _ in parts], corpus, strata, size)
    for (cues, places), counts in zip(parts, totals, strict=True):
        labels = np.array([tells[place].label for place in places])
        by_label = {label: np.flatnonzero(labels == label) for label in np.unique(labels).tolist()}
        for label, variance in variances(cues, corpus, counts, by_label, strata).items():
            chosen = by_label[label]
            mine = [places[i] for i in chosen]
            judged = _judge([tells[place] for place in mine], counts, chosen, variance)
            results.update(zip(mine, judged, strict=True))
    return [results[place] for place in range(len(tells))]


def _judge(
    tells: list[Tell], counts: Tally, chosen: np.ndarray, variance: np.ndarray
) -> Iterator[dict[str, Any]]:
    """It holds at p < 0.05, and fails if under half as strong and clearly weaker than it was.

    Otherwise there are too few rows to tell, and `holds` is None.
    """
    label = tells[0].label
    p = np.exp(log_p_values(counts, label, chosen, variance))
    hits, excess = counts.hits(label)[chosen], counts.excess(label)[chosen]
    for i, tell in enumerate(tells):
        rows = int(counts.rows[chosen[i]])
        as_before = rows * tell.excess / tell.rows
        spread = np.sqrt(variance[i] + (as_before / tell.z) ** 2)
        fails = rows >= 10 and excess[i] < min(as_before / 2, as_before - 2 * spread)
        yield {
            "rows": rows,
            "rate": float(hits[i] / rows) if rows else None,
            "base_rate": float(counts.base_rates[label]),
            "expected_rate": float((hits[i] - excess[i]) / rows) if rows else None,
            "p": float(p[i]),
            "holds": True if p[i] < 0.05 else False if fails else None,
        }
