"""The models that read the text, and cross-fitting."""

import pickle

import numpy as np
import polars as pl
import pytest
from made_up_effects import ROWS, assert_near, confounded, estimate
from scipy import sparse
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression

import tellword
from tellword import TellwordError
from tellword.causal.models import CORE_MODELS, make_model


@pytest.fixture(scope="module")
def frame():
    return confounded()


@pytest.mark.parametrize("model", [name for name in CORE_MODELS if name != "none"])
def test_each_model_finds_a_negative_effect_hidden_by_the_text(frame, model):
    result = estimate(frame, model=model)
    assert result.unadjusted > 0.1
    assert_near(result, -1)
    assert pickle.loads(pickle.dumps(make_model(model))).name == model


def test_swapping_arms_and_rescaling_the_whole_pipeline(frame):
    plain = estimate(frame, estimand="ate")
    swapped = estimate(frame, estimand="ate", treated=0)
    scaled = estimate(frame.with_columns(y=pl.col("y") * 1000 + 5), estimand="ate")
    assert (-swapped.estimate, swapped.se) == pytest.approx((plain.estimate, plain.se), rel=1e-3)
    assert (scaled.estimate / 1000, scaled.se / 1000) == pytest.approx(
        (plain.estimate, plain.se), rel=1e-3
    )


def test_no_row_is_predicted_by_a_model_that_saw_it_or_its_group(frame):
    frame = frame.with_columns(g=pl.int_range(ROWS) // 3)
    before = estimate(frame, group="g").predictions()
    held = before["fold"] == 0
    assert before.with_columns(frame["g"]).n_unique(["g", "fold"]) == ROWS // 3
    changed = frame.with_columns(
        y=pl.when(held).then(pl.col("y") + 99).otherwise("y"),
        t=pl.when(held).then(1 - pl.col("t")).otherwise("t"),
    )
    after = estimate(changed, group="g", folds=before["fold"].to_numpy()).predictions()
    assert after.filter(held)["q0", "q1", "g"].equals(before.filter(held)["q0", "q1", "g"])


def test_own_embeddings_learners_and_model(frame):
    class Told:
        name = "told"

        def fit_predict(self, fold):
            z = frame["z"].to_numpy()
            means = [
                [fold.y[(fold.t == t) & (z[fold.train] == k)].mean() for k in (0, 1)]
                for t in (0, 1)
            ]
            return tellword.Predictions(*np.array([*means, [0.25, 0.7]])[:, z[fold.test]])

    learners = (
        RandomForestRegressor(20, min_samples_leaf=20, random_state=0),
        LogisticRegression(),
    )
    vectors = frame.select("z").to_numpy()
    for options in (
        {"embeddings": vectors},
        {"embeddings": sparse.csr_array(vectors)},
        {"embeddings": vectors, "learners": learners},
        {"model": Told()},
    ):
        assert_near(estimate(frame, text=None, **options), -1)
    assert_near(estimate(frame, weighting="outcome"), -1)


def test_covariates_of_both_kinds_and_missing_values():
    rng = np.random.default_rng(0)
    x, kind = rng.normal(size=3000), rng.choice(["u", "v", "w"], 3000)
    t = rng.random(3000) < 0.2 + 0.3 * (np.abs(x) > 1) + 0.3 * (kind == "v")
    y = rng.random(3000) < 0.1 + 0.2 * t + 0.3 * (np.abs(x) > 1) + 0.3 * (kind == "v")
    frame = pl.DataFrame({"x": x, "kind": kind, "t": np.where(t, "Yes", "no"), "y": y})
    frame[0, "x"], frame[1, "t"], frame[2, "y"] = None, "", None
    result = estimate(frame, text=None, covariate=["x", "kind"])
    assert_near(result, 0.2)
    assert result.unadjusted > 0.33 and result.levels == {"control": "no", "treated": "Yes"}
    assert result.rows["dropped"] == {
        "missing treatment": 1,
        "missing outcome": 1,
        "missing covariate": 1,
    }


def test_folds_that_split_a_group_are_refused(frame):
    grouped, rows = frame.with_columns(g=pl.int_range(ROWS) // 3), np.arange(ROWS)
    with pytest.raises(TellwordError, match="Your folds split a group of 'g'"):
        estimate(grouped, text=None, group="g", folds=rows % 2)
    assert estimate(grouped, text=None, group="g", folds=rows // 3 % 2).settings["folds"] == 2


def test_repeats_add_the_spread_between_splits(frame):
    """Seed 0 with three repeats uses the splits of seeds 0, 1 and 2 (Chernozhukov et al. 2018)."""
    options = {"data": frame[:200], "outcome": "y", "treatment": "t", "text": "text", "folds": 2}
    singles = [tellword.effect(**options, seed=seed) for seed in range(3)]
    values, errors = np.array([(single.estimate, single.se) for single in singles]).T
    expected = np.sqrt(np.median(errors**2 + (values - np.median(values)) ** 2))
    pooled = tellword.effect(**options, repeats=3)
    assert (pooled.estimate, pooled.se) == pytest.approx((np.median(values), expected))
    assert np.ptp(values) > 0


def test_text_and_embeddings_are_both_adjusted_for(frame):
    """One confounder is only in the text, and the other only in the embeddings."""
    rng = np.random.default_rng(1)
    u = rng.random(ROWS) < 0.5
    t = rng.random(ROWS) < 0.15 + 0.35 * u + 0.35 * frame["z"].to_numpy()
    frame = frame.with_columns(t=t, y=3 * u + 3 * frame["z"].to_numpy() + rng.normal(size=ROWS))
    assert_near(estimate(frame, embeddings=u[:, None]), 0)
    assert abs(estimate(frame, embeddings=u[:, None], model="bow").estimate) < 0.7
    assert estimate(frame, embeddings=u[:, None], text=None).estimate > 0.7
