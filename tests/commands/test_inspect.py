"""Following up on findings and words."""

import numpy as np
import polars as pl
import pytest

import tellword
from tellword import TellwordError


def test_following_up_on_words(audited, reviews, tmp_path):
    counts = reviews["review"].str.count_matches(r"(?i)\b(?:good|great)\b").to_numpy()
    found = tellword.inspect(
        reviews, "review", "label", words="Good, great", write=tmp_path / "rows.parquet"
    )
    assert found.rows == np.flatnonzero(counts).tolist()
    assert found.classes[1]["r"] == pytest.approx(
        np.corrcoef(counts, reviews["label"] == "positive")[0, 1]
    )
    assert (
        pl.read_parquet(tmp_path / "rows.parquet")
        .drop("tellword_row")
        .equals(reviews.filter(counts > 0))
    )
    assert len(audited.inspect(audited.findings[0]).rows) == audited.findings[0].rows
    with pytest.raises(TellwordError, match="No finding has the id"):
        audited.inspect("concept-0")


def test_words_lead_to_their_findings_and_a_row_is_explained_for_each_label(reviews):
    result = tellword.inspect(reviews, "review", ["label", "channel"], words="paris", row=3)
    assert [f.label for f in result.findings if f.verdict == "suspect"][:1] == ["label=positive"]
    assert [e["label"].partition("=")[0] for e in result.explanations] == ["label", "channel"]
    assert result.findings[0].id in str(result).replace("\n", "")
