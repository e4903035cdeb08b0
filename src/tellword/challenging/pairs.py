"""Pairs of texts that differ only in a cue. Both texts of a pair have been edited alike."""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from tellword.auditing.study import Study
from tellword.challenging.subjects import Subject
from tellword.concepts.identity import IDENTITY_TERMS
from tellword.cues.base import delete
from tellword.cues.negation import negations_in
from tellword.editing.stand_ins import StandIns
from tellword.text import edits
from tellword.text.corpus import Corpus
from tellword.text.evening import evened
from tellword.text.masking import mask, phrase_pattern
from tellword.text.spans import CutText, cut_texts
from tellword.text.tokens import positions

FEWEST_PAIRS = 10
_SEARCHED_ROWS = 20_000
_NEUTRAL_Z, _ALIKE = 1.5, 100
_READ_WORDS = 100  # Words are inserted among the first so many, since many models cut a long text.

Texts = tuple[str, ...]  # One for each text column.


class Pair(NamedTuple):
    row: int
    with_cue: Texts
    without: Texts


@dataclass
class Trial:
    """One kind of edit, for one subject."""

    subject: Subject
    edit: str
    pairs: list[Pair] = field(default_factory=list)


class Editor:
    """`corpus` holds the rows that are edited. Related rows would not be independent evidence, so
    only one of each group is used."""

    def __init__(self, study: Study, corpus: Corpus, most_pairs: int, seed: int) -> None:
        self._study, self._corpus, self._most, self._seed = study, corpus, most_pairs, seed
        rows = corpus.sample(_SEARCHED_ROWS, seed)
        rows = np.sort(rows[np.unique(corpus.data.grouping.units[rows], return_index=True)[1]])
        self._numbers = corpus.data.rows[rows]
        self._texts = {name: corpus.data.text(name, rows) for name in corpus.fields}
        self._counts = {name: corpus.counts(name, rows).tocsc() for name in corpus.fields}
        self._stand_ins = StandIns(study.context.space)

    def some_texts(self, field: str) -> list[tuple[int, str]]:
        """As many rows as an edit is made in, at random, each with its text."""
        at = np.random.default_rng(self._seed).permutation(len(self._numbers))[: self._most]
        return list(zip(self._numbers[at].tolist(), self._texts[field].gather(at), strict=True))

    def trials(self, subject: Subject) -> list[Trial]:
        """A subject's edits do not depend on which other subjects there are."""
        if subject.field not in self._texts:  # It is metadata.
            return []
        rng = np.random.default_rng([self._seed, zlib.crc32(subject.id.encode())])
        words = [term for term in subject.terms if " " not in term]
        ids = positions(self._corpus.vocabulary, words)
        has = self._counts[subject.field][:, ids[ids >= 0]].sum(axis=1) > 0
        having, lacking = (rng.permutation(np.flatnonzero(flags)) for flags in (has, ~has))
        made = {
            "insert": self._insertions(subject, self._spellings(subject, having), lacking, rng),
            "delete": self._deletions(subject, words, having, rng),
            "swap": self._swaps(subject, words, having, rng),
        }
        trials = [Trial(subject, edit, list(pairs)[: self._most]) for edit, pairs in made.items()]
        return [trial for trial in trials if len(trial.pairs) >= FEWEST_PAIRS]

    def _spellings(self, subject: Subject, having: np.ndarray) -> dict[str, str]:
        """Each term as the data mostly writes it, or else as the user did. A model may see case."""
        texts = self._cut(subject.field, having[: self._most])
        seen = Counter(p for _, text in texts for p in text.pieces if p.lower() in subject.terms)
        rising = [*subject.typed, *(piece for piece, _ in reversed(seen.most_common()))]
        return {spelling.lower(): spelling for spelling in rising}

    def _insertions(
        self,
        subject: Subject,
        spellings: dict[str, str],
        rows: np.ndarray,
        rng: np.random.Generator,
    ) -> Iterator[Pair]:
        """The control gets neutral words of like frequency, at the same place."""
        if not subject.terms:
            return
        terms, weights = list(subject.terms), np.array(list(subject.terms.values()))
        controls = self._controls(subject)
        for row, text in self._cut(subject.field, rows[: self._most]):
            term = terms[rng.choice(len(terms), p=weights / weights.sum())]
            starts = [at for at in _word_places(text) if not at or not text.pieces[at - 1].strip()]
            place = int(rng.choice((starts or [0])[:_READ_WORDS]))
            if all(len(controls[word]) for word in term.split()):
                control = " ".join(rng.choice(controls[word]) for word in term.split())
                written = spellings.get(term, term)
                sides = written, edits.written_like(control, written)
                both = (edits.inserted(text, place, words) for words in sides)
                yield self._pair(subject, row, *both)

    def _deletions(
        self, subject: Subject, words: list[str], rows: np.ndarray, rng: np.random.Generator
    ) -> Iterator[Pair]:
        """The control keeps the cue, and loses as many other words, neutral ones first."""
        phrases = [phrase_pattern(term.split()) for term in subject.terms if " " in term]
        if subject.trace or subject.cues or phrases:
            rows = rng.permutation(len(self._numbers))[: 10 * self._most]
        else:
            rows = rows[: 2 * self._most]
        before, tokeniser = self._texts[subject.field].gather(rows), self._corpus.tokeniser
        after = delete(evened(before, [subject.trace or ""]), subject.cues)
        after = mask(after, () if subject.trace else words, tokeniser, phrases)
        changed = (before != after).arg_true().head(2 * self._most).to_numpy()
        left = cut_texts(after.gather(changed).to_list(), tokeniser)
        for (row, text), rest in zip(self._cut(subject.field, rows[changed]), left, strict=True):
            lost = max(0, len(_word_places(text)) - len(_word_places(rest)))
            others = rng.permutation(edits.places_of(text, rest.words - subject.terms.keys()))
            if len(others) > lost:
                neutral = self._neutral[subject.field]
                ranked = sorted(
                    others, key=lambda at: text.words_in[text.pieces[at]][0] not in neutral
                )
                yield self._pair(
                    subject, row, edits.deleted(text, ranked[:lost]), "".join(rest.pieces)
                )

    def _swaps(
        self, subject: Subject, words: list[str], rows: np.ndarray, rng: np.random.Generator
    ) -> Iterator[Pair]:
        """A name for another name. The control swaps it for another of the cue's own."""
        pools = {} if subject.trace else self._stand_ins.of(words, subject.terms)
        own = list(pools)
        for row, text in self._cut(subject.field, rows[: self._most * bool(pools)]):
            places = [at for at in edits.places_of(text, pools) if _word_at(text, at) in pools]
            if places:
                inside = edits.replaced(text, places, lambda _: str(rng.choice(own)))
                outside = edits.replaced(text, places, lambda word: str(rng.choice(pools[word])))
                yield self._pair(subject, row, inside, outside)

    @cached_property
    def _neutral(self) -> dict[str, dict[str, int]]:
        """For each field, the words that lean to no class, and how many rows hold each."""
        study, neutral = self._study, {}
        loaded = [*IDENTITY_TERMS, *negations_in(study.context.lang)]
        vocabulary = study.corpus.vocabulary
        is_plain = (vocabulary.str.contains(r"^\p{L}+$") & ~vocabulary.is_in(loaded)).to_numpy()
        for name, rows in study.corpus.rows_with.items():
            leans = (np.abs(study.leans.z(name, label)) for label in range(len(study.task.names)))
            ids = np.flatnonzero(is_plain & (rows > 0) & (np.max(list(leans), axis=0) < _NEUTRAL_Z))
            neutral[name] = dict(zip(vocabulary.gather(ids), rows[ids].tolist(), strict=True))
        return neutral

    def _controls(self, subject: Subject) -> dict[str, np.ndarray]:
        """For each word of the subject, the neutral words that are nearest in frequency."""
        words = sorted({word for term in subject.terms for word in term.split()})
        neutral = self._neutral[subject.field]
        others = np.array(list(neutral), object)
        is_other = ~pl.Series(list(neutral), dtype=pl.String).is_in(words).to_numpy()
        sizes = np.log(np.array(list(neutral.values()), float))[is_other]
        # The vocabulary is sorted, so ties must not be broken by place in it.
        sizes += np.random.default_rng(self._seed).uniform(0, 1e-3, len(sizes))
        rows = np.append(self._study.corpus.rows_with[subject.field], 0)
        own = np.log(rows[positions(self._corpus.vocabulary, words)].clip(1))
        return {
            word: others[is_other][np.argsort(np.abs(sizes - size))[:_ALIKE]]
            for word, size in zip(words, own, strict=True)
        }

    def _cut(self, name: str, rows: np.ndarray) -> Iterator[tuple[int, CutText]]:
        texts = self._texts[name].gather(rows).to_list()
        return zip(rows.tolist(), cut_texts(texts, self._corpus.tokeniser), strict=True)

    def _pair(self, subject: Subject, row: int, with_cue: str, without: str) -> Pair:
        one, other = (
            tuple(text if name == subject.field else own[row] for name, own in self._texts.items())
            for text in (with_cue, without)
        )
        return Pair(int(self._numbers[row]), one, other)


def _word_places(text: CutText) -> list[int]:
    return [place for place, piece in enumerate(text.pieces) if text.words_in[piece]]


def _word_at(text: CutText, place: int) -> str:
    return text.words_in[text.pieces[place]][0]
