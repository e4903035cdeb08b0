"""Results go to standard output; progress, warnings and errors to standard error."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tellword.base.progress import listening
from tellword.report.wording import one_line

if TYPE_CHECKING:
    from tellword.report.result import Result

_LOG_EVERY = 10.0


def complain(message: str) -> None:
    print(one_line(message), file=sys.stderr)


class _Progress:
    """One line that rewrites itself on a terminal; a line now and then in a log."""

    def __init__(self) -> None:
        self.is_terminal = sys.stderr.isatty()
        self.shown = time.monotonic()
        self.starts: dict[str, tuple[float, int]] = {}

    def __call__(self, what: str, done: int, total: int | None) -> None:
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
            print(f"\r\x1b[K{one_line(text)}…", end="", file=sys.stderr, flush=True)
        elif now - self.shown > _LOG_EVERY:
            self.shown = now
            complain(text)


@contextmanager
def progress() -> Iterator[None]:
    display = _Progress()
    try:
        with listening(display):
            yield
    finally:
        if display.is_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def show(result: "Result", as_json: bool) -> None:
    for warning in result.warnings:
        complain(f"Note: {warning.message} [{warning.code}]")
    try:
        print(result.to_json() if as_json else _for_terminal(result), flush=True)
    except BrokenPipeError:  # As after `| head`. It must not change the exit code.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _for_terminal(result: "Result") -> str:
    from tellword.report.terminal import as_text

    return as_text(result._show("terminal"), sys.stdout.isatty())
