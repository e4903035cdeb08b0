"""Finding where words and patterns stand in a text as it was written, in order to mark them."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import polars as pl

from tellword.base.privacy import without_contacts
from tellword.text.tokens import Tokeniser

_BEFORE, EXCERPT_LENGTH = 90, 240  # Characters before the first mark, and in the whole excerpt.


class Marked(NamedTuple):
    """Pieces that join up to a text, and whether each is marked."""

    pieces: list[str]
    marks: list[bool]


@dataclass
class CutText:
    """A text in pieces, of which none spans two words. Texts that were cut together share maps."""

    pieces: list[str]
    words_in: dict[str, list[str]]
    spellings_of: dict[str, set[str]]

    @property
    def words(self) -> set[str]:
        return set(self.places)

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """For each word, the pieces that hold it."""
        found = defaultdict(list)
        for place, piece in enumerate(self.pieces):
            for word in self.words_in[piece]:
                found[word].append(place)
        return dict(found)

    def mark_words(self, words: Iterable[str]) -> Marked:
        spellings = {spelling for word in words for spelling in self.spellings_of.get(word, ())}
        return Marked(self.pieces, list(map(spellings.__contains__, self.pieces)))

    def mark_run(self, words: Iterable[str]) -> Marked:
        """Only the longest unbroken run of these words, with what lies between them."""
        marks, best, start = self.mark_words(words).marks, (0, 0), None
        for place, piece in enumerate(self.pieces):
            if self.words_in[piece]:
                start = (place if start is None else start) if marks[place] else None
                if start is not None and place + 1 - start > best[1] - best[0]:
                    best = (start, place + 1)
        return Marked(self.pieces, [best[0] <= place < best[1] for place in range(len(marks))])

    def mark_pattern(self, pattern: str) -> Marked:
        text = "".join(self.pieces).replace("\0", "")
        marked = pl.Series([text]).str.replace_all(pattern, "\0${0}\0")[0]
        pieces = marked.split("\0")
        for at in range(1, len(pieces) - 1, 2):  # A mark takes in the whole of a word that it cuts.
            if pieces[at][:1].isalpha() and (
                start := re.search(r"[A-Za-z]+\Z", pieces[at - 1][-30:])
            ):
                pieces[at - 1], pieces[at] = (
                    pieces[at - 1].removesuffix(start[0]),
                    start[0] + pieces[at],
                )
            if pieces[at][-1:].isalpha() and (end := re.match(r"[A-Za-z]+", pieces[at + 1])):
                pieces[at], pieces[at + 1] = pieces[at] + end[0], pieces[at + 1][end.end() :]
        return Marked(pieces, [place % 2 == 1 for place in range(len(pieces))])


def cut_texts(texts: Sequence[str], tokeniser: Tokeniser) -> list[CutText]:
    distinct = list(dict.fromkeys(texts))
    pieces = tokeniser.pieces(pl.Series(distinct, dtype=pl.String))
    spellings = pieces.explode(empty_as_null=False).unique()
    words_in = dict(zip(spellings.to_list(), tokeniser.split(spellings).to_list(), strict=True))
    spellings_of = defaultdict(set)
    for spelling, words in words_in.items():
        for word in words:
            spellings_of[word].add(spelling)
    each = zip(distinct, pieces.to_list(), strict=True)
    cut = {text: CutText(own, words_in, spellings_of) for text, own in each}
    return [cut[text] for text in texts]


def window(pieces: list[str], marks: list[bool]) -> list[str]:
    """Alternating plain and marked text around the first mark.

    >>> window(["a ", "red", " hat"], [False, True, False])
    ['a ', 'red', ' hat']
    """
    ends = [0, *accumulate(map(len, pieces))]
    first = ends[marks.index(True)] if True in marks else 0
    start = max(0, min(first - _BEFORE, ends[-1] - EXCERPT_LENGTH))
    parts = ["…" if start else ""]
    shown = slice(max(0, bisect_left(ends, start) - 1), bisect_left(ends, start + EXCERPT_LENGTH))
    text = without_contacts("".join(pieces), start, start + EXCERPT_LENGTH + 20)
    for piece, mark, at in zip(pieces[shown], marks[shown], ends[shown], strict=False):
        if at >= start or len(piece) > 30:
            if mark != (len(parts) % 2 == 0):
                parts.append("")
            parts[-1] += text[max(0, at - start) : max(0, at + len(piece) - start)]
    if ends[-1] > start + EXCERPT_LENGTH:
        parts = [*parts, "…"] if len(parts) % 2 == 0 else [*parts[:-1], parts[-1] + "…"]
    return parts
