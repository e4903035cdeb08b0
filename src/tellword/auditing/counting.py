"""Passes over the rows, which add up what the tests of cues need."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import reduce

import numpy as np

from tellword.auditing.item_clusters import between_items
from tellword.base.parts import Parts, add_each
from tellword.base.shelf import Shelf, Stored
from tellword.cues.base import STRATA, CueSet
from tellword.stats.clustered import Grouped, variance
from tellword.stats.folds import scramble
from tellword.stats.tally import Totals
from tellword.tasks.base import Task
from tellword.tasks.choice import ChoiceTask
from tellword.text.corpus import Batch, Corpus

BUCKET_WORDS = 3_000_000
_MOST_BUCKETS = 256

Strata = Callable[[CueSet, Batch], np.ndarray]
Counted = list[tuple[CueSet, Totals]]


def count_cues(
    what: str,
    sets: Sequence[CueSet],
    corpus: Corpus,
    tasks: Sequence[Task],
    strata_of: Strata = CueSet.strata,
    size: int = STRATA,
) -> list[Counted]:
    """The totals for each task. Cues are looked for once, however many tasks there are."""

    def in_batch(batch: Batch) -> list[Totals]:
        found = ((cues.present(batch), strata_of(cues, batch), cues.aspect) for cues in sets)
        return [
            own
            for present, strata, aspect in found
            for own in tasks[0].count_each(tasks, present, batch, strata, size, aspect)
        ]

    def in_part(part: Corpus) -> list[Totals]:
        return reduce(add_each, part.spread(what, in_batch))

    totals = corpus.parts.total(in_part, add_each, what) if sets else []
    return [list(zip(sets, totals[i :: len(tasks)], strict=True)) for i in range(len(tasks))]


def label_sizes(corpus: Corpus, task: Task) -> np.ndarray:
    """How many rows agree with each label."""

    def in_part(part: Corpus) -> np.ndarray:
        targets = task.targets(part.data)
        return np.array([task.agrees(targets, label).sum() for label in range(len(task.names))])

    return corpus.parts.total(in_part)


def clustered_variances(
    cues: CueSet,
    totals: Totals,
    chosen: dict[int, np.ndarray],
    corpus: Corpus,
    task: Task,
    strata_of: Strata = CueSet.strata,
) -> dict[int, np.ndarray]:
    """For each label, the variances of the cues chosen for it, where rows come in clusters."""
    union = np.unique(np.concatenate(list(chosen.values())))
    if isinstance(task, ChoiceTask):
        shared = between_items(cues.take(union), corpus, task)
        return {
            label: totals.variance(label)[own] + shared[np.searchsorted(union, own)]
            for label, own in chosen.items()
        }
    independent = {label: totals.variance(label)[own] for label, own in chosen.items()}
    if not corpus.census.rows_in_company:
        return independent
    columns = {label: np.searchsorted(union, own) for label, own in chosen.items() if len(own)}
    narrow = totals.of_cues(union)

    def in_bucket(dealt: list[list[Stored[Grouped]]]) -> list[np.ndarray]:
        if not dealt:
            return [np.zeros((4, len(own))) for own in columns.values()]
        bucket = Grouped.joined([piece.get() for pieces in dealt for piece in pieces])
        return [bucket.pairs(narrow, label, own) for label, own in columns.items()]

    pairs = _buckets(cues.take(union), corpus, task, strata_of).total(in_bucket, add_each)
    return independent | {
        label: variance(independent[label], own) for label, own in zip(columns, pairs, strict=True)
    }


def _buckets(
    cues: CueSet, corpus: Corpus, task: Task, strata_of: Strata
) -> Parts[list[list[Stored[Grouped]]]]:
    """A cluster may span batches and parts, so rows are dealt into buckets of whole clusters."""
    count = min(1 + corpus.census.words_in_company // BUCKET_WORDS, _MOST_BUCKETS)

    def in_part(part: Corpus) -> Mapping[int, list[Stored[Grouped]]]:
        grouping, shelf, buckets = part.data.grouping, Shelf(), defaultdict(list)

        def summed(batch: Batch) -> Grouped:
            clusters = grouping.clusters[batch.rows]
            return Grouped.of(
                cues.present(batch), task.targets(batch), strata_of(cues, batch), clusters
            )

        for cells in part.map(summed, grouping.in_company) if len(grouping.in_company) else ():
            bucket = scramble(cells.clusters) % np.uint64(count)
            for number in np.unique(bucket).tolist():
                own = cells[np.flatnonzero(bucket == number)]
                buckets[number].append(shelf.put(own, 12 * own.present.nnz + 30 * len(own.y)))
        return buckets

    return corpus.parts.map(in_part).shuffled(count)
