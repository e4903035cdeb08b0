"""The command that a page tells its reader to run next, quoted so that it is safe to paste."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from tellword.base.plain import Json
from tellword.options.declaring import flag_of, several

Step = tuple[str, str]  # A sentence, and the command that does it.
_FRAMES = {"the frame": "frame", "the test frame": "test", "the new frame": "new"}
_STANDARD_INPUT = "standard input"
DEMO_DATA, _DEMO_FILE = "synthetic hotel reviews", "demo-reviews.csv"
# The settings of an audit that decide which findings there are, with their default values.
_STUDY_DEFAULTS: Json = {
    **dict.fromkeys(("text", "label", "choice", "meta", "about", "describe", "expect", "never")),
    **dict.fromkeys(("encoder", "judge", "judge_model", "embeddings", "dictionary")),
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


def follow_up(command: str, settings: Json, **options: object) -> str:
    """A command that starts from the findings of the run with these settings."""
    same = study_options(settings) | {"accepted": settings.get("accepted")}
    test = None if command == "inspect" else settings.get("test")
    return command_line(command, settings["data"], **same | {"test": test} | options)


def repaired_name(settings: Json) -> str:
    """In the data's own format where that is a plain one, since not every format holds lists."""
    data = PurePath(settings["data"].removesuffix(".gz"))
    name = "repaired-again" if data.stem == "repaired" else "repaired"
    return name + (data.suffix if data.suffix in (".csv", ".tsv", ".jsonl") else ".parquet")


def masked_columns(settings: Json, written: str) -> Json:
    """The settings with which a command reads the masked text in a file that `repair` wrote."""
    masked = {key: [f"{name}_masked" for name in settings[key]] for key in ("text", "about")}
    given = {key: value for key, value in settings.get("given", {}).items() if key != "read"}
    return settings | masked | {"data": written, "test": None, "given": given}


def _path(source: str) -> str:
    if source == _STANDARD_INPUT:
        return "-"
    return f"./{source}" if source.startswith("-") else source


def _for_shell(word: str) -> str:
    """The shell finds the home folder only where ~ stands outside the quotes."""
    return f"~/{shlex.quote(word[2:])}" if word.startswith("~/") else shlex.quote(word)


def _literal(name: str, value: object) -> str:
    if name == "read" and isinstance(value, Mapping):
        return f"tellword.ReadOptions({', '.join(f'{k}={v!r}' for k, v in value.items())})"
    if name == "test":
        return _FRAMES.get(str(value)) or repr(_path(str(value)))
    return repr(value[0] if isinstance(value, list) and len(value) == 1 else value)


def _flags(name: str, value: object) -> list[str]:
    if name == "read" and isinstance(value, Mapping):
        return [flag for key, own in value.items() for flag in _flags(key, own)]
    if isinstance(value, bool):
        return [flag_of(name if value else f"no_{name}")]
    if isinstance(value, Mapping):
        value = [f"{key}={entry}" for key, own in value.items() for entry in several(own)]
    texts = [_path(str(entry)) if name == "test" else str(entry) for entry in several(value)]
    return [flag_of(name) + ("=" if t.startswith("-") else " ") + _for_shell(t) for t in texts]
