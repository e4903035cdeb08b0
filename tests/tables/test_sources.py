"""Sources that are more than one plain file: shards, workbooks, streams and the Hub."""

import http.server
import json
import threading
import zipfile
from urllib.parse import unquote

import datasets
import huggingface_hub
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter

from tellword import ReadOptions, TellwordError
from tellword.tables import limits
from tellword.tables.reading import read_table
from tellword.tables.writing import Extended

FRAME = pl.DataFrame({"text": ["café", "thé", "eau"], "label": ["a", "b/c", "a"]})


def rows(source, **options):
    table = read_table(source, FRAME.columns, ReadOptions(**options))
    return sorted(zip(*(table[name].whole() for name in FRAME.columns), strict=True))


EXPECTED = sorted(FRAME.rows())


def test_parquet_with_binary_text_and_an_extension_column(tmp_path):
    frame = FRAME.with_columns(pl.col("text").cast(pl.Binary)).to_pandas()
    frame.assign(month=pd.period_range("2020-01", periods=3)).to_parquet(tmp_path / "a.parquet")
    assert rows(tmp_path / "a.parquet") == EXPECTED


def test_hive_partitions_and_empty_shards(tmp_path):
    folder = tmp_path / "run=1" / "data"
    folder.mkdir(parents=True)
    FRAME.to_pandas().to_parquet(folder, partition_cols=["label"])
    FRAME.clear().write_parquet(folder / "label=a" / "empty.parquet")
    (folder / "_SUCCESS").touch()
    for source in (folder, folder / "**" / "*.parquet", folder / "label=*" / "*"):
        assert rows(source) == EXPECTED and read_table(source).columns == ["text", "label"]
        assert [notice.code for notice in read_table(source).notices] == ["files-skipped"]


def test_streams_of_arrow_and_hugging_face():
    stream = datasets.Dataset.from_polars(FRAME).to_iterable_dataset()
    assert rows(stream) == rows(pa.record_batch(FRAME.to_dict(as_series=False))) == EXPECTED


@pytest.mark.parametrize("ending", ["csv", "ndjson", "parquet"])
def test_a_column_whose_name_looks_like_a_pattern(tmp_path, ending):
    getattr(FRAME.hstack([pl.Series("^x$", [1, 2, 3])]), f"write_{ending}")(tmp_path / "a")
    table = read_table(tmp_path / "a", keep_values=True)
    assert rows(tmp_path / "a") == EXPECTED
    Extended(table, lambda *_: []).write(tmp_path / "b.csv")
    assert pd.read_csv(tmp_path / "b.csv")["^x$"].tolist() == [1, 2, 3]
    with pytest.raises(TellwordError, match="Rename it"):
        table.column("^x$")


def rewrite(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).replace(old, new) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def test_hidden_sheets_error_cells_and_a_far_cell_on_another_sheet(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        hidden, far, sheet = (book.add_worksheet(name) for name in ("Old", "Far", "Data"))
        FRAME.head(1).write_excel(book, hidden)
        far.write(0, 0, "notes"), far.write(1_000_000, 16_000, "x")
        FRAME.write_excel(book, sheet)
        sheet.write(0, 2, "sum"), sheet.write_formula(1, 2, "=1", None, "#N/A")
        sheet.activate(), hidden.hide()
    rewrite(path, b"#N/A", b"#SPILL!")
    assert rows(path) == EXPECTED and read_table(path, ["sum"])["sum"].whole().count() == 0
    assert rows(path, sheet="old") == [FRAME.row(0)]


def test_a_sheet_is_measured_by_its_cells_and_not_by_what_it_declares(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        FRAME.write_excel(book)
    rewrite(path, b'<dimension ref="A1:B4"', b'<dimension ref="A1:XFD1048576"')
    assert rows(path) == EXPECTED
    rewrite(path, b'<dimension ref="A1:XFD1048576"', b'<dimension ref="A1"')
    rewrite(path, b'<c r="B4"', b'<c r="XFD9000"')
    with pytest.raises(TellwordError, match="50,000,000 cells"):
        rows(path)


def test_a_shared_string_counts_once_for_each_cell(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["text", *["long " * 6_000] * 3_000])
    with pytest.raises(TellwordError, match="200 times its size"):
        read_table(path)


def test_keys_that_few_records_have_take_no_room_and_can_still_be_named(tmp_path):
    records = [{"text": "a", f"key{row % 500}": row} for row in range(2_000)]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    table = read_table(tmp_path / "a.jsonl", keep_values=True)
    assert table.frame.columns == ["text"]
    assert table["key7"].whole().is_not_null().arg_true().to_list() == [7, 507, 1_007, 1_507]
    Extended(table, lambda *_: []).write(tmp_path / "b.json")
    assert json.loads((tmp_path / "b.json").read_text()) == records


@pytest.mark.parametrize("shift", range(3))
def test_long_utf8_on_one_line_is_utf8(tmp_path, shift):
    records = [{"text": "x" * shift + "好" * 1_500_000, "label": "a"}]
    (tmp_path / "a.json").write_text(json.dumps(records, ensure_ascii=False), "utf-8")
    assert rows(tmp_path / "a.json") == [(records[0]["text"], "a")]


def test_the_encoding_is_judged_from_the_whole_file_up_to_a_limit(tmp_path, monkeypatch):
    content = "text,label\n" + ("plain " * 1_000 + ",a\n") * 800 + "un café très cher,b\n"
    (tmp_path / "a.csv").write_bytes(content.encode("cp1252"))
    assert rows(tmp_path / "a.csv")[-1] == ("un café très cher", "b")
    monkeypatch.setattr(limits, "DETECTED_BYTES", 1_000)
    with pytest.raises(TellwordError, match="Give its --encoding"):
        rows(tmp_path / "a.csv")


def test_a_flood_of_blank_lines_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BLANK_LINES", 100)
    (tmp_path / "a.csv").write_text("text,label\n" + "a,b\n\n" * 200)
    assert len(rows(tmp_path / "a.csv")) == 200
    (tmp_path / "a.csv").write_text("text,label\na,b" + "\n" * 200)
    with pytest.raises(TellwordError, match="blank lines"):
        rows(tmp_path / "a.csv")


FILES = {
    ("main", "data/a.csv"): 0,
    ("main", "data/old/b.csv"): 1,
    ("refs/convert/parquet", "data/a.csv"): 2,
}


class Hub(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        kind = "/tree/" if "/tree/" in self.path else "/resolve/"
        revision, _, name = self.path.partition("?")[0].partition(kind)[2].partition("/")
        revision, row = unquote(revision), FILES.get((unquote(revision), name))
        listed = [
            {"type": "file", "path": f, "size": 1, "oid": "0"} for r, f in FILES if r == revision
        ]
        body = (
            json.dumps(listed)
            if kind == "/tree/"
            else ""
            if row is None
            else FRAME[row].write_csv()
        )
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", len(body.encode()))
        self.send_header("ETag", f'"{row}"')
        self.send_header("X-Repo-Commit", ("a" if revision == "main" else "b") * 40)
        self.end_headers()
        return body.encode()

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


def test_patterns_revisions_and_working_offline_against_a_mock_of_the_hub(monkeypatch, tmp_path):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address, constants = f"http://127.0.0.1:{server.server_port}", huggingface_hub.constants
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setenv("TELLWORD_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(huggingface_hub.hf_api.api, "endpoint", address)
        expected = {
            "/data/*.csv": [0],
            "/**/*.csv": [0, 1],
            "/data/**": [0, 1],
            "@refs%2Fconvert%2Fparquet/data/a.csv": [2],
            "@refs/convert/parquet/*/*.csv": [2],
        }

        def check():
            for name, places in expected.items():
                assert rows(f"hf://datasets/some/data{name}") == sorted(FRAME[places].rows())
            with pytest.raises(TellwordError, match="Could not fetch"):
                rows("hf://datasets/some/data/none.csv")

        check()
        server.shutdown()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    check()
