"""The cue tests and the probe's solver, against independent implementations and known truths."""

import numpy as np
import polars as pl
import pytest
from common import tells
from helpers import coin_frame, noise_texts
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn.linear_model import LogisticRegression
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.proportion import proportion_confint

from tellword.auditing.probes.fitting import accuracy_interval
from tellword.stats.blocks import Block
from tellword.stats.clustered import Grouped, variance
from tellword.stats.significance import log_p_values
from tellword.stats.softmax import Softmax
from tellword.stats.tally import count


def simulated(seed, rows=600):
    rng = np.random.default_rng(seed)
    strata = rng.integers(3, size=rows)
    cue = rng.random(rows) < rng.uniform(0.02, 0.6, 3)[strata]
    y = (rng.random(rows) < rng.uniform(0.02, 0.6, 3)[strata] + 0.2 * cue).astype(int)
    return cue, y, strata, count(sparse.csr_array(cue[:, None] * 1.0), y, strata, 2)


@given(st.integers(0, 10_000))
def test_the_statistic_is_mantel_and_haenszels(seed):
    cue, y, strata, tally = simulated(seed)
    tables = [
        np.histogram2d(cue[strata == s], y[strata == s], [[0, 0.5, 1]] * 2)[0] for s in range(3)
    ]
    expected = StratifiedTable(tables).test_null_odds().statistic
    assert tally.excess(1)[0] ** 2 / tally.variance(1)[0] == pytest.approx(expected)


@given(st.integers(0, 10_000))
def test_the_p_value_is_near_the_exact_one(seed):
    """The truth: the convolution of each stratum's hypergeometric distribution."""
    cue, y, strata, tally = simulated(seed)
    exact = np.ones(1)
    for inside in (strata == s for s in range(3)):
        law = stats.hypergeom(inside.sum(), y[inside].sum(), cue[inside].sum())
        exact = np.convolve(exact, law.pmf(np.arange(cue[inside].sum() + 1)))
    truth = np.log(exact[(cue & (y == 1)).sum() :].sum())
    ours = log_p_values(tally, 1, np.array([0]), tally.variance(1))[0]
    if truth < -3:
        assert ours == pytest.approx(truth, rel=0.05)


def test_clustered_variance_matches_simulation():
    """The truth: the excess's variance over redraws of one label for each cluster."""
    rng = np.random.default_rng(0)
    clusters = np.repeat(np.arange(200), rng.integers(1, 8, 200))
    strata = rng.integers(2, size=len(clusters))
    cue = sparse.csr_array(
        (rng.random(len(clusters)) < rng.beta(0.3, 1, 200)[clusters])[:, None] * 1.0
    )
    excesses, variances, first = [], [], np.array([0])
    for _ in range(600):
        y = rng.integers(2, size=200)[clusters]
        tally = count(cue, y, strata, 2)
        excesses.append(tally.excess(1)[0])
        pairs = Grouped.of(cue, y, strata, clusters).pairs(tally, 1, first, first)
        variances.append(variance(tally.variance(1), pairs)[0])
    assert np.mean(variances) == pytest.approx(np.var(excesses), rel=0.15)
    assert np.var(excesses) > 2 * tally.variance(1)[0]


def test_coin_flips_rarely_give_a_finding():
    """At a true rate of 5%, more than 5 alarms in 40 runs has a chance of 1.4%."""
    assert sum(bool(tells(coin_frame(600, seed), ["text"])) for seed in range(40)) <= 5


def test_repeated_texts_are_not_independent_evidence():
    alarms = 0
    for seed in range(10):
        claims = (
            coin_frame(150, seed).rename({"text": "claim"}).gather(np.repeat(np.arange(150), 10))
        )
        frame = claims.with_columns(
            text=pl.Series(noise_texts(1500, np.random.default_rng(seed + 50)))
        )
        alarms += bool(tells(frame, ["claim", "text"]))
    assert alarms <= 2


def test_a_length_effect_is_not_a_finding_for_every_word():
    rng = np.random.default_rng(0)
    texts = noise_texts(2000, rng, 3, 80)
    label = [rng.random() < len(text.split()) / 85 for text in texts]
    assert {f.kind for f in tells(pl.DataFrame({"text": texts, "label": label}), ["text"])} == {
        "length"
    }


@pytest.mark.parametrize("classes", [2, 4])
def test_softmax_matches_scikit_learn(classes):
    rng = np.random.default_rng(0)
    left, right = (
        sparse.random_array((500, 40), density=0.2, rng=rng, format="csr"),
        rng.random((40, 8)),
    )
    y = ((left @ right) @ rng.normal(size=(8, classes)) + rng.gumbel(size=(500, classes))).argmax(
        axis=1
    )
    blocks, weights = [Block("x", ("x",), left, right)], rng.uniform(0.5, 1.5, 500)
    model = Softmax.untrained(blocks, classes).fit(blocks, y, 0.02, weights)
    x = (left @ right - model.centre) / model.scale
    reference = LogisticRegression(C=1 / (0.02 * weights.sum()), tol=1e-8).fit(x, y, weights)
    assert np.exp(model.log_probabilities(blocks)) == pytest.approx(
        reference.predict_proba(x), abs=0.01
    )


def test_the_accuracy_interval_is_wilsons_and_widens_for_copies():
    right = np.arange(200) < 150
    wilson = proportion_confint(150, 200, method="wilson")
    assert accuracy_interval(right, np.arange(200)) == pytest.approx(wilson, abs=1e-4)
    assert accuracy_interval(np.tile(right, 5), np.tile(np.arange(200), 5)) == pytest.approx(
        wilson, abs=1e-4
    )
