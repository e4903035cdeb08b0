import json

import numpy as np
import polars as pl
import pytest
from helpers import codes, coin_frame, mostly, with_suffix
from python_calamine import CalamineWorkbook

import tellword
from tellword import TellwordError

NEW = ["tellword_weight", "tellword_keep", "tellword_easy"]


def test_the_shortcut_no_longer_predicts_the_label(reviews, cities):
    result = tellword.repair(reviews, "review", "label")
    frame = result.frame
    assert frame.columns == [*reviews.columns, "review_masked", *NEW] and frame[
        reviews.columns
    ].equals(reviews)
    before, after = (
        frame[c].str.to_lowercase().str.contains_any(list(cities)).to_numpy()
        for c in ("review", "review_masked")
    )
    assert after.sum() < 0.2 * before.sum()  # A city that happens not to lean may stay.
    assert (frame["review"] == frame["review_masked"]).filter(~before).all()
    positive, weights = (
        (frame["label"] == "positive").to_numpy(),
        frame["tellword_weight"].to_numpy(),
    )
    assert weights.mean() == pytest.approx(1) and weights @ positive == pytest.approx(
        positive.sum()
    )
    assert positive[before].mean() > 0.85
    assert np.average(positive[before], weights=weights[before]) == pytest.approx(0.5, abs=0.08)
    easy = frame["tellword_easy"].to_numpy()
    assert easy[before & positive].mean() > 0.75 and easy[before & ~positive].mean() < 0.3
    assert [entry["training"] for entry in result.comparison] == [
        "original",
        "masked",
        "weights",
        "subset",
    ]


def test_a_retrained_model_stops_leaning_on_the_cue():
    train, test = (
        with_suffix(f, mostly(f, label, 0.4), "zebra")
        for f, label in ((coin_frame(1500, 0), "a"), (coin_frame(1500, 1), "b"))
    )
    result = tellword.repair(train, test=test)
    original, masked, weighted, subset = (
        entry["against"]["accuracy"] for entry in result.comparison
    )
    assert original < 0.15 and min(masked, subset) > 0.3 and weighted > original + 0.2
    against = result.test_frame.filter(pl.col("text").str.contains("zebra"), label="b")
    assert set(against["tellword_split"]) == {"hard"}


def test_a_cue_that_one_class_never_has_is_named():
    frame = coin_frame(800, 0)
    rows = mostly(frame, "a", 0.3) & (frame["label"] == "a").to_numpy()
    result = tellword.repair(
        with_suffix(frame, rows, "Best wishes, and don't reply to this automatic message")
    )
    assert "cannot-balance" in codes(result) and result.repaired[0]["missing_classes"] == ["b"]
    assert result.frame["text_masked"].to_list() == frame["text"].to_list()
    assert not result.frame["tellword_keep"].filter(rows).any()


def test_a_common_word_that_leans_slightly_is_not_masked():
    frame = coin_frame(4000, 0)
    slightly = np.random.default_rng(1).random(4000) < np.where(frame["label"] == "a", 0.53, 0.47)
    frame = with_suffix(with_suffix(frame, mostly(frame, "a", 0.1), "tuesday"), slightly, "monday")
    found = next(f for f in tellword.audit(frame).findings if f.words[:1] == ["tuesday"])
    assert "monday" not in tellword.repair(frame, finding=found.id).repaired[0]["words"]


def test_nothing_to_repair_changes_nothing():
    result = tellword.repair(coin_frame(300, 0))
    assert "nothing-to-repair" in codes(result) and result.frame["tellword_keep"].all()
    assert set(result.frame["tellword_weight"]) == {1} and "Nothing" in result.to_html()


def test_json_values_and_dropped_rows_come_back_unchanged(reviews, tmp_path):
    records = [
        row | {"extra": [1, "007", 2.0, {"a": None}, 2**70][i % 5]}
        for i, row in enumerate(reviews.to_dicts())
    ]
    records[3]["label"] = None
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    tellword.repair(tmp_path / "in.jsonl", "review", "label", write=tmp_path / "out.jsonl")
    written = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert json.dumps([{key: row[key] for key in records[0]} for row in written]) == json.dumps(
        records
    )
    assert [written[3][name] for name in NEW] == [1, False, None]


def test_text_stays_text_in_a_workbook(reviews, tmp_path):
    odd = ["=1+1", "007", "{=A1}", "http://example.org", "<r>x</r>", "a\x1bb"]
    frame = reviews.with_columns(note=pl.Series(odd * 250))
    tellword.repair(frame, "review", "label", write=tmp_path / "out.xlsx")
    names, *rows = (
        CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0).to_python()
    )
    sheet = pl.DataFrame(rows, names, orient="row", infer_schema_length=None)
    assert (
        sheet["note"].to_list() == odd * 250
        and sheet["votes"].to_list() == reviews["votes"].to_list()
    )


def test_inputs_and_old_outputs_are_never_harmed(reviews, tmp_path):
    source, old = tmp_path / "in.csv", tmp_path / "old.xlsx"
    reviews.with_columns(
        note=pl.lit("x" * 40_000).head(1).extend_constant("", len(reviews) - 1)
    ).write_csv(source)
    (tmp_path / "link.csv").symlink_to(source)
    tellword.repair(reviews[:200], "review", "label", write=old)
    before = old.read_bytes()
    for data, write, message in [
        (source, tmp_path / "link.csv", "never overwritten"),
        (tmp_path / "in*.csv", source, "never overwritten"),
        (source, old, "sheet's limit"),
        (source, tmp_path / "out.doc", "must end in"),
    ]:
        with pytest.raises(TellwordError, match=message):
            tellword.repair(data, "review", "label", write=write)
    assert old.read_bytes() == before and len(list(tmp_path.iterdir())) == 3
