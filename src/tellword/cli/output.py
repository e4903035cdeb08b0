"""Results go to standard output; progress, warnings and errors to standard error."""

import errno
import io
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tellword.base.errors import TellwordError
from tellword.base.progress import SAID, listening
from tellword.base.wording import one_line

if TYPE_CHECKING:
    from tellword.base.result import Result

_LOG_EVERY = 10.0
_NO_READER = (errno.EPIPE, errno.EBADF, errno.EINVAL)  # Windows gives the last for a closed pipe.


class _Forgiving(io.FileIO):
    """A reader may leave early, as `| head` does. That must not change the exit code."""

    def write(self, content: Any) -> int:
        try:
            return os.write(self.fileno(), content)
        except OSError as error:
            if error.errno in _NO_READER or self.fileno() == 2:
                return len(content)
            raise


def prepare_streams() -> None:
    """Whatever is not a terminal gets UTF-8, so that output is the same on every system."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # It was closed before the command started.
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
        elif stream.isatty() or stream is not getattr(sys, f"__{name}__"):
            stream.reconfigure(errors="backslashreplace")
        else:
            raw = _Forgiving(stream.fileno(), "w", closefd=False)
            text = io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", "backslashreplace")
            text.reconfigure(line_buffering=True)
            setattr(sys, name, text)


def complain(message: str) -> None:
    print(one_line(message), file=sys.stderr)


class _Progress:
    """One line that rewrites itself on a terminal; a line now and then in a log."""

    def __init__(self) -> None:
        self.is_terminal = sys.stderr.isatty()
        self.shown, self.width = time.monotonic(), 0
        self.starts: dict[str, tuple[float, int]] = {}

    def __call__(self, what: str, done: int, total: int | None) -> None:
        if done == SAID:
            complain(what)
            return
        now = time.monotonic()
        if what not in self.starts or done < self.starts[what][1] or not done:
            self.starts[what] = now, done
        start, first = self.starts[what]
        text = what if total is None else f"{what}: {done:,} of {total:,}"
        if total and done > first and (left := (now - start) / (done - first) * (total - done)) > 5:
            text += (
                f", about {left:.0f} s left" if left < 90 else f", about {left / 60:.0f} min left"
            )
        if self.is_terminal:
            self.replace_line(f"{one_line(text)}…")
        elif now - self.shown > _LOG_EVERY:
            self.shown = now
            complain(text)

    def replace_line(self, text: str) -> None:
        """Spaces cover the old line, since Windows's old console prints an escape code as text."""
        print(f"\r{text.ljust(self.width)}\r", end="", file=sys.stderr, flush=True)
        self.width = len(text)


@contextmanager
def progress() -> Iterator[None]:
    display = _Progress()
    try:
        with listening(display):
            yield
    finally:
        if display.is_terminal:
            display.replace_line("")


def show(result: "Result", as_json: bool) -> None:
    for warning in result.warnings:
        complain(f"Note: {warning.message} [{warning.code}]")
    try:
        print(result.to_json() if as_json else _for_terminal(result), flush=True)
    except OSError as error:
        sys.stdout = io.StringIO()  # Or Python would try the same write again as it exits.
        raise TellwordError(f"Could not write the output: {error.strerror}.") from error


def _for_terminal(result: "Result") -> str:
    from rich import console

    has_colours = sys.stdout.isatty() and not console.detect_legacy_windows()
    return result._drawn("terminal", has_colours=has_colours)
