"""How an option is declared.

A command's options are the fields of one dataclass. Each field has a type, a default, and an
`Option` that holds its help. The flag, the function's signature and its docstring are all made
from that field, so they cannot drift apart.
"""

import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple, get_args

from tellword.base.errors import Notice, TellwordError, check_at_least, check_choice
from tellword.base.purposes import Purpose

Names = str | Sequence[str] | None


@dataclass(frozen=True)
class Option:
    """What a field's type and default do not say about it."""

    help: str
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    least: int | None = None
    most: int | None = None
    # A table can be a pattern, a folder or standard input. Every other input is a file or the
    # folder of a model.
    role: Literal["table", "input"] | None = None
    writes: Purpose | None = None  # For an output.
    # The files that an output stands for, where it is a folder or has a companion.
    files: Callable[[Any], list[Any]] | None = None
    # The name of an input that this output may replace, because updating it is the point.
    updates: str | None = None

    # The rest is about the command line alone.
    flag: Literal["option", "argument", "none"] = "option"
    flag_needed_without: str | None = None  # The flag is required, unless this one is given.
    flag_type: Any = None  # The type of the flag's value, where the field's does not show it.
    flag_default: str | None = None
    parse: Callable[[Any], Any] | None = None  # From the flag's values to the field's.
    group: type | None = None  # A dataclass whose own fields are the flags.


class Declared(NamedTuple):
    name: str
    type: Any
    default: Any  # `inspect.Parameter.empty` if there is none.
    option: Option


class Options:
    """The base of each command's dataclass."""

    def given(self, *names: str) -> list[str]:
        """Those of `names` that do not have their default value."""
        return [
            name
            for name, _, default, _ in declarations(type(self))
            if name in names and not _is_default(getattr(self, name), default)
        ]

    def ignoring(self, reason: str, *names: str) -> list[Notice]:
        """A warning for those of `names` that were given, which this run has no use for."""
        return ignored(self.given(*names), reason)


def declarations(options: Any) -> Iterator[Declared]:
    parameters = inspect.signature(options).parameters
    for field in (field for field in fields(options) if field.init):
        kind, option = get_args(field.type)
        yield Declared(field.name, kind, parameters[field.name].default, option)


def _is_default(value: Any, default: Any) -> bool:
    if isinstance(value, list | tuple | dict) and not value:
        return True
    return value is default or (isinstance(value, str | int | float) and value == default)


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def ignored(names: Iterable[str], reason: str) -> list[Notice]:
    """
    >>> ignored(["fail_on"], "nothing is gated")[0].message
    '--fail-on had no effect: nothing is gated.'
    """
    flags = ", ".join(map(flag_of, names))
    return [Notice("option-ignored", f"{flags} had no effect: {reason}.")] if flags else []


def check_values(options: Options) -> None:
    """Refuse a value that is not among an option's choices, or is out of its range."""
    for name, _, _, option in declarations(type(options)):
        if (value := getattr(options, name)) is None:
            continue
        if option.choices:
            check_choice(flag_of(name)[2:], value, option.choices)
        if isinstance(value, float) and not math.isfinite(value):
            raise TellwordError(f"{flag_of(name)} must be a finite number, not {value}.")
        if (
            option.most is not None
            and isinstance(value, int | float)
            and not (option.least or 0) <= value <= option.most
        ):
            span = f"from {option.least or 0} to {option.most:,}"
            raise TellwordError(f"{flag_of(name)} must be {span}, not {value:,}.")
        if option.least is not None and isinstance(value, int | float):
            check_at_least(flag_of(name)[2:], value, option.least)


def as_list(value: str | Iterable[str] | None) -> list[str]:
    if value is None:
        return []
    return [str(value)] if isinstance(value, str | int | float) else [str(item) for item in value]


def comma_list(value: Names) -> list[str]:
    """
    >>> comma_list(["she, he", "they"])
    ['she', 'he', 'they']
    """
    parts = (part.strip() for entry in as_list(value) for part in entry.split(","))
    return [part for part in parts if part]


def several(given: Any) -> list[Any]:
    """Like `as_list`, for values that need not be strings."""
    return list(given) if isinstance(given, list | tuple) else [] if given is None else [given]
