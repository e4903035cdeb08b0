"""How a repair is shown."""

from tellword.base.plain import Json
from tellword.report import pages
from tellword.report.terminal import Screen, line, table
from tellword.report.wording import count, percent

_IN_TERMINAL = 8


def _view(summary: Json) -> Json:
    first = summary["comparison"][0]
    where = "test" if summary["settings"]["test"] else "held-out"
    repaired = len(summary["repaired"])
    return summary | {
        "headline": f"Repaired {count(repaired, 'finding')}." if repaired else "Nothing to repair.",
        "method": (
            "The probe was retrained each way and scored on "
            f"{count(first['all']['rows'], where + ' row')}, "
            f"left as they are. {count(first['agree']['rows'])} agree with the shortcuts and "
            f"{count(first['against']['rows'])} go against them; a narrower gap means less "
            "reliance."
        ),
    }


def html(summary: Json) -> str:
    return pages.page("repair.html", **_view(summary))


def markdown(summary: Json) -> str:
    return pages.render("repair.md", **_view(summary))


def terminal(summary: Json) -> Screen:
    view = _view(summary)
    screen: Screen = [line(view["headline"], "bold")]
    if repaired := summary["repaired"]:
        rates = ("rate", "weighted_rate", "kept_rate")
        rows = [
            (e["title"], e["label"], count(e["rows"]), *(percent(e[r]) for r in rates))
            for e in repaired
        ]
        screen.append(
            table(
                ["finding", "favours", ">rows", ">rate", ">weighted", ">in subset"],
                rows[:_IN_TERMINAL],
            )
        )
        if len(rows) > _IN_TERMINAL:
            screen.append(line(f"and {len(rows) - _IN_TERMINAL:,} more", "dim"))
        scores = [
            (
                e["training"],
                count(e["effective_rows"]),
                *(percent(e[p]["accuracy"], 1) for p in ("all", "agree", "against")),
            )
            for e in summary["comparison"]
        ]
        screen += [
            line(),
            line(view["method"]),
            table(["trained on", ">effective rows", ">all", ">agree", ">against"], scores),
        ]
    written = (summary["settings"][key] for key in ("write", "write_test"))
    return screen + [line(f"Wrote {path}") for path in written if path]
