"""The checks that can fail when all the estimators agree. Each truth is planted here."""

import numpy as np
import polars as pl
import pytest
from helpers import codes, noise_texts, with_suffix
from made_up_effects import ROWS, assert_near, confounded, estimate, hinting, study
from scipy.special import expit

from tellword.base.errors import Notice
from tellword.causal.checks import leaks, registry
from tellword.causal.checks.hints import shared_signal
from tellword.causal.terms.forms import any_of
from tellword.causal.verdict import failed
from tellword.stats.regression import Residualiser


def status(result, name):
    return next(check["status"] for check in result.checks if check["name"] == name)


def test_a_hinted_confounder_is_doubted_and_gets_no_second_answer():
    result = estimate(hinting(0.5), folds=3)
    assert result.interval[0] > 1.1 and not result.trusted
    assert "estimate-still-moves" in codes(result) and result.if_noisy is None
    assert result.suspected and "adjusted association" in str(result)


def test_an_experiment_stays_trusted_though_the_text_hints_at_the_outcome():
    assert estimate(hinting(0), folds=3).trusted


def test_the_report_says_what_was_checked_and_what_no_check_can_see():
    result = estimate(confounded(), folds=3)
    assert result.trusted and status(result, "stronger-reader") == "passed"
    for shown in result.to_html(), " ".join(str(result).split()):
        assert "checks that apply" in shown and "No check can see" in shown


def test_a_new_check_is_one_function(monkeypatch):
    monkeypatch.setattr(registry, "CHECKS", own := dict(registry.CHECKS))
    monkeypatch.setattr("tellword.causal.checks.CHECKS", own)

    @registry.check("even-rows", rank=0)
    def check_even_rows(case):
        return failed(Notice("even-rows", f"There are {len(case.problem.t)} rows."))

    result = estimate(confounded(), model="none")
    assert not result.trusted and status(result, "even-rows") == "failed"
    assert f"There are {ROWS} rows." in str(result) and "Even-rows" in result.to_html()


@pytest.mark.parametrize("follows_text", ["neither", "a", "b"])
def test_the_shared_signal_is_no_wider_than_a_standard_normal_under_each_null(follows_text):
    rng, units, scores = np.random.default_rng(0), np.arange(400) // 2, []
    for _ in range(300):
        x, (a, b) = rng.normal(size=(200, 20))[units], rng.normal(size=(2, 200))[:, units]
        a, b = a + x[:, 0] * (follows_text == "a"), b + x[:, 0] * (follows_text == "b")
        scores.append(shared_signal(x, a, b, units)[0])
    assert abs(np.mean(scores)) < 0.2 and 0.7 < np.std(scores) < 1.1
    assert shared_signal(x, a + x[:, 0], b + x[:, 0], units)[0] > 4


def test_word_order_that_the_model_cannot_see_is_caught_by_the_balance_check():
    rng = np.random.default_rng(0)
    z = rng.random(ROWS) < 0.5
    frame = pl.DataFrame({"text": noise_texts(ROWS, rng)})
    frame = with_suffix(frame, z | ~z, np.where(z, "dog bites man today", "man bites dog today"))
    result = estimate(study(frame, z, rng), folds=2)
    assert result.estimate > 1.7 and result.estimates["aipw_full"] > 1.7
    assert codes(result) == ["unseen-imbalance"] and "bites" in result.doubts[0]


def test_a_placebo_outcome_fails_where_every_estimator_shares_a_blind_spot():
    frame, nothing = confounded(), np.zeros(ROWS)
    blind = (nothing + 1, nothing + 1, nothing + frame["t"].mean())
    result = estimate(frame, predictions=blind)
    assert result.estimates["tmle"] == pytest.approx(result.estimate, abs=result.se)
    assert "placebo-outcome-failed" in codes(result)

    balanced = estimate(frame, predictions=blind, weighting="balance")
    assert_near(balanced, -1)
    assert status(balanced, "placebo-outcome") == "passed"


def test_the_leak_check_holds_a_product_of_covariates_fixed_but_no_word(monkeypatch):
    """Left free, such a confounder can make a confounding word seem to follow the outcome."""
    rng, held = np.random.default_rng(0), []
    (a, b), has = rng.normal(size=(2, ROWS)), rng.random(ROWS) < 0.4
    t = rng.random(ROWS) < expit(a * b + has - 0.5)
    y = t + 1.5 * a * b + has + rng.normal(size=ROWS)
    frame = pl.DataFrame({"text": noise_texts(ROWS, rng), "t": t, "y": y, "a": a, "b": b})
    monkeypatch.setattr(leaks, "_follows_the_outcome", lambda _, __, own: held.append(own))
    estimate(with_suffix(frame, has, "golf"), covariate=["a", "b"], folds=2)
    without = Residualiser(held[0])
    assert without(a * b).var() < 0.05 and without(has * 1.0).var() > 0.9 * has.var()


def test_a_report_is_suspected_apart_from_the_confounder_that_it_goes_with():
    rng = np.random.default_rng(0)
    confounder = rng.random(2_000) < 0.3
    values = np.column_stack([confounder, confounder | (rng.random(2_000) < 0.2)]) * 1.0
    suspects = leaks._suspects([any_of(0), any_of(1)], values, values.sum(axis=1))
    assert [places for places, _ in suspects] == [[0, 1], [0], [1]]


def test_the_interval_carries_the_doubt_between_models():
    result = estimate(confounded(), model="bow")
    rows, treated = result.predictions(), pl.col("treatment")
    errors = pl.col("outcome") - pl.when(treated == 1).then("q1").otherwise("q0")
    gains = treated / treated.mean() * (pl.col("q1") - pl.col("q0") - result.estimate)
    influence = rows.select(gains + pl.col("weight") * errors).to_numpy()
    assert result.model_doubt > 0
    assert result.se == pytest.approx(
        np.hypot(np.linalg.norm(influence) / ROWS, result.model_doubt)
    )


@pytest.mark.parametrize("outcome", ["number", "stars", "yes-no"])
def test_words_that_report_the_outcome_are_doubted(outcome):
    rng = np.random.default_rng(0)
    t = rng.random(ROWS) < 0.5
    y = t + rng.normal(size=ROWS)
    y = {"number": y, "stars": np.clip(np.rint(y + 2), 1, 5), "yes-no": (y > 0.5) * 1}[outcome]
    tells = rng.random(ROWS) < np.where(y > y.mean(), 0.8, 0.03)
    frame = pl.DataFrame({"text": noise_texts(ROWS, rng), "t": t, "y": y})
    result = estimate(with_suffix(frame, tells, "hooray"), folds=2)
    assert codes(result)[0] == "outcome-in-text" and "“hooray”" in result.doubts[0]


@pytest.mark.parametrize("noise", ["normal", "exponential"])
def test_a_strong_confounder_is_not_taken_for_a_report_of_the_outcome(noise):
    frame = confounded()
    errors = getattr(np.random.default_rng(0), noise)(size=ROWS)
    result = estimate(frame.with_columns(y=pl.col("t") + 4 * pl.col("z") + errors), folds=2)
    assert result.trusted and status(result, "leak") == "passed"


def test_outcomes_that_go_missing_with_the_text_are_corrected_and_doubted():
    """The effect is 4 in texts about music, whose outcomes are mostly lost, and else 0."""
    rng = np.random.default_rng(0)
    music, t = rng.random((2, ROWS)) < 0.5
    frame = pl.DataFrame(
        {"text": noise_texts(ROWS, rng), "t": t, "y": 4 * t * music + rng.normal(size=ROWS)}
    )
    frame, luck = with_suffix(frame, music, "violin"), rng.random(ROWS)
    by_text, by_chance = (
        estimate(frame.with_columns(pl.when(pl.Series(luck > lost)).then("y")), folds=2)
        for lost in (0.7 * music, 0.35)
    )
    assert by_text.unadjusted < 1.2 and by_text.missing_outcomes["corrected"]
    assert_near(by_text, 2)
    assert not by_text.trusted and "outcomes-missing" in codes(by_text)
    assert by_chance.trusted and not by_chance.missing_outcomes["corrected"]
