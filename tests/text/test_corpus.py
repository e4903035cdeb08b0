"""Rows in many pages and batches give the same results as rows in one."""

import numpy as np
import polars as pl
import pytest
import streamed
from helpers import codes
from hypothesis import given
from hypothesis import strategies as st
from streamed import AUDIT, assert_same

import tellword
from tellword import cues
from tellword.auditing import counting, study
from tellword.auditing.accepted import Accepted
from tellword.auditing.reading import read_data
from tellword.auditing.steps import count_candidates, judged_studies
from tellword.base import shelf
from tellword.options.auditing import ProbedOptions
from tellword.tables import pages
from tellword.tables.reading import read_table

frame, whole, small_pieces = streamed.frame, streamed.whole, streamed.small_pieces


@pytest.mark.parametrize("ending", ["csv", "ndjson", "parquet"])
def test_pages_and_batches_on_disk_give_the_same_audit(
    frame, whole, small_pieces, tmp_path, ending
):
    getattr(frame, f"write_{ending}")(tmp_path / "d")
    result = tellword.audit(tmp_path / "d", **AUDIT, test=frame[:300])
    corpus = result._studies[0].corpus
    assert min(len(corpus.shards), len(corpus.data.table.pages)) > 10 and len(result.findings) > 2
    assert_same(result, whole)


def test_clusters_dealt_into_buckets_give_the_same_audit(frame, whole, small_pieces, monkeypatch):
    monkeypatch.setattr(counting, "BUCKET_WORDS", 2_000)
    assert_same(tellword.audit(frame, **AUDIT, test=frame[:300]), whole, exact=False)


@pytest.mark.parametrize("ending", ["csv", "json", "parquet"])
def test_a_streamed_repair_writes_the_same_file(frame, tmp_path, request, ending):
    frame.with_columns(late=pl.when(pl.col("id") > 1400).then(0.5)).write_ndjson(tmp_path / "d")
    for name in ("whole", "streamed"):
        tellword.repair(tmp_path / "d", "text", "label", write=tmp_path / f"{name}.{ending}")
        request.getfixturevalue("small_pieces")
    a, b = (
        getattr(pl, f"read_{ending}")(
            tmp_path / f"{n}.{ending}",
            **{} if ending == "parquet" else {"infer_schema_length": None},
        )
        for n in ("whole", "streamed")
    )
    assert a.equals(b) and a["late"].dtype == pl.Float64 and a["id"].equals(frame["id"])
    assert not a["text_masked"].str.contains("regards").any()


@given(st.lists(st.integers(0, 1499), max_size=30))
def test_any_rows_can_be_gathered_from_pages(frame, rows):
    table = read_table(frame)
    table.pages = [pages.RowPage.of(part, shelf.Shelf()) for part in table.frame.iter_slices(130)]
    assert table["text"].gather(rows).to_list() == [frame["text"][row] for row in rows]


def test_on_large_data_the_cues_that_say_most_are_kept(frame, monkeypatch):
    """The first two findings both have q = 0 at this size, so q could not rank them."""
    rng = np.random.default_rng(0)
    y = rng.random(40_000) < 0.5
    frame = pl.DataFrame({"text": np.char.add("x ", np.arange(40_000).astype(str)), "label": y})
    for word, lean in (("fair", 0.15), ("strong", 0.3), ("faint", 0.02)):
        has = rng.random(40_000) < np.where(y, 0.5 + lean, 0.5 - lean)
        frame = frame.with_columns(
            pl.col("text")
            + pl.Series(np.where(has, f" {word}", " ;"))
            + pl.Series(np.where(has, "", f" un{word}"))
        )
    monkeypatch.setattr(study, "_LARGE_ROWS", 1_000)
    monkeypatch.setattr(study, "_MOST_MERGED", 4)
    monkeypatch.setattr(cues, "KINDS", {"word": cues.KINDS["word"]})
    result = tellword.audit(frame, "text", "label", expect="fair,strong")
    found = [(f.words[0], f.q) for f in result.findings if f.label == "true"]
    assert found == [("strong", 0), ("fair", 0)] and "findings-capped" in codes(result)


def test_a_subset_gives_the_findings_of_those_rows_alone(frame, small_pieces):
    options, frame = ProbedOptions(frame, **AUDIT), frame.drop_nulls()
    rows = np.flatnonzero(np.random.default_rng(0).random(len(frame)) < 0.6)

    def found(data):
        (made,), _ = judged_studies(data, count_candidates(data), options, Accepted())
        return [(f.id, f.rows, round(f.z, 6)) for f in made.findings]

    part = found(read_data(ProbedOptions(frame, **AUDIT)).subset(rows))
    assert len(part) > 2 and part == found(read_data(ProbedOptions(frame[rows], **AUDIT)))
