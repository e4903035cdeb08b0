"""An output replaces only a file that Tellword wrote for the same purpose, and never in part."""

import errno
import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from helpers import coin_frame, with_cities

import tellword
from tellword import TellwordError, examples


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    return with_cities(300, 0, 0.5).with_columns(
        t=np.arange(300) % 2,
        y=rng.normal(size=300),
        dose=rng.normal(size=300),
        arm=np.arange(300) % 3,
    )


def embed(texts):
    return np.array([[text.count(letter) for letter in "aeioustn"] for text in texts], float)


def tiny_space():
    english = tellword.load_space()
    return tellword.Space("tiny", english.words[:200], english.codes[:200])


COLUMNS = {"text": "text", "label": "label"}
WRITERS = {
    "a.html": lambda frame, path: tellword.audit(frame, **COLUMNS, out=path),
    "a.md": lambda frame, path: tellword.effect(frame, outcome="y", treatment="t", out=path),
    "a.json": lambda frame, path: tellword.audit(frame, **COLUMNS).save(path),
    "ok.json": lambda frame, path: tellword.audit(frame, **COLUMNS, save_accepted=path),
    "a.dictionary": lambda frame, path: tellword.audit(
        frame, **COLUMNS, embeddings=embed, save_dictionary=path
    ),
    "repaired.csv": lambda frame, path: tellword.repair(frame, **COLUMNS, write=path),
    "rows.csv": lambda frame, path: tellword.inspect(
        frame, **COLUMNS, words="paris,rome", write=path
    ),
    "edits.csv": lambda frame, path: tellword.challenge(
        frame, **COLUMNS, words="paris", write=path
    ),
    "a.space": lambda frame, path: tellword.space.convert(tiny_space(), write=path),
}


@pytest.fixture(scope="module")
def contents(frame, tmp_path_factory):
    """What each writer wrote, and some files of the user's."""
    folder = tmp_path_factory.mktemp("written")
    for name, write in WRITERS.items():
        write(frame, folder / name)
    own = {"table": frame.write_csv(), "records": frame.write_json(), "notes": "## Effect on y\n"}
    own["page"] = "<!doctype html><title>Mine</title>"
    return {p.name: p.read_bytes() for p in folder.iterdir()} | {
        k: v.encode() for k, v in own.items()
    }


@pytest.mark.parametrize("name", WRITERS)
def test_each_output_replaces_its_own_kind_and_no_other(frame, contents, name):
    reports, path = {"a.html", "a.md", "a.json"}, Path(name)
    for kind in set(contents) - (reports if name in reports else {name}):
        path.write_bytes(contents[kind])
        with pytest.raises(TellwordError, match="is left as it is"):
            WRITERS[name](frame, path)
        assert path.read_bytes() == contents[kind], kind
    for old in (contents[name], b""):
        path.write_bytes(old)
        inode = path.stat().st_ino
        WRITERS[name](frame, path)
        assert path.stat().st_ino != inode


def test_what_a_user_added_to_a_file_of_ours_is_not_lost(frame, contents):
    pl.read_csv(contents["edits.csv"]).with_columns(a=0.5).write_csv("edits.csv")
    Path("ok.json").write_bytes(
        contents["ok.json"].replace(b'"mark": "accepted"', b'"mark": "repair"', 1)
    )
    for name in ("edits.csv", "ok.json"):
        with pytest.raises(TellwordError, match="is left as it is"):
            WRITERS[name](frame, name)
    tellword.audit(frame, **COLUMNS, accepted="ok.json", save_accepted="ok.json")


def test_each_out_is_written(cli, tmp_path):
    coin_frame(100, 0).write_csv(tmp_path / "a.csv")
    cli("audit", "a.csv", "--out", "a.html", "--out", "b.json")
    assert "<html" in Path("a.html").read_text()
    assert json.loads(Path("b.json").read_text())["command"] == "audit"


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_an_export_replaces_an_earlier_one_whole_and_no_file_of_the_users(frame):
    of_y = {"outcome": "y", "pairs": 2}
    for design in (
        of_y | {"treatment": "t", "text": "text", "by": "label"},
        of_y | {"treatment": "dose", "covariate": "t"},
        of_y | {"treatment": "arm", "covariate": "t"},
        {"role": "outcome", "treatment": "t", "text": "text"},
        {
            "role": "treatment",
            "outcome": "y",
            "text": "text",
            "words": ",".join(examples.CITIES),
        },
        {"outcome": "y", "treatment": "t"},
    ):
        tellword.effect(frame, **design, export="out")
    assert not Path("out/pairs.csv").exists()
    Path("out/estimates.csv").write_text("term,value\nmine,1\n")
    before = files()
    with pytest.raises(TellwordError, match=r"estimates\.csv is left as it is"):
        tellword.effect(frame, outcome="y", treatment="t").export("out")
    assert files() == before


def test_a_full_disk_leaves_no_part_of_an_export(frame, monkeypatch):
    tellword.effect(frame, outcome="dose", treatment="t", export="old")
    result, before, write = (
        tellword.effect(frame, outcome="y", treatment="t"),
        files(),
        Path.write_text,
    )

    def until_the_table(path, text, **options):
        if "tabular" in text:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, text, **options)

    monkeypatch.setattr(Path, "write_text", until_the_table)
    for folder in ("old", "new/deeper"):
        with pytest.raises(TellwordError, match="No space left"):
            result.export(folder)
    assert files() == before and not Path("new").exists()
