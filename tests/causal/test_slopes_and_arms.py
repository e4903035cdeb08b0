"""Doses, several arms and several treatments: against known effects, DoubleML and pyfixest."""

import numpy as np
import polars as pl
import pytest
from helpers import codes
from made_up_effects import ROWS, assert_near, confounded, estimate
from sklearn.linear_model import LinearRegression, LogisticRegression

import tellword
from tellword import TellwordError


@pytest.fixture(scope="module")
def frame():
    """Texts about sport get more of every treatment, and score 3 higher."""
    base, rng = confounded(), np.random.default_rng(1)
    z, x = base["z"].to_numpy(), rng.normal(size=ROWS)
    dose = 1.5 * z + rng.normal(size=ROWS)
    arm = np.argmax(np.outer(z, [0, 1.2, 0.6]) + rng.gumbel(size=(ROWS, 3)), axis=1)
    rest, t = 3 * z + rng.normal(size=ROWS), base["t"].to_numpy()
    return base.with_columns(
        x=x,
        dose=dose,
        code=arm,
        arm=np.array(["control", "mild", "strong"])[arm],
        block=np.arange(ROWS) // 5,
        w=rng.uniform(0.5, 2, ROWS),
        y_dose=0.5 * dose + rest,
        y_bent=(dose - 0.6) ** 2 + rest,
        y_arm=np.array([0, 1, -0.5])[arm] + rest,
        y_both=0.5 * dose - t + rest,
    )


def test_a_slope_is_recovered_from_under_text_confounding(frame):
    result = estimate(frame, outcome="y_dose", treatment="dose", placebo=True, by="t", folds=3)
    assert_near(result, 0.5)
    assert result.estimand == "slope" and result.trusted and result.unadjusted > 1
    assert_near(result.placebo, 0)
    assert result.subgroups["p"] > 0.01
    bands = result.curves["dose"]["bins"]
    assert sum(band["rows"] for band in bands) == ROWS
    assert sum(b["interval"][0] < b["line"] < b["interval"][1] for b in bands) >= len(bands) - 1


def test_balancing_removes_most_of_what_a_model_misses_of_many_weak_words():
    """Each of 30 words adds to the dose and to the outcome, and the dose does nothing."""
    rng, words = np.random.default_rng(0), np.array([f"word{n}x" for n in range(150)])
    has = rng.random((ROWS, len(words))) < 0.06
    z = has[:, :30].sum(axis=1)
    dose, y = 0.5 * z + rng.normal(size=(2, ROWS))
    data = pl.DataFrame(
        {"text": [" ".join(["the", *words[row]]) for row in has], "t": dose, "y": y}
    )
    result = estimate(data, folds=2)
    rows = result.predictions()
    u, v = y - rows["expected_outcome"].to_numpy(), dose - rows["expected_treatment"].to_numpy()
    assert abs(result.estimate) < min(2 * result.se, 0.6 * (u @ v) / (v @ v))
    assert (rows["weight"] * y).mean() == pytest.approx(result.estimate)


def test_a_bend_withholds_trust_from_the_slope(frame):
    result = estimate(frame, outcome="y_bent", treatment="dose", text=None, covariate="z")
    assert not result.trusted and "line-does-not-fit" in codes(result)
    first, *middle, last = (band["outcome"] for band in result.curves["dose"]["bins"])
    assert min(first, last) > max(middle)


@pytest.mark.parametrize(("curve", "is_trusted"), [(0.5, False), (0.05, True)])
def test_a_slope_that_a_few_large_doses_set_is_not_trusted(curve, is_trusted):
    """For an exponential dose d and the outcome d + c d², the line has the slope 1 + 4c, and the
    mean slope over the rows is 1 + 2c. Without the d, the line's is twice the mean for any c."""
    rng = np.random.default_rng(0)
    dose = rng.exponential(size=5_000)
    y = dose * is_trusted + curve * dose**2 + rng.normal(size=5_000)
    result = estimate(pl.DataFrame({"t": dose, "y": y}), text=None)
    assert result.curves["t"]["p"] < 0.001 and result.trusted == is_trusted


def test_each_arm_is_its_two_armed_effect_with_a_wider_interval(frame):
    result = estimate(frame, outcome="y_arm", treatment="arm", folds=3)
    mild, strong = result.contrasts
    assert_near(mild, 1)
    assert_near(strong, -0.5)
    alone = estimate(
        frame, outcome="y_arm", treatment="arm", treated="mild", control="control", folds=3
    )
    assert (mild["level"], mild["estimate"], mild["se"]) == ("mild", alone.estimate, alone.se)
    # Between an ordinary interval and Bonferroni's for two.
    assert 2.1 < (mild["interval"][1] - mild["estimate"]) / mild["se"] < 2.25
    assert result.trusted and result.to_dict()["estimate"] is None


def test_the_ate_of_each_arm_is_over_all_the_rows(frame):
    z, arm = frame["z"].to_numpy(), frame["code"].to_numpy()
    varied = frame.with_columns(y=pl.col("y_arm") + 4 * z * (arm == 1))
    mild, _ = estimate(varied, treatment="arm", text=None, covariate="z", estimand="ate").contrasts
    assert_near(mild, 1 + 4 * z.mean())


def test_several_treatments_are_each_given_the_others(frame):
    dose, t = estimate(frame, outcome="y_both", treatment=["dose", "t"], folds=2).contrasts
    assert (dose["level"], t["level"]) == (None, "1")
    assert_near(dose, 0.5)
    assert_near(t, -1)


def doubleml_data(frame, outcome, treatments):
    doubleml = pytest.importorskip("doubleml")
    data = doubleml.DoubleMLData(frame.to_pandas(), outcome, treatments, x_cols=["z", "x"])
    folds = np.arange(ROWS) % 4
    splits = [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(4)]
    return doubleml, data, folds, splits


@pytest.mark.parametrize("treatments", [["dose"], ["dose", "t"]])
def test_slopes_are_doublemls_with_the_same_folds_or_predictions(frame, treatments):
    doubleml, data, folds, splits = doubleml_data(frame, "y_both", treatments)
    learners = (LinearRegression(), LinearRegression())
    peer = doubleml.DoubleMLPLR(data, *learners, draw_sample_splitting=False)
    peer.set_sample_splitting(splits).fit()
    own = tuple(peer.predictions[name][:, 0] for name in ("ml_l", "ml_m"))
    for options in ({"learners": learners}, {"predictions": own}):
        result = tellword.effect(
            frame,
            outcome="y_both",
            treatment=treatments,
            covariate=["z", "x"],
            folds=folds,
            **options,
        )
        found = result.tidy()
        assert found["estimate"].to_list() == pytest.approx(peer.coef, abs=1e-6)
        assert found["se"].to_list() == pytest.approx(peer.se, abs=1e-6)


def test_contrasts_are_doublemls_with_the_same_predictions(frame):
    doubleml, data, _, splits = doubleml_data(frame, "y_arm", "code")
    learners = (LinearRegression(), LogisticRegression())
    peer = doubleml.DoubleMLAPOS(data, *learners, [0, 1, 2], draw_sample_splitting=False)
    peer.set_sample_splitting(splits).fit()
    own = tuple(
        np.column_stack([model.predictions[name].ravel() for model in peer.modellist])
        for name in ("ml_g_d_lvl1", "ml_m")
    )
    found = tellword.effect(
        frame, outcome="y_arm", treatment="code", estimand="ate", predictions=own
    ).tidy()
    expected = peer.causal_contrast(0)
    assert found["estimate"].to_list() == pytest.approx(expected.thetas, abs=1e-6)
    assert found["se"].to_list() == pytest.approx(expected.ses, abs=1e-6)


@pytest.mark.parametrize(
    ("options", "levels", "note"),
    [
        ({"treatment": "code"}, ["1", "2"], "--estimand slope"),
        ({"treatment": "code", "estimand": "slope"}, None, None),
        ({"treatment": "code", "control": 2}, ["0", "1"], None),
        ({"treatment": "six"}, None, "--categorical six"),
        ({"treatment": "six", "categorical": "six"}, list("12345"), "--control"),
        ({"treatment": "with_unknown"}, ["mild", "strong"], "'unknown' in 30 rows as missing"),
        ({"treatment": "with_none"}, ["mild", "strong"], "'None' as the control"),
    ],
)
def test_a_column_that_could_be_either_says_how_it_was_read(frame, options, levels, note):
    data = frame.with_columns(
        six=pl.int_range(ROWS) % 6,
        with_none=pl.col("arm").replace("control", "None"),
        with_unknown=pl.when(pl.int_range(ROWS) < 30).then(pl.lit("unknown")).otherwise("arm"),
    )
    result = tellword.effect(data, outcome="y_arm", **options)
    assert (result.contrasts and [each["level"] for each in result.contrasts]) == levels
    said = " ".join(each.message for each in result.warnings if each.code == "treatment-read")
    assert note in said if note else not said


@pytest.mark.parametrize(
    ("column", "options", "message"),
    [
        (
            pl.when(pl.int_range(ROWS) < 7).then(pl.lit("rare")).otherwise("arm"),
            {},
            "'rare' has 7, ",
        ),
        (pl.col("block") % 3, {"within": "block"}, "constant within 300 of the 300 blocks"),
        (pl.col("block") % 2, {"within": "block"}, "constant within 300 of the 300 blocks"),
        (pl.col("block") / 7, {"within": "block"}, "leaves 0 of 1,500 rows"),
        (pl.col("dose") * (pl.int_range(ROWS) < 12), {}, "Of 1,500 rows, 12 in 12 groups"),
        (pl.col("dose") * 2, {"treatment": ["dose", "given"]}, "follows from the other treatments"),
        (pl.col("text"), {}, "at most 100 arms"),
        (pl.col("dose"), {"estimand": "att"}, "--estimand can be slope"),
        (pl.col("dose"), {"weighting": "balance"}, "--weighting cannot be used with a dose"),
        (pl.col("dose"), {"top": 3}, "nothing is searched for"),
        (pl.col("dose"), {"predictions": (np.zeros(ROWS),) * 3}, "takes two arrays"),
        (pl.col("arm"), {"role": "mediator"}, "mediator needs a treatment with two arms"),
    ],
)
def test_what_cannot_be_answered_is_refused_before_fitting(
    frame, monkeypatch, column, options, message
):
    monkeypatch.setattr(
        "tellword.causal.models.stack.Stack._predict", lambda *_: pytest.fail("A model was fitted.")
    )
    with pytest.raises(TellwordError, match=message):
        estimate(frame.with_columns(given=column), **{"treatment": "given"} | options)
