"""`compare`, on data whose changes are planted."""

import polars as pl
import pytest
from common import without_probes
from helpers import codes, with_cities

import tellword

ROWS = 2_000


def moved(result):
    return [c["change"] for c in result.changes if c["change"] not in ("same", "unsure")]


def compared(old, new, **options):
    return tellword.compare(old, new, "text", "label", **options)


@pytest.fixture(scope="module")
def old():
    return with_cities(ROWS, 0, 0.15)


@pytest.fixture(scope="module")
def saved(old):
    return without_probes(old, "text")


@pytest.mark.parametrize(
    "share, told", [(0.15, []), (0.4, ["stronger"]), (0.0, ["gone"])], ids=["same", "up", "gone"]
)
def test_a_theme_in_a_fresh_sample(old, saved, share, told, cities):
    new = with_cities(ROWS, 1, share)
    for result in compared(old, new), tellword.compare(saved, new):
        first = result.changes[0]
        assert moved(result)[:1] == told and first["label"] == "a"
        assert cities >= set(first["words"][:3])
        assert first["before"] == pytest.approx(0.14, abs=0.03)
        # A concept holds most of the cities, but need not hold all.
        assert 0.6 * share - 0.02 < first["after"] < share + 0.02


def test_a_new_theme_fails_the_gate_and_fits_a_comment(old, cli, tmp_path):
    old.write_csv(tmp_path / "new.csv")
    without_probes(with_cities(ROWS, 1, 0), "text").save(tmp_path / "old.json")
    flags = "--fail-on", "suspect", "--out", "c.md", "--json"
    done = cli("compare", "old.json", "new.csv", *flags, code=1)
    result = tellword.load(done.json)
    assert moved(result) == ["new"] and result.changes[0]["before"] is None
    assert result.changes[0]["words"][0] in done.stderr
    assert "**1 story is new. “Places and nationalities” rose" in (tmp_path / "c.md").read_text()
    result.changes *= 5_000
    result.settings["top"] = 5_000
    assert len(result.to_markdown()) < 65_536 and len(result.to_html().encode()) < 2_000_000


def test_a_cue_that_only_crosses_the_threshold_has_not_changed():
    small, large = with_cities(300, 2, 0.06), with_cities(2 * ROWS, 3, 0.06)
    before = without_probes(small, "text")
    assert not before.findings
    for result in compared(large, small), tellword.compare(before, large):
        assert result.changes and not moved(result)


def test_rows_in_common_cancel():
    """Halving a rare theme is within chance for two samples, but not for one set and its edit."""
    data = with_cities(ROWS, 4, 0.07)
    plain = with_cities(ROWS, 4, 0)["text"]
    edited = data.with_columns(
        text=pl.when(pl.int_range(ROWS) % 2 == 0).then(plain).otherwise("text")
    )
    result = compared(data, edited)
    assert moved(result) == ["weaker"] and result.shared_rows == (data == edited)["text"].sum()
    touched = compared(data, edited.with_columns(pl.col("text") + " indeed"))
    assert moved(touched) == ["weaker"] and touched.shared_rows == 0
    assert not moved(compared(data, with_cities(ROWS, 5, 0.035)))
    assert {change["change"] for change in compared(data, data).changes} == {"same"}


def test_a_repair_is_compared_by_its_masked_column(old, cities):
    repair = tellword.repair(old, "text", "label", words=",".join(cities))
    result = compared(old, repair.frame, new_text="text_masked")
    assert moved(result) == ["gone"] and "columns-paired" in codes(result)
    assert result.tidy()["change"].to_list() == [change["change"] for change in result.changes]


def test_classes_that_one_side_lacks_are_unsure(old):
    result = compared(old, old.with_columns(pl.col("label").replace({"a": "x", "b": "y"})))
    assert not moved(result) and "not-compared" in codes(result)
    assert "no story could be measured" in str(result)


def test_sides_that_cannot_be_compared_are_refused(old, saved, tmp_path):
    saved.save_accepted(tmp_path / "ok.json")
    for before, after, options, message in [
        (old, saved, {}, "NEW must be data"),
        (tmp_path / "ok.json", old, {}, "file of accepted findings"),
        (saved.to_dict() | {"findings": [1]}, old, {}, "not the whole JSON"),
        (old, old.with_columns(b="text"), {"new_text": ["text", "b"]}, "one --new-text for each"),
    ]:
        with pytest.raises(tellword.TellwordError, match=message):
            compared(before, after, **options)
