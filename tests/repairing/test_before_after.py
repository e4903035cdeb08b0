"""The figures of a repair come from rows that their models never saw."""

import numpy as np
from helpers import authors_frame
from scipy import sparse

import tellword
from tellword.repairing.bias_only import out_of_fold


def test_no_retrained_probe_has_seen_the_rows_that_score_it():
    """The truth: labels are coin flips by author, so only memory can beat chance."""
    result = tellword.repair(authors_frame(200, 4), "text", "label", group="author")
    assert all(entry["all"]["accuracy"] < 0.68 for entry in result.comparison)


def test_how_easy_a_row_is_comes_from_other_units():
    """Each unit has a cue of its own, which says nothing about any other unit."""
    units = np.repeat(np.arange(40), 30)
    cues = sparse.csr_array(np.eye(40)[units])
    assert abs(out_of_fold(cues, units % 2, units, 2, 0).mean() - 0.5) < 0.02
    assert out_of_fold(cues, units % 2, np.arange(len(units)), 2, 0).mean() > 0.9
