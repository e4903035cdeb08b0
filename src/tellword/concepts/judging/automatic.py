"""Automatic measures of a space's dimensions and vectors."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from tellword.concepts.choosing import load_space
from tellword.concepts.judging.intrusion import QuizQuestion
from tellword.concepts.kmeans import centred
from tellword.concepts.results import Similarity
from tellword.concepts.space import Space, unit_rows
from tellword.concepts.storage import BUILT_IN
from tellword.encoders.words import encode_words
from tellword.text.tokens import normalise

USUAL_JUDGE = "sentence-transformers/all-MiniLM-L6-v2"


class ScoredPairs(NamedTuple):
    """Pairs of words, and how alike people found each pair."""

    name: str
    first: pl.Series
    second: pl.Series
    scores: np.ndarray


class IntruderJudge:
    """Vectors of some words, from an encoder or a space. A word that it lacks has zeros."""

    def __init__(self, name: str, words: Sequence[str]) -> None:
        self.names = {Path(name).name}
        self._place = {word: place for place, word in enumerate(dict.fromkeys(words))}
        if name == BUILT_IN or Path(name).expanduser().is_file():
            space = load_space(name)
            self.names |= _origins(space)
            self._vectors = space.meanings(space.lookup(list(self._place)))
        else:
            self._vectors = centred(encode_words(list(self._place), name))

    def is_fair_to(self, space: Space) -> bool:
        return not self.names & _origins(space)

    def _vectors_of(self, words: Sequence[str]) -> np.ndarray:
        return self._vectors[[self._place[word] for word in words]]

    def coherence(self, tops: Sequence[Sequence[str]]) -> float | None:
        """The mean cosine between a dimension's top words, averaged over the dimensions."""
        known = (vectors[vectors.any(axis=1)] for vectors in map(self._vectors_of, tops))
        means = [(v @ v.T)[np.triu_indices(len(v), 1)].mean() for v in known if len(v) > 1]
        return float(np.mean(means)) if means else None

    def intrusion(self, questions: Sequence[QuizQuestion]) -> tuple[float | None, int]:
        """How often the word least like the others is the intruder, and of how many questions."""
        right = [
            (vectors @ vectors.sum(axis=0)).argmin() == question.intruder
            for question in questions
            if (vectors := self._vectors_of(question.words)).any(axis=1).all()
        ]
        return float(np.mean(right)) if right else None, len(right)


def _origins(space: Space) -> set[str]:
    return {Path(name).name for name in (space.name, *space.about.get("sources", []))}


def similarity(space: Space, pairs: ScoredPairs) -> Similarity:
    """Spearman's ρ between people's scores and the cosines of the codes, on the pairs known."""
    from scipy import stats  # It is slow to import, and the other commands do not need it.

    rows = [
        space.lookup(normalise(words).str.strip_chars()) for words in (pairs.first, pairs.second)
    ]
    scores = pairs.scores
    known = (rows[0] >= 0) & (rows[1] >= 0)
    a, b = (unit_rows(space.codes_of(part[known]).toarray()) for part in rows)
    cosines = (a * b).sum(axis=1)
    varies = known.sum() > 2 and np.ptp(cosines) > 0 and np.ptp(scores[known]) > 0
    rho = float(stats.spearmanr(cosines, scores[known]).statistic) if varies else None
    return {"set": pairs.name, "spearman": rho, "pairs": int(known.sum()), "of": len(known)}
