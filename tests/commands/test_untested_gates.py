"""A gate never passes on something that it did not test, and no option turns a question around."""

import polars as pl
import pytest
from helpers import coin_frame, with_cities
from made_up_choices import as_preferences, items

import tellword
from tellword import TellwordError


@pytest.fixture(scope="module")
def cities():
    return with_cities(600, 0, 0.3)


def by_first_letter(texts):
    return [{"a": 0.4 + 0.01 * (text.split()[-1] < "m")} for text in texts]


def test_compare_cannot_gate_classes_that_were_renamed(cli, tmp_path):
    frame = coin_frame(200, 0)
    frame.write_csv(tmp_path / "old.csv")
    frame.with_columns(label="class " + pl.col("label")).write_csv(tmp_path / "new.csv")
    cli("audit", "old.csv", "--out", "old.json")
    for old in ("old.csv", "old.json"):
        done = cli("compare", old, "new.csv", "--fail-on", "suspect", code=2)
        assert "could test nothing" in done.stderr and "'class a'" in done.stderr


def test_compare_cannot_gate_a_cue_of_a_class_that_is_new():
    old = coin_frame(400, 0)
    third = coin_frame(150, 1).with_columns(text=pl.col("text") + " zebra", label=pl.lit("c"))
    with pytest.raises(TellwordError, match=r"could not test .*zebra"):
        tellword.compare(old, pl.concat([old, third]), fail_on="any")


def test_challenge_cannot_gate_without_a_cue_or_with_one_left_untested(cities):
    gate = {"predict": by_first_letter, "fail_on": "reliance"}
    assert not tellword.challenge(cities, **gate).failures
    with pytest.raises(TellwordError, match="could test nothing"):
        tellword.challenge(
            coin_frame(200, 0).with_columns(text=pl.format("room {}", pl.int_range(200))), **gate
        )
    with pytest.raises(TellwordError, match=r"could not test .*source"):
        tellword.challenge(
            cities.with_columns(source="label"), "text", "label", meta="source", **gate
        )


@pytest.mark.parametrize("answer", [{"a": 0, "b": 0}, {"a": 0.5, "b": 0.5}, "a"])
def test_challenge_cannot_gate_a_model_that_gives_one_answer(cities, answer):
    with pytest.raises(TellwordError, match=r"add up to 0|same answer"):
        tellword.challenge(cities, predict=lambda texts: [answer] * len(texts), fail_on="reliance")


def test_an_audit_of_options_as_classes_does_not_pass():
    pairs = as_preferences(items(100, 0)).with_columns(label=pl.Series(["x", "y"] * 50))
    gate = {"text": ["chosen", "rejected"], "label": "label", "fail_on": "suspect"}
    assert "were not compared" in tellword.audit(pairs, **gate).failures[0]
    assert not tellword.audit(pairs, **gate, expect="looks-like-choices").failures


@pytest.mark.parametrize("level", ["treated", "control"])
def test_a_level_is_refused_where_words_are_the_treatment(cities, level):
    frame = cities.with_columns(y=pl.int_range(600) % 7)
    with pytest.raises(TellwordError, match=f"--{level} names a level of a column"):
        tellword.effect(frame, outcome="y", text="text", treatment_words="paris", **{level: 0})
