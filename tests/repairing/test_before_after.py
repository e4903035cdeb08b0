"""The figures of a repair come from rows that their models never saw."""

import numpy as np
from helpers import authors_frame
from scipy import sparse

import tellword
from tellword.repairing import before_after
from tellword.repairing.bias_only import out_of_fold


def test_no_retrained_probe_has_seen_the_groups_that_score_it(monkeypatch):
    trained, scored = [], []
    train, score = before_after.train_probe, before_after.accuracy_on
    monkeypatch.setattr(
        before_after, "train_probe", lambda s, *a: trained.append(s.units) or train(s, *a)
    )
    monkeypatch.setattr(before_after, "accuracy_on", lambda *a: scored.append(a[2]) or score(*a))
    tellword.repair(authors_frame(), "text", "label", group="author")
    assert len(trained) >= 4 and len(scored[0]) > 100
    assert all(set(units).isdisjoint(scored[0]) for units in trained)


def test_how_easy_a_row_is_comes_from_other_units():
    """Each unit has a cue of its own, which says nothing about any other unit."""
    units = np.repeat(np.arange(40), 30)
    cues = sparse.csr_array(np.eye(40)[units])
    assert abs(out_of_fold(cues, units % 2, units, 2, 0).mean() - 0.5) < 0.02
    assert out_of_fold(cues, units % 2, np.arange(len(units)), 2, 0).mean() > 0.9
