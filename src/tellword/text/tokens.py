"""From texts to word ids. A tokeniser belongs to a space, so that both agree on what a word is."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse

from tellword.base.errors import require
from tellword.base.threads import thread_map
from tellword.text import symbols
from tellword.text.interning import expanded, finder, gather_runs, intern, stretches

MARKUP = r"</?[a-zA-Z][a-zA-Z0-9]*(?:\s*/|\s[^<>=]{1,40}=[^<>]{0,300})?>|&(?:#\d{1,6}|[a-z]{2,6});"
_LETTERS = r"[\p{L}\p{N}--\p{Han}][\p{L}\p{N}\p{M}--\p{Han}]*"
_WORD = rf"n't|'(?:s|re|ve|ll|d|m)\b|\p{{Han}}|{_LETTERS}"
_PIECE = rf"{MARKUP}|\p{{Han}}|{_LETTERS}(?:['’](?i:t|s|re|ve|ll|d|m)\b| n't)?|(?s:.)"
_CONTRACTIONS = {
    "can't": "can n't",
    "ca n't": "can n't",
    "won't": "will n't",
    "wo n't": "will n't",
    "n't": " n't",
}
# NFKC is slow, and leaves alone ASCII and these common letters and signs.
_MAY_CHANGE = r"[^\x00-\x9f¡-§À-ÿ–—“”«»]"
INNER_CAPITAL = r"[a-z,] [A-Z][a-z]"  # Inside a sentence. It shows that a text gives names one.
BATCH_BYTES = 4 * 2**20


def normalise(texts: pl.Series) -> pl.Series:
    texts = texts.fill_null("")
    wide = (texts.str.len_bytes() != texts.str.len_chars()).arg_true()
    if len(wide := wide.filter(texts[wide].str.contains(_MAY_CHANGE))):
        mended = texts[wide].str.replace_all("[’‘´ʼ]", "'").str.normalize("NFKC")
        texts = texts.clone().scatter(wide, mended)
    return texts.str.replace_all(MARKUP, " ").str.to_lowercase()


def _with_contractions_split(texts: pl.Series) -> pl.Series:
    return normalise(texts).str.replace_many(_CONTRACTIONS, leftmost=True)


class Tokeniser:
    """Lower-cased runs of letters and digits. A Chinese character counts as a word."""

    name = "words"
    _word, _piece = _WORD, _PIECE

    def with_symbols(self) -> "Tokeniser":
        """The tokeniser that cuts words as this one does, and also keeps emoji and faces."""
        return SymbolTokeniser()

    def _prepared(self, texts: pl.Series) -> pl.Series:
        return _with_contractions_split(texts)

    def split(self, texts: pl.Series) -> pl.Series:
        """A list of words for each text."""
        return self._prepared(texts).str.extract_all(self._word)

    def numbered(self, texts: pl.Series) -> tuple[pl.Series, "Tokens"]:
        """The texts' words in any order, and their tokens in that vocabulary.

        The same as `split`, but the pattern, which is slow, reads each distinct stretch only once.
        """
        distinct, stretches_of_texts = stretches(self._prepared(texts))
        words, words_of_stretches = intern(distinct.str.extract_all(self._word))
        return words, Tokens(*expanded(stretches_of_texts, words_of_stretches), len(words))

    def interned(self, texts: pl.Series) -> tuple[pl.Series, "Tokens"]:
        """As `numbered`, with the words in sorted order."""
        words, (tokens,) = _in_one_vocabulary([self.numbered(texts)])
        return words, tokens

    def pieces(self, texts: pl.Series) -> pl.Series:
        """Each text as it was written, cut so that no word spans two pieces."""
        return texts.fill_null("").str.extract_all(self._piece)

    def words_of(self, texts: Sequence[str]) -> list[list[str]]:
        return self.split(pl.Series(texts, dtype=pl.String)).to_list()


class Segmenter(Tokeniser):
    """ICU's dictionaries cut Chinese, Japanese, Thai and other scripts that have no spaces."""

    name = "icu"

    def with_symbols(self) -> Tokeniser:
        return SymbolSegmenter()

    def split(self, texts: pl.Series) -> pl.Series:
        is_word = pl.element().str.contains(r"[\p{L}\p{N}]")
        return self.pieces(normalise(texts)).list.eval(pl.element().filter(is_word))

    def numbered(self, texts: pl.Series) -> tuple[pl.Series, "Tokens"]:
        words, runs = intern(self.split(texts))
        return words, Tokens(*runs, len(words))

    def pieces(self, texts: pl.Series) -> pl.Series:
        icu = require("icu4py.breakers", "languages", "Cutting this language into words")
        cut = [list(icu.WordBreaker(text, "und")) for text in texts.fill_null("")]
        return pl.Series(cut, dtype=pl.List(pl.String))


class SymbolTokeniser(Tokeniser):
    """
    >>> SymbolTokeniser().words_of(["Great:-) 👍🏽👍 http://a.b"])
    [['great', ':)', '👍', '👍', 'http', 'a', 'b']]
    """

    name = "words+symbols"
    _word = f"{_WORD}|{symbols.EMOJI}|{symbols.STAND_IN}"
    _piece = f"{MARKUP}|{symbols.WRITTEN_FACE}|{symbols.WRITTEN_EMOJI}|{_PIECE}"

    def _prepared(self, texts: pl.Series) -> pl.Series:
        return symbols.with_stand_ins(super()._prepared(texts))

    def split(self, texts: pl.Series) -> pl.Series:
        return super().split(texts).list.eval(pl.element().replace(symbols.FACE_OF))

    def numbered(self, texts: pl.Series) -> tuple[pl.Series, "Tokens"]:
        words, tokens = super().numbered(texts)
        at = words.str.contains(symbols.STAND_IN).arg_true()
        return words.scatter(at, words.gather(at).replace(symbols.FACE_OF)), tokens


class SymbolSegmenter(Segmenter):
    name = "icu+symbols"

    def split(self, texts: pl.Series) -> pl.Series:
        pieces, piece = super().pieces(symbols.with_stand_ins(normalise(texts))), pl.element()
        symbol = piece.str.extract(f"{symbols.EMOJI}|{symbols.STAND_IN}", 0)
        token = pl.when(piece.str.contains(r"[\p{L}\p{N}]")).then(piece).otherwise(symbol)
        return pieces.list.eval(token.drop_nulls().replace(symbols.FACE_OF))

    def pieces(self, texts: pl.Series) -> pl.Series:
        """ICU would cut a face into its signs, so it gets only what lies between the faces."""
        rows = [re.split(f"({symbols.WRITTEN_FACE})", text) for text in texts.fill_null("")]
        between = pl.Series([part for row in rows for part in row[::2]], dtype=pl.String)
        cut = iter(super().pieces(between).to_list())
        pieces = [
            [piece for at, part in enumerate(row) for piece in ([part] if at % 2 else next(cut))]
            for row in rows
        ]
        return pl.Series(pieces, dtype=pl.List(pl.String))


TOKENISERS = {kind.name: kind for kind in (Tokeniser, Segmenter, SymbolTokeniser, SymbolSegmenter)}


@dataclass
class Tokens:
    """Some texts as one run of word ids; text i is `ids[offsets[i]:offsets[i + 1]]`."""

    ids: np.ndarray
    offsets: np.ndarray
    vocabulary_size: int

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def take(self, rows: np.ndarray) -> "Tokens":
        runs = gather_runs(self.ids, self.offsets.take(rows), self.lengths.take(rows))
        return Tokens(*runs, self.vocabulary_size)

    def without(self, is_left_out: np.ndarray) -> "Tokens":
        """The same texts without some words, which are marked in an array over the vocabulary."""
        if not is_left_out.any() or not len(gone := np.flatnonzero(is_left_out.take(self.ids))):
            return self
        offsets = self.offsets - np.searchsorted(gone, self.offsets).astype(self.offsets.dtype)
        return Tokens(np.delete(self.ids, gone), offsets, self.vocabulary_size)

    @classmethod
    def joined(cls, parts: Sequence["Tokens"]) -> "Tokens":
        if len(parts) == 1:
            return parts[0]
        offsets = np.concatenate([[0], *(part.lengths for part in parts)]).cumsum(dtype=np.int32)
        return cls(np.concatenate([part.ids for part in parts]), offsets, parts[0].vocabulary_size)

    def renumbered(self, places: np.ndarray, size: int) -> "Tokens":
        """In a larger vocabulary, where the words keep their order."""
        tokens, own = Tokens(places.take(self.ids), self.offsets, size), self.counts
        parts = own.data, places.take(own.indices), own.indptr
        tokens.counts = sparse.csr_array(parts, shape=(own.shape[0], size))
        return tokens

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Texts by words."""
        rows, size = len(self.offsets) - 1, self.vocabulary_size
        # numpy sorts plain numbers far faster than scipy sorts each row.
        firsts = np.arange(rows + 1, dtype=np.int32 if rows * size < 2**31 else np.int64) * size
        cells = np.repeat(firsts[:-1], self.lengths) + self.ids
        cells.sort()
        is_new = np.ones(len(cells) + 1, bool)
        np.not_equal(cells[1:], cells[:-1], out=is_new[1:-1])
        edges = np.flatnonzero(is_new)
        cells = cells.take(edges[:-1])
        ends = np.searchsorted(cells, firsts).astype(np.int32)
        cells -= np.repeat(firsts[:-1], np.diff(ends))
        parts = np.diff(edges).astype(np.float32), cells.astype(np.int32, copy=False), ends
        return sparse.csr_array(parts, shape=(rows, size))


def tokenise(parts: Sequence[pl.Series], tokeniser: Tokeniser) -> tuple[pl.Series, list[Tokens]]:
    """One sorted vocabulary for all the parts, and each part's tokens in it."""
    return _in_one_vocabulary(list(thread_map(tokeniser.numbered, parts)))


def _in_one_vocabulary(parts: list[tuple[pl.Series, Tokens]]) -> tuple[pl.Series, list[Tokens]]:
    vocabulary = pl.concat([words for words, _ in parts]).unique().sort()
    find = finder(vocabulary)
    return vocabulary, [
        Tokens(find(words).take(tokens.ids), tokens.offsets, len(vocabulary))
        for words, tokens in parts
    ]


def positions(known: pl.Series, words: pl.Series | Sequence[str]) -> np.ndarray:
    """Where each word stands among `known` (which has no repeats), or -1."""
    index = known.to_frame("word").with_row_index("position")
    asked = pl.DataFrame({"word": words}, schema={"word": pl.String})
    if 10 * len(asked) < len(known):  # Hashing the few is far quicker than hashing the many.
        index = index.filter(known.is_in(asked["word"].implode()))
    found = asked.join(index, on="word", how="left", maintain_order="left")["position"]
    return found.cast(pl.Int32).fill_null(-1).to_numpy()


def batch_edges(sizes: np.ndarray) -> list[tuple[int, int]]:
    """Consecutive row ranges of about BATCH_BYTES of text each."""
    batch = np.cumsum(sizes.astype(np.int64) + 16) // BATCH_BYTES
    edges = [0, *(np.flatnonzero(np.diff(batch)) + 1).tolist(), len(sizes)]
    return list(pairwise(edges))


def count_words(texts: pl.Series, tokeniser: Tokeniser) -> tuple[pl.Series, sparse.csr_array]:
    """The vocabulary of some texts, and their counts of each word."""
    edges = batch_edges(texts.str.len_bytes().fill_null(0).to_numpy())
    vocabulary, tokens = tokenise([texts[a:b] for a, b in edges], tokeniser)
    return vocabulary, sparse.vstack([part.counts for part in tokens], format="csr")


def pieces_holding(pieces: pl.Series, words: Collection[str], tokeniser: Tokeniser) -> pl.Series:
    """The spellings, among lists of pieces, that hold one of `words`."""
    spellings = pieces.explode(empty_as_null=False).unique()
    holds = pl.element().is_in(pl.Series(list(words), dtype=pl.String).implode())
    return spellings.filter(tokeniser.split(spellings).list.eval(holds).list.any())
