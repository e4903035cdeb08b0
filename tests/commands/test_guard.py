"""No output replaces an input or another output, and the refusal comes before any work."""

import inspect
import os
import stat
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from helpers import coin_frame

import tellword
from tellword import TellwordError
from tellword.base import files
from tellword.base.progress import listening
from tellword.cli.commands import COMMANDS, function_of
from tellword.options.declaring import declarations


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
    assert_refused("not a report that Tellword wrote", tellword.audit, "p-1.json", out="other.csv")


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


def test_names_that_are_too_long():
    assert_refused("255 bytes", tellword.audit, "other.csv", out="x" * 300 + ".html")
    assert_refused("255 bytes", tellword.effect, "other.csv", outcome="y", export="x" * 300)


def test_a_file_that_windows_has_locked_is_refused_first(monkeypatch):
    Path("open.xlsx").touch()
    real = Path.open

    def locked(path, mode="r", *arguments, **options):
        if path.name == "open.xlsx" and mode != "rb":
            raise PermissionError(13, "The file is being used by another process")
        return real(path, mode, *arguments, **options)

    monkeypatch.setattr(files, "_LOCKS_OPEN_FILES", True)
    monkeypatch.setattr(Path, "open", locked)
    assert_refused("open in another program", tellword.repair, "other.csv", write="open.xlsx")


def names_of(path, role, monkeypatch, stack):
    """Every way in which an option can name the file, which is the only one in its folder."""
    os.link(path, hard := Path("links", "hard"))
    Path("links", "soft").symlink_to(path.resolve())
    yield from (str(path), path.resolve(), f"links/../{path}", f"~/{path}", hard, "links/soft")
    if role == "table":
        monkeypatch.setattr(sys, "stdin", stack.enter_context(path.open()))
        yield from (f"{path.parent}/*", f"**/{path.name}", "-")
    if role == "input" or path.suffix == ".txt":
        yield path.parts[0]  # The folder of a model, or a folder of classes.


def pairs_of_options():
    for command, options in COMMANDS.items():
        declared = list(declarations(options))
        for output in (d for d in declared if d.option.writes):
            for read in (d for d in declared if d.option.role in ("table", "input")):
                if read.name != output.option.updates:
                    yield pytest.param(
                        command, output, read, id=f"{command}-{output.name}-{read.name}"
                    )


@pytest.mark.parametrize(("command", "output", "read"), list(pairs_of_options()))
def test_no_option_writes_over_any_input_under_any_name(command, output, read, monkeypatch):
    for name in ("source/class", "links"):
        Path(name).mkdir(parents=True)
    value = Path("source/class" if output.option.metavar == "FOLDER" else "source/class/data.txt")
    path = Path(output.option.files(value)[0] if output.option.files else value)
    path.write_text("precious")
    needed = {
        name: "other.csv" if option.role in ("table", "input") else f"{name}.json"
        for name, _, default, option in declarations(COMMANDS[command])
        if default is inspect.Parameter.empty
    }
    with ExitStack() as stack:
        for name in names_of(path, read.option.role, monkeypatch, stack):
            options = needed | {output.name: value, read.name: name}
            assert_refused("is an input", function_of(command), **options)
