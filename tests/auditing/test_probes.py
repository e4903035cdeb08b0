"""A probe is never scored on rows that it could have learnt by heart."""

from helpers import authors_frame

import tellword


def test_folds_keep_a_group_whole():
    """The truth: labels are coin flips by author, so a new author's cannot be predicted."""
    frame = authors_frame()
    split, whole = (tellword.audit(frame, "text", "label", group=g) for g in (None, "author"))
    assert split.probes[0]["accuracy"] > 0.85
    assert whole.probes[0]["accuracy"] < 0.65
