"""Options told back as a command, quoted so that it is safe to paste."""

import os
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from tellword.base.plain import Json, plain
from tellword.options.declaring import Options, declarations, flag_of, several

_FRAMES = {"the frame": "frame", "the test frame": "test", "the new frame": "new"}
_GROUPS = {"read": "ReadOptions", "training": "Training"}  # Options that hold further ones.
_PLAIN = (str, int, float, os.PathLike, Mapping)
_STANDARD_INPUT = "standard input"
DEMO_DATA, _DEMO_FILE = "synthetic hotel reviews", "demo-reviews.csv"
# The settings of an audit that decide which findings there are, with their default values.
_STUDY_DEFAULTS: Json = {
    **dict.fromkeys(("text", "label", "choice", "meta", "about", "describe", "expect", "never")),
    **dict.fromkeys(("encoder", "judge", "judge_model", "embeddings", "dictionary")),
    "task_kind": None,
    "sentences": False,
    "lang": "en",
    "label_kind": "auto",
    "judge_rows": 0,
    "seed": 0,
}


def command_line(command: str, data: str | Sequence[str], **options: object) -> str:
    """A command for the shell or, where the data was a frame, a call for Python.

    `data` is as the settings name it. Options are the function's keywords; empty ones are left out.

    >>> print(command_line("repair", "my reviews.csv", text=["a", "b"], dry_run=True, test=None))
    tellword repair 'my reviews.csv' --text a --text b --dry-run
    >>> print(command_line("inspect", "the frame", text=["review"], words="it's"))
    tellword.inspect(frame, text='review', words="it's")
    >>> print(command_line("audit", DEMO_DATA))
    tellword demo --write demo-reviews.csv && tellword audit demo-reviews.csv
    """
    sources = [data] if isinstance(data, str) else list(data)
    given = {name: value for name, value in options.items() if value or value == 0}
    given = {name: value for name, value in given.items() if value is not False}
    if any(source in _FRAMES for source in sources):
        arguments = [_FRAMES.get(source) or repr(_path(source)) for source in sources]
        arguments += [f"{name}={_literal(name, value)}" for name, value in given.items()]
        return f"tellword.{command}({', '.join(arguments)})"
    if sources == [DEMO_DATA]:  # It is in no file yet.
        writing = command_line("demo", [], seed=options.get("seed") or None, write=_DEMO_FILE)
        return f"{writing} && {command_line(command, _DEMO_FILE, **options)}"
    words = [_for_shell(_path(source)) for source in sources]
    words += [flag for name, value in given.items() for flag in _flags(name, value)]
    return " ".join(["tellword", command, *words])


def told_back(options: Options, with_outputs: bool = False) -> Json | None:
    """The options that were given, as `command_line` takes them, but for the data.

    It is None if one of them cannot be spelled out, as an array cannot.
    """
    told: Json = {}
    for name, kind, _, option in declarations(type(options)):
        is_about_the_run = name == "scheduler" and not with_outputs
        if not options.given(name) or option.flag == "argument" or is_about_the_run:
            continue
        value = getattr(options, name)
        if option.group:
            told[name] = {key: own for key, own in vars(value).items() if own != _usual(value, key)}
        elif not all(isinstance(own, _PLAIN) for own in several(value)):
            return None
        elif with_outputs or not option.writes:
            told[name] = str(value) if isinstance(value, bool) and kind is Any else plain(value)
    return {name: value for name, value in told.items() if value != {}}


def _usual(group: object, name: str) -> object:
    return getattr(type(group), name)


def study_options(settings: Json) -> Json:
    """The options with which another command finds what the audit with these settings found."""
    options = {
        name: settings[name]
        for name, default in _STUDY_DEFAULTS.items()
        if settings.get(name, default) != default
    }
    # Rows that share a text are grouped by it without being asked.
    group = None if settings.get("group") in settings["text"] else settings.get("group")
    return options | {"group": group} | settings.get("given", {})


def _path(source: str) -> str:
    if source == _STANDARD_INPUT:
        return "-"
    return f"./{source}" if source.startswith("-") else source


def _for_shell(word: str) -> str:
    """The shell finds the home folder only where ~ stands outside the quotes."""
    return f"~/{shlex.quote(word[2:])}" if word.startswith("~/") else shlex.quote(word)


def _literal(name: str, value: object) -> str:
    if name in _GROUPS and isinstance(value, Mapping):
        return f"tellword.{_GROUPS[name]}({', '.join(f'{k}={v!r}' for k, v in value.items())})"
    if name == "test":
        return _FRAMES.get(str(value)) or repr(_path(str(value)))
    return repr(value[0] if isinstance(value, list) and len(value) == 1 else value)


def _flags(name: str, value: object) -> list[str]:
    if name in _GROUPS and isinstance(value, Mapping):
        return [flag for key, own in value.items() for flag in _flags(key, own)]
    if isinstance(value, bool):
        return [flag_of(name if value else f"no_{name}")]
    if isinstance(value, Mapping):
        value = [f"{key}={entry}" for key, own in value.items() for entry in several(own)]
    texts = [_path(str(entry)) if name == "test" else str(entry) for entry in several(value)]
    return [flag_of(name) + ("=" if t.startswith("-") else " ") + _for_shell(t) for t in texts]
