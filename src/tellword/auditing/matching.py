"""Which of an earlier audit's findings are today's findings.

When the data changes, the same theme can come under a neighbouring concept, or in a column of
another name, and so under another id. So cues are also known by the rows that they pick.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tellword.auditing.findings import Finding, cue_id, story_id
from tellword.auditing.strength import Measured
from tellword.auditing.study import Study

SAME_ROWS = 0.8  # The correlation from which two cues are one.
# A cue is part of another that holds most of its rows, and far fewer of the class's rows at large.
_MOST, _FEW = 0.7, 0.35


def renames(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """Today's name for each text column of an earlier audit that has another one now.

    >>> renames(["a", "b"], ["b", "a_masked"]), renames(["review"], ["text"])
    ({'a': 'a_masked'}, {'review': 'text'})
    """
    lost, added = [name for name in old if name not in new], [n for n in new if n not in old]
    twins = {a: b for a in lost for b in added if f"{a}_masked" == b or f"{b}_masked" == a}
    return twins or (dict(zip(lost, added, strict=True)) if len(lost) == len(added) else {})


class Names(NamedTuple):
    id: str
    merged: set[str]
    story: str


def former_names(study: Study, finding: Finding, renamed: dict[str, str]) -> Names:
    """The ids that a finding would have had, before its columns were `renamed`."""
    back = {new: old for old, new in renamed.items()}
    if back.keys().isdisjoint(finding.fields):
        return Names(finding.id, set(finding.merged), str(finding.topic))
    found, cause = study.evidence[finding.id].association, study.causes[finding.id]
    own, *merged = (
        cue_id(a.cues.kind.kind, a.key, [back.get(f, f) for f in a.cues.fields], finding.label)
        for a in (found, *found.merged)
    )
    story = str(finding.topic)
    if cause.family == "one-field" and finding.field in back:
        story = story_id(cause.family, cause.key.replace(finding.field, back[finding.field], 1))
    return Names(own, set(merged), story)


@dataclass
class Likeness:
    """Today's cues by the earlier ones. Cues of other labels or columns have none."""

    correlation: np.ndarray
    is_part: np.ndarray


def likeness(measured: Measured, fields: Sequence[tuple[str, ...]], today: int) -> Likeness:
    """Of the cues that were measured, the first `today` are today's. `fields` are each cue's."""
    shape = today, len(fields) - today
    correlation, is_part = np.zeros(shape), np.zeros(shape, bool)
    kinds = {own: place for place, own in enumerate(dict.fromkeys(fields))}
    columns = np.array([kinds[own] for own in fields])
    for places, (present, in_class, _) in measured.by_label(measured.texts):
        is_new = places < today
        new, old = places[is_new], places[~is_new]
        if not (len(new) and len(old)):
            continue
        at, is_alike = np.ix_(new, old - today), columns[new, None] == columns[old]
        both = (present[:, is_new].T @ present[:, ~is_new]).toarray() / len(in_class)
        shares = present.mean(axis=0)
        a, b = shares[is_new, None], shares[~is_new]
        spread = np.sqrt(a * (1 - a) * b * (1 - b)) + 1e-9
        correlation[at] = is_alike * (both - a * b) / spread
        inside = present[np.flatnonzero(in_class)]
        both, rows = (inside[:, is_new].T @ inside[:, ~is_new]).toarray(), inside.sum(axis=0)
        is_narrow = rows[~is_new] <= _FEW * in_class.sum()
        is_part[at] = is_alike & is_narrow & (both > _MOST * rows[is_new, None])
    return Likeness(correlation, is_part)
