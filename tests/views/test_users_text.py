"""Users' text in every output."""

import numpy as np
import polars as pl
import pytest
from helpers import coin_frame, mostly, with_suffix
from markdown_it import MarkdownIt

import tellword

HOSTILE = '<script>alert(1)</script><img src=x onerror=alert(2)> {{ 7*7 }} [red]\x1b[31m "|`[a](b)'


@pytest.fixture(scope="module")
def hostile():
    frame = coin_frame(600, 0)
    frame = with_suffix(frame, mostly(frame, "a", 0.5), "zebra " + HOSTILE)
    frame = frame.with_columns(
        pl.col("label").replace("a", HOSTILE), y=np.random.default_rng(0).normal(size=600)
    )
    frame = frame.rename({"text": HOSTILE, "y": "y" + HOSTILE}).with_columns(
        t=pl.int_range(600) % 2
    )
    plain = frame.with_columns(frame[HOSTILE].str.replace("zebra.*", ""))

    turned = frame[400:].with_columns(pl.col("label").replace({HOSTILE: "b", "b": HOSTILE}))

    def predict(texts):
        return [HOSTILE if "zebra" in text else "b" for text in texts]

    return [
        tellword.audit(frame, HOSTILE, "label"),
        tellword.repair(frame, HOSTILE, "label"),
        tellword.confirm(frame, HOSTILE, "label", top=1),
        tellword.effect(frame, outcome="y" + HOSTILE, treatment="t", text=HOSTILE, by="label"),
        tellword.compare(plain, frame, HOSTILE, "label"),
        tellword.challenge(frame, HOSTILE, "label", words="zebra", predict=predict),
        tellword.diagnose(frame[:400], turned, HOSTILE, "label"),
        tellword.review(frame, HOSTILE, "label", expect="zebra"),
    ]


def test_users_text_stays_text(open_page, hostile):
    for result in hostile:
        page = open_page(result.to_html())
        assert (
            "<script>alert(1)</script>" in page.text_content("main")
            and not page.locator("main img").count()
        )
        assert "\x1b" not in str(result) + result.to_markdown()
        rendered = MarkdownIt().enable("table").render(result.to_markdown())
        assert not any(tag in rendered for tag in ("<script", "<img", "<a ", "<code"))
    assert "[red]" in str(hostile[3]) and "{{ 7*7 }}" in str(hostile[3])


def test_right_to_left_text(open_page):
    frame = coin_frame(400, 0).with_columns(
        text=pl.format("הספר הזה נמצא על המדף {}", pl.int_range(400))
    )
    page = open_page(tellword.audit(with_suffix(frame, mostly(frame, "a", 0.5), "מצוין")).to_html())
    assert (
        page.locator("blockquote p:has(mark)").first.evaluate("e => getComputedStyle(e).direction")
        == "rtl"
    )
