"""The public surface as a set of lines. Run this file to pin what has been added to it."""

import inspect
from pathlib import Path

import typer

import tellword
from tellword import examples
from tellword.cli import app

PINNED = Path(__file__).with_name("stored") / "surface.txt"
RESULTS = {  # What docs/api.md promises, beyond the JSON's keys.
    "audit": "rows classes coverage probes findings suspects hygiene model failures tidy inspect "
    "save_accepted to_html to_markdown save",
    "inspect": "rows classes explanation frame write",
    "confirm": "effects tidy",
    "repair": "frame test_frame rows repaired comparison failures",
    "effect": "estimate se interval tidy predictions balance_table figures to_latex methods export",
    "validate": "rows results tidy",
    "space.show": "dims",
}


def functions():
    """A parameter that can go by position is pinned with its position."""
    found = {name: getattr(tellword, name) for name in tellword.__all__}
    for module in ("space", "estimators"):
        found |= {f"{module}.{n}": getattr(found[module], n) for n in found[module].__all__}
    for name, value in found.items():
        yield f"name {name}"
        if inspect.isfunction(value) or name in ("ReadOptions", "Training", "Predictions"):
            for place, p in enumerate(inspect.signature(value).parameters.values()):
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
            if key not in ("classes", "weights", "scaled_weights", "dropped", "read", "space"):
                yield from keys(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from keys(item, f"{path}[]")


def results():
    reviews = examples.reviews(600).with_row_index("n")
    given = reviews, "review", "label"
    effect = {"outcome": "n", "treatment": "label", "treated": "positive", "text": "review"}
    made = {
        "audit": tellword.audit(*given, test=reviews[:200]),
        "inspect": tellword.inspect(*given, words="paris", row=0),
        "confirm": tellword.confirm(*given, top=1),
        "repair": tellword.repair(*given, never="paris"),
        "effect": tellword.effect(reviews, **effect),
        "validate": tellword.validate(reviews, "review", scenario="null", draws=1),
        "space.show": tellword.space.show(word="violin"),
    }
    for name, result in made.items():
        yield from keys(result.to_dict(), name)
        yield from (f"attribute {name} {a}" for a in RESULTS[name].split() if hasattr(result, a))


def surface():
    return {*functions(), *flags(typer.main.get_command(app)), *results()}


if __name__ == "__main__":
    PINNED.write_text("\n".join(sorted(surface() | set(PINNED.read_text().splitlines()))) + "\n")
