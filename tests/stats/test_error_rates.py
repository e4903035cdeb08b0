"""The corrections behind each stated error rate, against what they are said to be."""

from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from helpers import coin_frame, mostly, with_suffix
from scipy import stats

import tellword
from tellword.auditing import standing
from tellword.auditing.accepted import Accepted, Entry
from tellword.auditing.judging.meaning import Meaning
from tellword.auditing.judging.topics import _is_tied
from tellword.auditing.replication import _breaks
from tellword.stats.change import Strengths, z_to_pass
from tellword.stats.scores import change_on


def test_few_clusters_get_students_t():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(
        {"t": np.arange(400) % 2, "site": np.arange(400) // 40, "y": rng.normal(size=400)}
    )
    result = tellword.effect(frame, outcome="y", treatment="t", group="site")
    assert np.ptp(result.interval) / 2 / result.se == pytest.approx(stats.t.ppf(0.975, 9), rel=0.02)


def test_the_gate_corrects_growth_for_the_number_of_accepted_findings():
    def change(others):
        entry = Entry("cue", measures=[2_000, 0.5, 0.05, 0.8, 0.06])
        new = Strengths(*np.array([[2_000, 0.5, 0.08, 0.83, 0.1056]]).T)
        before = Accepted([entry] * (1 + others), tests=1)
        return standing._remeasured([entry], new, np.ones((2, 1)), before)[0].change

    assert change(0) == "stronger" != change(2_000)


@pytest.mark.parametrize("meaning", [Meaning(side=2, named=0), Meaning(side=0, named=2)])
def test_either_tie_to_its_class_clears_a_name(meaning):
    assert _is_tied(SimpleNamespace(meaning=meaning), "places")


def test_a_findings_q_allows_for_every_test():
    frame = coin_frame(1_000, 0)
    has, is_a = mostly(frame, "a", 0.12), (frame["label"] == "a").to_numpy()
    result = tellword.audit(with_suffix(frame, has | True, np.where(has, "zebra", "the")))
    exact = stats.fisher_exact(stats.contingency.crosstab(has, is_a).count, "greater").pvalue
    first = next(finding for finding in result.findings if "zebra" in finding.words)
    assert np.log10(first.q) == pytest.approx(np.log10(exact * result.tests), abs=1)
    assert z_to_pass(0.05, 100) == pytest.approx(stats.norm.isf(0.0005))


def test_a_cue_that_only_just_passed_may_vanish_on_a_test_set_without_breaking():
    gone = {"rows": 4_000, "rate": 0.5, "expected_rate": 0.5, "holds": False}
    lucky, strong = (SimpleNamespace(z=z, excess=30, rows=100) for z in (5.2, 15))
    assert not _breaks(lucky, gone, 1_000, 5, 3) and _breaks(strong, gone, 1_000, 5, 3)


def test_copies_of_a_row_do_not_narrow_a_change():
    rng = np.random.default_rng(0)
    before, after = np.repeat(rng.random((2, 200)) < 0.7, 5, axis=1)
    rows = np.arange(1_000)
    apart, together = (
        np.ptp(change_on(rows, before, after, u)["interval"]) for u in (rows, rows // 5)
    )
    assert together / apart == pytest.approx(5**0.5, rel=0.02)
