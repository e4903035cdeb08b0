"""Rows that belong together share a fold."""

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from tellword.stats.folds import assign_folds
from tellword.tables.grouping import group_rows, text_keys


@given(
    st.lists(st.tuples(st.integers(0, 60), st.integers(0, 400)), min_size=10, max_size=60),
    st.integers(0, 9),
)
def test_groups_and_identical_texts_share_a_fold(rows, seed):
    group, text = (pl.Series("g", column).cast(pl.String) for column in zip(*rows, strict=True))
    grouping = group_rows(len(rows), {"text": text_keys(text)}, group)
    folds = pl.Series(assign_folds(grouping.units, np.zeros(len(rows), int), 5, seed))
    gave_up = any(notice.code == "folds-by-group-only" for notice in grouping.notices)
    for column in [group] if gave_up else [group, text]:
        assert pl.DataFrame({"key": column, "fold": folds}).n_unique() == column.n_unique()
