"""Input past a stated limit is refused, under a cap on memory and processor time."""

import gzip
import sys
import zipfile

import pytest
import xlsxwriter
from helpers import coin_frame

import tellword
from tellword import TellwordError
from tellword.tables import limits
from tellword.tables.reading import read_table
from tellword.tables.table import fold

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on memory")


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def gzip_bomb(path):
    path.write_bytes(gzip.compress(b"text,label\n" * 1_000_000) * 400)


def zip_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 80_000_000)


def far_cell(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "text")
        sheet.write(1_000_000, 16_000, "x")


def text(content):
    return lambda path: path.write_text(content())


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (
            text(lambda: "text,label\nshort,a\n" + "long " * 300_000 + ",b\n"),
            "1,000,000 characters",
        ),
        (text(lambda: "text,label\n" + "x" * 25_000_000), "20,000,000 characters"),
        (
            text(lambda: "text,label\n" + "".join(f"w{i},c{i % 1500}\n" for i in range(6000))),
            "limit of 1,000",
        ),
        (text(lambda: "text,label" + ",c" * 200_000 + "\na,b\n"), "limit of 5,000"),
        (
            text(lambda: '{"text": "a", "label": 1}\n{"x": ' + "[" * 150 + "]" * 150 + "}"),
            "100 levels",
        ),
        (text(lambda: '{"text": "a", "label": 1}\n{"x": ' + "[" * 500_000), "100 levels"),
        (gzip_bomb, "200 times its size"),
        (zip_bomb, "200 times its size"),
        (far_cell, "50,000,000 cells"),
    ],
)
def test_past_a_limit(cli, tmp_path, write, message):
    write(tmp_path / "data")
    done = cli("audit", "data", "--text", "text", "--label", "label", code=2, preexec_fn=capped)
    assert message in done.stderr and len(done.stderr) < 500


def test_a_seventh_text_column_is_refused():
    frame = coin_frame(20, 0)
    texts = [frame["text"].alias(f"text{number}") for number in range(7)]
    with pytest.raises(tellword.TellwordError, match="at most 6 --text"):
        tellword.audit(frame.hstack(texts), [text.name for text in texts], "label")


def test_a_long_run_of_combining_marks_is_not_normalised_as_a_name():
    """Normalising would sort the marks, which takes quadratic time."""
    assert fold("A\u0301\u0316") == "á\u0316"
    assert fold("A" + (marks := "\u0301\u0316" * 40_000)) == "a" + marks


def test_a_file_of_accepted_findings_that_was_edited_by_hand(tmp_path):
    frame, path = coin_frame(20, 0), tmp_path / "ok.json"
    path.write_text('{"format": 1, "accepted": [\n{"id": "word-a-000000"},\n]}\n')
    assert tellword.audit(frame, accepted=path).rows["used"] == 20
    path.write_text('{"format": 1, "train-test-overlap": 1e999, "accepted": []}')
    with pytest.raises(tellword.TellwordError, match="whole number"):
        tellword.audit(frame, accepted=path)


@pytest.mark.parametrize("end", ["", "\n"])
def test_a_json_line_past_the_limit_is_refused(tmp_path, end):
    line = '{"text": "a", "label": "b", "notes": "' + "x" * limits.LINE_CHARACTERS + '"}'
    (tmp_path / "long.jsonl").write_text('{"text": "a", "label": "b"}\n' + line + end)
    with pytest.raises(TellwordError, match="past the limit"):
        read_table(tmp_path / "long.jsonl")
