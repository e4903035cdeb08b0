"""`validate` on made-up texts."""

import pickle

import polars as pl
import pytest
from helpers import coin_frame
from made_up_effects import ROWS, confounded

import tellword
from tellword.causal.simulating import SCENARIOS


@pytest.fixture(scope="module")
def frame():
    return confounded()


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


def test_a_strength_of_zero_leaves_no_confounding(frame):
    options = {"scenario": "null", "model": "none", "draws": 5}
    usual, zero = (tellword.validate(frame, "text", **options, strength=b) for b in (None, 0))
    raw = [r.tidy().filter(model="unadjusted")["bias"].item() for r in (usual, zero)]
    assert raw[0] > 0.5 and abs(raw[1]) < 0.1
    assert pickle.loads(pickle.dumps(zero)).to_dict() == zero.to_dict()


def test_the_wide_benchmark_runs_on_any_texts_and_its_truths_are_the_oracles(frame):
    result = tellword.validate(
        frame[:600], "text", confounder="z", scenario="all", model="none", draws=1
    )
    table = result.tidy()
    assert set(table["scenario"]) == set(SCENARIOS) - {"rejection"}
    oracle = table.filter(model="oracle")
    assert oracle["coverage"].mean() > 0.8 and oracle["bias"].abs().median() < 0.12
    # A model that reads no text cannot know that it is wrong.
    blind = table.filter(model="none", estimator="aipw", scenario="keyword")
    assert blind["trusted_and_wrong"].item() == 1 and "was yet wrong" in " ".join(
        str(result).split()
    )
    with pytest.raises(tellword.TellwordError, match="need --confounder"):
        tellword.validate(frame, "text", scenario="hinted")
