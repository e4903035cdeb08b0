"""Write docs/reference.md, from the declared options and the types of the results."""

from collections import defaultdict
from dataclasses import fields, is_dataclass
from inspect import Parameter
from pathlib import Path
from typing import get_args, get_type_hints, is_typeddict

from tellword.cli.commands import COMMANDS, function_of
from tellword.options.declaring import declarations, flag_of

PATH = Path(__file__).parents[1] / "docs" / "reference.md"
_EVERYWHERE = {"settings", "warnings", "version"}


def flags_of(options):
    for name, _, default, option in declarations(options):
        if option.group:
            yield from flags_of(option.group)
        elif option.flag == "option":
            flag = flag_of(f"no_{name}" if default is True else name)
            value = ",".join(option.choices) or option.metavar
            is_shown = default not in (None, Parameter.empty) and not isinstance(default, bool)
            usage = f"{flag} {value}" if value else flag
            yield f"| `{usage}` | {option.help}{f' ({default})' * is_shown} |"


def flags():
    """Each flag stands once, under all the commands that have it."""
    commands, groups = defaultdict(list), defaultdict(list)
    for name, options in COMMANDS.items():
        for line in flags_of(options):
            commands[line].append(name)
    for line, names in commands.items():
        groups[", ".join(names)].append(line)
    for names, lines in sorted(groups.items(), key=lambda group: -group[0].count(",")):
        yield "\n".join([f"| {names} | |", "|---|---|", *lines, ""])


def records_in(kind):
    if is_typeddict(kind) or (is_dataclass(kind) and kind.__name__ != "Cue"):
        return [kind]
    return [record for inner in get_args(kind) for record in records_in(inner)]


def keys_of(kind, path, seen):
    """A line for this record, and for each kind of record in it that has none yet."""
    hints = get_type_hints(kind)
    names = [field.name for field in fields(kind)] if is_dataclass(kind) else list(hints)
    names = [n for n in names if n not in _EVERYWHERE | {"former_stories"} and n[0] != "_"]
    yield f"| `{path}` | {', '.join(names)} |"
    for name in names:
        for record in records_in(hints[name]):
            if record not in seen:
                seen.add(record)
                yield from keys_of(record, f"{path}.{name}", seen)


def keys():
    results = {name: get_type_hints(function_of(name))["return"] for name in COMMANDS}
    seen = {record for kind in results.values() for record in records_in(kind)}
    for name, kind in results.items():
        for record in records_in(kind):
            yield from keys_of(record, name, seen)


def page():
    return "\n".join(
        [
            "# Reference\n",
            "`make reference` writes this page from the code. Defaults are in brackets,",
            "and every command takes `--json`.\n\n## Flags\n",
            *flags(),
            "## JSON keys\n\nA kind of record is listed where it first occurs.\n",
            "| In | Keys |\n|---|---|",
            *keys(),
            "",
        ]
    )


if __name__ == "__main__":
    PATH.write_text(page(), "utf-8")
