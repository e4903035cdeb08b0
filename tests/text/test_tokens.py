"""What counts as a word."""

import unicodedata

import polars as pl
import pytest

from tellword.text.masking import mask
from tellword.text.tokens import Segmenter, Tokeniser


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
