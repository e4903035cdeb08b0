"""Small edits of one text: a word replaced, deleted or inserted, with all else as it was."""

import re
from collections.abc import Callable, Collection

from tellword.base.privacy import quoted
from tellword.text.spans import CutText

_CLITIC = re.compile(r"(?i)['’](?:s|re|ve|ll|d|m)$")


def places_of(text: CutText, words: Collection[str]) -> list[int]:
    """The pieces that hold one of these words."""
    return sorted({place for word in text.places.keys() & words for place in text.places[word]})


def written_like(word: str, piece: str) -> str:
    """
    >>> written_like("rome", "Paris's"), written_like("rome", "PARIS"), written_like("rome", "x")
    ("Rome's", 'ROME', 'rome')
    """
    stem = _CLITIC.sub("", piece)
    if stem.isupper() and len(stem) > 1:
        word = word.upper()
    elif stem[:1].isupper():
        word = word.capitalize()
    return word + piece[len(stem) :]


def replaced(text: CutText, places: Collection[int], stand_in: Callable[[str], str]) -> str:
    pieces = list(text.pieces)
    for place in places:
        pieces[place] = written_like(stand_in(text.words_in[pieces[place]][0]), pieces[place])
    return "".join(pieces)


def deleted(text: CutText, places: Collection[int]) -> str:
    """Each piece takes one space with it."""
    pieces = list(text.pieces)
    for place in sorted(places):
        beside = [at for at in (place - 1, place + 1) if pieces[at : at + 1] == [" "]]
        for at in [place, *beside[:1]]:
            pieces[at] = ""
    return "".join(pieces)


def inserted(text: CutText, place: int, words: str) -> str:
    """`words` go before the piece at `place`. A script that has no spaces gets none."""
    gap = " " if " " in text.pieces or words.isascii() else ""
    return "".join([*text.pieces[:place], words, gap, *text.pieces[place:]])


def first_difference(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def difference(before: str, after: str, context: int = 60) -> tuple[str, str]:
    """Both texts, cut down to the stretch around the first place where they differ.

    >>> difference("a long story of Paris", "a long story of Rome", 3)
    ('…of Paris', '…of Rome')
    """
    first = first_difference(before, after)
    start, end = max(0, first - context), first + 2 * context
    return quoted(before, start, end), quoted(after, start, end)
