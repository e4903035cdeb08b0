"""Nothing that a reader has entered is lost, and print has all of a page."""

import io
import json

import numpy as np
import pypdf
import pytest
from common import without_probes
from helpers import mostly, with_cities, with_suffix
from playwright.sync_api import expect

from tellword.views.space import quiz_page

YEARS = [str(year) for year in range(1990, 2000)]


@pytest.fixture(scope="module")
def frame():
    frame = with_cities(2_000, 0, 0.2)
    years = np.random.default_rng(1).choice(YEARS, len(frame))
    return with_suffix(frame, mostly(frame, "b", 0.2, 1), years)


@pytest.fixture
def new_tab(browser, tmp_path):
    def show(html):
        (tmp_path / "page.html").write_text(html, "utf-8")
        (page := context.new_page()).goto((tmp_path / "page.html").as_uri())
        return page

    context = browser.new_context()
    yield show
    context.close()


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download")
    lines = json.loads(download.value.path().read_text())["accepted"]
    return {(line["mark"], line.get("note")) for line in lines}


def test_marks_of_two_tabs_add_up_and_outlast_a_change_of_the_rows(frame, new_tab):
    html = without_probes(frame, "text").to_html()
    one, other = new_tab(html), new_tab(html)
    one.get_by_label("To repair").nth(0).check()
    other.get_by_label("Note").nth(0).fill("Ask")
    other.get_by_label("Accepted").nth(1).check()
    expect(one.get_by_label("Accepted").nth(1)).to_be_checked()
    marks = downloaded(one)
    assert marks - {("open", None)} == {("repair", "Ask"), ("accepted", None)}
    assert downloaded(new_tab(without_probes(frame[1:], "text").to_html())) == marks
    renamed = without_probes(frame.rename({"text": "body"}), "body")
    assert downloaded(new_tab(renamed.to_html())) == {("open", None)}


def test_a_pdf_has_the_last_section_every_finding_and_all_of_a_long_note(audited, new_tab):
    page = new_tab(audited.to_html())
    page.get_by_label("Note").first.fill("a long note " * 30 + "that ends here")
    pages = pypdf.PdfReader(io.BytesIO(page.pdf())).pages
    text = "".join("".join(own.extract_text().split()) for own in pages)
    assert "thatendshere" in text and "".join(audited.findings[-1].title.split()) in text
    assert f"Showing{len(audited.findings)}of" in text and "Labelkind" in text


def test_search_knows_titles_possessives_and_words_of_different_findings(frame, new_tab):
    result = without_probes(frame, "text")
    page, places = (
        new_tab(result.to_html()),
        next(s for s in result.stories if s.family == "places"),
    )
    for asked in places.title, f"{places.words[0]}'s", f"{places.words[0]} 1995":
        page.fill("#search", asked)
        assert page.inner_text("#absent") == "" and "Showing" in page.inner_text("#status")


def test_a_closed_quiz_offers_its_draft_and_a_double_click_does_not_skip_the_warning(new_tab):
    html, downloads = quiz_page("q", [["ant", "cat", "dog", "fox", "owl"]] * 3), []
    page = new_tab(html)
    page.fill("#judge", "A")
    page.get_by_label("dog").first.check()
    page.close()
    (page := new_tab(html)).on("download", lambda own: downloads.append(own))
    assert page.inner_text("#progress") == "0 of 3 answered"
    page.click("#resume")
    page.dblclick("#save")
    assert "2 of 3 lines" in page.inner_text("#unanswered") and not downloads
    page.emulate_media(media="print")
    expect(page.locator(".saving")).to_be_hidden()
