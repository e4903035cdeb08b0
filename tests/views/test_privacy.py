"""A report is sent to others, so it holds no contact details and no home folder."""

import re

import numpy as np
import polars as pl
import pytest
from helpers import mostly, with_cities, with_suffix
from hypothesis import given
from hypothesis import strategies as st

import tellword
from tellword.base.privacy import quoted

ROWS = 400
COLUMNS = {"text": "text", "label": "label"}
LEAK = re.compile(r"jdoe\d+@|@example\.org|01\d-7\d{3}")


@pytest.fixture(scope="module")
def frame():
    frame = with_cities(ROWS, 0, 0.5)
    details = [f"Mail jdoe{n}@example.org or call 555-01{n % 10}-{7000 + n}." for n in range(ROWS)]
    frame = with_suffix(frame, mostly(frame, "a", 0.9, 1), details)
    frame = frame.with_columns(
        t=(pl.col("label") == "a").cast(int),
        y=np.random.default_rng(0).normal(size=ROWS),
        email=pl.format("jdoe{}@example.org", pl.int_range(ROWS)),
    )
    return pl.concat([frame, frame[:10]])


def predict(texts):
    return [{"a": 0.2 + 0.6 * ("@" in text and "call" in text)} for text in texts]


RUNS = {
    "audit": lambda data: tellword.audit(data, **COLUMNS, id="email", test=data),
    "choices": lambda data: tellword.audit(
        data, "email", "t", choice=["text", "label"], answers="first-wins"
    ),
    "repair": lambda data: tellword.repair(data, **COLUMNS, words="mail"),
    "challenge": lambda data: tellword.challenge(data, **COLUMNS, words="call", predict=predict),
    "compare": lambda data: tellword.compare(
        pl.read_csv(data).with_columns(text=pl.col("text").shuffle(0)),
        data,
        **COLUMNS,
    ),
    "pairs": lambda data: tellword.effect(data, outcome="y", treatment="t", text="text", pairs=50),
    "themes": lambda data: tellword.effect(data, role="outcome", treatment="t", text="text"),
}


@pytest.mark.parametrize("name", RUNS)
def test_no_form_of_a_result_holds_contact_details_or_the_home_folder(
    frame, name, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOME", str(home := tmp_path / "alice"))
    home.mkdir()
    frame.with_columns(pl.when(pl.int_range(pl.len()) > 0).then("text")).write_csv(
        home / "my data.csv"
    )
    result = RUNS[name](home / "my data.csv")
    for shown in (result.to_json(), result.to_html(), result.to_markdown(), str(result)):
        assert not LEAK.search(shown) and "alice" not in shown
    assert result.to_dict()["settings"]["data"] == "~/my data.csv"
    assert "•" in str(result.to_dict()) or name == "compare"  # Its one row is a short text.


def test_the_paths_of_other_inputs_and_outputs_start_from_home_too(frame, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    frame.write_csv(tmp_path / "my data.csv")
    tellword.audit(frame, **COLUMNS, save_accepted=tmp_path / "ok.json")
    paths = {"accepted": tmp_path / "ok.json", "write": tmp_path / "b.csv"}
    result = tellword.repair(tmp_path / "my data.csv", **COLUMNS, **paths, never="paris")
    assert str(tmp_path) not in result.to_json() + result.to_html()
    page = tellword.audit(tmp_path / "my data.csv", **COLUMNS).to_html()
    assert "tellword repair ~/'my data.csv'" in page.replace("&#39;", "'")
    assert pl.read_csv(tmp_path / "b.csv")["text"].equals(frame["text"])


@pytest.mark.parametrize(
    "detail",
    [
        "ann.o'neil+x@mail.example.co.uk",
        "zoë@bücher.de",
        "+33 6 12 34 56 78",
        "(555) 010-1234",
        "555.0101234",
        "13800138000",
    ],
)
@given(start=st.integers(0, 40), size=st.integers(1, 40))
def test_no_stretch_of_a_text_shows_a_part_of_a_contact(detail, start, size):
    assert not re.search(r"[^\W_]", quoted(f"--- {detail} ---", start, start + size))


def test_dates_years_and_amounts_stay():
    text = "On 2024-01-31 10:30 and 31.01.2024, in 1990-1995, 1,250,000 paid 3.14159265 to @ann."
    assert quoted(text) == text
