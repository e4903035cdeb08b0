"""Deleting words from texts."""

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from tellword.text.masking import mask, phrase_pattern
from tellword.text.tokens import Tokeniser


@given(
    st.lists(
        st.sampled_from(
            ["red", "Red", "RED's", "bored", "don't", " ", ", ", "<br />", "é", "\n", "好"]
        ),
        max_size=12,
    )
)
def test_masking_removes_the_word_and_no_other(parts):
    text, tokeniser = " ".join(parts), Tokeniser()
    assert "".join(tokeniser.pieces(pl.Series([text]))[0]) == text
    before, after = tokeniser.words_of([text, mask(pl.Series([text]), {"red"}, tokeniser)[0]])
    assert after == [word for word in before if word not in ("red", "'s")]


def test_masking_leaves_no_trace():
    texts = pl.Series(["we saw Paris today", "Paris we saw today", "we saw today New-York", None])
    masked = mask(texts, {"paris"}, Tokeniser(), [phrase_pattern(["new", "york"])])
    assert masked.to_list() == ["we saw today"] * 3 + [None]
