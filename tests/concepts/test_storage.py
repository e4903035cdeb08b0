"""A stored file that was damaged is never used as it is."""

import numpy as np
import polars as pl
import pytest
from scipy import sparse

import tellword
from tellword import TellwordError
from tellword.base.cache import keep, recall
from tellword.concepts.storage import save_space


def zero_a_block(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 4_096] = bytes(4_096)
    path.write_bytes(content)


def space(values):
    words = pl.Series([f"w{row}" for row in range(len(values))])
    return tellword.Space("mine", words, sparse.csr_array(values))


def test_a_cache_entry_with_a_zeroed_block_is_a_miss(tmp_path):
    keep(tmp_path / "entry", {"values": np.ones(10_000), "one": np.array(3)}, {"a": 1})
    assert recall(tmp_path / "entry")[1] == {"a": 1}
    zero_a_block(tmp_path / "entry")
    assert recall(tmp_path / "entry") is None


def test_a_space_with_a_zeroed_block_or_with_nan_is_refused(tmp_path):
    values = np.ones((100, 100), np.float32)
    save_space(space(values), tmp_path / "zeroed")
    zero_a_block(tmp_path / "zeroed")
    with pytest.raises(TellwordError, match="not a whole"):
        tellword.load_space(tmp_path / "zeroed")
    values[3, 3] = np.nan
    save_space(space(values), tmp_path / "nan")
    for source in (tmp_path / "nan", space(values)):
        with pytest.raises(TellwordError, match="NaN"):
            tellword.load_space(source)
