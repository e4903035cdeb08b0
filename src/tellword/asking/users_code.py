"""Running the user's own code, which may print and can fail in any way."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress

from tellword.base.errors import TellwordError


@contextmanager
def users_code(speaker: str, call: str) -> Iterator[None]:
    """`speaker` and `call` are for a message: whose code it is, and what it was given."""
    try:
        with _prints_to_standard_error():
            yield
    except TellwordError as error:
        raise TellwordError(f"{speaker} could not be asked. {error}") from error
    except (Exception, SystemExit) as error:
        said = f"{type(error).__name__}: {str(error)[:300]}"
        raise TellwordError(f"{speaker} raised {said}. {call}") from error


@contextmanager
def _prints_to_standard_error() -> Iterator[None]:
    """They must not get into our JSON, even if they come from C or from another process."""
    with ExitStack() as stack:
        with suppress(OSError):  # A stream may be closed.
            stack.callback(os.close, saved := os.dup(1))
            stack.callback(os.dup2, saved, 1)
            os.dup2(2, 1)
        stack.enter_context(redirect_stdout(sys.stderr))
        yield
