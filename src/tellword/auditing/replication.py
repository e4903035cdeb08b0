"""Does a finding hold elsewhere: on the test set, and within the values of a metadata column?"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tellword.auditing.counting import Strata, clustered_variances, count_cues
from tellword.auditing.discovery import ALPHA, Association, selection_of
from tellword.auditing.findings import Finding, Retest
from tellword.auditing.merging import SAMPLE_ROWS
from tellword.auditing.study import Study
from tellword.cues.base import STRATA, CueSet, length_strata
from tellword.stats.change import z_to_pass
from tellword.stats.matrices import indicator
from tellword.stats.tally import Totals
from tellword.tables.levels import Levels
from tellword.tasks.base import Task
from tellword.text.corpus import Batch, Corpus


def retested(study: Study, test: Corpus | None) -> list[Finding]:
    """The study's findings, with their `test` and `within`."""
    found = study.associations
    on_test = _retest(found, test, study.task, CueSet.strata, STRATA) if test else {}
    bars = z_to_pass(ALPHA, study.tests), z_to_pass(ALPHA, len(found))
    for each, (check, variance) in on_test.items():
        check["breaks"] = _breaks(each, check, variance, *bars)
    in_text = [each for each in found if each.field in study.corpus.fields]
    within = {
        column: _within(in_text, study, column, levels)
        for column, levels in study.context.meta.items()
    }
    return [
        replace(
            finding,
            test=on_test[each][0] if test else None,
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

    checks = _retest(found, study.corpus, study.task, strata, (len(levels.names) + 1) * bands)
    turns = dict(zip(study.associations, _turns_round(study, column, levels), strict=True))
    return {each: check | {"breaks": bool(turns[each])} for each, (check, _) in checks.items()}


def _turns_round(study: Study, column: str, levels: Levels) -> np.ndarray:
    """For each finding, whether it clearly leans the other way at some value of the column."""
    corpus, found = study.corpus, study.associations
    turns = np.zeros(len(found), bool)
    if corpus.data.items or not found:
        return turns
    rows = corpus.sample(SAMPLE_ROWS)
    level, count = levels.apply(corpus.data.column(column).gather(rows)), len(levels.names) + 1
    strata = level * STRATA + length_strata(corpus.lengths(corpus.fields[-1])[rows]) // 3
    keys, cluster = np.unique(
        corpus.data.grouping.clusters[rows] * count + level, return_inverse=True
    )
    to_clusters, to_levels = indicator(cluster, len(keys)), indicator(keys % count, count)
    for label in {each.label for each in found}:
        own = np.flatnonzero([each.label == label for each in found])
        present, y = study.present[:, own], study.task.agrees(study.targets[rows], label)
        rate = (np.bincount(strata, y) / np.maximum(np.bincount(strata), 1))[strata]
        sums = to_clusters @ present.multiply((y - rate)[:, None])
        if_independent = to_levels @ to_clusters @ present.multiply((rate * (1 - rate))[:, None])
        variance = np.maximum((to_levels @ sums.power(2)).toarray(), if_independent.toarray())
        z = (to_levels @ sums).toarray() / np.sqrt(variance + 0.25)
        turns[own] = z.min(axis=0) < -z_to_pass(ALPHA, len(found) * count)
    return turns


def _retest(
    found: list[Association], corpus: Corpus, task: Task, strata: Strata, size: int
) -> dict[Association, tuple[Retest, float]]:
    """Each comes with the variance of its hits."""
    parts, results = selection_of(found).parts, dict[Association, tuple[Retest, float]]()
    sets = [cues for cues, _ in parts]
    (counted,) = count_cues("Testing findings again", sets, corpus, [task], strata, size)
    for (cues, totals), (_, places) in zip(counted, parts, strict=True):
        labels = np.array([found[place].label for place in places])
        by_label = {label: np.flatnonzero(labels == label) for label in np.unique(labels).tolist()}
        variances = clustered_variances(cues, totals, by_label, corpus, task, strata)
        for label, chosen in by_label.items():
            own = [found[places[i]] for i in chosen]
            checks = _judge(own, totals, chosen, variances[label])
            results.update(zip(own, zip(checks, variances[label], strict=True), strict=True))
    return results


def _breaks(each: Association, check: Retest, variance: float, found_at: float, bar: float) -> bool:
    """A cue that only just passed `found_at` owes its lean to luck in part, so less is expected."""
    excess = check["rows"] * ((check["rate"] or 0) - (check["expected_rate"] or 0))
    as_before = check["rows"] * each.excess / each.rows
    due = as_before * max(0, 1 - (found_at / each.z) ** 2)
    spread = np.sqrt(variance + (as_before / each.z) ** 2)
    return bool(check["holds"] is False and excess < min(due / 4, due - bar * spread))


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
