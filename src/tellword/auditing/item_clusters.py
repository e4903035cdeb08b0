"""What clusters of items add to the variance of a cue's excess."""

from functools import reduce
from typing import Any

import numpy as np
from scipy import sparse

from tellword.base.parts import add_each
from tellword.cues.base import CueSet
from tellword.stats.items import ItemRuns
from tellword.stats.matrices import squared
from tellword.tasks.choice import ChoiceTask
from tellword.text.corpus import Batch, Corpus


def between_items(cues: CueSet, corpus: Corpus, task: ChoiceTask) -> np.ndarray:
    """For each cue, the covariance of items within clusters as it was seen, but never below 0."""
    shape = len(cues), corpus.size

    def in_part(part: Corpus) -> list[Any]:
        clusters = part.data.grouping.clusters

        def in_batch(batch: Batch) -> list[Any]:
            found = task.contests(cues.present(batch), batch, cues.aspect)
            cluster = clusters[batch.rows[ItemRuns(batch.facts["item"]).starts]][found.item]
            excess = found.won - found.chance
            by_cluster = sparse.csr_array((excess, (found.cue, cluster)), shape)
            return [by_cluster, np.bincount(found.cue, excess**2, len(cues))]

        rows = np.flatnonzero(part.data.facts["has siblings"])
        nothing = [sparse.csr_array(shape), np.zeros(len(cues))]
        return reduce(add_each, part.map(in_batch, rows) if len(rows) else (), nothing)

    both = corpus.parts.map(in_part).joined(add_each)
    (covariances,) = both.map(lambda own: squared(own[0]).sum(axis=1) - own[1]).values()
    return np.maximum(covariances, 0)
