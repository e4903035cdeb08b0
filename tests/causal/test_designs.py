"""Clusters, blocks, weights, subgroups and the roles of the text."""

import numpy as np
import polars as pl
import pytest
import statsmodels.formula.api as smf
from helpers import noise_texts, with_suffix
from made_up_effects import ROWS, assert_near, confounded, estimate

from tellword.causal.models import make_model


@pytest.fixture(scope="module")
def frame():
    return confounded()


def test_copied_rows_do_not_narrow_the_interval(frame):
    once, thrice = (
        estimate(f, text=None, covariate="z", group="g")
        for f in (frame.with_row_index("g"), pl.concat([frame.with_row_index("g")] * 3))
    )
    assert thrice.se == pytest.approx(once.se, rel=0.05)


def test_text_as_mediator():
    """Treatment adds 1 directly, and raises by 0.45 the chance of a topic that is worth 3."""
    rng = np.random.default_rng(0)
    t = rng.random(3000) < 0.5
    topic = rng.random(3000) < 0.25 + 0.45 * t
    frame = pl.DataFrame(
        {"text": noise_texts(3000, rng), "t": t, "y": t + 3 * topic + rng.normal(size=3000)}
    )
    result = estimate(with_suffix(frame, topic, "tennis"), role="mediator")
    assert result.estimand == "nde"
    assert_near(result, 1)
    assert_near(result.indirect, 1.35)


def test_words_as_treatment_do_not_leak(frame):
    class Spy:
        name = "spy"

        def fit_predict(self, fold):
            assert fold.inputs.joined == frame["text"].to_list()
            return make_model("default").fit_predict(fold)

    worded = with_suffix(frame, frame["t"] == 1, np.resize(["Kindly", "warm regards", "PLZ"], ROWS))
    result = estimate(
        worded, treatment=None, treatment_words="kindly,plz,warm regards", model=Spy()
    )
    assert result.trusted and result.settings["role"] == "treatment"
    assert_near(result, -1)


def test_within_blocks_is_a_fixed_effects_regression(frame):
    rng = np.random.default_rng(1)
    block = rng.integers(250, size=ROWS)
    level = rng.normal(size=250)[block]
    t = rng.random(ROWS) < 1 / (1 + np.exp(-level - frame["z"].to_numpy()))
    frame = frame.with_columns(
        block=block, t=t * 1, y=t + 3 * level + 2 * frame["z"].to_numpy() + rng.normal(size=ROWS)
    )
    plain = estimate(frame, text=None, within="block")
    assert plain.estimate == pytest.approx(
        smf.ols("y ~ t + C(block)", frame.to_pandas()).fit().params["t"], abs=1e-6
    )
    assert plain.rows["dropped"]["block with one arm"] > 0 and plain.estimate > 1.25
    for options in ({}, {"block_weights": "rows"}, {"estimand": "ate"}):
        assert_near(estimate(frame, within="block", **options), 1)


@pytest.mark.parametrize("weighting", [None, "balance"])
def test_sampling_weights_and_subgroups(frame, weighting):
    heavy = np.arange(ROWS) % 2
    frame = frame.with_columns(
        w=1 + 8 * heavy, heavy=heavy, y=frame["y"] + frame["t"] * pl.Series(1 + 3 * heavy)
    )
    assert_near(estimate(frame, weight="w", weighting=weighting), 0.9 * 3)
    groups = estimate(frame, by="heavy").subgroups
    for group, truth in zip(groups["groups"], (0, 3), strict=True):
        assert_near(group, truth)
    assert groups["p"] < 1e-6 < 0.01 < estimate(confounded(), by="z").subgroups["p"]
