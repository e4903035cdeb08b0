"""No output replaces an input or another output, and the refusal comes before any work."""

import os
import stat
import sys
from pathlib import Path

import pytest
from helpers import coin_frame

import tellword
from tellword import TellwordError
from tellword.base.progress import listening


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    for number in (1, 2):
        coin_frame(30, number).write_json(f"p-{number}.json")
    coin_frame(30, 3).write_csv("other.csv")
    for name in ("classes/a/1.txt", "classes/b/2.md"):
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text("some words")
    Path("vectors.txt").write_text("red 1 0\ntea 0 1\n")
    return tmp_path


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(message, function, *arguments, **options):
    before, steps = contents(), []
    with listening(lambda *step: steps.append(step)), pytest.raises(TellwordError, match=message):
        function(*arguments, **options)
    assert contents() == before and not steps


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("p-*.json", {"out": "p-1.json"}),
        ("classes", {"out": "classes/b/2.md"}),
        ("~/p-1.json", {"out": "p-1.json"}),
        ("other.csv", {"test": "p-*.json", "out": "./p-2.json"}),
        ("other.csv", {"space": "vectors.txt", "out": "vectors.txt"}),
        ("p-*.json", {"save_accepted": "p-2.json"}),
    ],
)
def test_an_output_that_is_an_input_under_another_name(data, options):
    assert_refused("is an input", tellword.audit, data, **options)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_to_an_input(link):
    link("p-1.json", "alias.json")
    assert_refused("is an input", tellword.audit, "p-1.json", out="alias.json")


def test_standard_input_that_comes_from_the_output(monkeypatch):
    with Path("p-1.json").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert_refused("is an input", tellword.audit, "-", out="p-1.json")


def test_the_other_commands_pass_the_same_guard():
    assert_refused("is an input", tellword.inspect, "p-*.json", words="a", write="p-1.json")
    assert_refused(
        "is an input", tellword.space.train, method="spine", corpus="p-*.json", write="p-2.json"
    )


def test_two_outputs_in_one_file():
    assert_refused("same file", tellword.audit, "other.csv", save_accepted="f.json", out="./f.json")


def test_a_page_does_not_replace_a_data_file():
    assert_refused("looks like a data file", tellword.audit, "p-1.json", out="other.csv")


def test_the_file_of_accepted_findings_may_be_updated():
    tellword.audit("other.csv", save_accepted="ok.json")
    Path("ok.json").write_text(stale := Path("ok.json").read_text() + "\n\n")
    tellword.audit("other.csv", accepted="ok.json", save_accepted="ok.json")
    assert Path("ok.json").read_text() != stale


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_a_private_file_stays_private():
    Path("report.md").touch(0o600)
    tellword.audit("other.csv", out="report.md")
    assert Path("report.md").read_text() and stat.S_IMODE(Path("report.md").stat().st_mode) == 0o600
