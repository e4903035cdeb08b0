"""Numbers as people write them."""

import polars as pl
import pytest

from tellword import TellwordError
from tellword.tables.values import parse_numbers


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        (["3,5", "2"], [3.5, 2]),
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["$1 000", "−2e3", "(5)"], [1000, -2000, -5]),
        (["0,125", "1,234"], [0.125, 1.234]),
    ],
)
def test_numbers_as_people_write_them(written, numbers):
    assert parse_numbers(pl.Series(written)).tolist() == numbers


@pytest.mark.parametrize(
    "written", [["1,234", "2"], ["1,5", "1.5"], ["5%", "0.1"], ["3", "three"], ["inf"]]
)
def test_ambiguous_numbers_name_their_row(written):
    with pytest.raises(TellwordError, match=r"Row \d of 'y' holds"):
        parse_numbers(pl.Series("y", written))
