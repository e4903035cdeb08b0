"""How spaces are shown."""

from typing import Any

from tellword.report.terminal import Screen, line
from tellword.report.wording import count


def terminal(summary: dict[str, Any]) -> Screen:
    space = summary["space"]
    size = f"{count(space['words'], 'word')}, {count(space['dims'], 'dimension')}"
    screen: Screen = [line(f"{space['name']}: {size}", "bold")]
    for dim in summary["dims"]:
        value = f"{dim['value']:.2f}  " if "value" in dim else ""
        screen.append(line(f"{dim['id']:>5}  {value}{', '.join(dim['words'])}"))
    return screen
