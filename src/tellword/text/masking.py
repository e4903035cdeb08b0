"""Delete words from texts, leaving no trace of where they stood."""

from collections.abc import Collection, Sequence

import polars as pl

from tellword.base.threads import thread_map
from tellword.text.symbols import FACES
from tellword.text.tokens import Tokeniser, batch_edges, pieces_holding

_HOLE = "\ufdd0"  # A code point that Unicode reserves for a program's own use.
_SPACED = r"\d\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}\p{Devanagari}\p{Hangul}"


def phrase_pattern(words: Sequence[str]) -> str:
    """Matches a run of words whatever its case and punctuation."""
    parts = ("n?['’]t" if w == "n't" else pl.escape_regex(w).replace("'", "['’]") for w in words)
    start, end = (
        r"\b" if word.isascii() and word not in FACES else "" for word in (words[0], words[-1])
    )
    return "(?i)" + start + r"[^\p{L}\p{N}]*".join(parts) + end


def passage_pattern(words: Sequence[str]) -> str:
    """Matches a set phrase, or a credit that starts like it and closes the text."""
    return rf"{phrase_pattern(words[:2])}[^\n]{{0,100}}\s*$|{phrase_pattern(words)}\S*"


def part_of_template(run: Sequence[str], template: Sequence[str]) -> str:
    """Matches a run of words with all of its template's words that stand next to it."""
    gap, start = r"[^\p{L}\p{N}]+", len("(?i)")
    word = "|".join(phrase_pattern([own])[start:] for own in dict.fromkeys(template))
    return f"(?i)(?:(?:{word}){gap})*{phrase_pattern(run)[start:]}(?:{gap}(?:{word}))*"


def mask(
    texts: pl.Series, words: Collection[str], tokeniser: Tokeniser, patterns: Sequence[str] = ()
) -> pl.Series:
    """
    >>> mask(pl.Series(["Paris's a RED dot, Paris."]), {"paris", "red"}, Tokeniser())[0]
    'a dot,.'
    """

    def one(part: pl.Series) -> pl.Series:
        for pattern in patterns:
            part = part.str.replace_all(pattern, _HOLE)
        if words:
            pieces = tokeniser.pieces(part)
            is_hit = pl.element().is_in(pieces_holding(pieces, words, tokeniser).implode())
            holed = pieces.list.eval(pl.when(is_hit).then(pl.lit(_HOLE)).otherwise(pl.element()))
            part = holed.list.join("").set(part.is_null(), None)
        # A hole between two words, where markup stood, must not join them.
        part = part.str.replace_all(rf"([{_SPACED}[:punct:]]){_HOLE}+([{_SPACED}])", "$1 $2")
        return part.str.replace_all(rf"^(?:{_HOLE} ?)+| ?{_HOLE}", "")

    edges = batch_edges(texts.str.len_bytes().fill_null(0).to_numpy())
    return pl.concat(list(thread_map(one, (texts[a:b] for a, b in edges)))).alias(texts.name)
