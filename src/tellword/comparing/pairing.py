"""Matches the rows that two data sets share, so that a paired test removes their sampling noise."""

import numpy as np
from scipy import stats

from tellword.auditing.strength import Keys, keys_of
from tellword.text.corpus import Corpus

_FEWEST_ROWS = 30
_ALIKE = 0.5  # The rank correlation of the rows' lengths. Two samples have about none.


def rows_in_common(old: Corpus, new: Corpus) -> int:
    (a, counts_a), (b, counts_b) = (
        np.unique(keys_of(c)[0], return_counts=True) for c in (old, new)
    )
    _, in_a, in_b = np.intersect1d(a, b, assume_unique=True, return_indices=True)
    return int(np.minimum(counts_a[in_a], counts_b[in_b]).sum())


def keys_if_edited(old: Corpus, new: Corpus) -> Keys | None:
    """The old rows' keys, if the new rows are those rows in their order, with their texts edited.

    An edit changes a text's own key, though most of what the text says stays as it was.
    """
    if len(old.data) != len(new.data) or len(old.data) < _FEWEST_ROWS:
        return None
    if not all(map(np.array_equal, old.data.labels.values(), new.data.labels.values())):
        return None
    lengths = [np.sum([c.lengths(field) for field in c.fields], axis=0) for c in (old, new)]
    if min(map(np.ptp, lengths)) == 0 or stats.spearmanr(*lengths).statistic < _ALIKE:
        return None
    return keys_of(old)
