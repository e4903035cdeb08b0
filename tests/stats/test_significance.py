"""The test of a cue, against independent implementations and known truths."""

from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from statsmodels.stats.contingency_tables import StratifiedTable

from tellword.auditing.discovery import _promising
from tellword.stats.class_tally import count
from tellword.stats.clustered import Grouped, variance


def simulated(seed, rows=600):
    rng = np.random.default_rng(seed)
    strata = rng.integers(3, size=rows)
    cue = rng.random(rows) < rng.uniform(0.02, 0.6, 3)[strata]
    y = (rng.random(rows) < rng.uniform(0.02, 0.6, 3)[strata] + 0.2 * cue).astype(int)
    return cue, y, strata, count(sparse.csr_array(cue[:, None] * 1.0), y, strata, 2, 3)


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
    ours = tally.log_p_values(1, np.array([0]), tally.variance(1))[0]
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
        tally = count(cue, y, strata, 2, 3)
        excesses.append(tally.excess(1)[0])
        pairs = Grouped.of(cue, y, strata, clusters).pairs(tally, 1, first)
        variances.append(variance(tally.variance(1), pairs)[0])
    assert np.mean(variances) == pytest.approx(np.var(excesses), rel=0.15)
    assert np.var(excesses) > 2 * tally.variance(1)[0]


@given(st.integers(0, 10_000))
def test_few_clustered_rows_give_the_same_sums_by_either_route(seed):
    cue, y, strata, tally = simulated(seed, 60)
    clusters, first = np.random.default_rng(seed).integers(15, size=60), np.array([0])
    grouped = Grouped.of(sparse.csr_array(cue[:, None] * 1.0), y, strata, clusters)
    dense = grouped.pairs(tally, 1, first)
    with mock.patch("tellword.stats.clustered._FEW_CELLS", 0):
        assert grouped.pairs(tally, 1, first) == pytest.approx(dense)


@given(st.integers(0, 10_000), st.integers(3, 60))
def test_no_cue_that_would_pass_is_passed_over_as_hopeless(seed, class_size):
    rng, y = np.random.default_rng(seed), (np.arange(800) < class_size) * 1
    chances = np.where(y[:, None], rng.random(60) ** 2, rng.random(60) ** 6 / 5)
    cues = sparse.csr_array((rng.random((800, 60)) < chances) * 1.0)
    tally, every = count(cues, y, rng.integers(3, size=800), 2, 3), np.arange(60)
    passing = every[tally.log_p_values(1, every, tally.variance(1)) <= -10]
    assert set(passing) <= set(_promising(tally, 1, tally.variance(1), 0, -10))


@given(st.integers(0, 10_000), st.floats(0.02, 0.98))
def test_nor_is_a_common_cue_however_uneven_the_classes(seed, share):
    rng = np.random.default_rng(seed)
    strata = rng.integers(3, size=3_000)
    y = (rng.random(3_000) < share ** np.array([0.5, 1, 2])[strata]) * 1
    usual = rng.random(80) ** 2
    chances = np.where(y[:, None], usual, usual * rng.random(80) ** 0.5)
    tally = count(sparse.csr_array((rng.random((3_000, 80)) < chances) * 1.0), y, strata, 2, 3)
    passing = np.flatnonzero(tally.log_p_values(1, np.arange(80), tally.variance(1)) <= -12)
    assert set(passing) <= set(_promising(tally, 1, tally.variance(1), 0, -12))
