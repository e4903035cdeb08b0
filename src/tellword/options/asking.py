"""The options that reach the user's own model."""

from collections.abc import Mapping
from typing import Annotated, Any

from tellword.base.errors import TellwordError
from tellword.options.declaring import Option


def _renamings(entries: list[str]) -> dict[str, str]:
    if wrong := [entry for entry in entries if not all(entry.partition("="))]:
        raise TellwordError(f"Write --rename as MODEL_LABEL=CLASS, not {wrong[0]!r}.")
    renamed: dict[str, str] = {}
    for name, _, own in (entry.partition("=") for entry in entries):
        if renamed.setdefault(name, own) != own:
            raise TellwordError(f"--rename gives {name!r} two classes. Give it one.")
    return renamed


Predict = Annotated[
    Any, Option("A function, or a fitted pipeline or other model.", "MODULE:FUNCTION")
]
Model = Annotated[
    Any, Option("A Hugging Face classifier or reward model.", "NAME_OR_FOLDER", role="input")
]
Device = Annotated[str, Option("Where --model runs, such as cpu or cuda.", "DEVICE")]
Rename = Annotated[
    Mapping[str, str] | None,
    Option(
        "Which of the data's classes a label of the model is.",
        "MODEL_LABEL=CLASS",
        flag_type=list[str],
        parse=_renamings,
    ),
]
BatchSize = Annotated[int, Option("How many texts go in one call.", least=1)]
