"""A reader's marks, from the page to a repair and a gate."""

import json
import shlex

import numpy as np
import polars as pl
import pytest
from common import without_probes
from helpers import mostly, with_cities, with_suffix
from typer.testing import CliRunner

from tellword.cli import app

YEARS = [str(year) for year in range(1990, 2000)]


@pytest.fixture
def review(tmp_path, monkeypatch, open_page):
    """The page of an audit in which places favour one class and years the other, and its result."""
    frame = with_cities(2_000, 0, 0.2)
    years = np.random.default_rng(1).choice(YEARS, len(frame))
    with_suffix(frame, mostly(frame, "b", 0.2, 1), years).write_csv(tmp_path / "train.csv")
    monkeypatch.chdir(tmp_path)
    result = without_probes("train.csv", "text")
    return open_page(result.to_html()), {story.family: story for story in result.stories}


def run(command, code=0):
    """In this process, which saves the seconds that a new one takes to start."""
    done = CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done


def test_marks_lead_to_a_repair_and_a_passing_gate(review, open_page, tmp_path):
    page, stories = review
    places, years = (page.locator(f"#{stories[family].id}") for family in ("places", "numbers"))
    assert stories["places"].verdict == stories["numbers"].verdict == "suspect"
    places.get_by_label("To repair").check()
    years.get_by_label("Accepted").press("Space")
    years.get_by_label("Note").fill('Agreed with "legal" </script>')
    page.reload()
    assert places.get_by_label("To repair").is_checked()
    assert "Stories marked: 2. Suspects still undecided: 0." in page.inner_text("#marks-status")
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    lines = json.loads(path.read_text())["accepted"]
    assert len(path.read_text().splitlines()) == len(lines) + 2

    before, repair, after = page.locator("#with-marks code").all_inner_texts()
    assert "marked to repair" in run(before, code=1).stderr
    repaired = json.loads(run(f"{repair} --json").stdout)
    assert [story["id"] for story in repaired["stories"]] == [stories["places"].id]
    texts = pl.read_csv("repaired.csv")
    assert (
        texts["text_masked"]
        .str.count_matches("1995")
        .equals(texts["text"].str.count_matches("1995"))
    )
    run(f"{after} --out after.html")

    # The next page starts from the file's marks.
    page = open_page((tmp_path / "after.html").read_text())
    years = page.locator(f"#{stories['numbers'].id}")
    assert years.get_by_label("Accepted").is_checked()
    assert years.get_by_label("Note").input_value() == 'Agreed with "legal" </script>'


def test_a_notebook_searches_and_downloads_but_says_that_it_keeps_no_marks(open_page, audited):
    page = open_page(audited._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("#search").fill("terrible")
    assert frame.locator("#status").inner_text() == "Showing 1 of 1."
    frame.get_by_label("Not a shortcut").first.check()
    assert "download them before you leave" in frame.locator("#marks-status").inner_text()
    with page.expect_download() as download:
        frame.locator("#download").click()
    assert json.loads(download.value.path().read_text())["accepted"][0]["mark"] == "not-a-shortcut"
