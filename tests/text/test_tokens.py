"""What counts as a word."""

import unicodedata

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tellword.text.masking import mask
from tellword.text.tokens import (
    _MAY_CHANGE,
    TOKENISERS,
    Segmenter,
    SymbolSegmenter,
    SymbolTokeniser,
    Tokeniser,
)


@pytest.mark.parametrize(
    ("spellings", "words"),
    [
        (["été", unicodedata.normalize("NFD", "ÉTÉ")], ["été"]),
        (["l'été", "L’été"], ["l", "été"]),
        (["don’t", "don't", "do n't"], ["do", "n't"]),
        (["can't", "ca n't"], ["can", "n't"]),
        (["good<br />film", 'good <a href="x">film</a>', "good &amp; film"], ["good", "film"]),
        (["a < b and c > d"], ["a", "b", "and", "c", "d"]),
        (["नमस्ते दुनिया"], ["नमस्ते", "दुनिया"]),
    ],
)
def test_tokens(spellings, words):
    assert Tokeniser().words_of(spellings) == [words] * len(spellings)


@pytest.mark.parametrize(
    ("text", "word"), [("味道很棒", "味道"), ("私は学生です", "学生"), ("ภาษาไทยง่าย", "ภาษา")]
)
def test_scripts_without_spaces(text, word):
    assert word in Segmenter().words_of([text])[0]
    assert mask(pl.Series([text]), {word}, Segmenter())[0] == text.replace(word, "")


@pytest.mark.parametrize("kind", [SymbolTokeniser, SymbolSegmenter])
@pytest.mark.parametrize(
    ("spellings", "tokens"),
    [
        (["fine :)", "fine:-)", "fine :)))", "fine：）"], ["fine", ":)"]),
        (["so :D", "so :-DD"], ["so", ":d"]),
        (["👍👍", "👍🏽 👍️"], ["👍", "👍"]),
        (["🇫🇷👩‍💻<3"], ["🇫🇷", "👩‍💻", "<3"]),
        (["http://a x<30 see:(b) © c"], ["http", "a", "x", "30", "see", "b", "c"]),
    ],
)
def test_emoji_and_faces_are_tokens(kind, spellings, tokens):
    assert kind().words_of(spellings) == [tokens] * len(spellings)
    masked = mask(pl.Series(spellings), {tokens[-1]}, kind()).to_list()
    assert kind().words_of(masked) == [[t for t in tokens if t != tokens[-1]]] * len(spellings)


def test_the_tokenisers_that_stored_files_name_have_no_symbols():
    for name in ("words", "icu"):
        assert TOKENISERS[name]().words_of(["fine :) 👍 :D"]) == [["fine", "d"]]


PARTS = [
    *"ab' _é好-.\n",
    "n't",
    "'s",
    "can't",
    "<br />",
    "x" * 17,
    "🎉",
    "\u200d",
    ":)",
    ":",
    "D",
    "<3",
]


@pytest.mark.parametrize("kind", [Tokeniser, SymbolTokeniser])
@given(
    st.lists(st.lists(st.sampled_from(PARTS), max_size=12).map("".join), min_size=1, max_size=8),
    st.sampled_from([1, 150]),
)
def test_the_quick_tokeniser_agrees_with_the_pattern(kind, texts, copies):
    texts = pl.Series([f"{n} {text}" for n in range(copies) for text in texts])
    words, tokens = kind().interned(texts)
    expected = kind().split(texts)
    assert words.is_sorted() and tokens.lengths.tolist() == expected.list.len().to_list()
    assert tokens.counts.sum(axis=1).tolist() == tokens.lengths.tolist()
    assert words.gather(tokens.ids).to_list() == expected.explode(empty_as_null=False).to_list()


def test_texts_that_are_spared_normalising_would_not_change():
    signs = pl.Series([chr(code) for code in range(0xD800)])
    spared = signs.filter(~signs.str.contains(_MAY_CHANGE)).to_list()
    pairs = "".join(first + second for first in spared for second in spared)
    assert "é" in spared and unicodedata.normalize("NFKC", pairs) == pairs
