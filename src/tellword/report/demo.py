"""How the demo is shown."""

from tellword.base.plain import Json
from tellword.report import audit, effect
from tellword.report.terminal import Screen, line


def terminal(summary: Json) -> Screen:
    screen: Screen = []
    for name, view in (("audit", audit.terminal), ("effect", effect.terminal)):
        planted = summary[name]["warnings"][0]["message"]
        screen += [
            line(f"tellword {name}", "bold blue"),
            line(planted, "italic"),
            line(),
            *view(summary[name]),
            line(),
        ]
    return screen + [line(f"Wrote {path}") for path in summary["settings"]["written"]]
