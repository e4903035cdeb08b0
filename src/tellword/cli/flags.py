"""From a command's declared options to Typer's parameters, and from their values back."""

from collections.abc import Iterator, Mapping
from inspect import Parameter
from typing import Annotated, Any, get_args, get_origin

import typer

from tellword.base.errors import TellwordError, listing
from tellword.options.declaring import Declared, Names, declarations, flag_of


def parameters(options: Any) -> Iterator[Parameter]:
    for declared in _flags(options):
        if declared.option.group:
            yield from parameters(declared.option.group)
        else:
            yield _parameter(declared)


def options_from(options: Any, flags: Mapping[str, Any]) -> Any:
    """The value of the dataclass `options`."""
    values = {}
    for declared in _flags(options):
        name, _, _, option = declared
        if (other := option.flag_needed_without) and not (flags[name] or flags[other]):
            raise TellwordError(f"Give {flag_of(name)} {option.metavar}, or {flag_of(other)}.")
        if option.group:
            values[name] = options_from(option.group, flags)
        elif (value := _value(declared, flags[name])) is not None:
            values[name] = option.parse(value) if option.parse else value
    return options(**values)


def _flags(options: Any) -> list[Declared]:
    return [declared for declared in declarations(options) if declared.option.flag != "none"]


def _type(declared: Declared) -> Any:
    if declared.option.flag_type or declared.type == Names:
        return declared.option.flag_type or list[str]
    return next((t for t in (bool, int, float) if declared.type in (t, t | None)), str)


def _parameter(declared: Declared) -> Parameter:
    name, _, default, option = declared
    kind, text = _type(declared), option.help
    is_required = default is Parameter.empty
    if kind is bool:
        on, off = flag_of(name), flag_of(f"no_{name}")
        spelling = {None: f"{on}/{off}", False: on, True: off}[default]
        about = typer.Option(spelling, help=text)
    elif option.flag == "argument":
        about = typer.Argument(metavar=option.metavar, help=text)
    else:
        # Every flag gathers all of its values, so that one which is given twice can be refused.
        each: Any = (get_args(kind) or [kind])[0]
        kind = list[each]
        if not is_required and (usual := option.flag_default or default) is not None:
            text += f" Default: {usual}."
        metavar = "|".join(option.choices) or option.metavar or ("TEXT" if each is str else "N")
        about = typer.Option(flag_of(name), metavar=metavar, help=text)
    return Parameter(
        name,
        Parameter.KEYWORD_ONLY,
        default=Parameter.empty if is_required else None,
        annotation=Annotated[kind if is_required else kind | None, about],
    )


def _value(declared: Declared, given: Any) -> Any:
    """None leaves the option at its default."""
    name, _, default, option = declared
    kind = _type(declared)
    if kind is bool:
        return given if default is None else (not default if given else None)
    if option.flag == "argument" or get_origin(kind) is list:
        return None if given == [] else given
    if not given:
        return option.flag_default
    if len(set(given)) > 1:
        raise TellwordError(
            f"{flag_of(name)} takes one value, but was given {listing(given)}. Run the command "
            "once for each."
        )
    return given[-1]
