"""The public surface as a set of lines. Run this file to pin what has been added to it."""

import inspect
import tempfile
from pathlib import Path

import programs
import typer

import tellword
from tellword.cli import app

PINNED = Path(__file__).with_name("stored") / "surface.txt"
KEYED_BY_DATA = (
    "classes weights scaled_weights dropped read space describe within rates cue".split()
)
RESULTS = {  # What docs/python.md promises, beyond the JSON's keys.
    "audit": "rows classes coverage probes findings suspects hygiene model failures tidy inspect "
    "save_accepted to_html to_markdown save",
    "inspect": "rows classes explanation frame write",
    "confirm": "effects tidy",
    "repair": "frame test_frame rows repaired comparison failures",
    "effect": "estimate se interval tidy predictions balance_table figures to_latex methods export",
    "validate": "rows results tidy",
    "space.show": "dims",
    "demo": "audit effect",
}


def parameters(function):
    """`**options` stands for the keywords of `audit`."""
    own = list(inspect.signature(function).parameters.values())
    if own and own[-1].kind is own[-1].VAR_KEYWORD:
        return own[:-1] + parameters(tellword.audit)[3:]
    return own


def functions():
    """A parameter that can go by position is pinned with its position."""
    found = {name: getattr(tellword, name) for name in tellword.__all__}
    for module in ("space", "estimators"):
        found |= {f"{module}.{n}": getattr(found[module], n) for n in found[module].__all__}
    for name, value in found.items():
        yield f"name {name}"
        if inspect.isfunction(value) or name in ("ReadOptions", "Training", "Predictions"):
            for place, p in enumerate(parameters(value)):
                yield f"argument {name} {p.name}"
                if p.kind is p.POSITIONAL_OR_KEYWORD:
                    yield f"position {name} {p.name} {place}"
                if p.default is not p.empty:
                    yield f"optional {name} {p.name}"


def flags(command, path="tellword"):
    for parameter in command.params:
        yield from (f"flag {path} {flag}" for flag in parameter.opts + parameter.secondary_opts)
    for name, inner in getattr(command, "commands", {}).items():
        yield from flags(inner, f"{path} {name}")


def keys(value, path):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"key {path}.{key}"
            if key not in KEYED_BY_DATA:
                yield from keys(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from keys(item, f"{path}[]")


def results(made):
    for name, result in made.items():
        command = name.replace("space-", "space.").partition("-")[0]
        if command != "demo":  # Its keys are those of an audit and an effect.
            yield from keys(result.to_dict(), command)
        promised = RESULTS.get(command, "").split()
        yield from (f"attribute {command} {a}" for a in promised if hasattr(result, a))


def surface(made):
    """`made` are the results of `programs.run_all`."""
    return {*functions(), *flags(typer.main.get_command(app)), *results(made)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        today = surface(programs.run_all(folder))
    PINNED.write_text("\n".join(sorted(today | set(PINNED.read_text().splitlines()))) + "\n")
