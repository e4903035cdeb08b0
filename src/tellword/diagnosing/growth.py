"""Themes, words and cues that the new rows have far more often than the training set."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from tellword.auditing.discovery import ALPHA
from tellword.cues.base import Context, Cue
from tellword.cues.word import Word
from tellword.diagnosing.pool import NEW, TRAIN, Pool
from tellword.stats.matrices import ones_like

UNSEEN = 5.0  # From this factor on, training is said to lack it.
_FOR_GROWTH = ALPHA / 8
_MEMBER, _COMMON = 0.35, 0.02  # A word's least part in a theme, and its most share of training.
_MOST_WORDS, _MOST_FOUND = 20, 40


@dataclass
class Grown:
    cue: Cue
    has: np.ndarray  # For each row of the pool.


class Growth:
    """Related rows are no independent evidence, so one of each unit is counted."""

    def __init__(self, pool: Pool, factor: float) -> None:
        self._pool, self._factor = pool, factor
        self._old, self._new = (
            rows[np.unique(pool.units[rows], return_index=True)[1]]
            for rows in map(pool.rows, (TRAIN, NEW))
        )

    def surprise(self, present: sparse.csr_array, odds: float = 0.0) -> np.ndarray:
        """For each column that has clearly grown by the factor, minus its log p. For others, 0.

        `odds` are those of an occurrence being in the new rows, if more than their size says.
        """
        before, after = (present[rows].sum(axis=0) for rows in (self._old, self._new))
        odds = max(odds, len(self._new) / len(self._old))
        p = special.bdtrc(after - 1, (before + after).astype(int), odds / (1 + odds)).clip(1e-300)
        tests = 3 * len(self._pool.fields) * max(1, int((before + after >= 3).sum()))
        has_grown = (p < _FOR_GROWTH / tests) & (after >= self._factor * odds * before)
        return np.where(has_grown, -np.log(p), 0.0)

    def of_words(self, context: Context) -> list[Grown]:
        """The clearest first. A theme keeps only those of its words that have grown."""
        found = sorted(self._in_fields(context), key=lambda each: -each[0])[:_MOST_FOUND]
        return [own for _, own in found]

    def _in_fields(self, context: Context) -> Iterator[tuple[float, Grown]]:
        corpus, space = context.corpus, context.space
        levels = space.codes_of(context.space_rows) / np.maximum(space.peaks, 1e-12)
        for field, counts in zip(self._pool.fields, self._pool.counts, strict=True):
            words = ones_like(counts)
            before, after = (words[rows].sum(axis=0) for rows in (self._old, self._new))
            # Longer texts hold more of every word.
            odds = max(after.sum() / max(before.sum(), 1), len(self._new) / len(self._old))
            is_rare = sparse.diags_array((before <= _COMMON * len(self._old)) * 1.0)
            themes = (
                is_rare @ sparse.csr_array(levels >= _MEMBER) if space.readable else levels[:, :0]
            )
            members = sparse.hstack([sparse.eye_array(len(before)), themes], format="csc")
            surprise = self.surprise(ones_like(words @ members), odds)
            for at in np.argsort(-surprise, kind="stable")[
                : min(_MOST_FOUND, np.count_nonzero(surprise))
            ]:
                ids = members.indices[slice(*members.indptr[at : at + 2])]
                ids = ids[after[ids] > self._factor * odds * before[ids]]
                ids = ids[np.argsort(-after[ids], kind="stable")][:_MOST_WORDS]
                cue = Word.of_words(corpus.vocabulary.gather(ids).to_list(), field)
                yield surprise[at], Grown(cue, words[:, ids].sum(axis=1) > 0)
