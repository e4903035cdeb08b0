"""Sets of words that may be a theme: concepts of the space, and the neighbours of a telling word.

Only the choosing rows say which sets are tried. A word that is not in those rows joins a set by its
meaning alone, so the other rows play no part in what a theme is.
"""

import numpy as np
from scipy import sparse

from tellword.causal.inputs import Words
from tellword.causal.searching.evidence import SearchEvidence
from tellword.causal.searching.features import Feature, title_of
from tellword.concepts.space import unit_rows
from tellword.stats.matrices import ones_like

_LEVELS = (0.5, 0.3, 0.15)  # A member's least share of its concept's top value.
_COSINES = (0.6, 0.5, 0.4, 0.3)  # A neighbour's least closeness to the centre of its set.
# A common word drowns the evidence of rare ones, so each set is also tried without such words.
_COMMONEST = (0.25, 0.03)
_SEEDS = 100
_AT_ONCE = 500
_ROUNDS = 3
# By its meaning alone, a word has even odds of belonging to a theme at this cosine to its centre,
# and the log odds rise by this much for each unit of cosine. No word joins from below the last.
_EVEN, _STEEPNESS, _FARTHEST = 0.35, 20, 0.25


class CandidateThemes:
    """The candidate themes of one text column. `left_out` are words that belong to no theme."""

    def __init__(self, part: Words, evidence: SearchEvidence, left_out: frozenset[str]) -> None:
        self.part, self._evidence = part, evidence
        self._present = ones_like(part.counts[evidence.at])
        self.rows_with = np.bincount(self._present.indices, minlength=len(part.vocabulary))
        self.is_content = ~part.vocabulary.is_in(sorted(left_out)).to_numpy()
        self._allowed = [
            self.is_content & (self.rows_with <= max(5, share * len(evidence.at)))
            for share in _COMMONEST
        ]
        self._meanings = part.space.meanings(part.space_rows)
        self.word_z = evidence.rough(self._present)

    def strongest(self, count: int) -> list[np.ndarray]:
        """The word ids of the sets with the most evidence."""
        merit = np.abs(self.word_z) * self._allowed[0] * (self.part.space_rows >= 0)
        seeds = np.argsort(-merit, kind="stable")[: min(_SEEDS, np.count_nonzero(merit))]
        sets = sparse.hstack([self._concepts(), self._around(self._meanings[seeds])], format="csc")
        # Sets with the same words have the same sum of these numbers.
        signature = sets.T @ np.random.default_rng(0).random(sets.shape[0])
        distinct = np.sort(np.unique(signature, return_index=True)[1])
        sets = sets[:, distinct[np.diff(sets.indptr)[distinct] > 1]]
        best = np.argsort(-np.abs(self._z(sets)), kind="stable")[:count]
        return [sets.indices[sets.indptr[place] : sets.indptr[place + 1]] for place in best]

    def refined(self, ids: np.ndarray) -> np.ndarray:
        """Moves a set towards the meaning of its words that lean its way, while that helps.

        A theme is seldom just one concept, or centred on one word.
        """
        (z,) = self._evidence.exact(self.rows(ids)[:, None])
        for _ in range(_ROUNDS):
            leans = np.clip(np.sign(z) * self.word_z[ids], 0, 2)
            sets = self._around(unit_rows(leans @ self._meanings[ids])[None]).tocsc()
            trials = np.sign(z) * self._evidence.exact(ones_like(self._present @ sets).toarray())
            if trials.max() <= abs(z) + 1e-9:
                break
            z, ids = np.sign(z) * trials.max(), sets[:, [trials.argmax()]].indices
        return ids

    def completed(self, ids: np.ndarray) -> np.ndarray:
        """Adds the words that probably belong too. The set with the best z is too tight, since it
        gains nothing from words that only the other rows hold.

        A word's closeness gives the prior odds that it belongs. Its own rows give the likelihood
        ratio of leaning as the set does, against not at all. So a rare word joins by its meaning,
        and a common one only if its rows agree.
        """
        (z,) = self._evidence.exact(self.rows(ids)[:, None])
        is_known, leans = self.part.space_rows >= 0, np.sign(z) * self.word_z
        # What all these texts' words share would make each of them a neighbour of any other.
        shared = self._meanings[is_known & (self.rows_with > 0)].mean(axis=0)
        meanings = unit_rows(self._meanings - shared) * is_known[:, None]
        # A common word leans far by chance, so it gets no more say for being common.
        say = np.maximum(leans[ids], 0) / np.sqrt(np.maximum(self.rows_with[ids], 1))
        closeness = meanings @ unit_rows(say @ meanings[ids])
        expected = abs(z) * np.sqrt(self.rows_with / max(self.rows_with[ids].sum(), 1))
        log_odds = _STEEPNESS * (closeness - _EVEN) + expected * (leans - expected / 2)
        joins = (log_odds > 0) & (closeness > _FARTHEST) & self._allowed[0]
        return np.union1d(ids, np.flatnonzero(joins))

    def rows(self, ids: np.ndarray) -> np.ndarray:
        """Which of the choosing rows hold one of these words."""
        return np.asarray(self._present @ np.bincount(ids, minlength=len(self.rows_with)) > 0)

    def feature(self, ids: np.ndarray, sign: float) -> Feature:
        """The words that carry the evidence name it, and the commonest of the others follow."""
        part, leans = self.part, np.maximum(sign * self.word_z[ids], 0)
        order = np.lexsort((-part.rows_with[ids], -leans * np.sqrt(self.rows_with[ids])))
        words = part.vocabulary.gather(ids[order]).to_list()
        has = part.counts @ np.bincount(ids, minlength=len(part.vocabulary)) > 0
        kind = "theme" if len(ids) > 1 else "word"
        return Feature(kind, title_of(words), has * 1.0, words, [part.field])

    def _concepts(self) -> sparse.csc_array:
        space = self.part.space
        codes = space.codes_of(self.part.space_rows).tocoo()
        words, dims = codes.coords
        level = codes.data / np.maximum(space.peaks[dims], 1e-12) * space.readable
        kept = ((level >= least) & allowed[words] for least in _LEVELS for allowed in self._allowed)
        versions = [
            sparse.csc_array((np.ones(k.sum(), np.float32), (words[k], dims[k])), codes.shape)
            for k in kept
        ]
        return sparse.hstack(versions, format="csc")

    def _around(self, centres: np.ndarray) -> sparse.csc_array:
        closeness = self._meanings @ centres.T
        versions = [
            sparse.csc_array((closeness > least) & allowed[:, None], dtype=np.float32)
            for least in _COSINES
            for allowed in self._allowed
        ]
        return sparse.hstack(versions, format="csc")

    def _z(self, sets: sparse.csc_array) -> np.ndarray:
        parts = (sets[:, at : at + _AT_ONCE] for at in range(0, sets.shape[1], _AT_ONCE))
        return np.concatenate(
            [[], *(self._evidence.rough(ones_like(self._present @ part)) for part in parts)]
        )
