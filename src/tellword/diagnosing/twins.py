"""Rows that are edits of each other. A model that was trained on one has all but seen the other."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from tellword.stats.folds import codes, components, connect
from tellword.stats.matrices import ones_like
from tellword.tables.grouping import is_chain

_ALIKE = 0.6  # The share of their words that twins have in common (Jaccard).
_FEWEST_WORDS = 6
_RARE_WORDS, _AT_ONCE = 8, 250


def linked_by_twins(
    units: np.ndarray,
    counts: Sequence[sparse.csr_array],
    keys: Sequence[np.ndarray],
    is_held_out: np.ndarray,
) -> np.ndarray:
    """`units`, joined where a held-out row has a twin, or shares a whole field with another row.

    `counts` and `keys` have an entry for each field. Texts from a template are all alike, so links
    that chain much of the data together are passed over.
    """
    alone = -1 - np.arange(len(units))
    links = [
        codes(np.where(np.diff(words.indptr) >= _FEWEST_WORDS, codes(own), alone))
        for words, own in zip(counts, keys, strict=True)
    ]
    words = ones_like(sparse.hstack(counts, format="csr"))
    for own in [*links, _twins(words, np.flatnonzero(is_held_out))]:
        joined = connect(units, own)
        if not is_chain(np.bincount(joined).max(), np.bincount(units).max(), len(units)):
            units = joined
    return units


def _twins(words: sparse.csr_array, rows: np.ndarray) -> np.ndarray:
    """Codes that twins share. Each of `rows` meets the row that has most of its rarest words."""
    holding, sizes = words.sum(axis=0), np.diff(words.indptr)
    by_word, nearest = words.T.tocsr(), np.arange(len(sizes))
    for start in range(0, len(rows), _AT_ONCE):
        own = rows[start : start + _AT_ONCE]
        shared = _rarest(words[own], holding) @ by_word
        shared.data /= 1 + 1e-3 * np.log(sizes[shared.indices])  # A long text has more by chance.
        shared.data[shared.indices == np.repeat(own, np.diff(shared.indptr))] = 0
        other = shared.argmax(axis=1)
        both = (words[own] * words[other]).sum(axis=1)
        is_twin = both >= _ALIKE * (sizes[own] + sizes[other] - both)
        nearest[own] = np.where(is_twin & (sizes[own] >= _FEWEST_WORDS), other, own)
    return codes(components(len(sizes), np.arange(len(sizes)), nearest))


def _rarest(words: sparse.csr_array, holding: np.ndarray) -> sparse.csr_array:
    """Of each row's words that some other row has too."""
    rows, columns = words.nonzero()
    order = np.lexsort((holding[columns], rows))
    rows, columns = (own[order][holding[columns[order]] > 1] for own in (rows, columns))
    is_kept = np.arange(len(rows)) - np.searchsorted(rows, rows) < _RARE_WORDS
    return sparse.csr_array(
        (np.ones(is_kept.sum()), (rows[is_kept], columns[is_kept])), words.shape
    )
