"""The checks that withhold trust."""

import numpy as np
import polars as pl
import pytest
from helpers import codes, with_suffix
from made_up_effects import ROWS, SPORTS, assert_near, confounded, estimate

import tellword


@pytest.fixture(scope="module")
def frame():
    return confounded()


def test_the_confounding_concept_is_named_and_balanced(frame):
    result = estimate(frame, placebo=True, repeats=2)
    first = result.confounders[0]
    assert result.trusted and set(first["words"]) >= set(SPORTS[:3])
    assert first["before"] > 0.5 and abs(first["after"]) < 0.05
    assert_near(result.placebo, 0)
    assert 0 < result.sensitivity["interval_reaches_zero"] < result.robustness_value < 1
    assert "lowers" in str(result).splitlines()[0]


def test_text_that_gives_the_treatment_away_withholds_trust(frame):
    result = estimate(with_suffix(frame, frame["t"] == 1, "zebra"))
    assert not result.trusted and result.giveaways[0] == "zebra"
    assert str(result).startswith("Do not rely on this as an effect")
    assert result.doubts[0].startswith("The text all but determines the treatment ('zebra'")


def test_trimming_says_whom_it_dropped(frame):
    rows = (frame["t"] == 1).to_numpy() & (np.arange(ROWS) < 100)
    g = np.where(rows, 0.999, np.where(frame["z"], 0.7, 0.25))
    result = estimate(frame, text=None, predictions=(3 * frame["z"], 3 * frame["z"] - 1, g))
    assert result.overlap["trimmed_rows"] == np.flatnonzero(rows).tolist() and "trimmed" in codes(
        result
    )


def test_weights_that_ignore_a_known_propensity_are_not_trusted(frame):
    nothing, g = np.zeros(ROWS), np.where(frame["z"], 0.7, 0.25)
    result = estimate(frame, text=None, predictions=(nothing, nothing, g), weighting="outcome")
    assert not result.trusted and codes(result)[0] == "placebo-outcome-failed"


def test_a_labelled_property_is_not_trusted_when_the_text_changes_the_answer(frame):
    assert codes(estimate(frame, role="treatment"))[0] == "property-in-text"
    named = estimate(frame, role="treatment", covariate="z")
    assert named.trusted and named.settings["model"] == "none" and named.alternative["reads_text"]
    dims = [entry["dim"] for entry in named.confounders]
    assert_near(estimate(frame, role="treatment", concept=dims), -1)


def test_few_clusters(frame):
    result = estimate(frame.with_columns(g=pl.int_range(ROWS) % 8), group="g")
    assert "few-clusters" in codes(result) and not result.trusted


def test_a_placebo_that_shows_an_effect_withholds_trust(frame):
    class Blind:
        """It knows the real treatment's propensity, but not that of any other treatment."""

        name = "blind"

        def fit_predict(self, fold):
            is_real = np.array_equal(fold.t, frame["t"].to_numpy()[fold.train])
            g = np.where(frame["z"], 0.7, 0.25) if is_real else np.full(ROWS, fold.t.mean())
            return tellword.Predictions(*np.zeros((2, len(fold.test))), g[fold.test])

    options = {"text": None, "model": Blind()}
    assert estimate(frame, **options).trusted
    result = estimate(frame, **options, placebo=True)
    assert not result.trusted and codes(result)[0] == "placebo-failed"
