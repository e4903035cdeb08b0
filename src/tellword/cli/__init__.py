"""The command. It parses flags, calls the library and prints; it imports no numerical library."""

import atexit
import gc
import os
import signal
import sys
import traceback
from typing import Annotated

import typer

from tellword.base.errors import TellwordError
from tellword.base.version import __version__
from tellword.cli.commands import add_commands
from tellword.cli.output import complain, prepare_streams

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
add_commands(app)


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find the shortcuts in labelled text, test them, and repair the data."""


def _arguments_are_text() -> bool:
    """Python keeps the bytes that it could not decode as surrogates."""
    return not any("\udc80" <= sign <= "\udcff" for argument in sys.argv for sign in argument)


def main() -> None:
    """Exit 0: it ran. Exit 1: --fail-on was met. Exit 2: it could not run, crashes included."""
    prepare_streams()
    # Looking for cycles among the many objects that imports make costs a tenth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # A thread that returns from numpy waits this long for Python's lock: by default, 5 ms a call.
    sys.setswitchinterval(0.0002)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So files are tidied.
    try:
        # On Windows, Typer would expand a pattern that the user had quoted.
        app(prog_name="tellword", windows_expand_args=False)
    except SystemExit:
        raise
    except TellwordError as error:
        complain(f"Error: {error}")
    except MemoryError:
        complain("Error: out of memory. Try a sample of the rows, or a larger machine.")
    except BaseException as error:  # A panic in polars is not an Exception.
        if isinstance(error, UnicodeEncodeError) and not _arguments_are_text():
            complain("Error: an argument is not text in this locale. Set PYTHONUTF8=1.")
            sys.exit(2)
        if os.environ.get("TELLWORD_DEBUG"):
            traceback.print_exc()
        complain(
            f"Error: Tellword failed ({type(error).__name__}: {error}). This is a bug; "
            "set TELLWORD_DEBUG=1 for the details to report."
        )
    sys.exit(2)
