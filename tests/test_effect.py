"""`effect`, `validate` and `confirm` on simulations whose truth is set here."""

import pickle
import xml.etree.ElementTree as ET

import numpy as np
import polars as pl
import pytest
import statsmodels.formula.api as smf
from helpers import codes, coin_frame, noise_texts, with_suffix
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression

import tellword
from tellword import TellwordError
from tellword.causal.models import CORE_MODELS, make_model

ROWS = 1_500
SPORTS = ["tennis", "golf", "hockey", "soccer"]


def confounded(seed=0, effect=-1.0):
    """Texts about sport are treated more often, and score 3 higher."""
    rng = np.random.default_rng(seed)
    z = rng.random(ROWS) < 0.4
    t = rng.random(ROWS) < np.where(z, 0.7, 0.25)
    frame = pl.DataFrame(
        {
            "text": noise_texts(ROWS, rng),
            "t": t * 1,
            "z": z * 1,
            "y": effect * t + 3 * z + rng.normal(size=ROWS),
        }
    )
    return with_suffix(frame, z, rng.choice(SPORTS, ROWS))


@pytest.fixture(scope="module")
def frame():
    return confounded()


def estimate(frame, **options):
    return tellword.effect(frame, **{"outcome": "y", "treatment": "t", "text": "text"} | options)


def assert_near(entry, truth):
    """Within three standard errors, which are small enough for that to mean something."""
    entry = entry if isinstance(entry, dict) else vars(entry)
    assert abs(entry["estimate"] - truth) < 3 * entry["se"] < 0.6


@pytest.mark.parametrize("model", [name for name in CORE_MODELS if name != "none"])
def test_each_model_finds_a_negative_effect_hidden_by_the_text(frame, model):
    result = estimate(frame, model=model)
    assert result.unadjusted > 0.1
    assert_near(result, -1)
    assert pickle.loads(pickle.dumps(make_model(model))).name == model


def test_the_confounding_concept_is_named_and_balanced(frame):
    result = estimate(frame, placebo=True, repeats=2)
    first = result.confounders[0]
    assert result.trusted and set(first["words"]) >= set(SPORTS[:3])
    assert first["before"] > 0.5 and abs(first["after"]) < 0.05
    assert_near(result.placebo, 0)
    assert 0 < result.sensitivity["interval_reaches_zero"] < result.robustness_value < 1
    assert "lowers" in str(result).splitlines()[0]


def test_intervals_cover_a_confounder_in_a_few_words_and_in_many():
    """At true coverage of 95%, under 16 of 20 has a chance of 0.3%."""
    result = tellword.validate(
        coin_frame(ROWS, 0), "text", scenario=["few-words-varying", "many-words"], draws=20
    )
    for entry in result.results:
        if entry["estimator"] == "aipw":
            assert entry["coverage"] >= 0.8
        elif entry["estimator"] == "unadjusted":
            assert entry["coverage"] <= 0.2
    assert "2 of 2" in str(result)


def test_every_scenario_is_confounded_and_its_oracle_right(frame):
    experiment = (
        frame.sort("z")
        .with_columns(t=pl.int_range(ROWS) % 2)
        .with_columns(y=pl.col("t") + 3 * pl.col("z"))
    )
    runs = [
        tellword.validate(frame, "text", model="none", draws=12),
        tellword.validate(
            experiment,
            "text",
            treatment="t",
            outcome="y",
            confounder="z",
            scenario="rejection",
            model="none",
            draws=12,
        ),
    ]
    results = [entry for run in runs for entry in run.results]
    assert len({entry["scenario"] for entry in results}) == 8
    for entry in results:
        is_biased = abs(entry["bias"]) > 4 * entry["bias_se"] + 0.005
        assert is_biased == (entry["model"] != "oracle"), entry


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
        y=pl.when(held).then(99.0).otherwise("y"),
        t=pl.when(held).then(1 - pl.col("t")).otherwise("t"),
    )
    after = estimate(changed, group="g", folds=before["fold"].to_numpy()).predictions()
    assert after.filter(held)["q0", "q1", "g"].equals(before.filter(held)["q0", "q1", "g"])


def test_copied_rows_do_not_narrow_the_interval(frame):
    once, thrice = (
        estimate(f, text=None, covariate="z", group="g")
        for f in (frame.with_row_index("g"), pl.concat([frame.with_row_index("g")] * 3))
    )
    assert thrice.se == pytest.approx(once.se, rel=0.05)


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


def test_spellings_of_a_treatment_give_one_estimate(frame):
    found = {
        estimate(
            frame.with_columns(pl.col("t").replace_strict({0: no, 1: yes})),
            text=None,
            covariate="z",
            **options,
        ).estimate
        for no, yes, options in [
            (0, 1, {}),
            (False, True, {}),
            ("no", "YES", {}),
            ("None", "drug", {"treated": "drug"}),
        ]
    }
    assert len(found) == 1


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


def test_text_that_gives_the_treatment_away_withholds_trust(frame):
    result = estimate(with_suffix(frame, frame["t"] == 1, "zebra"))
    assert not result.trusted and result.giveaways[0] == "zebra"
    assert str(result).startswith(
        "Do not rely on this estimate. The text all but determines the treatment ('zebra'"
    )


def test_trimming_says_whom_it_dropped(frame):
    rows = (frame["t"] == 1).to_numpy() & (np.arange(ROWS) < 100)
    g = np.where(rows, 0.999, np.where(frame["z"], 0.7, 0.25))
    result = estimate(frame, text=None, predictions=(3 * frame["z"], 3 * frame["z"] - 1, g))
    assert result.overlap["trimmed_rows"] == np.flatnonzero(rows).tolist() and "trimmed" in codes(
        result
    )


def test_estimators_that_disagree_withhold_trust(frame):
    nothing, g = np.zeros(ROWS), np.where(frame["z"], 0.7, 0.25)
    result = estimate(frame, text=None, predictions=(nothing, nothing, g), weighting="outcome")
    assert not result.trusted and codes(result)[0] == "estimators-disagree"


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


def test_a_labelled_property_is_not_trusted_when_the_text_changes_the_answer(frame):
    assert codes(estimate(frame, role="treatment"))[0] == "property-in-text"
    named = estimate(frame, role="treatment", covariate="z")
    assert named.trusted and named.settings["model"] == "none" and named.alternative["reads_text"]
    dims = [entry["dim"] for entry in named.confounders]
    assert_near(estimate(frame, role="treatment", concept=dims), -1)


def test_confirm_separates_a_cause_from_its_companion():
    frame, rng = coin_frame(4000, 0), np.random.default_rng(1)
    cause = rng.random(4000) < 0.3
    frame = with_suffix(
        with_suffix(frame, cause, "zebra"), rng.random(4000) < 0.1 + 0.5 * cause, "violin"
    )
    result = tellword.confirm(frame.with_columns(label=rng.random(4000) < 0.2 + 0.6 * cause), top=4)
    effects = {entry["words"][0]: entry for entry in result.effects}
    assert_near(effects["zebra"], 0.6)
    assert_near(effects["violin"], 0)
    assert effects["violin"]["unadjusted"] > 0.2 and "<svg" in result.to_html()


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


def test_few_clusters(frame):
    result = estimate(frame.with_columns(g=pl.int_range(ROWS) % 8), group="g")
    assert "few-clusters" in codes(result) and not result.trusted


def test_exports(frame, tmp_path):
    result = estimate(
        frame.with_columns(pl.col("z").alias("=a_b & <c>")), by="=a_b & <c>", repeats=2, folds=3
    )
    result.export(tmp_path / "paper")
    rows = pl.read_csv(tmp_path / "paper/predictions.csv")
    assert rows["row"].to_list() == list(range(ROWS)) and rows["g"].is_between(0, 1).all()
    assert result.tidy().filter(term="Adjusted ATT")["estimate"].item() == result.estimate
    for name in ("estimates", "overlap", "balance", "confounders"):
        assert ET.parse(tmp_path / f"paper/{name}.svg").findall("{*}text")
    assert r"=a\_b \& \textless{}c\textgreater{}" in result.to_latex()
    assert "\n=" not in (tmp_path / "paper/estimates.csv").read_text()
    assert all(
        part in result.methods()
        for part in ("3 folds", "median of 2 splits", "1,500 of 1,500 rows", "residual-balancing")
    )


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"t": pl.int_range(ROWS) % 3}, {}, "two levels, but 't' has 3"),
        ({"t": pl.lit(1)}, {}, "two levels, but 't' has 1"),
        ({"t": pl.col("t") + 1}, {}, "--treated"),
        ({}, {"treated": "maybe"}, "holds '0', '1'"),
        ({"t": pl.int_range(ROWS) < 7}, {}, "7 are treated"),
        (
            {"g": pl.when(pl.col("t") == 1).then(-1).otherwise(pl.int_range(ROWS))},
            {"group": "g"},
            "treated rows are in 1 ",
        ),
        ({"y": pl.lit(2)}, {}, "constant"),
        ({"y": pl.col("t").replace_strict({0: "low", 1: "high"})}, {}, "not numeric"),
        ({"y": pl.col("text")}, {}, "not a number"),
        ({}, {"covariate": "y"}, "--outcome and again as --covariate"),
        ({"copy": pl.col("y") * 2}, {"covariate": "copy"}, "copy of the outcome"),
        ({"w": pl.col("y")}, {"weight": "w"}, "negative"),
        ({}, {"estimand": "ate", "role": "mediator"}, "go together"),
        ({}, {"treatment_words": "golf"}, "either"),
        ({}, {"model": "magic"}, "--model must be one of"),
        ({}, {"embeddings": np.zeros((3, 2))}, "one entry for each"),
    ],
)
def test_bad_input_is_refused_before_fitting(frame, monkeypatch, change, options, message):
    monkeypatch.setattr("tellword.causal.run.cross_fit", pytest.fail)
    with pytest.raises(TellwordError, match=message):
        estimate(frame.with_columns(**change), **options)
