"""The edits that make a repaired text. Rows of every class get the same ones."""

import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from tellword.auditing.judging.topics import is_about_abuse
from tellword.auditing.study import Study
from tellword.concepts.identity import IDENTITY_TERMS, same_form
from tellword.cues.base import delete
from tellword.cues.selection import Selection
from tellword.cues.word import Word
from tellword.editing.stand_ins import StandIns
from tellword.repairing.shortcuts import Shortcut
from tellword.stats.folds import scramble
from tellword.text import edits
from tellword.text.corpus import Batch, Corpus
from tellword.text.evening import evened
from tellword.text.masking import mask
from tellword.text.spans import cut_texts
from tellword.text.tokens import Tokeniser, pieces_holding


@dataclass(frozen=True)
class Masker:
    shortcuts: list[Shortcut]
    stand_ins: Mapping[str, tuple[str, ...]]
    tokeniser: Tokeniser
    seed: int
    # For an identity term, each row's turn among the rows of its class that hold the term.
    turns: Mapping[str, Mapping[int, int]]

    @classmethod
    def of(cls, shortcuts: list[Shortcut], study: Study, seed: int) -> Self:
        """A name's stand-ins are in no finding, so that no tell takes the place of another."""
        swapped = [each for each in shortcuts if each.remedy == "swap"]
        avoid = {word for each in swapped for word in each.words}
        avoid |= {word for finding in study.findings for word in finding.words if swapped}
        finder, pools = StandIns(study.context.space), dict[str, tuple[str, ...]]()
        for each in swapped:
            for word in (word for word in each.words if word not in pools):
                pools[word] = finder.widest(word, each.family, avoid)
        if any(each.family == "identity" for each in swapped) and is_about_abuse(study):
            # There a term moves a model even if it has no lean, since it is so near to the label.
            kept = {f.words[0] for f in study.findings if f.verdict == "expected" and f.words}
            pools |= {term: tuple(same_form(term)) for term in IDENTITY_TERMS.keys() - kept}
        return cls(shortcuts, pools, study.corpus.tokeniser, seed, _turns(study, pools, seed))

    @property
    def edits_text(self) -> bool:
        return any(each.remedy != "reweight" for each in self.shortcuts)

    def only(self, story: str) -> Self:
        own = [each for each in self.shortcuts if each.story == story]
        pools = {w: self.stand_ins[w] for each in own if each.remedy == "swap" for w in each.words}
        return replace(self, shortcuts=own, stand_ins=pools)

    def rows_edited(self, corpus: Corpus) -> int:
        def in_part(part: Corpus) -> int:
            def count(batch: Batch) -> int:
                rows = part.data.table.first_row + part.data.rows[batch.rows]
                changed = [self(texts, name, rows) != texts for name, texts in batch.texts.items()]
                return int(np.any(changed, axis=0).sum())

            return sum(part.map(count))

        return corpus.parts.total(in_part, what="Counting edits") if self.edits_text else 0

    def only_traces(self) -> Self:
        return replace(self, shortcuts=[s for s in self.shortcuts if s.trace], stand_ins={})

    def __call__(self, texts: pl.Series, field: str, rows: np.ndarray) -> pl.Series:
        """`rows` are the texts' row numbers in their table."""
        own = [each for each in self.shortcuts if each.field == field and each.remedy != "reweight"]
        traces = {each.trace for each in own if each.trace}
        texts = evened(texts, traces)
        if cues := [each.cue for each in own if _is_deleted_whole(each)]:
            texts = evened(delete(texts, cues), traces & {"spacing"})
        words = {word for each in own if each.remedy == "delete" for word in each.words}
        if words := words | {word for word, pool in self.stand_ins.items() if not pool}:
            texts = mask(texts, words, self.tokeniser)
        return self._swapped(texts, rows) if any(self.stand_ins.values()) else texts

    def _swapped(self, texts: pl.Series, rows: np.ndarray) -> pl.Series:
        """In every text column, so that two texts of a row still speak of the same person."""
        pools = {word: pool for word, pool in self.stand_ins.items() if pool}
        pieces = self.tokeniser.pieces(texts)
        is_hit = pl.element().is_in(pieces_holding(pieces, pools, self.tokeniser).implode())
        at = pieces.list.eval(is_hit).list.any().arg_true().to_numpy()

        def stand_in(row: int, draw: int, word: str) -> str:
            pool, draw = pools.get(word, (word,)), self.turns.get(word, {}).get(row, draw)
            return pool[(draw + zlib.crc32(word.encode())) % len(pool)]

        cut = cut_texts(texts.gather(at).to_list(), self.tokeniser)
        draws = scramble(rows[at], self.seed).tolist()
        swapped = [
            edits.replaced(text, edits.places_of(text, pools), partial(stand_in, row, draw))
            for text, row, draw in zip(cut, rows[at].tolist(), draws, strict=True)
        ]
        return texts.clone().scatter(at, pl.Series(swapped, dtype=pl.String))


def _turns(study: Study, words: Collection[str], seed: int) -> dict[str, dict[int, int]]:
    """Identity terms have few stand-ins. Drawn by chance, some of those would come to lean, so they
    are dealt out in turn, class by class, and each gets the same mix of classes."""
    corpus, terms = study.corpus, sorted(IDENTITY_TERMS.keys() & words)
    turns: dict[str, dict[int, int]] = {term: {} for term in terms}
    cues = [Word.of_words([term], field) for term in terms for field in corpus.fields]
    selection, task = Selection.of(cues, corpus.vocabulary), study.task

    def in_part(part: Corpus) -> np.ndarray:
        data, (at, column) = part.data, selection.present(part).tocoo().coords
        rows = data.table.first_row + data.rows[at]
        return np.column_stack([column, task.targets(data)[at], data.places[at], rows])

    found = corpus.parts.total(in_part, lambda *each: np.vstack(each)) if cues else np.zeros(0)
    for column, cue in enumerate(cues):
        _, y, places, rows = found[found[:, 0] == column].T
        ordered = rows[np.lexsort((scramble(places, seed), y))]
        turns[cue.key] |= {row: turn for turn, row in enumerate(ordered.tolist())}
    return turns


def _is_deleted_whole(shortcut: Shortcut) -> bool:
    """A phrase or a sign. Of a trace, these are what evening out cannot know in advance."""
    is_own_sign = shortcut.trace in (None, "signature", "characters")
    return bool(shortcut.cue.removal.patterns) and is_own_sign
