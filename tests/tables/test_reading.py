"""Files as users bring them: each gives the clean file's cells, or a message with the cause."""

import csv
import gzip
import http.server
import io
import json
import os
import re
import threading

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from tellword import ReadOptions, TellwordError
from tellword.tables.reading import read_table
from tellword.tables.writing import Extended

ROWS = [
    ["Un été très agréable, à côté de la mer; c’est sûr", "pos"],
    ['Il a dit "non" | voilà', "neg"],
    ["null", "NA"],
    ["# pas un commentaire", "None"],
    ["'tis déjà fini\nsur deux lignes", "nan"],
]
FORMULA = r"(?![+-][0-9.,]+\Z)[=+@\t\r-]"
HEADER = ["text", "label"]


def delimited(rows, separator=",", ending="\n"):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator="\r\n").writerows(rows)
    return buffer.getvalue().replace("\r\n", ending)


@pytest.fixture
def read(tmp_path):
    def read(content, wanted=HEADER, name="data.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, wanted, ReadOptions(**options))

    return read


def cells(table, names=HEADER):
    return [list(row) for row in zip(*(table.frame[table.column(n)] for n in names), strict=True)]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("wanted", [HEADER, []])
def test_dialects(read, separator, encoding, ending, wanted):
    content = delimited([HEADER, *ROWS], separator, ending).encode(encoding)
    assert cells(read(content, wanted)) == cells(read(gzip.compress(content), wanted)) == ROWS


def test_chinese_in_gb18030(read):
    rows = [["很快，好吃，味道足，量大", "好"], ["送餐太慢了，菜都凉了", "差"]] * 5
    table = read(delimited([HEADER, *rows]).encode("gb18030"))
    assert cells(table) == rows
    assert "gb18030" in table.notices[0].message


@pytest.mark.parametrize("wanted", [HEADER, []])
@pytest.mark.parametrize("title", ["Export of 3 May\n\n", "Export,,,\n,,,\n", "sep=,\n"])
def test_titles_empty_rows_and_unnamed_columns(read, title, wanted):
    rows = [[*row, "", ""] for row in [HEADER, *ROWS]]
    table = read(title + delimited([*rows[:3], [""] * 4, [], *rows[3:]]), wanted)
    assert table.frame.columns == HEADER and cells(table) == ROWS


def test_column_names_match_loosely_and_a_missing_one_lists_them(read):
    table = read(delimited([["TEXT", " Label "], *ROWS]))
    assert cells(table) == ROWS
    with pytest.raises(TellwordError, match=r"no column 'stars'.*'TEXT', ' Label '"):
        table.column("stars")


def test_a_repeated_column_name_is_refused(read):
    with pytest.raises(TellwordError, match="two columns named 'text'"):
        read("text,text,label\na,b,c\n")


def test_no_header_keeps_the_first_row(read):
    assert cells(read(delimited(ROWS), ["1", "2"], header=False), ["1", "2"]) == ROWS


@pytest.mark.parametrize(
    "texts",
    [['"He said', "plain", 'she said"'], ['"Great" film', 'a 5" nail', '"'], ['"open', "b", "c"]],
)
@pytest.mark.parametrize("label_first", [False, True])
def test_stray_quotes_in_a_tsv_merge_no_rows(read, texts, label_first):
    rows = [[text, "x"] for text in texts]
    lines = ["\t".join(row[::-1] if label_first else row) for row in [HEADER, *rows]]
    assert cells(read("\n".join(lines))) == rows


def test_a_tsv_quoted_by_pandas(read):
    rows = [*ROWS, ['"quoted"', "a"], ["tab\tinside", "b"]]
    assert cells(read(pd.DataFrame(rows, columns=HEADER).to_csv(sep="\t"))) == rows


def test_unicode_line_separators_stay_in_their_record(read):
    rows = [["a\u2028b\x85c\x0bd", "x"], ["é", "y"]]
    lines = (json.dumps(dict(zip(HEADER, row, strict=True)), ensure_ascii=False) for row in rows)
    assert cells(read("\n".join(lines))) == cells(read(delimited([HEADER, *rows]))) == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\na,b\nc, d,e\n", "Line 3 .* 3 cells"),
        ('text,label\na,b\n"c,d\ne,f\n', "line 3 .* quote"),
        ('{"text": "a", "label": 1}\n\n{"text": "b", "lab\n', "Line 3 .* not valid JSON"),
        ('{"text": "a", "label": 1}\n[1]\n', "Line 2 .* not a JSON object"),
        (gzip.compress(delimited([HEADER, *ROWS * 99]).encode())[:-30], "cut off .* line"),
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("text,label\n", "no rows"),
        (b"PAR1 and no more", "not a whole Parquet"),
        (b"PK\x03\x04 and no more", "not an XLSX"),
        (b"$FL2@(#) and no more", "not a whole spss file"),
        (b"RDX3\nX\n and no more", "not an R file"),
    ],
)
def test_broken_files_name_the_cause(read, content, message):
    with pytest.raises(TellwordError, match=message):
        read(content)


def test_a_space_after_each_separator(read):
    assert cells(read('label, text\na, "x, y"\nb, z\n')) == [["x, y", "a"], ["z", "b"]]


@given(st.lists(st.text(st.sampled_from('ab ,"\\'), max_size=8), min_size=1, max_size=5))
def test_quotes_escaped_as_spark_writes_them(read, texts):
    def as_spark(text):
        escaped = text.replace("\\", "\\\\").replace('"', '\\"')
        return f'"{escaped}"' if '"' in text or "," in text else text

    rows = [[f"x{text}", "a"] for text in ['he said "hi", ok', *texts]]
    assert cells(read("text,label\n" + "".join(f"{as_spark(t)},{y}\n" for t, y in rows))) == rows


def test_short_rows_are_reported(read):
    table = read("text,label\nbroken in\ntwo,pos\nfine,neg\n")
    assert len(table.frame) == 3 and "line 2" in table.notices[0].message


def test_json_values_of_any_type(read):
    content = (
        '{"text": 0.5, "label": true, "x": [1]}\n{"text": "-0.2", "label": 1, "x": {"a": 1}}\n'
    )
    content += '{"label": NaN, "text": "half \\ud83d", "late": 3}\n'
    assert cells(read(content)) == [["0.5", "true"], ["-0.2", "1"], ["half ?", None]]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrapped", [False, True])
def test_json_arrays(read, indent, wrapped):
    records = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    assert cells(read(json.dumps({"data": records} if wrapped else records, indent=indent))) == ROWS


def test_fasttext_lines(read):
    assert cells(read("__label__a\tfine, good\nbad __label__b\n__label__a __label__b so")) == [
        ["fine, good", "a"],
        ["bad", "b"],
        ["so", '["a", "b"]'],
    ]


def test_sheets(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes").write_column(0, 0, ["About", "this file"])
        sheet = book.add_worksheet("Data")
        for number, row in enumerate([["Title"], [], HEADER, *ROWS, [12, 1.0]]):
            sheet.write_row(number, 1, row)
    table = read_table(path, HEADER)
    assert cells(table) == [*ROWS, ["12", "1"]] and table.detected["sheet"] == "Data"
    assert read_table(path, [], ReadOptions(sheet="notes")).frame.columns == ["About"]
    with pytest.raises(TellwordError, match=r"no sheet 'x'.*'Notes', 'Data'"):
        read_table(path, [], ReadOptions(sheet="x"))


def test_a_folder_for_each_class(tmp_path):
    for name, text in [("pos/1.txt", "good\nfilm"), ("neg/2.txt", "bad"), ("README", "about")]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    table = read_table(tmp_path)
    assert cells(table) == [["bad", "neg"], ["good\nfilm", "pos"]]
    assert "README" in table.notices[0].message


def test_shards(tmp_path):
    (tmp_path / "part-0.csv").write_text(delimited([HEADER, *ROWS[:2]]), "utf-8")
    (tmp_path / "part-1.csv").write_text(
        delimited([row[::-1] for row in [HEADER, *ROWS[2:]]]), "utf-8"
    )
    assert cells(read_table(tmp_path / "part-*.csv", HEADER)) == ROWS
    (tmp_path / "part-2.csv").write_text("a,b\n1,2\n")
    with pytest.raises(TellwordError, match=r"part-2\.csv has the columns"):
        read_table(tmp_path / "part-*.csv", HEADER)


def test_frames():
    frame = pl.DataFrame(ROWS, HEADER, orient="row")
    for source in (frame, frame.lazy(), frame.to_pandas(), frame.to_arrow()):
        assert cells(read_table(source)) == ROWS
    moments = pd.DataFrame({"when": pd.to_datetime(["2024-01-02 03:00"])})
    assert cells(read_table(moments), ["when"]) == [["2024-01-02 03:00:00"]]
    mixed = pd.DataFrame({"text": ["a", 3, None], "label": pd.Categorical([1, 2, None])})
    assert [row[0] for row in cells(read_table(mixed))] == ["a", "3", None]
    with pytest.raises(TellwordError, match="must be a path"):
        read_table([1, 2])


@pytest.mark.parametrize(
    ("ending", "unused"),
    [
        ("csv", "--sheet"),
        ("ndjson", "--separator, --no-quoting, --no-header, --sheet"),
        ("parquet", "--encoding, --separator, --no-quoting, --no-header, --sheet"),
        ("excel", "--encoding, --separator, --no-quoting"),
        (None, "--encoding, --separator, --no-quoting, --no-header, --sheet"),
    ],
)
def test_a_flag_that_the_format_has_no_use_for_is_named(tmp_path, ending, unused):
    source = pl.DataFrame({"text": ["a", "b"], "label": ["x", "y"]})
    if ending:
        getattr(source, f"write_{ending}")(source := tmp_path / "data.xlsx")
    options = ReadOptions(None, "utf-8", ",", False, False, "Sheet1")
    (notice,) = read_table(source, [], options).notices
    assert notice.code == "option-ignored" and notice.message.startswith(f"{unused} had no effect")


def test_class_label_names(tmp_path):
    import datasets

    features = datasets.Features(
        text=datasets.Value("string"), label=datasets.ClassLabel(names=["no", "yes"])
    )
    data = datasets.Dataset.from_dict(
        {"text": list("abcd"), "label": [1, 0, -1, 0]}, features
    ).select([2, 1, 0])
    data.to_parquet(tmp_path / "data.parquet")
    for source in (data, tmp_path / "data.parquet"):
        assert cells(read_table(source)) == [["c", None], ["b", "no"], ["a", "yes"]]


def test_hub_paths_against_a_local_mock(cli, reviews):
    files = {
        f"data/train-{i}.csv": part.write_csv().encode()
        for i, part in enumerate(reviews.iter_slices(750))
    }

    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            name = self.path.partition("/resolve/")[2].partition("/")[2]
            listed = [
                {"type": "file", "path": f, "size": len(b), "oid": "0"} for f, b in files.items()
            ]
            body = json.dumps(listed).encode() if "/tree/" in self.path else files.get(name)
            self.send_response(404 if body is None else 200)
            for header in [
                ("Content-Length", len(body or b"")),
                ("ETag", f'"{hash(body):x}"'),
                ("X-Repo-Commit", "a" * 40),
            ]:
                self.send_header(*header)
            self.end_headers()
            return body or b""

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "NO_PROXY": "127.0.0.1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }
        found = cli(
            "audit",
            "hf://datasets/some/reviews/data/train-*.csv",
            "--label",
            "label",
            "--json",
            env=env,
        )
        missing = cli("audit", "hf://datasets/some/reviews/none.csv", env=env, code=2)
        server.shutdown()
    assert found.json["rows"]["read"] == len(reviews)
    assert "Could not fetch" in missing.stderr


CELL = st.text(st.sampled_from("ab é好,;|\t\"'\n\\=#<>&_{}[]1."), min_size=1, max_size=12)


def assert_reads_back(read, rows):
    """A cell that holds a whole row and a line break looks just like stray quotes.

    Such a file must get a message, and read right with the flag that it names.
    """
    table = read()
    if any(notice.code == "quotes-as-text" for notice in table.notices):
        assert any(
            "\n" in cell and table.detected["separator"] in cell for row in rows for cell in row
        )
        table = read(quoting=True)
    assert cells(table) == rows


TABLES = st.lists(st.tuples(CELL, CELL.filter(str.strip)).map(list), min_size=1, max_size=8)


@given(
    TABLES,
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_any_table_in_any_dialect_reads_back(read, rows, separator, encoding, ending):
    content = delimited([HEADER, *rows], separator, ending).encode(encoding)
    assert_reads_back(lambda **options: read(content, **options), rows)


@pytest.mark.parametrize("ending", ["csv", "tsv", "csv.gz", "jsonl", "json", "parquet", "xlsx"])
@given(TABLES)
def test_any_table_that_is_written_reads_back(tmp_path, ending, rows):
    table = read_table(pl.DataFrame(rows, HEADER, orient="row"), keep_values=True)
    (path := tmp_path / f"out.{ending}").unlink(missing_ok=True)
    Extended(table, lambda cells, start: [pl.Series("n", range(len(cells)))]).write(path)
    if "sv" in ending:  # A space keeps a spreadsheet from taking a text for a formula.
        rows = [[" " * bool(re.match(FORMULA, cell)) + cell for cell in row] for row in rows]
    assert_reads_back(lambda **options: read_table(path, HEADER, ReadOptions(**options)), rows)


@given(
    st.binary(max_size=60),
    st.sampled_from([b"", b"text,label\n", b'{"text":', b"[", b"\x1f\x8b", b"\xff\xfe"]),
)
def test_any_bytes_give_a_table_or_a_message(read, content, start):
    try:
        assert len(read(start + content).frame)
    except TellwordError as error:
        assert "data.csv" in str(error)


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("boolq_dev.jsonl", ["question", "passage"]),
        ("snli_1.0_dev.jsonl", ["sentence1", "gold_label"]),
        ("sst_train.fasttext.txt", HEADER),
        ("waimai_10k.csv", ["review", "label"]),
        ("sms_spam_kaggle.latin1.csv", ["v1", "v2"]),
        ("cad_sentiment_orig_train.tsv", ["Text", "Sentiment"]),
    ],
)
def test_published_files_read_whole(shared, name, columns):
    path = shared / "as-published" / name
    table, size = read_table(path), path.read_bytes().strip().count(b"\n") + 1
    if path.suffix in (".csv", ".tsv"):
        options = {
            "sep": "\t" if path.suffix == ".tsv" else ",",
            "encoding": "cp1252" if "latin" in name else "utf-8",
        }
        expected = pd.read_csv(path, dtype=str, keep_default_na=False, **options)
        assert cells(table, columns) == expected[columns].to_numpy().tolist()
    else:
        assert len(table.frame.drop_nulls(columns)) == size
