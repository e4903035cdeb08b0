"""An audit's page in a real browser: search, filters, addresses, the keyboard and print."""

import shlex

import numpy as np
import pytest
from common import without_probes
from helpers import coin_frame, with_suffix
from playwright.sync_api import expect

import tellword
from tellword.options.command_line import command_line


def shown(page):
    return page.locator(".finding:visible")


@pytest.fixture(scope="module")
def many():
    """Forty classes. Each has a word of its own, in `text` for the first thirty."""
    words = tellword.load_space().words[9_000:9_040].to_numpy().astype(str)
    label = np.random.default_rng(2).integers(40, size=3000)  # Seeds 0 and 1 draw the lengths.
    frame = coin_frame(3000, 0).with_columns(label=label, other=coin_frame(3000, 1)["text"])
    frame = with_suffix(frame, label < 30, words[label])
    frame = with_suffix(frame, label >= 30, words[label], "other")
    return without_probes(frame, ["text", "other"])


def test_search_finds_each_word_with_a_marked_row(open_page, audited):
    page, first = open_page(audited.to_html()), audited.findings[0]
    assert "likely shortcut" in page.inner_text("h1")
    assert page.locator(".story mark").first.inner_text().lower() in first.words
    for word in first.words[-3:]:
        page.fill("#search", word.upper())
        assert shown(page).first.get_attribute("id") == first.id
        assert page.locator(".searched mark").first.inner_text().lower() == word
    assert page.locator("#inspect").is_hidden()


def test_a_word_in_no_finding_gets_a_command_that_is_safe_to_paste(open_page, audited):
    summary = audited.to_dict()
    summary["settings"] = summary["settings"] | {"data": "my reviews.csv"}
    page = open_page(tellword.load(summary).to_html())
    for word in "zebra", "it's;$(x)", "-x":
        page.fill("#search", word)
        assert "is in no finding" in page.inner_text("#absent") and not shown(page).count()
        right = command_line("inspect", "my reviews.csv", text="review", label="label", words=word)
        assert shlex.split(page.inner_text("#inspect code")) == shlex.split(right)
    page.click("#inspect .copy")
    page.fill("#search", "")
    page.press("#search", "Control+V")
    assert shlex.split(page.input_value("#search")) == shlex.split(right)


def test_an_address_opens_any_story_or_finding(open_page, many):
    page = open_page(many.to_html())
    start = page.url
    for name in many.stories[-1].id, many.findings[-1].id, "classes":
        page.goto("about:blank")
        page.goto(f"{start}#{name}")
        expect(page.locator(f"#{name}[open] > summary")).to_be_in_viewport()


def test_filters_stay_in_the_address(open_page, many):
    page = open_page(many.to_html())
    page.select_option("#field", "other")
    assert 10 <= shown(page).count() <= 12
    page.select_option("#label", "35")
    chosen = shown(page).all_inner_texts()
    page.goto("about:blank")
    page.go_back()
    assert page.input_value("#label") == "35" and shown(page).all_inner_texts() == chosen
    # A class's link shows what it counts, whatever field was chosen.
    page.click("#classes > summary")
    page.click("#classes a[href$='label=3']")
    expect(shown(page)).to_have_count(sum(finding.label == "3" for finding in many.findings))
    page.go_back()
    expect(shown(page)).to_have_text(chosen, use_inner_text=True)


def test_the_keyboard_goes_on_with_the_new_cards(open_page, many):
    page = open_page(many.to_html())
    page.press("#more", "Enter")
    assert page.evaluate("document.activeElement.parentElement.id") == many.findings[12].id
    page.keyboard.press("Enter")
    assert shown(page).nth(12).locator("mark").first.is_visible()


def test_print_has_every_finding_with_its_bar(open_page, many):
    page = open_page(many.to_html())
    page.emulate_media(media="print")
    expect(shown(page).locator(".bar:visible")).to_have_count(len(many.findings))
    assert page.locator("#classes table").is_visible()
    bar = page.locator(".bar i").first
    assert bar.evaluate("e => getComputedStyle(e).printColorAdjust") == "exact"
    page.emulate_media(media="screen")
    expect(shown(page)).to_have_count(12)


def test_a_large_audit_keeps_a_row_for_every_finding(open_page, many):
    summary = many.to_dict()
    copies = [
        finding | {"id": f"{finding['id']}-{copy}"}
        for copy in range(30)
        for finding in summary["findings"]
    ]
    html = tellword.load(summary | {"findings": summary["findings"] + copies}).to_html()
    assert len(html.encode()) < 2_000_000 and copies[-1]["id"] not in html  # It is deflated.
    page = open_page(html)
    page.fill("#search", copies[-1]["id"])
    expect(page.locator(f"#{copies[-1]['id']} blockquote").first).to_be_visible()
    last_word = [copy["id"] for copy in copies if copy["kind"] == "word"][-1]  # Length has no mark.
    page.fill("#search", last_word)
    expect(page.locator(f"#{last_word} mark").first).to_be_visible()


def test_a_page_that_cannot_hold_every_finding_says_so(audited, monkeypatch):
    whole = len(audited.to_html().encode())
    monkeypatch.setattr("tellword.views.drawing.html._MOST_BYTES", whole // 3)
    assert "This page holds the first" in audited.to_html()
