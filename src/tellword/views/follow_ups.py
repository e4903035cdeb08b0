"""The commands that start from an audit's findings, as a report offers them."""

from pathlib import PurePath

from tellword.base.plain import Json
from tellword.options.command_line import command_line, study_options


def follow_up(command: str, settings: Json, **options: object) -> str:
    """A command that starts from the findings of the run with these settings."""
    same = study_options(settings) | {"accepted": settings.get("accepted")}
    if (saved := settings.get("saved_as")) and command != "audit":
        same = {"audit": saved}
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
