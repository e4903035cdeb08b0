"""From a column of labels to classes, with every row counted."""

import numpy as np
import polars as pl
import pytest
from helpers import codes, coin_frame

import tellword
from tellword import TellwordError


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
