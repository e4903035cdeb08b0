"""Does a finding hold elsewhere: on the test set, and within the values of a metadata column?"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tellword.auditing.counting import Strata, clustered_variances, count_cues
from tellword.auditing.discovery import Association, selection_of
from tellword.auditing.findings import Finding, Retest
from tellword.auditing.study import Study
from tellword.cues.base import STRATA, CueSet
from tellword.stats.tally import Totals
from tellword.tables.levels import Levels
from tellword.tasks.base import Task
from tellword.text.corpus import Batch, Corpus


def retested(study: Study, test: Corpus | None) -> list[Finding]:
    """The study's findings, with their `test` and `within`."""
    found = study.associations
    on_test = _retest(found, test, study.task, CueSet.strata, STRATA) if test else {}
    in_text = [each for each in found if each.field in study.corpus.fields]
    within = {
        column: _within(in_text, study, column, levels)
        for column, levels in study.context.meta.items()
    }
    return [
        replace(
            finding,
            test=on_test.get(each),
            within={column: checks[each] for column, checks in within.items() if each in checks},
        )
        for finding, each in zip(study.findings, found, strict=True)
    ]


def _within(
    found: list[Association], study: Study, column: str, levels: Levels
) -> dict[Association, Retest]:
    """Compares only rows with the same value and a similar length."""
    bands = STRATA // 3 + 1

    def strata(cues: CueSet, batch: Batch) -> np.ndarray:
        return levels.apply(batch.meta[column]) * bands + cues.strata(batch) // 3

    return _retest(found, study.corpus, study.task, strata, (len(levels.names) + 1) * bands)


def _retest(
    found: list[Association], corpus: Corpus, task: Task, strata: Strata, size: int
) -> dict[Association, Retest]:
    parts, results = selection_of(found).parts, dict[Association, Retest]()
    sets = [cues for cues, _ in parts]
    (counted,) = count_cues("Testing findings again", sets, corpus, [task], strata, size)
    for (cues, totals), (_, places) in zip(counted, parts, strict=True):
        labels = np.array([found[place].label for place in places])
        by_label = {label: np.flatnonzero(labels == label) for label in np.unique(labels).tolist()}
        variances = clustered_variances(cues, totals, by_label, corpus, task, strata)
        for label, chosen in by_label.items():
            own = [found[places[i]] for i in chosen]
            results.update(zip(own, _judge(own, totals, chosen, variances[label]), strict=True))
    return results


def _judge(
    found: list[Association], totals: Totals, chosen: np.ndarray, variance: np.ndarray
) -> Iterator[Retest]:
    """A cue holds at p < 0.05, and fails if it is under half as strong and clearly weaker."""
    label = found[0].label
    p = np.exp(totals.log_p_values(label, chosen, variance))
    hits, excess = totals.hits(label)[chosen], totals.excess(label)[chosen]
    for i, each in enumerate(found):
        rows = int(totals.rows[chosen[i]])
        as_before = rows * each.excess / each.rows
        spread = np.sqrt(variance[i] + (as_before / each.z) ** 2)
        fails = rows >= 10 and excess[i] < min(as_before / 2, as_before - 2 * spread)
        yield {
            "rows": rows,
            "rate": float(hits[i] / rows) if rows else None,
            "base_rate": float(totals.base_rates[label]),
            "expected_rate": float((hits[i] - excess[i]) / rows) if rows else None,
            "p": float(p[i]),
            "holds": True if p[i] < 0.05 else False if fails else None,
        }
