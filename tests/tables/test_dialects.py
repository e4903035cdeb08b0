"""A repaired file means what its source meant, in the source's own format or in another."""

import csv

import pandas as pd
import polars as pl
import pyreadstat
import pytest
from helpers import codes, coin_frame

import tellword
from tellword.tables.reading import read_table
from tellword.tables.writing import Extended

ROWS = 60


@pytest.fixture(scope="module")
def frame():
    at = pl.int_range(ROWS)
    return coin_frame(ROWS, 0).with_columns(
        price=pl.format("{},5", at), zip=pl.format("0{}", 1000 + at), who=pl.lit("Zoë"), n=at
    )


def repaired(source, name):
    result = tellword.repair(source, "text", "label", write=source.with_name(name))
    return source.with_name(name), result


@pytest.mark.parametrize(
    ("separator", "encoding", "mark", "end"),
    [
        (";", "cp1252", b"", "\r\n"),
        (";", "utf-8", b"\xef\xbb\xbf", "\n"),
        ("\t", "utf-16-le", b"\xff\xfe", "\r\n"),
        ("|", "utf-16-be", b"\xfe\xff", "\n"),
    ],
)
def test_csv_keeps_its_dialect(frame, separator, encoding, mark, end, tmp_path):
    text = frame.write_csv(separator=separator, line_terminator=end)
    (tmp_path / "a.csv").write_bytes(mark + text.encode(encoding))
    written = repaired(tmp_path / "a.csv", "b.csv")[0].read_bytes()
    assert written.startswith(mark + "text".encode(encoding))
    lines = written.removeprefix(mark).decode(encoding).split(end)
    assert all(new.startswith(old) for new, old in zip(lines, text.split(end), strict=True))
    assert lines[1].split(separator)[-3:-1] == ["1,0", "true"]


def test_a_tsv_without_quoting_gets_none_and_a_csv_from_it_gets_commas(frame, tmp_path):
    frame = frame.with_columns(text='"' + pl.col("text"))
    frame.write_csv(tmp_path / "a.tsv", separator="\t", quote_style="never")
    assert (
        repaired(tmp_path / "a.tsv", "b.tsv")[0]
        .read_text()
        .splitlines()[1]
        .startswith(frame["text"][0])
    )
    assert pl.read_csv(repaired(tmp_path / "a.tsv", "b.csv")[0])["text"].equals(frame["text"])


@pytest.mark.parametrize("ending", ["parquet", "jsonl", "xlsx", "dta", "rds"])
def test_numbers_become_numbers_where_nothing_is_lost(frame, ending, tmp_path):
    kept = {"phone": ["+4930123"], "version": ["1,1", "1,10"], "id": ["1" * 25], "code": ["12e3"]}
    frame = frame.with_columns(
        **{name: pl.Series(cells * (ROWS // len(cells))) for name, cells in kept.items()},
        age=pl.Series(["NA", "31"] * (ROWS // 2)),
    )
    frame.write_csv(tmp_path / "a.csv", separator=";")
    path = repaired(tmp_path / "a.csv", f"b.{ending}")[0]
    new = Extended(read_table(path, keep_values=True), lambda *_: []).frame()
    assert new.select("price", "n", "age").rows()[:2] == [(0.5, 0, None), (1.5, 1, 31)]
    assert new.select("zip", *kept).equals(frame.select("zip", *kept))


FORMULAS = ["<p>=2+2</p>", "=1+1", "- great stay", "+1 would return", "@SUM(A1)", "\t=1"]


@pytest.mark.parametrize("source", ["a.csv", "a.jsonl"])
def test_no_cell_that_we_make_or_move_can_start_a_formula(frame, source, tmp_path):
    texts = pl.concat([pl.Series(FORMULAS), "<p>" + frame["text"][len(FORMULAS) :]])
    frame = frame.with_columns(text=texts, n=-pl.col("n")).rename({"who": "=who"})
    (frame.write_csv if source == "a.csv" else frame.write_ndjson)(tmp_path / source)
    path, result = repaired(tmp_path / source, "b.csv")
    header, *rows = csv.reader(path.read_text().splitlines())
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    assert not any(cell.startswith(tuple("=+-@\t")) for cell in columns["text_masked"])
    assert columns["text_masked"][2] == " - great stay" and columns["n"][1] == "-1"
    is_copy = source == "a.csv"
    assert columns["text"][1] == ("=1+1" if is_copy else " =1+1")
    assert ("=who" in header) == ("formula-like-text" in codes(result)) == is_copy


@pytest.mark.parametrize("ending", ["dta", "csv", "parquet", "rds"])
def test_a_code_that_spss_declares_is_missing_in_any_other_format(frame, ending, tmp_path):
    frame = frame.with_columns(q=pl.Series([1.0, 2.0, 98.0, 99.0] * (ROWS // 4)))
    declared = {"missing_ranges": {"q": [{"lo": 98, "hi": 99}]}}
    pyreadstat.write_sav(
        frame, tmp_path / "a.sav", **declared, variable_value_labels={"q": {99: "Refused"}}
    )
    new = read_table(repaired(tmp_path / "a.sav", f"b.{ending}")[0])["q"].whole()
    assert new.cast(float).to_list()[:4] == [1, 2, None, None]


def test_a_labelled_missing_value_of_stata_is_written_as_missing(frame, tmp_path):
    given = pd.DataFrame(frame.to_dict(as_series=False)).assign(q=[1, 2, "a"] * (ROWS // 3))
    about = {"variable_value_labels": {"q": {1: "Yes", 2: "No", "a": "Refused"}}}
    pyreadstat.write_dta(given, tmp_path / "a.dta", missing_user_values={"q": ["a"]}, **about)
    new = read_table(repaired(tmp_path / "a.dta", "b.dta")[0])["q"].whole()
    assert new.to_list()[:3] == ["Yes", "No", None]
