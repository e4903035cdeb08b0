"""Naming a sentence concept by its distinctive words and phrases, and its most central sentence.

A name is chosen on half of the texts, and its fit is measured on the other half.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from tellword.base.privacy import quoted
from tellword.concepts.sentences.dictionary import sentence_scores
from tellword.encoders.sentences import Embedder
from tellword.stats.folds import scramble
from tellword.stats.matrices import ones_like
from tellword.text.sentences import as_read
from tellword.text.tokens import Tokeniser, Tokens

_TERMS, _WORDS, _LONGEST_PHRASE = 4, 10, 3
_CONSIDERED = 60  # The most distinctive terms, from which a name is put together.
_DISTINCTIVE = 3.0  # How many times as common a term must be inside the concept as in all texts.
_LEAST_GAIN = 0.02  # Of the F1 score, for one more term in a name.
_CENTRAL_CHARACTERS = 160
_FEWEST_HELD_OUT = 5


class Name(NamedTuple):
    phrases: tuple[str, ...]  # Words and phrases that pick out the concept's texts together.
    words: tuple[str, ...]  # Its most distinctive single words.
    central: str
    # Of held-out texts: the share of the concept's that use a phrase, and the share of those that
    # use a phrase that have the concept. None where there are too few to tell.
    recall: float | None
    precision: float | None


class Namer:
    """Names any number of concepts from one sample of texts."""

    def __init__(self, texts: pl.Series, embedder: Embedder, tokeniser: Tokeniser) -> None:
        texts = texts.unique().sort()  # A repeated text is no second witness, nor a held-out one.
        self._vectors, offsets = embedder(texts)
        self._sentences = as_read(embedder.cut(texts).explode())
        self._text = np.repeat(np.arange(len(texts)), np.diff(offsets))
        self._is_held = scramble(np.arange(len(texts))) % 2 == 1
        self._vocabulary, tokens = tokeniser.interned(self._sentences)
        self._terms, self._uses = _terms_of(tokens)
        self._by_term = self._uses.tocsc()
        self._is_fitted = ~self._is_held[self._text]
        self._totals = self._uses.T @ self._is_fitted.astype(np.float32)

    def __call__(self, directions: np.ndarray, cuts: np.ndarray) -> list[Name]:
        scores = np.ascontiguousarray(sentence_scores(self._vectors, directions).T)
        return [self._name(own >= min(c, own.max())) for own, c in zip(scores, cuts, strict=True)]

    def _name(self, has: np.ndarray) -> Name:
        inside = np.flatnonzero(has & self._is_fitted)
        hits = np.bincount(self._uses[inside].indices, minlength=len(self._totals))
        chance = self._totals * len(inside) / max(self._is_fitted.sum(), 1)
        # In a broad concept no term can be three times as common, so half of its uses will do.
        least = np.minimum(_DISTINCTIVE * chance, (chance + self._totals) / 2)
        terms = np.flatnonzero((hits >= 2) & (hits >= least))
        f1 = 2 * hits[terms] / (self._totals[terms] + len(inside))
        terms = terms[np.argsort(-f1, kind="stable")]
        chosen = self._cover(terms[:_CONSIDERED], has)
        words = terms[self._terms[terms, 1] < 0][:_WORDS]
        spelled = (tuple(map(self._spelled, own)) for own in (chosen, words))
        return Name(next(spelled), next(spelled), self._central(has), *self._fit(chosen, has))

    def _holding(self, term: int) -> np.ndarray:
        return self._by_term.indices[slice(*self._by_term.indptr[term : term + 2])]

    def _cover(self, terms: np.ndarray, has: np.ndarray) -> list[int]:
        """Add the term that best helps to pick out the concept's sentences, until none helps."""
        uses, is_open = self._by_term[:, terms].T, self._is_fitted.copy()
        chosen, size, hits, picked, best = list[int](), (has & is_open).sum(), 0.0, 0.0, 0.0
        while len(chosen) < min(_TERMS, len(terms)):
            more_hits, more = uses @ (has & is_open), uses @ is_open
            f1 = 2 * (hits + more_hits) / (picked + more + size)
            if f1[at := int(f1.argmax())] < best + _LEAST_GAIN:
                break
            hits, picked, best = hits + more_hits[at], picked + more[at], f1[at]
            chosen.append(int(terms[at]))
            is_open[self._holding(chosen[-1])] = False
        return chosen

    def _fit(self, terms: list[int], has: np.ndarray) -> tuple[float | None, float | None]:
        with_concept, with_name = np.zeros((2, len(self._is_held)), bool)
        with_concept[self._text[has]] = True
        for term in terms:
            with_name[self._text[self._holding(term)]] = True
        with_concept, with_name = with_concept[self._is_held], with_name[self._is_held]
        if with_concept.sum() < _FEWEST_HELD_OUT or not terms:
            return None, None
        both = int((with_concept & with_name).sum())
        return both / int(with_concept.sum()), both / max(int(with_name.sum()), 1)

    def _central(self, has: np.ndarray) -> str:
        """The sentence nearest to the mean of all that have the concept."""
        members = self._vectors[has].astype(np.float32)
        text = self._sentences[int(np.flatnonzero(has)[(members @ members.mean(axis=0)).argmax()])]
        return shortened(quoted(text), _CENTRAL_CHARACTERS)

    def _spelled(self, term: int) -> str:
        return " ".join(self._vocabulary[word] for word in self._terms[term].tolist() if word >= 0)


def shortened(text: str, most: int) -> str:
    """
    >>> shortened("one two three", 9)
    'one two…'
    """
    if len(text) <= most:
        return text
    start = text[:most].rpartition(" ")[0]
    return (start if len(start) > most / 2 else text[: most - 1]) + "…"


def _terms_of(tokens: Tokens) -> tuple[np.ndarray, sparse.csr_array]:
    """Words and repeated runs of words, as word ids padded with -1, and sentences by those."""
    ids = tokens.ids.astype(np.int64)
    sentence = np.repeat(np.arange(len(tokens.lengths)), tokens.lengths)
    terms, blocks = [], []
    starts, keys = np.arange(len(ids)), ids
    for size in range(1, _LONGEST_PHRASE + 1):
        _, first, run, counts = np.unique(keys, True, True, True)
        padded = np.full((len(first), _LONGEST_PHRASE), -1)
        padded[:, :size] = ids[starts[first, None] + np.arange(size)]
        where, shape = (sentence[starts], run), (len(tokens.lengths), len(first))
        uses = ones_like(sparse.csr_array((np.ones(len(run), np.float32), where), shape))
        terms.append(padded[counts > 1])
        blocks.append(uses[:, counts > 1])
        goes_on = (counts[run] > 1) & (starts + size < tokens.offsets[sentence[starts] + 1])
        starts = starts[goes_on]
        keys = run[goes_on] * tokens.vocabulary_size + ids[starts + size]
    return np.vstack(terms), sparse.hstack(blocks, format="csr")
