"""`--within`: its clusters, its predictions and its checks."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from helpers import codes, noise_texts, with_suffix
from made_up_effects import SPORTS, assert_near, estimate

from tellword.causal import blocks


def blocked(count, size, seed=0):
    """The effect varies by block around 1, and a block's level drives treatment and outcome."""
    rng, rows = np.random.default_rng(seed), count * size
    block = np.arange(rows) // size
    level, gain = rng.normal(size=(2, count))[:, block]
    t = (rng.random(rows) < 0.5 + 0.2 * np.tanh(level)) * 1.0
    y = t * (1 + gain) + 3 * level + rng.normal(size=rows)
    return pl.DataFrame({"text": noise_texts(rows, rng), "block": block, "t": t, "y": y})


def pairs(seed=0, count=600):
    rng = np.random.default_rng(seed)
    first = rng.random(count) < 0.5
    t = np.column_stack([first, ~first]).ravel() * 1.0
    return blocked(count, 2, seed).with_columns(t=t, y=rng.normal(size=2 * count))


def fixed_effects(frame, *clusters):
    centred = frame.select(pl.col("y", "t") - pl.col("y", "t").mean().over("block"))
    groups = frame.select(clusters).to_numpy().squeeze()
    fit = sm.OLS(*(column.to_numpy() for column in centred))
    return fit.fit(cov_type="cluster", cov_kwds={"groups": groups})


def test_groups_inside_the_blocks_leave_the_blocks_as_clusters():
    frame = blocked(60, 30).with_row_index("row")
    alone, both = (estimate(frame, text=None, within="block", group=g) for g in (None, "row"))
    assert (both.estimate, both.se) == (alone.estimate, alone.se)
    assert both.se == pytest.approx(fixed_effects(frame, "block").bse[0], rel=0.05)
    assert both.settings["clustered_by"] == ["block"] and both.settings["group"] == "row"


def test_small_blocks_that_cross_groups_are_clustered_both_ways():
    frame, rng = blocked(300, 6), np.random.default_rng(1)
    author = rng.integers(40, size=len(frame))
    frame = frame.with_columns(
        author=author, y=pl.col("y") + pl.col("t") * rng.normal(size=40)[author]
    )
    result = estimate(frame, text=None, within="block", group="author")
    used = frame[result.predictions()["row"]]
    reference = fixed_effects(used, "block", "author")
    assert result.estimate == pytest.approx(reference.params[0])
    assert result.se == pytest.approx(reference.bse[0], rel=0.05)
    assert result.se > 1.3 * fixed_effects(used, "block").bse[0]
    assert "folds-by-block-only" in codes(result) and "“block” and “author”" in result.methods()


@pytest.mark.parametrize("frame", [pairs(), blocked(10, 100)], ids=["pairs", "large"])
def test_no_prediction_uses_a_held_out_outcome(frame):
    before = estimate(frame, within="block", folds=2).predictions()
    held = before["fold"] == 0
    changed = frame.with_columns(y=pl.when(held).then(pl.col("y") + 99).otherwise("y"))
    after = estimate(changed, within="block", folds=before["fold"].to_numpy()).predictions()
    assert after.filter(held)["q0", "q1"].equals(before.filter(held)["q0", "q1"])


def test_words_are_compared_within_blocks():
    """Sport confounds within the pairs. Music marks whole pairs with a high level, and does not."""
    frame, rng = pairs(), np.random.default_rng(2)
    t = frame["t"].to_numpy()
    sport, music = rng.random(len(t)) < 0.2 + 0.4 * t, np.repeat(rng.random(len(t) // 2) < 0.4, 2)
    frame = with_suffix(with_suffix(frame, sport, rng.choice(SPORTS, len(t))), music, "violin")
    result = estimate(frame.with_columns(y=pl.col("y") + t + 3 * sport + 9 * music), within="block")
    assert_near(result, 1)
    rows = result.predictions()
    assert np.polyfit(sport, rows["q0"], 1)[0] == pytest.approx(3, abs=0.3)
    assert rows["g"].to_numpy().reshape(-1, 2).sum(axis=1) == pytest.approx(1)
    assert rows["g"].filter(sport).mean() > 0.65
    found = result.confounders[0]
    assert found["words"][0] in SPORTS and found["outcome_gap"] == pytest.approx(3, abs=0.8)
    assert (
        result.trusted
        and {"name": "placebo-outcome", "status": "passed", "reason": None} in result.checks
    )
    assert result.estimates["aipw_full"] == pytest.approx(1, abs=0.25)


def test_the_propensity_is_a_logistic_regression_with_an_intercept_for_each_block():
    rng = np.random.default_rng(0)
    block, score = np.arange(4_000) % 5, rng.normal(size=4_000)
    t = (rng.random(4_000) < 1 / (1 + np.exp(1 - block / 2 - score / 2))) * 1.0
    expected = sm.Logit(t, np.column_stack([np.eye(5)[block], score])).fit(disp=0).predict()
    assert blocks.propensity(block, t, 1 / (1 + np.exp(-score))) == pytest.approx(
        expected, abs=1e-3
    )
