"""The pages and exports of each design of `effect`, and the pages of `confirm` and `validate`."""

import json
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from helpers import codes, noise_texts, with_suffix
from made_up_effects import estimate, hinting
from markdown_it import MarkdownIt
from polars.testing import assert_frame_equal
from test_every_page import check_layout
from test_users_text import HOSTILE

import tellword
from tellword.base.wording import amount
from tellword.views.effect.steps import next_steps

ROWS = 400
TEXT, OUTCOME, DOSE, ARM = (f"={name}{HOSTILE}" for name in ("text", "y", "dose", "arm"))
QUESTIONS = {
    "themes": {"role": "outcome", "text": TEXT, "treatment": "t", "by": ARM},
    "features": {"role": "treatment", "text": TEXT, "outcome": OUTCOME},
    "dose": {"outcome": OUTCOME, "treatment": DOSE, "covariate": "t", "folds": 2},
    "arms": {"outcome": OUTCOME, "treatment": ARM, "covariate": "t", "pairs": 1, "folds": 2},
    "columns": {"outcome": OUTCOME, "treatment": [DOSE, "t"], "by": ARM},
}


@pytest.fixture(scope="module")
def frame():
    """Every name that a page shows is a user's attempt at markup."""
    rng = np.random.default_rng(0)
    t, dose = np.arange(ROWS) % 2, rng.normal(size=ROWS)
    has = rng.random(ROWS) < 0.1 + 0.5 * t
    columns = {
        TEXT: noise_texts(ROWS, rng),
        OUTCOME: 2 * has + dose + rng.normal(size=ROWS),
        DOSE: dose,
        ARM: rng.choice(["control", "b" + HOSTILE, "a long name " * 8], ROWS),
    }
    return with_suffix(pl.DataFrame(columns | {"t": t}), has, "zebra <script>", TEXT)


@pytest.fixture(scope="module", params=QUESTIONS)
def result(frame, request):
    return tellword.effect(frame, **QUESTIONS[request.param])


def test_a_design_has_a_page_that_fits_and_keeps_text_as_text(open_page, result):
    page = open_page(result.to_html())
    assert all(page.locator(part).count() for part in ("#size", "#trust", "#next .copy"))
    assert HOSTILE[:25] in page.text_content("main") and not page.locator("main img").count()
    if result.design != "columns":  # Its page has only parts that the others have.
        check_layout(page)
    rendered = MarkdownIt().enable("table").render(result.to_markdown())
    assert not any(tag in rendered for tag in ("<script", "<img", "<a "))
    assert "\x1b" not in str(result)


def test_the_examples_of_a_feature_show_it_and_give_no_outcome(open_page):
    rng = np.random.default_rng(0)
    sizes, has = rng.integers(3, 40, 1_500), rng.random(1_500) < 0.3
    words = " ".join(noise_texts(3_000, rng)).split()
    texts = [" ".join(rng.choice(words, size)) for size in sizes]
    frame = pl.DataFrame({"text": texts, "y": np.log2(sizes) + 2 * has + rng.normal(size=1_500)})
    frame = with_suffix(frame, has, "zebra")
    result = tellword.effect(frame, role="treatment", text="text", outcome="y")
    titles = {feature["kind"]: feature["title"] for feature in result.features}
    page = open_page(result.to_html())
    assert result.features[0]["title"].lower() in page.inner_text("h1").lower()
    assert set(page.locator("#features mark").all_text_contents()) == {"zebra"}
    said = page.text_content("#features")
    assert "with it" in said and "without it" in said and "y:" not in said
    lengths = [pair for pair in result.pairs if pair["term"] == titles["length"]]
    assert lengths
    for pair in lengths:
        longer, shorter = (
            len(frame["text"][pair[side]].split()) for side in ("treated", "control")
        )
        assert longer >= 2 * shorter and f"{longer} words" in said and f"{shorter} words" in said


def test_the_confounders_are_set_against_the_bias_and_a_failed_check_is_counted():
    result = estimate(hinting(0.5), folds=3)
    named = sum(own["bias"] for own in result.confounders)
    removed, page = result.unadjusted - result.estimate, result.to_html()
    assert 0 < named < removed and "The rest comes from many words" in page
    for size in (removed, named):
        assert amount(size, result.se, "+") in page
    statuses = [check["status"] for check in result.checks]
    assert f"{statuses.count('passed')} passed, {statuses.count('failed')} failed" in page


def test_a_design_has_its_exports_and_loads_again(result, tmp_path):
    result.export(tmp_path)
    table = pl.read_csv(tmp_path / "estimates.csv")
    assert table["estimate"].to_list() == result.tidy()["estimate"].to_list()
    assert not table["term"].str.starts_with("=").any()
    assert "checks" in (tmp_path / "methods.txt").read_text()
    assert ElementTree.parse(tmp_path / "estimates.svg").getroot().tag.endswith("svg")
    assert (tmp_path / "dose.svg").exists() == (result.design in ("dose", "columns"))
    loaded = tellword.load(result.to_json())
    assert loaded.to_html() == result.to_html() and loaded.to_latex() == result.to_latex()


def test_the_next_command_asks_the_same_question(result, frame, tmp_path, monkeypatch):
    call = next_steps(result)[0].command.replace("WORD1,WORD2", "zebra")
    monkeypatch.chdir(tmp_path)
    again = eval(call, {"tellword": tellword, "frame": frame})
    assert_frame_equal(again.tidy(), result.tidy())
    assert "option-ignored" not in codes(again)


def test_a_chance_is_in_points_and_the_estimators_are_explained(open_page, frame):
    chances = frame.with_columns(pl.col(OUTCOME) > 1)
    result = tellword.effect(chances, outcome=OUTCOME, treatment="t", covariate=DOSE, folds=2)
    page = open_page(result.to_html())
    assert f"{100 * result.estimate:.1f} percentage points" in page.inner_text("h1")
    explained = set(page.locator(".terms dt").all_text_contents())
    assert {"ATT", "TMLE", "Q-only", "Confounder", "Percentage points"} <= explained


def test_confirm_and_validate_answer_first_and_fit(open_page, reviews):
    for result in (
        tellword.confirm(reviews[:800], "review", "label", top=1),
        tellword.validate(reviews[:200], "review", scenario="null", model="bow", draws=2),
    ):
        page = open_page(result.to_html())
        assert all(page.locator(part).is_visible() for part in ("h1", "#size", "#trust", "#next"))
        check_layout(page)


def test_the_documented_keys_of_each_design_stay(result):
    tested = "title words estimate se interval rows named confirmed subgroups"
    promised = {
        "themes": f"{tested} level treated control examples",
        "features": f"{tested} kind unadjusted given_rest fades",
        "contrasts": "treatment level control estimate se interval rows unadjusted trusted",
        "pairs": "treated control distance term shown treatments outcomes",
    }
    saved = json.loads(result.to_json())
    own = {"arms": "contrasts", "columns": "contrasts", "dose": "curves"}
    assert saved[own.get(result.design, result.design)]
    assert (saved["estimate"] is None) == (result.design != "dose")
    for name, keys in promised.items():
        assert all(set(keys.split()) <= set(entry) for entry in saved[name] or [])
