"""The edits that make a repaired text. Rows of every class get the same ones."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from tellword.auditing.study import Study
from tellword.editing.swapping import Pools, not_used_as_names, pools_for, swapped
from tellword.repairing.shortcuts import Shortcut
from tellword.stats.folds import scramble
from tellword.text.corpus import Batch, Corpus
from tellword.text.evening import evened
from tellword.text.masking import mask
from tellword.text.tokens import Tokeniser

_SAMPLE_ROWS = 10_000


@dataclass(frozen=True)
class Masker:
    shortcuts: list[Shortcut]
    stand_ins: Pools
    plain: frozenset[str]  # Those of its names that the texts do not use as names.
    tokeniser: Tokeniser
    seed: int

    @classmethod
    def of(cls, shortcuts: list[Shortcut], study: Study, seed: int) -> Self:
        """Where they can be, stand-ins are in no finding, so no tell takes another's place."""
        words = {word for each in shortcuts if each.remedy == "swap" for word in each.words}
        avoid = words.union(*(finding.words for finding in study.findings))
        pools = {**pools_for(words, words), **pools_for(words, avoid)}
        corpus = study.corpus
        sample = [corpus.data.text(f, corpus.sample(_SAMPLE_ROWS)) for f in corpus.fields if pools]
        plain = frozenset[str]().union(*(not_used_as_names(pools, texts) for texts in sample))
        return cls(shortcuts, pools, plain, corpus.tokeniser, seed)

    @property
    def edits_text(self) -> bool:
        return any(each.remedy != "reweight" for each in self.shortcuts)

    def only(self, story: str) -> Self:
        own = [each for each in self.shortcuts if each.story == story]
        words = {word for each in own if each.remedy == "swap" for word in each.words}
        pools = {word: pool for word, pool in self.stand_ins.items() if word in words}
        return replace(self, shortcuts=own, stand_ins=pools)

    def only_traces(self) -> Self:
        return replace(self, shortcuts=[s for s in self.shortcuts if s.trace], stand_ins={})

    def edited_rows(self, corpus: Corpus) -> np.ndarray:
        """The places of the rows whose text really changes."""

        def in_part(part: Corpus) -> np.ndarray:
            def in_batch(batch: Batch) -> np.ndarray:
                rows = part.data.table.first_row + part.data.rows[batch.rows]
                changed = [self(texts, name, rows) != texts for name, texts in batch.texts.items()]
                return part.data.places[batch.rows][np.any(changed, axis=0)]

            return np.concatenate(list(part.map(in_batch)))

        if not self.edits_text:
            return np.zeros(0, int)
        return corpus.parts.total(in_part, lambda *each: np.concatenate(each), "Counting edits")

    def __call__(self, texts: pl.Series, field: str, rows: np.ndarray) -> pl.Series:
        """`rows` are the texts' row numbers in their table."""
        own = [each for each in self.shortcuts if each.field == field and each.remedy != "reweight"]
        traces = {each.trace for each in own if each.trace}
        texts = evened(texts, traces)
        if patterns := [pattern for each in own for pattern in each.patterns]:
            texts = evened(mask(texts, (), self.tokeniser, patterns), traces & {"spacing"})
        if words := {word for each in own if each.remedy == "delete" for word in each.words}:
            texts = mask(texts, words, self.tokeniser)
        if self.stand_ins:  # In every column, so that a row's texts still speak of one person.
            texts = swapped(texts, self.stand_ins, scramble(rows, self.seed), self.plain)
        return texts
