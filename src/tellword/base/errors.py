"""The one error that users see, and warnings with stable codes."""

import importlib
from collections.abc import Iterable
from dataclasses import dataclass
from types import ModuleType


class TellwordError(ValueError):
    """The work could not run. The message names the cause and the cure."""


@dataclass(frozen=True)
class Notice:
    """Something the user should know. `code` is stable; docs/python.md lists them all."""

    code: str
    message: str


def listing(values: Iterable[object], most: int = 12, longest: int = 40) -> str:
    """Quote some of a user's values for a message.

    >>> listing("abc", most=2)
    "'a', 'b' and 1 more"
    """
    texts = [str(value) for value in values]
    short = (text if len(text) <= longest else text[: longest - 1] + "…" for text in texts[:most])
    shown = ", ".join(map(repr, short))
    return shown + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def check_choice(name: str, value: object, choices: Iterable[str]) -> None:
    if value not in (allowed := list(choices)):
        raise TellwordError(f"--{name} must be one of {listing(allowed)}, not {value!r}.")


def check_at_least(name: str, value: float, least: float) -> None:
    if value < least:
        raise TellwordError(f"--{name} must be at least {least}, not {value}.")


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise TellwordError(
            f"{purpose} needs the '{extra}' extra. In Tellword's checkout, run: "
            f'pip install ".[{extra}]"'
        ) from error
