"""What is written back is what was given: values, types, class names and the index."""

import datetime
import json
import pickle
import uuid

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
import rdata
import xlsxwriter
from helpers import coin_frame
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet
from python_calamine import CalamineWorkbook

import tellword
from tellword.tables.reading import read_table
from tellword.tables.writers import parquet as parquet_writer
from tellword.tables.writing import Extended

DAY = datetime.date(2024, 2, 29)


def extended(source):
    table = read_table(source, keep_values=True)
    return Extended(table, lambda cells, start: [pl.Series("new", range(len(cells)))])


def copied(source, target):
    target.unlink(missing_ok=True)
    extended(source).write(target)
    return target


def sheet_rows(path):
    book = CalamineWorkbook.from_path(path)
    return book.sheet_names, book.get_sheet_by_index(0).to_python()


def typed_frame():
    return coin_frame(40, 0).with_columns(
        small=pl.Series([3e-12, 0.1 + 0.2, None, 1e20] * 10),
        count=pl.Series([1, None, -7, 10**9] * 10),
        day=pl.Series([DAY, None] * 20),
        code=pl.Series(["007", "1.50"] * 20),
    )


FORMATS = {
    "csv": (pl.DataFrame.write_csv, lambda path: pl.read_csv(path, infer_schema=False)),
    "jsonl": (pl.DataFrame.write_ndjson, pl.read_ndjson),
    "json": (pl.DataFrame.write_json, pl.read_json),
    "parquet": (pl.DataFrame.write_parquet, pl.read_parquet),
    "dta": (pyreadstat.write_dta, lambda p: pyreadstat.read_dta(p, output_format="polars")[0]),
    "sav": (pyreadstat.write_sav, lambda p: pyreadstat.read_sav(p, output_format="polars")[0]),
}


@pytest.mark.parametrize("ending", FORMATS)
def test_a_repair_that_changes_nothing_reads_back_equal(tmp_path, ending):
    (write, read), given, written = (
        FORMATS[ending],
        tmp_path / f"a.{ending}",
        tmp_path / f"b.{ending}",
    )
    write(typed_frame(), given)
    assert not tellword.repair(given, "text", "label", write=written).repaired
    before, after = read(given), read(written)
    assert after.select(before.columns).schema == before.schema
    assert after.select(before.columns).equals(before) and after["text_masked"].equals(
        before["text"]
    )


CELLS = st.one_of(
    st.booleans(),
    st.integers(-(10**14), 10**14),
    st.floats(-1e30, 1e30),
    st.sampled_from(["007", "=1+1", "3", "x", "2024-01-01", DAY, datetime.time(9, 30)]),
    st.just(datetime.datetime(2024, 1, 2, 3, 4, 5)),
)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6))
def test_any_cell_of_a_sheet_keeps_its_value_and_type(tmp_path, rows):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"strings_to_formulas": False}) as book:
        sheet, timed = (
            book.add_worksheet("Mine"),
            book.add_format({"num_format": "yyyy-mm-dd hh:mm"}),
        )
        for row, cells in enumerate([("a", "b"), *rows]):
            for column, cell in enumerate(cells):
                is_time = isinstance(cell, datetime.date | datetime.time)
                sheet.write(row, column, cell, timed if is_time else None)
    names, before = sheet_rows(tmp_path / "a.xlsx")
    found, after = sheet_rows(copied(tmp_path / "a.xlsx", tmp_path / "b.xlsx"))
    assert found == names and repr([row[:2] for row in after]) == repr(before)


def test_a_sheets_small_numbers_and_dates_reach_other_formats(tmp_path):
    typed_frame().drop("small").with_columns(p=3e-12).write_excel(tmp_path / "a.xlsx")
    assert extended(tmp_path / "a.xlsx").frame().row(0)[2:6] == (1, DAY, "007", 3e-12)
    assert read_table(tmp_path / "a.xlsx")["p"].whole()[0] == "3e-12"


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-9, 9) | st.text("a é", max_size=2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=4,
)


@given(
    st.lists(
        st.fixed_dictionaries({"k": st.just("v")}, optional={"x": JSON}), min_size=1, max_size=4
    )
)
def test_any_json_record_comes_back_as_it_was(tmp_path, records):
    (tmp_path / "a.json").write_text(json.dumps(records))
    written = json.loads(copied(tmp_path / "a.json", tmp_path / "b.json").read_text())
    assert written == [record | {"new": n} for n, record in enumerate(records)]
    # Parquet has one type for a column. Values that share none are kept as text.
    column = pl.read_parquet(copied(tmp_path / "a.json", tmp_path / "b.parquet")).to_dict().get("x")
    if column is not None and column.dtype != pl.String:
        assert column.to_list() == [record.get("x") for record in records]


def test_the_unnamed_index_of_a_csv_file_stays_unnamed(tmp_path):
    frame = pd.DataFrame({"a": ["x", "y"], "b": [1, 2]}, index=[5, 3])
    frame.to_csv(tmp_path / "a.csv")
    written = pd.read_csv(copied(tmp_path / "a.csv", tmp_path / "b.csv"), index_col=0)
    pd.testing.assert_frame_equal(written.drop(columns="new"), frame)


def pandas_frame():
    columns = {
        "vector": [np.linspace(0, 1, 2_000), np.zeros(2_000)],
        "tags": [["a", "b"], []],
        "when": pd.to_datetime(["2024-01-01 10:00", None]).tz_localize("Europe/Paris"),
        "day": [DAY, None],
        "count": pd.array([1, None], "Int16"),
        "level": pd.Categorical(["low", "high"], ["low", "mid", "high"], ordered=True),
        "month": pd.period_range("2020-01", periods=2, freq="M"),
    }
    return pd.DataFrame(columns, index=pd.Index(["r7", "r2"], name="key"))


def test_a_pandas_frame_comes_back_whole(tmp_path):
    given = pandas_frame()
    result = pickle.loads(pickle.dumps(read_table(given, keep_values=True)))
    result = Extended(result, lambda cells, start: [pl.Series("new", [0, 1])])
    pd.testing.assert_frame_equal(result.as_given().drop(columns="new"), given)
    assert "new" not in given
    frame = result.frame()
    assert frame["vector"][0].to_list() == given["vector"].iloc[0].tolist()
    assert frame["key"].to_list() == ["r7", "r2"] and frame["tags"].to_list() == [["a", "b"], []]
    kinds = [
        pl.Datetime(time_zone="Europe/Paris"),
        pl.Date,
        pl.Int16,
        pl.Enum(["low", "mid", "high"]),
    ]
    assert frame.select("when", "day", "count", "level").dtypes == kinds
    given.to_parquet(tmp_path / "a.parquet")
    for source in (given, tmp_path / "a.parquet"):
        written = pd.read_parquet(copied(source, tmp_path / "b.parquet")).drop(columns="new")
        pd.testing.assert_frame_equal(written, pd.read_parquet(tmp_path / "a.parquet"))


def test_an_arrow_table_keeps_its_types(tmp_path):
    ids = pa.array([uuid.UUID(int=n).bytes for n in (1, 2**127)], pa.uuid())
    given = pa.table({"id": ids, "text": ["a", "b"], "parts": [[1], []]})
    assert extended(given).as_given().drop_columns("new").equals(given)
    parquet.write_table(given, tmp_path / "a.parquet")
    written = parquet.read_table(copied(tmp_path / "a.parquet", tmp_path / "b.parquet"))
    assert written.drop_columns("new").equals(given)


def test_the_names_of_classes_are_kept(tmp_path, monkeypatch):
    label = datasets.ClassLabel(names=["no", "yes"])
    given = datasets.Dataset.from_dict({"text": ["a", "b"], "label": [1, -1]}).cast_column(
        "label", label
    )
    given.to_parquet(tmp_path / "a.parquet")
    assert extended(given).as_given().features["label"] == label
    for source in (given, tmp_path / "a.parquet"):
        written = parquet.read_table(copied(source, tmp_path / "b.parquet"))
        assert datasets.Features.from_arrow_schema(written.schema)["label"] == label
        assert written["label"].to_pylist() == [1, -1]
    assert [notice.code for notice in extended(given).write(tmp_path / "b.csv")] == ["codes-only"]
    monkeypatch.setattr(parquet_writer, "find_spec", lambda name: None)  # As without pyarrow.
    copied(tmp_path / "a.parquet", tmp_path / "c.parquet")
    assert read_table(tmp_path / "c.parquet")["label"].whole().to_list() == ["yes", None]


def test_shards_of_different_types_keep_their_values(tmp_path):
    pl.DataFrame({"a": [1], "b": [None]}).write_parquet(tmp_path / "p-1.parquet")
    pl.DataFrame({"b": [DAY], "a": [2.5]}).write_parquet(tmp_path / "p-2.parquet")
    written = pl.read_parquet(copied(tmp_path / "p-*.parquet", tmp_path / "b.parquet"))
    assert written.drop("new").rows() == [(1.0, None), (2.5, DAY)]


def test_spss_keeps_its_labels_and_its_codes_for_missing_values(tmp_path):
    about = {
        "variable_value_labels": {"q": {1: "Agree", 9: "Refused"}},
        "missing_ranges": {"q": [9]},
    }
    frame = pl.DataFrame({"q": [1.0, 2.0, 9.0]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", column_labels=["Do you?"], **about)
    assert read_table(tmp_path / "a.sav")["q"].whole().to_list() == ["Agree", "2", None]
    (before, old), (after, new) = (
        pyreadstat.read_sav(path, user_missing=True)
        for path in (tmp_path / "a.sav", copied(tmp_path / "a.sav", tmp_path / "b.sav"))
    )
    assert after["q"].equals(before["q"]) and new.column_labels[0] == "Do you?"
    assert (new.variable_value_labels, new.missing_ranges) == (
        old.variable_value_labels,
        old.missing_ranges,
    )


@pytest.mark.parametrize("ending", ["rds", "RData"])
def test_an_r_file_keeps_its_factors_and_dates(tmp_path, ending):
    frame = pd.DataFrame(
        {"text": ["é", "b"], "arm": pd.Categorical(["new", "old"], ["old", "new"])}
    )
    frame["n"], frame.index = pd.array([1, None], "Int32"), pd.RangeIndex(1, 3)
    frame["text"] = frame["text"].astype("string[python]")
    path = tmp_path / f"a.{ending}"
    if ending == "rds":
        rdata.write_rds(path, frame, compression="xz")
    else:
        rdata.write_rda(path, {"other": frame[["n"]], "survey": frame}, compression="bzip2")
    table = read_table(path, ["text"], keep_values=True)
    assert table.frame.rows() == [("é", "new", "1"), ("b", "old", None)]
    Extended(table, lambda *_: [pl.Series("day", [DAY, None])]).write(
        out := tmp_path / f"b.{ending}"
    )
    again = extended(out).frame()
    assert again.drop("new").equals(
        Extended(table, lambda *_: []).frame().with_columns(day=pl.Series([DAY, None]))
    )
    assert again.dtypes[:4] == [pl.String, pl.Enum(["old", "new"]), pl.Int32, pl.Date]
