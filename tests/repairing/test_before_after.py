"""The figures of a repair come from rows that their models never saw."""

import numpy as np
from helpers import authors_frame
from scipy import sparse

import tellword
from tellword.repairing.bias_only import out_of_fold


def test_no_retrained_model_has_seen_the_groups_that_score_it():
    """Each author's words give the label away, but only to a model that saw that author."""
    frame = authors_frame().rename({"author": "w"})
    seen, unseen = (
        tellword.repair(frame, "text", "label", words=frame["text"][0].split()[0], group=group)
        for group in (None, "w")
    )
    assert min(entry["all"]["accuracy"] for entry in seen.comparison) > 0.9
    assert max(entry["all"]["accuracy"] for entry in unseen.comparison) < 0.7


def test_how_easy_a_row_is_comes_from_other_units():
    """Each unit has a cue of its own, which says nothing about any other unit."""
    units = np.repeat(np.arange(40), 30)
    cues = sparse.csr_array(np.eye(40)[units])
    assert abs(out_of_fold(cues, units % 2, units, 2, 0).mean() - 0.5) < 0.02
    assert out_of_fold(cues, units % 2, np.arange(len(units)), 2, 0).mean() > 0.9
