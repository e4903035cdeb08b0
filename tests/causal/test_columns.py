"""An effect is the same however its columns are spelled or stored, or else it is refused."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import codes
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import tellword
from tellword import ReadOptions, TellwordError

ROWS = 300


@pytest.fixture(scope="module")
def clean():
    """The treatment adds 200. Older people are treated more often, and score higher."""
    rng = np.random.default_rng(0)
    x = rng.integers(18, 80, ROWS)
    t = rng.random(ROWS) < x / 100
    y = np.rint(500 + 200 * t + 8 * x + rng.normal(0, 40, ROWS)).astype(int)
    return pl.DataFrame({"x": x, "t": t * 1, "y": y})


def effect(data, **options):
    return tellword.effect(
        data, **{"outcome": "y", "treatment": "t", "covariate": "x", "folds": 2} | options
    )


@pytest.fixture(scope="module")
def expected(clean):
    result = effect(clean)
    assert result.estimate == pytest.approx(200, abs=20) and result.unadjusted > 280
    return pytest.approx(result.estimate, abs=1e-3)


def spelled(frame, name, spell):
    return frame.with_columns(pl.Series(name, [spell(value) for value in frame[name]]))


def with_marks(frame, name, mark):
    """Every eighth value is missing."""
    is_missing = pl.Series(np.arange(len(frame)) % 8 == 0)
    return frame.with_columns(frame[name].cast(pl.String).set(is_missing, mark))


def test_points_between_thousands_are_refused_until_a_flag_settles_them(clean, expected):
    frame = spelled(clean, "y", lambda y: f"{y:,}".replace(",", "."))
    with pytest.raises(
        TellwordError, match=r"row \d+ holds '1\.\d+' and row \d+ .*--decimal comma"
    ):
        effect(frame)
    result = effect(frame, read=ReadOptions(decimal="comma"))
    assert result.estimate == expected and "option-ignored" not in codes(result)
    assert result.settings["read"]["columns"]["y"] == "numbers with a decimal comma"


def test_a_column_of_nothing_but_three_decimals_gets_a_note(clean):
    assert "column-read" in codes(effect(spelled(clean, "y", lambda y: f"{1 + y / 1000:.3f}")))


def test_numbers_that_a_file_stores_as_numbers_are_never_in_doubt(clean, tmp_path):
    frame = spelled(clean, "y", lambda y: 1 + (y | 1) / 1000 if y % 9 else 2.0)
    frame.write_excel(tmp_path / "d.xlsx")
    (tmp_path / "d.jsonl").write_text(frame.write_ndjson().replace("2.0}", "2}"))
    truth = effect(frame).estimate
    assert [effect(tmp_path / name).estimate for name in ("d.xlsx", "d.jsonl")] == pytest.approx(
        [truth] * 2
    )


def test_mixed_currencies_are_refused(clean):
    frame = spelled(clean, "y", lambda y: f"¥{y}" if y % 2 else f"${y}")
    with pytest.raises(TellwordError, match=r"row \d+ holds '[¥$].* but row \d+ holds '[¥$]"):
        effect(frame)


@settings(max_examples=8)
@given(
    st.sampled_from(["x", "y", "t"]),
    st.sampled_from(["NA", "unknown", "\\N", " n/a", "#VALUE!", "NULL"]),
)
def test_any_mark_for_a_missing_value_drops_its_row(clean, name, mark):
    result, empty = (effect(with_marks(clean, name, cell)) for cell in (mark, None))
    assert result.estimate == empty.estimate and result.rows == empty.rows
    assert sum(result.rows["dropped"].values()) == 38


@pytest.mark.parametrize(("high", "low"), [("5", "1"), ("won", "lost")])
def test_a_missing_outcome_does_not_count_against_positive(clean, high, low):
    frame = spelled(clean, "y", lambda y: high if y > 1000 else low)
    result = effect(with_marks(frame, "y", "NA"), positive=high)
    assert result.rows["dropped"] == {"missing outcome": 38}
    assert result.estimate == effect(with_marks(frame, "y", None), positive=high).estimate


def test_among_words_none_is_an_outcome_and_unknown_is_not(clean):
    frame = with_marks(spelled(clean, "y", lambda y: "bad" if y > 1000 else "mild"), "y", "none")
    result = effect(frame, positive="bad")
    assert not result.rows["dropped"]
    unknown = frame.with_columns(pl.col("y").replace("none", "unknown"))
    dropped = effect(unknown, positive="bad").rows["dropped"]
    assert dropped == {"missing outcome": (frame["y"] == "none").sum()}


def test_control_alone_flips_the_sign(clean):
    assert effect(clean, control=1).estimate == pytest.approx(-200, abs=20)


def test_other_words_among_numbers_are_refused_with_the_flag(clean):
    frame = with_marks(clean, "x", "refused")
    with pytest.raises(TellwordError, match=r"row 0 holds 'refused'.* row 1 .*--categorical x"):
        effect(frame)


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%Y%m%d"])
def test_a_date_is_a_time(clean, expected, spelling):
    first = datetime.date(2023, 12, 1)
    frame = spelled(clean, "x", lambda x: (first + datetime.timedelta(x)).strftime(spelling))
    assert effect(frame).estimate == expected


def test_a_timestamp_is_adjusted_for_and_a_constant_gets_a_note(clean):
    frame = clean.with_columns(pl.col("x") / 16, same=0.1)
    result = effect(frame.with_columns(pl.col("x") + 1.7e9), covariate=["x", "same"])
    assert result.estimate == pytest.approx(
        effect(frame, covariate=["x", "same"]).estimate, abs=0.1
    )
    assert codes(result).count("constant-covariate") == 1


def test_a_category_of_pandas_is_a_category(clean, tmp_path):
    frame = spelled(clean, "x", lambda x: [3, 1, 4, 2][x // 20])
    expected = effect(frame, categorical="x").estimate
    typed = frame.to_pandas().astype({"x": "category"})
    typed.to_parquet(tmp_path / "d.parquet")
    assert effect(typed).estimate == effect(tmp_path / "d.parquet").estimate == expected
    assert abs(effect(frame).estimate - expected) > 20


@settings(max_examples=5)
@given(st.sampled_from(["{}.", " {} ", "{}\u00a0"]), st.sampled_from([str.upper, str.title, str]))
def test_any_spelling_of_a_level_is_that_level(clean, form, case):
    frame = spelled(clean, "x", lambda x: "north" if x > 50 else "south")
    odd = frame.with_columns(frame["x"].scatter(0, form.format(case(frame["x"][0]))))
    result = effect(odd)
    assert result.estimate == effect(frame).estimate
    assert ("labels-merged" in codes(result)) == (odd["x"][0].strip() != frame["x"][0])


def test_a_treatment_in_any_usual_spelling(clean, expected):
    for no, yes in [("false", "TRUE"), ("No", "Yes")]:
        result = effect(spelled(clean, "t", [no, yes].__getitem__))
        assert result.estimate == expected and result.levels["treated"] == yes
    with pytest.raises(TellwordError, match="--treated"):
        effect(spelled(clean, "t", ["old", "new"].__getitem__))


def test_the_value_labels_of_stata(clean, expected, tmp_path):
    frame = clean.to_pandas().assign(y=pd.Series(clean["y"]).astype("int32"))
    labels = {"t": {0: "Control", 1: "Letter"}, "y": {int(clean["y"][0]): "Refused"}}
    frame.to_stata(tmp_path / "d.dta", write_index=False, value_labels=labels)
    with pytest.raises(TellwordError, match=r"'Refused', which is not a number.* y\.code"):
        effect(tmp_path / "d.dta", treated="letter")
    result = effect(tmp_path / "d.dta", outcome="y.code", treated=1)
    assert result.estimate == expected and result.levels["treated"] == "Letter"


def test_flags_for_values_that_no_column_needs(clean):
    result = effect(clean, read=ReadOptions(decimal="comma", dates="day-first", lists="tags"))
    assert codes(result).count("option-ignored") == 3


def test_sparse_embeddings_are_read_or_refused(clean):
    vectors = clean.select("x").to_numpy() / 50
    options = {"covariate": None}
    try:
        result = effect(clean, embeddings=sparse.csr_array(vectors), **options)
    except TellwordError as error:
        assert "sparse" in str(error)
    else:
        assert result.estimate == effect(clean, embeddings=vectors, **options).estimate
