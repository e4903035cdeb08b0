"""The words and concepts that leaned, but not enough to become findings.

An audit that is kept to compare later data with needs these. If a cue is neither a finding nor a
near miss, it was faint, and so far less of it is enough to show that it is new.
"""

from typing import TypedDict

import numpy as np

from tellword.auditing.counting import Counted
from tellword.auditing.entries import digest
from tellword.auditing.findings import cue_id
from tellword.auditing.study import Study
from tellword.cues.word_sets import WordSets

_FAINT, _MOST = 3.0, 500


class NearMisses(TypedDict):
    z: float  # Every word and concept that is not listed scored less.
    ids: str  # The ends of their ids, with spaces between.


def near_misses(studies: list[Study], counted: list[Counted]) -> NearMisses:
    passed = {name for s in studies for f in s.findings for name in (f.id, *f.merged)}
    leaning = []
    for study, own in zip(studies, counted, strict=True):
        for cues, totals in own:
            for label, name in enumerate(study.task.names if isinstance(cues, WordSets) else []):
                # With no correction for rare cues or for groups, this z errs on the high side.
                z = totals.excess(label) / np.sqrt(totals.variance(label) + 0.25)
                leaning += [(z[at], cues, at, name) for at in np.flatnonzero(z >= _FAINT)]
    near: set[str] = set()
    for score, cues, at, name in sorted(leaning, key=lambda each: -each[0]):
        if len(near) == _MOST:
            return NearMisses(z=round(float(score), 2), ids=" ".join(sorted(near)))
        if (own_id := cue_id(cues.kind.kind, str(cues.keys[at]), cues.fields, name)) not in passed:
            near.add(digest(own_id))
    return NearMisses(z=_FAINT, ids=" ".join(sorted(near)))
