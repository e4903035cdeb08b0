"""Experiments, measured mediators, rows that stand for several, and faults that once passed."""

import numpy as np
import polars as pl
import pytest
from helpers import codes, noise_texts, with_suffix
from made_up_effects import ROWS, assert_near, estimate

import tellword


def experiment(seed=0):
    """The effect is 1.5, of which 1 goes through `m`. The text tells `m`."""
    rng = np.random.default_rng(seed)
    t = rng.random(ROWS) < 0.5
    m = rng.random(ROWS) < 0.2 + 0.5 * t
    y = 0.5 * t + 2 * m + rng.normal(size=ROWS)
    frame = pl.DataFrame({"text": noise_texts(ROWS, rng), "t": t * 1, "m": m * 1, "y": y})
    return with_suffix(frame, m, "violin")


def test_a_text_that_came_after_assignment_cannot_bias_an_experiment():
    result = estimate(experiment(), randomised=True, folds=2)
    assert_near(result, 1.5)
    assert result.trusted and "option-ignored" in codes(result)


def test_blank_texts_cost_an_experiment_no_row_and_any_other_study_its_trust():
    frame = experiment().with_columns(text=pl.when(pl.col("y") > 1).then("text"))
    assert estimate(frame, randomised=True, folds=2).rows["used"] == ROWS
    result = estimate(frame, folds=2)
    assert not result.trusted and "rows-lost" in codes(result)


def test_a_measured_mediator_leaves_the_direct_effect():
    result = estimate(experiment(), text=None, mediator="m")
    assert result.estimand == "nde"
    assert_near(result, 0.5)


def test_counts_give_what_the_rows_that_they_stand_for_do():
    frame = experiment().select("t", y=pl.col("y") > 1)
    counted = frame.group_by("t", "y").len().sort("t", "y")
    short, long = estimate(counted, text=None, counts="len"), estimate(frame, text=None)
    assert (short.estimate, short.se) == pytest.approx((long.estimate, long.se), rel=0.01)


def test_more_than_twenty_arms_are_compared():
    rng = np.random.default_rng(0)
    arm = np.arange(ROWS) % 25
    frame = pl.DataFrame({"t": [f"arm {a:02}" for a in arm], "y": arm + rng.normal(size=ROWS)})
    contrasts = tellword.effect(frame, outcome="y", treatment="t", control="arm 00").contrasts
    assert [c["estimate"] for c in contrasts] == pytest.approx(range(1, 25), abs=0.7)


def test_a_sentence_in_most_good_outcomes_and_some_others_is_a_leak():
    rng = np.random.default_rng(0)
    t = rng.random(3_000) < 0.5
    y = rng.random(3_000) < 0.3 + 0.25 * t
    frame = pl.DataFrame({"text": noise_texts(3_000, rng), "t": t, "y": y})
    for word in "we", "will", "return":  # Each also stands in other texts.
        frame = with_suffix(frame, rng.random(3_000) < 0.15, word)
    reports = rng.random(3_000) < 0.1 + 0.5 * y
    result = estimate(with_suffix(frame, reports, "we will return"), folds=2)
    assert not result.trusted and "outcome-in-text" in codes(result)
