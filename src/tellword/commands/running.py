"""Turns a command's steps into its public function, with what every command does around them."""

import functools
import inspect
import os
import textwrap
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from tellword.base.errors import Notice
from tellword.base.plain import Json
from tellword.base.result import Report, Result
from tellword.commands.guard import guard_outputs
from tellword.concepts.choosing import OtherLanguage
from tellword.options.command_line import command_line, told_back
from tellword.options.declaring import Options, check_values, declarations, several

P = ParamSpec("P")
Given = TypeVar("Given", bound=Options)
Made = TypeVar("Made", bound=Result)


def command(declared: Callable[P, Given]) -> Callable[[Callable[[Given], Made]], Callable[P, Made]]:
    """The function takes the arguments of the dataclass `declared`, and the steps get its value.

    Type checkers and editors see those arguments through `P`, and `help` sees them through the
    function's signature and docstring.
    """

    def decorate(steps: Callable[[Given], Made]) -> Callable[P, Made]:
        @functools.wraps(steps)
        def function(*arguments: P.args, **keywords: P.kwargs) -> Made:
            return run(steps, declared(*arguments, **keywords))

        signature, options = inspect.signature(declared), list(declarations(declared))
        parameters = [signature.parameters[o.name].replace(annotation=o.type) for o in options]
        parameters.sort(key=lambda parameter: parameter.kind)
        returned = inspect.signature(steps).return_annotation
        vars(function)["__signature__"] = inspect.Signature(parameters, return_annotation=returned)
        function.__annotations__ = {o.name: o.type for o in options} | {"return": returned}
        function.__doc__ = _docstring(steps, declared)
        return function

    return decorate


def run(steps: Callable[[Given], Made], options: Given) -> Made:
    check_values(options)
    guard_outputs(options)
    result = steps(options)
    if isinstance(result, Report) and (given := _given(options)):
        result.settings["given"] = given
    if isinstance(result, Report):
        result.warnings = [_with_command(n, steps.__name__, options) for n in result.warnings]
        for path in several(getattr(options, "out", None)):
            result.save(path)
    return result


def _given(options: Options) -> Json:
    """What a page's next command must repeat, but the other settings show only as it was used."""
    given: Json = {}
    if isinstance(space := getattr(options, "space", None), str | os.PathLike):
        given["space"] = os.fspath(space)
    for name in ("answers", "choice_kind"):
        given |= {name: value} if (value := getattr(options, name, None)) else {}
    if (read := getattr(options, "read", None)) and (names := read.given(*vars(read))):
        given["read"] = {name: getattr(read, name) for name in names}
    return given


def _with_command(notice: Notice, command: str, options: Options) -> Notice:
    """Gives a user whose texts are in another language the whole command to run again.

    A run that was given frames or arrays cannot be spelled out, and is just told the flag.
    """
    if not isinstance(notice, OtherLanguage):
        return notice
    sources = [own.name for own in declarations(type(options)) if own.option.flag == "argument"]
    data = [part for name in sources for part in several(getattr(options, name))]
    given = told_back(options, with_outputs=True)
    if given is None or not all(isinstance(part, str | os.PathLike) for part in data):
        return Notice(notice.code, notice.message)
    line = command_line(
        command, list(map(str, data)), **given | {"space": None, "lang": notice.lang}
    )
    return Notice(notice.code, f"{notice.message} The command: {line}")


def _docstring(steps: Callable[..., Any], declared: Any) -> str:
    lines = [inspect.getdoc(steps) or "", "", "Args:"]
    for name, _, _, option in declarations(declared):
        text = option.help
        text += f" One of: {', '.join(option.choices)}." if option.choices else ""
        lines += textwrap.wrap(
            f"{name}: {text}", 96, initial_indent=" " * 4, subsequent_indent=" " * 8
        )
    return "\n".join(lines)
