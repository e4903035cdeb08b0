"""Ordinary words, which stand in for a cue's words in the control edits."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from tellword.challenging.pairs import ChallengeRows
from tellword.concepts.identity import IDENTITY_TERMS
from tellword.cues.negation import negations_in
from tellword.text.tokens import positions

CONTROLS = 40
_LEANS = 3.0  # The z from which a word goes with a class, and so is not ordinary.
_LACKED, _NO_ROWS = 3_000, 0.1  # The second stands for a count of 0, which has no log.
_LIKE_FREQUENCY, _NEIGHBOURS = 200, 3_000
_FUNCTION_WORDS, _READ_ROWS, _READ_CHARACTERS = 30, 5_000, 600


class OrdinaryWords:
    """Those of one field."""

    def __init__(self, rows: ChallengeRows, field: str) -> None:
        self._rows, self._field, study = rows, field, rows.study
        self._vocabulary, context = study.corpus.vocabulary, study.context
        # A word that the data lacks may be unknown to the model, so it is set against others such.
        known = pl.Series(context.space.words, dtype=pl.String)
        lacked = (~known.is_in(self._vocabulary.implode())).arg_true().head(_LACKED).to_numpy()
        words, more = pl.concat([self._vocabulary, known.gather(lacked)]), (0, len(lacked))
        self._space_rows = np.append(context.space_rows, lacked)
        labels = range(len(study.task.names))
        self._z = np.array([np.pad(study.leans.z(field, label), more) for label in labels])
        lean = np.abs(self._z).max(axis=0)
        holding = study.corpus.rows_with
        counts = np.pad([holding[field], sum(holding.values())], [(0, 0), (0, len(lacked) + 1)])
        # The vocabulary is sorted, so ties must not be broken by place in it.
        noise = np.random.default_rng(0).uniform(0, 1e-3, counts.shape[1])
        self._sizes = (
            np.log(counts.clip(_NO_ROWS)).mean(axis=0) + noise
        )  # The last is for a new word.
        loaded = [*IDENTITY_TERMS, *negations_in(context.lang)]
        is_plain = (words.str.contains(r"^\p{L}+$") & ~words.is_in(loaded)).to_numpy()
        ids = np.flatnonzero(is_plain & (lean < _LEANS))
        self._ids = ids[np.argsort(self._sizes[ids])]
        self._words = np.array(words.gather(self._ids).to_list(), object)
        self.size = dict(zip(self._words, self._sizes[self._ids].tolist(), strict=True))

    def size_of(self, words: list[str]) -> np.ndarray:
        """The log of the number of rows that hold each. It is below 0 for one that none holds."""
        return np.asarray(self._sizes[positions(self._vocabulary, words)])

    def like(self, words: list[str], variety: int, barred: Collection[str]) -> list[list[str]]:
        """Some sets of `variety` related words, which lean to no class.

        Each grows from a word that is about as common as `words`, and that follows the same
        function words. That makes it a noun for a noun and a verb for a verb, in any language.
        """
        ids = positions(self._vocabulary, words)
        near = self._near(float(self._sizes[ids].mean()), _LIKE_FREQUENCY, barred)
        likeness = self._after[self._ids[near]] @ self._after[ids[ids >= 0]].sum(axis=0)
        first = near[np.argsort(-likeness, kind="stable")]
        if variety < 2:
            return [[word] for word in self._words[first[:CONTROLS]]]
        # To a model that knows what words mean, a theme is much like one word, and not like many.
        others = self._near(float(self._sizes[ids].mean()), _NEIGHBOURS, barred)
        closeness = (self._meanings[first[: 2 * CONTROLS]] @ self._meanings[others].T).toarray()
        closeness += np.random.default_rng(0).uniform(0, 1e-6, closeness.shape)
        themes = others[np.argsort(-closeness, axis=1)[:, :variety]]
        leans = np.abs(self._z[:, self._ids[themes]].sum(axis=2)).max(axis=0)
        return [list(self._words[own]) for own in themes[np.argsort(leans)[:CONTROLS]]]

    @cached_property
    def _meanings(self) -> sparse.csr_array:
        codes = sparse.csr_array(
            self._rows.study.context.space.codes_of(self._space_rows[self._ids])
        )
        return sparse.diags_array(1 / np.sqrt((codes * codes).sum(axis=1)).clip(1e-9)) @ codes

    def as_common_as(self, words: list[str], barred: Collection[str]) -> list[list[list[str]]]:
        """For each word of a phrase. Their order differs, so that no control repeats a word."""
        found = (self._words[self._near(size, CONTROLS, barred)] for size in self.size_of(words))
        return [[[word] for word in np.roll(own, 7 * place)] for place, own in enumerate(found)]

    def _near(self, size: float, count: int, barred: Collection[str]) -> np.ndarray:
        sizes = self._sizes[self._ids]
        middle, reach = int(np.searchsorted(sizes, size)), count + len(barred)
        near = np.arange(max(0, middle - reach), min(len(sizes), middle + reach))
        near = near[np.array([word not in barred for word in self._words[near]], bool)]
        return near[np.argsort(np.abs(sizes[near] - size))[:count]]

    @cached_property
    def _after(self) -> sparse.csr_array:
        """Words by the commonest words: the root of the share of its uses that follow each."""
        texts = self._rows.texts[self._field].head(_READ_ROWS).str.head(_READ_CHARACTERS)
        words = self._rows.corpus.tokeniser.split(texts).explode(empty_as_null=False).drop_nulls()
        ids = positions(self._vocabulary, pl.Series(words).to_list())
        column = np.full(len(self._sizes), _FUNCTION_WORDS)
        commonest = np.argsort(-self._sizes[:-1])[:_FUNCTION_WORDS]
        column[commonest] = np.arange(len(commonest))
        own, before = ids[1:][ids[1:] >= 0], column[ids[:-1]][ids[1:] >= 0]
        shape = len(self._sizes), _FUNCTION_WORDS + 1
        shares = 1 / (np.bincount(own)[own] + 1)
        return sparse.csr_array((shares, (own, before)), shape)[:, :-1].sqrt()
