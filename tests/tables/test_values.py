"""Numbers and dates as people write them: any spelling gives the same values, or a refusal."""

import datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tellword import TellwordError
from tellword.tables.levels import find_levels
from tellword.tables.numbers import parse_numbers
from tellword.tables.scales import CATEGORY, find_scale

MISSING = ["", "NA", "n/a", "NULL", "\\N", "#DIV/0!", "unknown", "?", None]


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        (["3,5", "2"], [3.5, 2]),
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["$1 000", "−2e3", "(5)", "-$4"], [1000, -2000, -5, -4]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["1,00,000.5", "1'200"], [100_000.5, 1200]),
        (["٣٫٥", "۱۲", "४", "７"], [3.5, 12, 4, 7]),
    ],
)
def test_numbers_as_people_write_them(written, numbers):
    assert parse_numbers(pl.Series(written)).tolist() == numbers


@pytest.mark.parametrize(
    "written",
    [
        ["1,234", "2"],
        ["1.369", "934"],
        ["1,5", "1.5"],
        ["5%", "0.1"],
        ["¥3254", "$18.96"],
        *(["3", odd] for odd in ["three", "inf", "5'11", "12 5", "10²", "1½", "5$3", "R$4", "5-"]),
    ],
)
def test_doubtful_numbers_are_refused_with_both_rows(written):
    with pytest.raises(TellwordError, match=r"In 'y', row \d holds .* row \d holds"):
        parse_numbers(pl.Series("y", written))


def spell(number, places, mark, grouping, unit):
    text = f"{abs(number):,.{places}f}".translate({44: grouping, 46: mark})
    return "-" * int(number < 0) + unit.format(text)


@given(
    st.lists(st.integers(-(10**7), 10**7) | st.none(), min_size=2, max_size=8),
    st.sampled_from([0, 1, 2, 3]),
    st.sampled_from([(".", ""), (".", ","), (",", ""), (",", "."), (",", "\u202f"), (".", "'")]),
    st.sampled_from(["{}", "${}", "{} €", "{}%"]),
    st.sampled_from(MISSING),
)
def test_any_spelling_of_numbers_with_its_flag(wholes, places, marks, unit, missing):
    numbers = np.array([np.nan if whole is None else whole / 10**places for whole in wholes])
    cells = [missing if np.isnan(n) else spell(n, places, *marks, unit) for n in numbers]
    column = pl.Series("y", cells, pl.String)
    flag = "point" if marks[0] == "." else "comma"
    assert parse_numbers(column, flag) == pytest.approx(numbers, nan_ok=True)
    try:
        unaided = parse_numbers(column)
    except TellwordError as error:
        assert "--decimal" in str(error)
    else:
        # Only a column of nothing but the likes of 1.234 is read by the usual mark, with a note.
        is_noted = (
            marks[1] == "."
            and not places
            and np.nanmin(np.abs(numbers) % 1e6 + 1e6 * (numbers == 0), initial=1e6) >= 1000
        )
        assert is_noted or unaided == pytest.approx(numbers, nan_ok=True)


SPELLINGS = {
    "%Y-%m-%d": None,
    "%Y/%m/%d": None,
    "%Y%m%d": None,
    "%Y-%m-%dT00:00:00Z": None,
    "%d.%m.%Y": None,
    "%d %b %Y": None,
    "%d-%b-%y": None,
    "%B %d, %Y": None,
    "%a %b %d 00:00:00 +0000 %Y": None,
    "%d/%m/%Y": "day-first",
    "%m/%d/%y 12:00 AM": "month-first",
}
DAYS = st.dates(datetime.date(1990, 1, 1), datetime.date(2040, 1, 1))


@given(
    st.lists(DAYS, min_size=13, max_size=20, unique=True),
    st.sampled_from(list(SPELLINGS)),
    st.sampled_from(MISSING),
)
def test_any_spelling_of_dates_gives_the_same_days_and_bands(days, spelling, missing):
    column = pl.Series("when", [*(day.strftime(spelling) for day in days), missing], pl.String)
    try:
        scale = find_scale(column)
    except TellwordError as error:
        assert "--dates" in str(error) and max(day.day for day in days) <= 12
        scale = find_scale(column, order=SPELLINGS[spelling])
    truth = [(day - datetime.date(1970, 1, 1)).days for day in days]
    assert scale.values(column) == pytest.approx([*truth, np.nan], nan_ok=True)
    clean = pl.Series([*map(str, days), None])
    levels, expected = find_levels(column, scale=scale), find_levels(clean)
    assert levels.names == expected.names
    assert (levels.apply(column) == expected.apply(clean)).all()
    assert (expected.apply(column) == expected.apply(clean)).all() or SPELLINGS[spelling]


def test_dates_whose_order_is_open_or_mixed_are_refused():
    open_ = pl.Series(
        "d", [f"{day}/{month}/2024" for day in (1, 2, 3, 4) for month in range(5, 10)]
    )
    with pytest.raises(TellwordError, match=r"row 0 holds .* row 1 holds .* --dates day-first"):
        find_scale(open_)
    with pytest.raises(TellwordError, match=r"row 20 holds '13/1/2024'.* row 21 .* one order"):
        find_scale(pl.concat([open_, pl.Series(["13/1/2024", "1/13/2024"])]))


def test_a_spreadsheets_day_numbers_are_dates_only_under_that_name():
    column = pl.Series("Order date", range(45_292, 45_312)).cast(pl.String)
    assert find_levels(column).names[0] == "up to 2024-01-02"
    assert find_levels(column.alias("income")).names[0] == "up to 45293"


def test_version_numbers_are_no_dates():
    assert find_scale(pl.Series([f"2.3.{patch}" for patch in range(10, 30)])) == CATEGORY


def test_words_among_many_numbers_get_a_level_of_their_own():
    column = pl.Series([*map(str, range(20)), "refused", "refused", "refused", "NA"])
    levels = find_levels(column)
    assert [levels.names[code] for code in levels.apply(column)[-3:]] == [
        *["(other)"] * 2,
        "(empty)",
    ]
    assert find_scale(pl.Series(["1", "2", "3+"] * 9)) == CATEGORY
