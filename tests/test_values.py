"""Labels, numbers, tokens and folds."""

import unicodedata

import numpy as np
import polars as pl
import pytest
from helpers import codes, coin_frame
from hypothesis import given
from hypothesis import strategies as st

import tellword
from tellword import TellwordError
from tellword.stats.folds import assign_folds
from tellword.tables.grouping import group_rows, text_keys
from tellword.tables.values import parse_numbers
from tellword.text.masking import mask, phrase_pattern
from tellword.text.tokens import Segmenter, Tokeniser


def audit_labels(labels, **options):
    return tellword.audit(
        coin_frame(len(labels), 0).with_columns(label=pl.Series(labels)), **options
    )


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["Positive", "Positive", "positive ", "neg"], {"Positive": 30, "neg": 10}),
        (["1", "1", "1.0", "0"], {"1": 30, "0": 10}),
        ([True, False], {"true": 10, "false": 10}),
        (["-1", "+1"], {"-1": 10, "+1": 10}),
        (["-", "+"], {"-": 10, "+": 10}),
        (["null", "None", "NA", "nan"], {"null": 10, "None": 10, "NA": 10, "nan": 10}),
    ],
)
def test_spellings_of_a_class(labels, classes):
    result = audit_labels(labels * 10)
    assert result.classes == classes
    assert ("labels-merged" in codes(result)) == (len(set(labels)) > len(classes))


def test_every_row_is_counted():
    frame = coin_frame(40, 0).vstack(
        pl.DataFrame({"text": [" ", None, "a", "b"], "label": ["a", "a", "", "-"]})
    )
    dropped = {"empty text": 2, "empty label": 1, "no label (-)": 1}
    assert tellword.audit(frame).rows == {"read": 44, "used": 40, "dropped": dropped}


def test_sorted_rows_a_tiny_class_and_an_unseen_one():
    test = coin_frame(30, 1).with_columns(label=pl.Series(["a", "b", "new"] * 10))
    result = audit_labels(["a"] * 30 + ["b"] * 30 + ["c"] * 2, test=test)
    assert {"rare-class", "unseen-class"} <= set(codes(result))
    assert result.to_dict()["test_rows"]["dropped"] == {"class not in the training data": 10}


@pytest.mark.parametrize(
    ("labels", "message"), [(["a"] * 50, "only one class"), (range(50), "looks like an id")]
)
def test_labels_that_are_refused(labels, message):
    with pytest.raises(TellwordError, match=message):
        audit_labels(labels)


def test_scores_are_cut_into_bands(reviews):
    score = (reviews["label"] == "positive").cast(int) * 2 + pl.Series(
        np.random.default_rng(0).normal(size=len(reviews))
    )
    result = tellword.audit(reviews.with_columns(label=score), "review", "label")
    assert result.classes == {"low": 500, "middle": 500, "high": 500}
    assert any("excellent" in f.words and f.label == "high" for f in result.findings)
    assert len(audit_labels(list(range(40)) * 5).classes) == 40


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        (["3,5", "2"], [3.5, 2]),
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["$1 000", "−2e3", "(5)"], [1000, -2000, -5]),
        (["0,125", "1,234"], [0.125, 1.234]),
    ],
)
def test_numbers_as_people_write_them(written, numbers):
    assert parse_numbers(pl.Series(written)).tolist() == numbers


@pytest.mark.parametrize(
    "written", [["1,234", "2"], ["1,5", "1.5"], ["5%", "0.1"], ["3", "three"], ["inf"]]
)
def test_ambiguous_numbers_name_their_row(written):
    with pytest.raises(TellwordError, match=r"Row \d of 'y' holds"):
        parse_numbers(pl.Series("y", written))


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


@given(
    st.lists(st.tuples(st.integers(0, 60), st.integers(0, 400)), min_size=10, max_size=60),
    st.integers(0, 9),
)
def test_groups_and_identical_texts_share_a_fold(rows, seed):
    group, text = (pl.Series("g", column).cast(pl.String) for column in zip(*rows, strict=True))
    grouping = group_rows(len(rows), {"text": text_keys(text)}, group)
    folds = pl.Series(assign_folds(grouping.units, np.zeros(len(rows), int), 5, seed))
    gave_up = any(notice.code == "folds-by-group-only" for notice in grouping.notices)
    for column in [group] if gave_up else [group, text]:
        assert pl.DataFrame({"key": column, "fold": folds}).n_unique() == column.n_unique()
