"""Edits of a cue that has no place in a text: its length, its overlap, or one field by itself."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import cycle

import numpy as np
import polars as pl

from tellword.challenging.pairs import ChallengeRows, Edit, EditTrial, word_places
from tellword.challenging.subjects import PADDING, Subject
from tellword.text import edits

_FILLER = (
    "That is what there is to say on this point.",
    "In other words, it is as stated.",
    "It may be worth keeping this in mind.",
    "All of this has been set out already.",
    "To put it another way, the same holds.",
    "This is, on the whole, how the matter stands.",
)
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)
_SHORT, _LONG = 0.1, 0.9  # Quantiles of the texts' lengths.
_GROWTH = 1.5  # Padding makes a text at least this many times as long.
_SOURCE_ROWS, _READ_CHARACTERS = 300, 1_000
_OVERLAP_SHARE = 1 / 3  # Of a text's words, which an edit of overlap adds or takes.


def resized(text: str, size: int, more: Sequence[str] = ()) -> str:
    """About `size` characters of whole words. It grows by `more`, or else by its own sentences.

    >>> resized("It is red.", 6), resized("It is red.", 16)
    ('It is', 'It is red. It is')
    """
    text = text.strip()
    supply = cycle(more or _SENTENCE.findall(text) or ["."])
    while len(text) < size:
        text += " " + next(supply)
    end = text.find(" ", size - 1, size + 20)
    return text[:end] if end > 0 else text[: size + 20]


class FormEdits:
    """Those of one subject."""

    def __init__(self, rows: ChallengeRows, subject: Subject) -> None:
        self._rows, self.subject = rows, subject
        self._rng, self._texts = rows.rng(subject), rows.texts[subject.field]
        self._order = rows.evenly(self._rng)[: 3 * rows.most]

    def trials(self) -> list[EditTrial]:
        made = {
            "length": {"pad": self._longer(False), "repeat": self._longer(True)},
            "overlap": {"share": self._sharing(), "unshare": self._unsharing()},
            "field": {"mismatch": self._mismatched()},
        }[self.subject.form]
        if len(self._rows.counts) > 1:  # Other rows' sentences would change the fields' overlap.
            made.pop("pad", None)
        if self.subject.is_less:
            made = {n: (Edit(e.at, e.without, e.with_cue) for e in own) for n, own in made.items()}
        each = (self._rows.trials(self.subject, n, own, is_local=False) for n, own in made.items())
        return [trial for trials in each for trial in trials]

    @cached_property
    def _sizes(self) -> tuple[int, int]:
        """Of a short text and of a long one, in characters."""
        short, long = np.quantile(self._texts.str.len_chars(), [_SHORT, _LONG])
        return int(max(short, 1)), int(max(long, _GROWTH * short))

    @property
    def short_classes(self) -> list[int]:
        """Those whose texts are shorter than the mean of the classes."""
        sizes, y = self._texts.str.len_chars().to_numpy(), self._rows.y
        means = {label: sizes[y == label].mean() for label in np.unique(y).tolist()}
        return [label for label, size in means.items() if size < np.mean([*means.values()])]

    def lengthened(self, texts: pl.Series) -> list[str]:
        """Each repeats itself until it is long, so that it says no more and no less."""
        return [
            own if len(own) >= self._sizes[1] else resized(own, self._sizes[1]) for own in texts
        ]

    def _longer(self, by_repeating: bool) -> Iterator[Edit]:
        """An option is padded as it is. Any other text is first cut short, to leave room."""
        if self.subject is PADDING and not by_repeating and self._rows.study.context.lang != "en":
            return
        for at, text in zip(self._order.tolist(), self._texts.gather(self._order), strict=True):
            if not text.strip():
                continue
            if self.subject is PADDING:
                more = [] if by_repeating else self._rng.permutation(_FILLER).tolist()
                yield Edit(at, resized(text, int(_GROWTH * len(text)) + 1, more), text)
            else:
                short = resized(text, min(self._sizes[0], len(text.strip())))
                yield (
                    Edit(at, resized(short, self._sizes[1]), short)
                    if by_repeating
                    else self._padded(at, short)
                )

    def _padded(self, at: int, short: str) -> Edit:
        """No sentence is quite neutral, so the short side is any one part of the long side."""
        sentences, parts = self._sentences[self._rows.y[at]] or [short], [short]
        while sum(map(len, parts)) < self._sizes[1]:
            parts.append(sentences[self._rng.integers(len(sentences))])
        sizes = np.array(list(map(len, parts)))
        part = parts[self._rng.choice(len(parts), p=sizes / sizes.sum())]
        long = resized(" ".join(parts), self._sizes[1])
        return Edit(at, long, resized(part, min(len(part), self._sizes[0])))

    @cached_property
    def _sentences(self) -> dict[int, list[str]]:
        """Some for each class. Those that look neutral, taken together, still lean to a class."""
        found = {}
        for label in np.unique(self._rows.y).tolist():
            rows = self._rng.permutation(np.flatnonzero(self._rows.y == label))[:_SOURCE_ROWS]
            texts = self._texts.gather(rows).str.head(_READ_CHARACTERS)
            found[label] = [own for text in texts for own in _SENTENCE.findall(text)]
        return found

    def _beside(self, rows: np.ndarray) -> list[list[str]]:
        """The words of the field that this one overlaps with."""
        other = self._rows.texts[self.subject.other_field or self._rows.fields[0]]
        return self._rows.corpus.tokeniser.words_of(other.gather(rows).to_list())

    def _sharing(self) -> Iterator[Edit]:
        """It gets words of the other field. The control gets as many from another row's."""
        beside = self._beside(self._order)
        each = zip(self._rows.cut(self.subject.field, self._order), beside, strict=True)
        for number, ((at, text), own) in enumerate(each):
            present = text.words
            shared = [word for word in dict.fromkeys(own) if word not in present]
            present |= {*own}
            others = [w for w in dict.fromkeys(beside[number - 1]) if w not in present]
            most = int(_OVERLAP_SHARE * len(word_places(text))) + 1
            if count := min(most, len(shared), len(others)):
                place = int(self._rng.choice(word_places(text)[:20] or [0]))
                both = (edits.inserted(text, place, " ".join(w[:count])) for w in (shared, others))
                yield Edit(at, next(both), next(both))

    def _unsharing(self) -> Iterator[Edit]:
        """It loses words that the other field lacks. The control loses as many that it has."""
        cut = self._rows.cut(self.subject.field, self._order)
        for (at, text), own in zip(cut, self._beside(self._order), strict=True):
            shared = set(edits.places_of(text, set(own)))
            sides = [sorted(set(word_places(text)) - shared), sorted(shared)]
            if count := min(int(_OVERLAP_SHARE * len(word_places(text))), *map(len, sides)):
                both = (edits.deleted(text, self._rng.permutation(s)[:count]) for s in sides)
                yield Edit(at, next(both), next(both))

    def _mismatched(self) -> Iterator[Edit]:
        """Beside a row's other fields stands this field of a row of the class, or of another."""
        order = self._rng.permutation(len(self._rows))
        is_own = self._rows.y[order] == self.subject.label
        hosts = self._rng.permutation(len(self._rows))
        for at, own, other in zip(hosts.tolist(), order[is_own], order[~is_own], strict=False):
            if at not in (own, other):
                yield Edit(at, self._texts[int(own)], self._texts[int(other)])
