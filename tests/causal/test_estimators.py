"""The estimators against DoubleML and statsmodels, and their symmetries."""

import doubleml
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from doubleml.utils import DMLDummyClassifier, DMLDummyRegressor
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

import tellword
from tellword import estimators


def world(seed, rows=500):
    """Predictions are right but for some noise. The effect is 1 + x."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1.5, 1.5, rows)
    t = (rng.random(rows) < special.expit(x)) * 1.0
    y = x + t * (1 + x) + rng.normal(size=rows)
    q0, q1, g = (value + rng.normal(0, 0.1, rows) for value in (x, 1 + 2 * x, x))
    return x, (y, t, q0, q1, special.expit(g))


@pytest.mark.parametrize(("estimand", "score"), [("att", "ATTE"), ("ate", "ATE")])
def test_aipw_matches_doubleml(estimand, score):
    x, (y, t, q0, q1, g) = world(0)
    frame, folds = pd.DataFrame({"x": x, "y": y, "t": t}), np.arange(len(x)) % 5
    reference = doubleml.DoubleMLIRM(
        doubleml.DoubleMLData(frame, "y", "t"),
        DMLDummyRegressor(),
        DMLDummyClassifier(),
        score=score,
    )
    reference.set_sample_splitting(
        [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(5)]
    )
    reference.fit(
        external_predictions={"t": {"ml_g0": q0[:, None], "ml_g1": q1[:, None], "ml_m": g[:, None]}}
    )
    reference.sensitivity_analysis()
    ours = tellword.effect(
        frame, outcome="y", treatment="t", estimand=estimand, folds=folds, predictions=(q0, q1, g)
    )
    assert ours.estimate == pytest.approx(reference.coef[0], abs=1e-6)
    assert ours.se == pytest.approx(reference.se[0], abs=1e-6)
    assert ours.interval == pytest.approx(reference.confint().to_numpy()[0], abs=1e-6)
    assert ours.robustness_value == pytest.approx(reference.sensitivity_params["rv"][0], abs=1e-6)
    assert estimators.robustness_value(y, t, q0, q1, g, estimand) == pytest.approx(
        ours.robustness_value
    )


@pytest.mark.parametrize("estimand", ["att", "ate"])
def test_the_interval_reaches_zero_where_the_jackknife_says(estimand):
    _, arrays = world(0)
    frame = pd.DataFrame({"y": arrays[0], "t": arrays[1]})
    result = tellword.effect(
        frame, outcome="y", treatment="t", estimand=estimand, predictions=arrays[2:]
    )
    strength = result.sensitivity["interval_reaches_zero"]

    def bound(parts):
        bias = estimators.bias_scale(*parts, estimand).value * strength / np.sqrt(1 - strength)
        return estimators.aipw(*parts, estimand).value - bias

    without = [bound([np.delete(values, row) for values in arrays]) for row in range(500)]
    assert bound(arrays) == pytest.approx(1.96 * np.sqrt(499 * np.var(without)), rel=0.02)


def test_unadjusted_matches_weighted_clustered_least_squares():
    _, (y, t, *_) = world(0)
    rng = np.random.default_rng(1)
    w, groups = rng.uniform(0.2, 3, 500), rng.integers(60, size=500)
    fit = sm.WLS(y, sm.add_constant(t), w).fit(
        cov_type="cluster", cov_kwds={"groups": groups, "use_correction": False}
    )
    ours = estimators.unadjusted(y, t, w)
    assert (ours.value, ours.se(groups)) == pytest.approx((fit.params[1], fit.bse[1]))


@pytest.mark.parametrize("estimand", ["att", "ate"])
def test_tmle_matches_a_logistic_fluctuation_by_statsmodels(estimand):
    _, (y, t, q0, q1, g) = world(0)
    logits = [special.logit((q - y.min()) / np.ptp(y)) for q in (q0, q1)]
    clever = [-1 / (1 - g), 1 / g] if estimand == "ate" else [-g / (1 - g), np.ones(500)]
    offset, alpha = (np.where(t == 1, pair[1], pair[0]) for pair in (logits, clever))
    (epsilon,) = (
        sm.GLM((y - y.min()) / np.ptp(y), alpha, sm.families.Binomial(), offset=offset).fit().params
    )
    low, high = (
        special.expit(q + epsilon * h) * np.ptp(y) for q, h in zip(logits, clever, strict=True)
    )
    expected = (high - low)[(t == 1) | (estimand == "ate")].mean()
    assert estimators.tmle(y, t, q0, q1, g, estimand).value == pytest.approx(expected, abs=1e-7)


def test_each_estimator_finds_the_true_att_and_aipw_survives_one_wrong_model():
    x, (y, t, q0, q1, g) = world(0, 200_000)
    truth, nothing = 1 + x[t == 1].mean(), np.zeros(len(x))
    found = [
        estimators.q_only(t, q0, q1),
        estimators.plugin(t, q0, q1, g),
        estimators.aipw(y, t, nothing, nothing, special.expit(x)).value,
        estimators.aipw(y, t, q0, q1, nothing + 0.3).value,
    ]
    assert found == pytest.approx([truth] * 4, abs=0.02)
    assert estimators.unadjusted(y, t).value > truth + 0.5


@pytest.mark.parametrize("estimator", [estimators.aipw, estimators.tmle])
@given(st.integers(0, 999), st.floats(0.01, 100), st.floats(-100, 100))
def test_swapping_arms_flips_the_ate_and_rescaling_rescales(estimator, seed, scale, shift):
    _, (y, t, q0, q1, g) = world(seed, 100)
    plain = estimator(y, t, q0, q1, g, "ate")
    assert estimator(y, 1 - t, q1, q0, 1 - g, "ate").value == pytest.approx(-plain.value)
    moved = estimator(y * scale + shift, t, q0 * scale + shift, q1 * scale + shift, g, "ate")
    assert (moved.value, moved.se()) == pytest.approx((scale * plain.value, scale * plain.se()))


@pytest.mark.parametrize("estimator", [estimators.aipw, estimators.tmle])
@given(st.integers(0, 999), st.sampled_from(["att", "ate"]))
def test_a_weight_of_two_is_a_row_twice(estimator, seed, estimand):
    _, arrays = world(seed, 100)
    w = np.random.default_rng(seed).integers(1, 4, 100)
    repeated = estimator(*(np.repeat(values, w) for values in arrays), estimand)
    assert estimator(*arrays, estimand, w * 1.0).value == pytest.approx(repeated.value)
