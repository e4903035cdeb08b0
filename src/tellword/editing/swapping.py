"""Swaps of like for like: a country for a country, and a year for a year.

A text keeps its words where one of them is part of a longer name or of a title.
"""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache

import numpy as np
import polars as pl

from tellword.concepts.families import families_of
from tellword.concepts.storage import built_in
from tellword.editing.kinds_of_names import KINDS
from tellword.text.edits import written_like
from tellword.text.tokens import INNER_CAPITAL

Pools = Mapping[str, tuple[str, ...]]

_KIND_OF = {word: kind for kind, words in KINDS.items() for word in words.split()}
_NEIGHBOURS, _CLOSE, _PURE = 5, 0.55, 0.8
_GUESSED_KINDS = {"country": "places", "city": "places", "man": "names", "woman": "names"}
_COMMON_WORDS = 2_000
_FEWEST_STAND_INS = 3  # Fewer would only become the new tell.
_OF_PEOPLE = ("man", "woman", "surname")
_MARK = "\ufdd1"  # A code point that Unicode reserves for a program's own use.
_PARTS_OF_NAMES = (
    "(?:north|south|east|west)(?:ern)?|central|latin|native|new|united|great|saint|st|san|mount"
    "|lake"
)
_OPENERS = "I|A|An|The|This|That|In|At|On|From|To|For|With|But|And|If|When|My|Our|We|It"
_LINK = r"(?:,? (?:of|de|van|von|in|at|is|and|&)|,)? "
# What stands before and after a word that is part of a longer name, a title, an address or a date.
_NAME_BEFORE = re.compile(
    rf"(?:\b(?!(?:{_OPENERS})\b)[A-Z][\w']*{_LINK}|\b(?:[A-Z]|(?i:{_PARTS_OF_NAMES}))\.? "
    r"|[-/@#$_]|\w\.|[\"”] )$"
)
_NAME_AFTER = re.compile(rf"(?:'s)?{_LINK}(?!I\b)[A-Z0-9(]|[-/@_]|\.\w")
_CASED, _OFTEN = 0.2, 10  # A share of texts with a capital inside a sentence, and uses of a word.
_NEAR = 40  # Characters on each side that are looked at.


def pools_for(words: Collection[str], avoid: Collection[str]) -> Pools:
    """The stand-ins of those words that have some. They take the same article, *a* or *an*."""
    pools = {}
    for word, kind in _kinds_of([w for w in words if w.isascii() and w.isalnum()]).items():
        others = (other for other in KINDS[kind].split() if other != word and other not in avoid)
        pool = [other for other in others if _takes_an(other) == _takes_an(word)]
        if len(pool) >= _FEWEST_STAND_INS:
            pools[word] = tuple(pool)
    return pools


@cache
def _common_words() -> frozenset[str]:
    """The built-in space lists its words from the common to the rare."""
    words = built_in().words.head(_COMMON_WORDS).to_list()
    pairs = zip(words, families_of(words, built_in()), strict=True)
    return frozenset(word for word, family in pairs if family != "names")


def _takes_an(word: str) -> bool:
    return bool(re.match("(?!eu|uk|ug|ur|ut)[aeiou]", word))


def _kinds_of(words: Sequence[str]) -> dict[str, str]:
    """An unlisted word is of a kind if it is plainly a name, and its nearest words all agree."""
    space, listed = built_in(), np.array([word for word in _KIND_OF if word.isalpha()])
    meanings = space.meanings(space.lookup(listed.tolist()))
    closeness = space.meanings(space.lookup(words)) @ meanings.T
    kinds = {}
    for word, family, own in zip(words, families_of(words, space, _PURE), closeness, strict=True):
        nearest = np.argsort(-own.round(5), kind="stable")[:_NEIGHBOURS]
        kind, *others = {_KIND_OF[other] for other in listed[nearest]}
        if word in _KIND_OF or re.fullmatch(r"19[0-2]\d|202\d", word):
            kinds[word] = _KIND_OF.get(word, "year")
        elif not others and own[nearest[-1]] >= _CLOSE and _GUESSED_KINDS.get(kind, "") == family:
            kinds[word] = kind
    return kinds


def not_used_as_names(words: Collection[str], texts: pl.Series) -> frozenset[str]:
    """Those that nearly always lack a capital, though the texts give one to other names.

    Such a word is no part of a longer name, whatever stands beside it.
    """
    if not words or texts.str.contains(INNER_CAPITAL).sum() < _CASED * len(texts):
        return frozenset()
    uses = Counter(texts.str.extract_all(_any_of(words)).explode(empty_as_null=False))
    return frozenset(w for w in words if uses[w] >= _OFTEN + 2 * uses[w.title()] and w.isalpha())


def _any_of(words: Collection[str]) -> str:
    return rf"(?i-u:\b(?:{'|'.join(sorted(words))})\b)"


def swapped(
    texts: pl.Series, pools: Pools, draws: np.ndarray, plain: Collection[str] = ()
) -> pl.Series:
    """Texts with the same draw get the same stand-ins, so they still speak of the same person.

    The `plain` words are those of `not_used_as_names`.
    """
    pattern = _any_of(pools)
    at = texts.str.contains(pattern).arg_true().to_numpy()
    parts = texts.gather(at).str.replace_all(pattern, f"{_MARK}${{0}}{_MARK}").str.split(_MARK)
    done = [
        _in_text(own, pools, draw, plain)
        for own, draw in zip(parts.to_list(), draws[at].tolist(), strict=True)
    ]
    return texts.clone().scatter(at, pl.Series(done, dtype=pl.String))


def _in_text(parts: list[str], pools: Pools, draw: int, plain: Collection[str]) -> str:
    """Every second part is a word of `pools`. The text changes only if all of them can."""
    places = range(1, len(parts) - 1, 2)
    can_go = (parts[at] in plain or _stands_alone(parts, at) for at in places)
    if all(parts[at].lower() in pools for at in places) and all(can_go):
        for at in places:
            pool, turn = pools[parts[at].lower()], zlib.crc32(parts[at].lower().encode())
            parts[at] = written_like(pool[(draw + turn) % len(pool)], parts[at])
    return "".join(parts)


def _stands_alone(parts: list[str], at: int) -> bool:
    before, word, after = "".join(parts[:at]), parts[at], "".join(parts[at + 1 : at + 4])
    is_quoted = before.count('"') % 2 or before.count("“") > before.count("”")
    if is_quoted or before[-1:].isalpha() or after[:1].isalpha():
        return False
    before, listed = before[-_NEAR:], _KIND_OF.get(word.lower())
    if word.isdigit():
        return not (_NAME_BEFORE.search(before[-1:]) or re.match(r"[-/'’%]|[.,]\d| [A-Z]", after))
    if not listed and re.search(r"(?i)\b(?:the|by) $", before):  # The Hague; directed by Kazan.
        return False
    if word.islower():
        # With no capital to show where a name ends, any word but a common one may be a part of it.
        # Beside other capitals, a person's name that lacks one is often a noun, as *john* is.
        beside = re.findall(r"(\w+) $", before.lower()) + re.findall(r"^ (\w+)", after.lower())
        may_be_noun = listed in _OF_PEOPLE and not "".join(parts).islower()
        if may_be_noun or not (listed and _common_words().issuperset(beside)):
            return False
    return not (_NAME_BEFORE.search(before) or _NAME_AFTER.match(after))
