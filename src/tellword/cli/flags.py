"""Flags that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Data = Annotated[
    str,
    Argument(
        metavar="DATA",
        help="A file, a quoted pattern, a folder of classes, hf://…, or - for standard input.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Out = Annotated[Path | None, Option(metavar="FILE", help="Write the report: .html, .md or .json.")]
Seed = Annotated[int, Option(help="The same input and seed give the same result.")]
Text = Annotated[
    list[str] | None, Option(metavar="COL", help="A text column. Repeat it for several.")
]
Group = Annotated[
    str | None, Option(metavar="COL", help="Rows that belong together, such as an author's.")
]
SpaceName = Annotated[
    str | None,
    Option(
        "--space",
        metavar="NAME_OR_PATH",
        help="english, a file, or data to build one for these texts.",
    ),
]
Lang = Annotated[str | None, Option(metavar="CODE", help="The texts' language, such as fr or zh.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Spread the work over a Dask scheduler's workers.")
]
Encoder = Annotated[
    str | None, Option(metavar="NAME", help="A Hugging Face encoder: its name or folder.")
]


def with_flags(
    **groups: Callable[..., Any],
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Replace a command's parameter by the flags of a function, whose result it then receives."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        flags = {name: inspect.signature(group).parameters for name, group in groups.items()}
        parameters = [
            flag.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for name, own in inspect.signature(command).parameters.items()
            for flag in flags.get(name, {name: own}).values()
        ]

        @functools.wraps(command)
        def expanded(**given: Any) -> None:
            for name, group in groups.items():
                given[name] = group(**{flag: given.pop(flag) for flag in flags[name]})
            command(**given)

        expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        expanded.__annotations__ = {flag.name: flag.annotation for flag in parameters}
        return expanded

    return decorate


def reading(
    format: Annotated[
        str | None, Option(help="csv, tsv, jsonl, json, parquet, xlsx, fasttext or text; detected.")
    ] = None,
    encoding: Annotated[str | None, Option(help="Such as utf-8 or cp1252; detected.")] = None,
    separator: Annotated[str | None, Option(help="One character, or tab; detected.")] = None,
    quoting: Annotated[bool | None, Option(help="Whether quotes enclose cells; detected.")] = None,
    no_header: Annotated[bool, Option("--no-header", help="Name the columns 1, 2, …")] = False,
    sheet: Annotated[str | None, Option(help="The sheet of a workbook.")] = None,
) -> Any:
    from tellword.options.reading import ReadOptions

    return ReadOptions(format, encoding, separator, quoting, not no_header, sheet)
