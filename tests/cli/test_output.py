"""What the command prints, and its exit code, do not depend on where the output goes."""

import errno
import io
import os
import subprocess
import sys

import pytest
from rich import console

import tellword
from tellword.base.progress import step
from tellword.cli import main, output

COMMAND = [sys.executable, "-m", "tellword"]


def test_piped_output_is_utf8_whatever_the_systems_encoding(tmp_path):
    (tmp_path / "v.txt").write_text("−好 1 0\nthé 0 1\n", "utf-8")
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    for flags, stream in [([], "stdout"), (["--word", "−坏"], "stderr")]:
        command = [*COMMAND, "space", "show", tmp_path / "v.txt", *flags]
        done = subprocess.run(command, capture_output=True, env=env)
        assert "−" in getattr(done, stream).decode("utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="closes descriptors as only POSIX can")
@pytest.mark.parametrize(("arguments", "code"), [(["--help"], 0), (["space", "show", "none"], 2)])
def test_closed_streams_leave_the_exit_code_alone(arguments, code):
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run([*COMMAND, *arguments], stdout=writer, stderr=writer).returncode == code
    os.close(writer)
    done = subprocess.run(
        [*COMMAND, *arguments], stderr=subprocess.PIPE, preexec_fn=lambda: os.close(1)
    )
    assert done.returncode == code and b"Traceback" not in done.stderr


def test_the_error_that_windows_gives_for_a_closed_pipe(tmp_path, monkeypatch):
    def failing(number):
        def write(*_):
            raise OSError(number, os.strerror(number))

        return write

    with output._Forgiving(tmp_path / "out", "w") as file, monkeypatch.context() as patch:
        patch.setattr(os, "write", failing(errno.EINVAL))
        assert file.write(b"abc") == 3
        patch.setattr(os, "write", failing(errno.ENOSPC))
        with pytest.raises(OSError, match="space"):
            file.write(b"abc")


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_the_old_console_of_windows_gets_no_escape_codes(monkeypatch):
    monkeypatch.setattr(console, "detect_legacy_windows", lambda: True)
    monkeypatch.setattr(sys, "stdout", screen := Terminal())
    monkeypatch.setattr(sys, "stderr", screen)
    with output.progress():
        step("Reading")
    output.show(tellword.space.show(word="violin"), as_json=False)
    assert "Reading" in screen.getvalue() and "cello" in screen.getvalue()
    assert "\x1b" not in screen.getvalue()


def test_typer_is_told_not_to_expand_patterns_on_windows(monkeypatch):
    asked = {}
    monkeypatch.setattr("tellword.cli.app", lambda **options: asked.update(options) or sys.exit(0))
    for name in ("prepare_streams", "signal.signal", "gc.set_threshold", "atexit.register"):
        monkeypatch.setattr(f"tellword.cli.{name}", lambda *_: None)
    with pytest.raises(SystemExit):
        main()
    assert asked["windows_expand_args"] is False


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has such a locale")
def test_an_argument_that_an_ascii_locale_cannot_decode(cli):
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "PYTHONUTF8=1" in cli("space", "show", "--word", "café", env=env, code=2).stderr
