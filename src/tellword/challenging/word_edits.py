"""Edits of a cue that stands somewhere in a text: words, a phrase, a footer or a source's trace."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
import polars as pl

from tellword.challenging.ordinary import CONTROLS, OrdinaryWords
from tellword.challenging.pairs import ChallengeRows, Edit, EditTrial
from tellword.challenging.subjects import Subject
from tellword.cues.base import delete
from tellword.editing.stand_ins import StandIns
from tellword.text import edits
from tellword.text.evening import evened
from tellword.text.masking import mask, phrase_pattern
from tellword.text.spans import CutText
from tellword.text.tokens import positions
from tellword.text.traces import TRACES

_READ_WORDS = 30  # A word goes among the first so many, since many models cut a long text.
_MOST_PHRASES = 20
_COMMONEST = 20.0  # More than the log of any word's count.
_EDGE, _LONGEST_SPAN = 0.1, 600  # In shares of the rest of its text, and in characters.
_GAP = re.compile(r"(?<=\s)\S|(?<=[\u0e00-\u0e7f\u3000-\u9fff])\S")
# Traces that have no one place in a text.
_WHOLE_TEXT = ("casing", "spacing", "apostrophes", "characters", "encoding")


class Span(NamedTuple):
    """A stretch of text that is the cue, as it is written."""

    text: str
    place: str  # insert (among the words), prepend or append

    def put_in(self, text: str, chance: float) -> str:
        """`chance` is from 0 to 1, and says where among the words it goes."""
        own, starts = self.text.strip(" "), [0]
        if self.place == "insert":
            starts += [found.start() for found in islice(_GAP.finditer(text), _READ_WORDS - 1)]
        gap = " " if " " in text or own.isascii() else ""
        if self.place == "append":
            return text.rstrip(" ") + gap * (not own.startswith("\n")) + own
        at = starts[int(chance * len(starts))]
        return text[:at] + own + gap * (not own.endswith("\n")) + text[at:]


class WordEdits:
    """Those of one subject."""

    def __init__(
        self, rows: ChallengeRows, subject: Subject, ordinary: OrdinaryWords, stand_ins: StandIns
    ) -> None:
        self._rows, self.subject, self._rng = rows, subject, rows.rng(subject)
        self._ordinary, self._stand_ins, self._field = ordinary, stand_ins, subject.field
        self._words = [term for term in subject.terms if " " not in term]
        self._phrases = [phrase_pattern(term.split()) for term in subject.terms if " " in term]
        ids = positions(rows.corpus.vocabulary, self._words)
        has = {name: own[:, ids[ids >= 0]].sum(axis=1) > 0 for name, own in rows.counts.items()}
        order, fields_with = rows.evenly(self._rng), np.sum([*has.values()], axis=0)
        # An edit of a word that another field has too would also change their overlap.
        self._having = order[(has[self._field] & (fields_with == 1))[order]]
        self._lacking, self._order = order[fields_with[order] == 0], order

    def trials(self) -> list[EditTrial]:
        made = {place: self._insertions(place) for place in ("prepend", "append", "insert")}
        made |= {"delete": self._deletions(), "swap": self._swaps()}
        return [t for name, own in made.items() for t in self._rows.trials(self.subject, name, own)]

    def taken_out(self, texts: pl.Series) -> pl.Series:
        subject = self.subject
        words = [] if subject.trace else self._words
        texts = evened(texts, [subject.trace or ""])
        if words or self._phrases:
            texts = mask(texts, words, self._rows.corpus.tokeniser, self._phrases)
        return delete(texts, subject.cues) if subject.cues else texts

    def put_in(self, texts: list[str]) -> list[str]:
        """Each text gets one span of the cue, in the place where most of them stand."""
        if not self._spans:
            return texts
        spans = self._draw(next(iter(self._spans.values())), len(texts))
        drawn = zip(texts, spans, self._rng.random(len(texts)), strict=True)
        return [span.put_in(text, chance) for text, span, chance in drawn]

    def _draw(self, spans: dict[Span, float], count: int) -> list[Span]:
        each, weights = list(spans), np.array(list(spans.values()))
        return [each[at] for at in self._rng.choice(len(each), count, p=weights / weights.sum())]

    @cached_property
    def _spans(self) -> dict[str, dict[Span, float]]:
        """By place, the usual one first. A passage goes whole, and not word by word."""
        subject, found = self.subject, Counter(self._passages())
        if subject.family == "phrase":  # The user's own, which may be new to the data.
            seen = Counter(span.place for span in found.elements())
            places = [max(seen, key=seen.__getitem__)] if seen else ["prepend", "append"]
            return {place: {Span(subject.typed[0], place): 1.0} for place in places}
        by_place: dict[str, dict[Span, float]] = {}
        for span, count in found.items():
            by_place.setdefault(span.place, {})[span] = count
        spans = sorted(by_place.items(), key=lambda own: -sum(own[1].values()))[:1]
        spelled = self._spellings()
        terms = {Span(spelled.get(t, t), "insert"): n for t, n in subject.terms.items()}
        if spans and spans[0][0] == "insert" and self._words and not subject.trace:
            return {"insert": terms}
        return dict(spans or [("insert", terms)] * bool(terms))

    @cached_property
    def _pattern(self) -> str:
        """Of the cue's phrases with the signs around them, and of its other signs and traces."""
        subject = self.subject
        zone = TRACES[subject.trace].zone if subject.trace else None
        patterns = [zone] if zone else []
        patterns += [rf"[(\[“]?(?:{own})[.!?:)\]”]*" for own in self._phrases[:_MOST_PHRASES]]
        patterns += [own for cue in subject.cues if not cue.words for own in cue.removal.patterns]
        return "" if subject.trace in _WHOLE_TEXT else "|".join(f"(?:{own})" for own in patterns)

    def _passages(self) -> Iterator[Span]:
        """Where the pattern stands in some rows."""
        if not self._pattern:
            return
        texts = self._rows.texts[self._field].gather(self._order[: 5 * self._rows.most])
        marked = texts.str.replace(self._pattern, "\0${0}\0")
        for before, span, after in (own for text in marked if len(own := text.split("\0")) == 3):
            share = len(before.strip()) / max(len(before.strip()) + len(after.strip()), 1)
            place = "prepend" if share < _EDGE else "append" if share > 1 - _EDGE else "insert"
            if 0 < len(span.strip()) <= _LONGEST_SPAN:
                yield Span(span, place)

    def _spellings(self) -> dict[str, str]:
        """Each term as the data mostly writes it, or else as the user did. A model may see case."""
        texts = self._rows.cut(self._field, self._having[: self._rows.most // 2])
        seen = Counter(
            piece
            for _, text in texts
            for piece in map(text.pieces.__getitem__, edits.places_of(text, self._words))
            if piece.lower() in self.subject.terms
        )
        rising = [*self.subject.typed, *(piece for piece, _ in reversed(seen.most_common()))]
        return {spelling.lower(): spelling for spelling in rising}

    def _insertions(self, place: str) -> Iterator[Edit]:
        """The control gets as many ordinary words, at the same place."""
        if place not in self._spans:
            return
        rows = self._lacking[: 3 * self._rows.most]
        texts = self._rows.texts[self._field].gather(rows)
        if self._pattern:
            lacks = ~texts.str.contains(self._pattern)
            rows, texts = rows[lacks.to_numpy()], texts.filter(lacks)
        rows, texts = rows[: self._rows.most], texts[: self._rows.most]
        spans = self._draw(self._spans[place], len(rows))
        controls = self._controls(sorted({span.text for span in spans}))
        elsewhere = self._rows.words_elsewhere(self._field, rows)
        for number, (at, text, span) in enumerate(zip(rows.tolist(), texts, spans, strict=True)):
            if all(pools := controls[span.text]):
                sets = (pool[number % CONTROLS % len(pool)] for pool in pools)
                chosen = [own[self._rng.integers(len(own))] for own in sets]
                if len(chosen) != 1 or chosen[0] not in elsewhere[number]:
                    other = Span(edits.written_like(" ".join(chosen), span.text.strip()), place)
                    chance = self._rng.random()
                    without = other.put_in(text, chance) if chosen else text
                    yield Edit(
                        at, span.put_in(text, chance), without, number % CONTROLS, len(chosen)
                    )

    def _controls(self, spans: list[str]) -> dict[str, list[list[list[str]]]]:
        """For each word of each span, and each control, the words that may take its place."""
        words = self._rows.corpus.tokeniser.words_of(spans) if spans else []
        barred = {word for own in words for word in own} | self.subject.terms.keys()
        single = [own[0] for own in words if len(own) == 1]
        is_seen, alike = self._ordinary.size_of(single) > -1, dict[str, list[list[str]]]()
        for own in (list(compress(single, marks)) for marks in (is_seen, ~is_seen) if marks.any()):
            variety = min(len(own), round(self.subject.variety))
            alike |= dict.fromkeys(own, self._ordinary.like(own, variety, barred))
        return {
            span: [alike[own[0]]] if len(own) == 1 else self._ordinary.as_common_as(own, barred)
            for span, own in zip(spans, words, strict=True)
        }

    def _deletions(self) -> Iterator[Edit]:
        """The control keeps the cue, and loses as many ordinary words that are about as common."""
        size = float(self._ordinary.size_of(self._words).mean()) if self._words else _COMMONEST
        for at, text, rest, lost, shared in self._without_cue():
            barred, sizes = shared | lost.keys(), self._ordinary.size
            others = [word for word in text.places if word in sizes and word not in barred]
            others.sort(key=lambda word: abs(sizes[word] - size))
            others += [word for word in text.places if word not in sizes and word not in barred]
            count = lost.total()
            places = list(
                dict.fromkeys(p for word in others[: 2 * count + 1] for p in text.places[word])
            )
            if len(places) > count:
                yield Edit(at, edits.deleted(text, places[:count]), rest, words=count)

    def _without_cue(self) -> Iterator[tuple[int, CutText, str, Counter[str], set[str]]]:
        """Rows that have it: each text, what is left, the words lost, and other fields' words."""
        subject, most, split = self.subject, self._rows.most, self._rows.corpus.tokeniser.split
        is_pattern = subject.trace or subject.cues or self._phrases
        searched = self._order[: 10 * most] if is_pattern else self._having[: 2 * most]
        for start in range(0, len(searched), most):  # Only until there are enough.
            rows, left = searched[start : start + most], None
            if is_pattern:
                after = self.taken_out(before := self._rows.texts[self._field].gather(rows))
                rows, after = rows[(before != after).to_numpy()], after.filter(before != after)
                left = zip(after, split(after).to_list(), strict=True)
            elsewhere = self._rows.words_elsewhere(self._field, rows)
            for (at, text), shared in zip(
                self._rows.cut(self._field, rows), elsewhere, strict=True
            ):
                own = text.places if left else text.places.keys() & self._words
                had = Counter({word: len(text.places[word]) for word in own})
                if left:
                    rest, words = next(left)
                    yield at, text, rest, had - Counter(words), shared
                else:
                    rest = edits.deleted(text, edits.places_of(text, self._words))
                    yield at, text, rest, had, shared

    def _swaps(self) -> Iterator[Edit]:
        """A name for another name. The control swaps it for another of the cue's own."""
        subject, rng = self.subject, self._rng
        pools = {} if subject.trace else self._stand_ins.of(self._words, subject.terms)
        own, rows = list(pools), self._having[: self._rows.most * bool(pools)]
        for at, text in self._rows.cut(self._field, rows):
            places = edits.places_of(text, pools)
            if places := [p for p in places if text.words_in[text.pieces[p]][0] in pools]:
                inside = edits.replaced(text, places, lambda _: str(rng.choice(own)))
                outside = edits.replaced(text, places, lambda word: str(rng.choice(pools[word])))
                yield Edit(at, inside, outside, words=len(places))
