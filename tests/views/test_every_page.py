"""What holds for every kind of page, in a real browser."""

import re
import sys
from types import ModuleType

import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import codes, with_cities
from made_up_choices import FLAGS, as_preferences, items
from playwright.sync_api import expect

import tellword
from tellword.base.result import Report
from tellword.text.spans import cut_texts, window
from tellword.text.tokens import Tokeniser
from tellword.views.blocks import Page, TableBlock
from tellword.views.space import quiz_page

KINDS = ["audit", "challenge", "repair", "compare", "choice audit", "choice repair"]
KINDS += ["review", "diagnose", "effect"]
CUT_OFF = """() => [...document.querySelectorAll("html, main *")].filter((element) => {
  const box = element.getBoundingClientRect();
  const clips = getComputedStyle(element).overflowX !== "visible";
  const hides = element.matches("html") || (clips && !element.matches("input, select"));
  const overflows = hides && element.scrollWidth > element.clientWidth + 1;
  return box.width && (box.left < 0 || box.right > innerWidth + 1 || overflows);
}).map((element) => element.outerHTML.slice(0, 200))"""

VIOLATIONS = """async (options) => {
  const { violations } = await axe.run({ ...options, resultTypes: ["violations"] });
  return violations.map(({ id, nodes }) => [id, nodes[0].html]);
}"""
CONTRAST_ONLY = {"runOnly": ["color-contrast"]}


@pytest.fixture(scope="module")
def results(reviews, audited, cities):
    """For each kind of page: its result, and the frame that it was made from."""

    def predict(texts):
        words = (re.findall(r"\w+", text.lower()) for text in texts)
        return ["negative" if cities.isdisjoint(own) else "positive" for own in words]

    old, new = with_cities(1_000, 0, 0), with_cities(1_000, 1, 0.3)
    turned = with_cities(400, 2, 0.3).with_columns(pl.col("label").replace({"a": "b", "b": "a"}))
    effect = tellword.effect(reviews[:500], outcome="votes", treatment="replied", text="review")
    choices = items(400, 0, length=1.5, cue="zebra")
    return {
        "choice audit": (tellword.audit(choices, **FLAGS), choices),
        "choice repair": (tellword.repair(choices, **FLAGS), choices),
        "audit": (audited, reviews),
        "challenge": (tellword.challenge(reviews, "review", "label", predict=predict), reviews),
        "repair": (tellword.repair(reviews, "review", "label"), reviews),
        "compare": (tellword.compare(old, new, "text", "label"), new),
        "review": (tellword.review(reviews, "review", "label"), reviews),
        "diagnose": (tellword.diagnose(new, turned, "text", "label"), new),
        "effect": (effect, reviews[:500]),
    }


def check_layout(page):
    """On a desk in the light and on a phone in the dark, with all that can be unfolded open."""
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    page.evaluate(Axe().axe_script)
    for width, scheme in (1280, "light"), (390, "dark"):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(CUT_OFF) == []
        assert page.evaluate(VIOLATIONS, {} if scheme == "light" else CONTRAST_ONLY) == []


@pytest.mark.parametrize("kind", KINDS)
def test_a_page_answers_first_and_fits_any_screen(open_page, results, kind):
    html = results[kind][0].to_html()
    assert len(html.encode()) < 2_000_000
    page = open_page(html)
    for part in "h1", "#size", "#trust", "#next .copy":
        expect(page.locator(part).first).to_be_in_viewport()
    assert re.search(r"\d", page.inner_text("#size"))
    check_layout(page)


def test_a_repair_names_its_columns_and_all_of_its_words(open_page, results):
    result, frame = results["repair"]
    result = tellword.load(result.to_json())
    result.stories[0]["words"] = [f"word{number}" for number in range(70)]
    page = open_page(result.to_html())
    added = [name for name in results["repair"][0].frame.columns if name not in frame.columns]
    assert page.locator("#columns td:first-child").all_text_contents() == added
    assert page.get_by_text("word69").is_visible()


def test_the_quiz_keeps_focus_in_sight_and_warns_of_gaps(open_page):
    words = ["antidisestablishmentarianism", "cat", "dog", "fox", "owl"]
    page, downloads = open_page(quiz_page("q", [words] * 12)), []
    page.on("download", lambda download: downloads.append(download))
    check_layout(page)
    page.fill("#judge", "A")
    page.locator(".question input").first.focus()
    for key in ["Tab", "ArrowDown", "ArrowDown", "ArrowDown"] * 5:
        page.keyboard.press(key)
        option = page.locator(":focus").bounding_box()
        assert option["y"] + option["height"] <= page.locator(".saving").bounding_box()["y"]
    page.keyboard.press("Enter")
    page.press("#judge", "Enter")
    page.keyboard.press("Enter")
    assert "7 of 12 lines have no answer" in page.inner_text("#unanswered") and not downloads
    with page.expect_download():
        page.click("#save")


def offered(result):
    return [step.command for step in result._viewed().steps if step.command]


@pytest.mark.parametrize("kind", KINDS)
def test_every_command_on_a_page_runs_and_keeps_its_figures(results, kind, tmp_path, monkeypatch):
    result, frame = results[kind]
    if kind == "diagnose":
        frames = {"frame": frame, "new": with_cities(400, 2, 0.3)}
    else:
        frames = {"frame": frame, "new": frame}
    monkeypatch.chdir(tmp_path)
    for call in offered(result):
        then = eval(call, {"tellword": tellword} | frames)
        assert "option-ignored" not in codes(then)
        if kind == "effect":
            assert then.estimate == result.estimate
        elif kind.endswith("audit") and "repair" in call:
            suspects = {story.id for story in result.stories if story.verdict == "suspect"}
            assert {story["id"] for story in then.stories} == suspects
        elif kind.endswith("repair") and "repair(" in call:
            assert then.comparison == result.comparison
        elif kind == "compare" and "inspect" in call:
            share = result.changes[0]["new"]["share"]
            assert len(then.rows) == pytest.approx(share * len(frame), rel=0.05)


def test_a_new_kind_of_result_needs_one_view(monkeypatch):
    class Tally(Report):
        _command = "tally"

    view = ModuleType("tellword.views.tally")
    view.page = lambda result: Page(
        result, "Three rows.", [TableBlock(["class", ">rows"], [["zebra", "3"]])]
    )
    monkeypatch.setitem(sys.modules, view.__name__, view)
    result = Tally({}, [])
    for shown in str(result), result.to_markdown(), result.to_html():
        assert "Three rows." in shown and "zebra" in shown


def test_a_mark_never_cuts_through_a_word():
    (text,) = cut_texts(["It ended.Then it began"], Tokeniser())
    assert window(*text.mark_pattern(r"[a-z]\.[A-Z][a-z]")) == ["It ", "ended.Then", " it began"]


def test_options_that_are_cut_short_show_their_lengths():
    frame = as_preferences(items(300, 0, length=-1.5)).with_columns(
        pl.col("chosen", "rejected") + " and so on" * 40
    )
    (story, *_) = (result := tellword.audit(frame)).stories
    first = next(finding for finding in result.findings if finding.story == story.id)
    assert all(text["field"].endswith("characters") for text in first.excerpts[0]["texts"][-2:])


def test_one_screen_gives_no_quantity_two_values(reviews):
    frame = reviews.with_columns(title=pl.col("review").shift(1, fill_value="none"))
    result = tellword.audit(frame, ["title", "review"], "label", about="title")
    said = " ".join(str(result).split())
    assert "Reading all of “review” and nothing else" in said and "its cues get" in said
    assert "guessing gets" not in result.to_html()


def test_examples_have_labels_and_an_unknown_id_is_said_to_be(open_page, audited):
    page = open_page(audited.to_html())
    assert "positive" in page.locator(".story blockquote").first.inner_text()
    page.evaluate("location.hash = 'story-lost-000000'")
    expect(page.locator("#unknown")).to_contain_text("story-lost-000000")
    page.get_by_role("link", name="Search for a word").press("Enter")
    expect(page.locator("#search")).to_be_focused()


def test_the_offered_repair_follows_the_marks(open_page, audited):
    page = open_page(audited.to_html())
    assert "accepted" not in page.inner_text("#next")
    page.get_by_label("Accepted").first.check()
    assert "accepted='marks.json'" in page.inner_text("#next")
