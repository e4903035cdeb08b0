"""How the `space` commands are shown."""

from pathlib import PurePath

from tellword.base.plain import Json
from tellword.report import pages
from tellword.report.terminal import Screen, line, table
from tellword.report.wording import count, percent, series, short_name


def _size(space: Json) -> str:
    return f"{count(space['words'], 'word')}, {count(space['dims'], 'dimension')}"


def _number(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}"


def _share(value: float | None) -> str:
    return "–" if value is None else percent(value)


def _dimensions(summary: Json) -> Screen:
    screen: Screen = []
    for dim in summary["dims"]:
        value = f"{dim['value']:.2f}  " if "value" in dim else ""
        screen.append(line(f"{dim['id']:>5}  {value}{', '.join(dim['words'])}"))
    return screen


def shown(summary: Json) -> Screen:
    space = summary["space"]
    return [line(f"{space['name']}: {_size(space)}", "bold"), *_dimensions(summary)]


def trained(summary: Json) -> Screen:
    space = summary["space"]
    return [
        line(f"Wrote {summary['settings']['write']}: {_size(space)}.", "bold"),
        line(
            f"A word is active in {space['active']:.1f} dimensions, so "
            f"{percent(space['sparsity'], 1)} of the codes are zero. Some dimensions, at random:"
        ),
        *_dimensions(summary),
    ]


def converted(summary: Json) -> Screen:
    settings = summary["settings"]
    return [line(f"Wrote {settings['write']} as {settings['to']}: {_size(summary['space'])}.")]


def scored(summary: Json) -> Screen:
    scores, settings = summary["scores"], summary["settings"]
    rows = [
        ["Words", *(count(s["words"]) for s in scores)],
        ["Dimensions", *(count(s["dims"]) for s in scores)],
        ["Dead dimensions", *(count(s["dead_dims"]) for s in scores)],
        ["Active for a word", *(f"{s['active']:.1f}" for s in scores)],
        ["Sparsity", *(percent(s["sparsity"], 1) for s in scores)],
        ["Coherence", *(_number(s["coherence"]) for s in scores)],
        *(
            [
                f"Automatic intrusion, {test}",
                *(_share(s["automatic_intrusion"][test]) for s in scores),
            ]
            for test in ("classic", "hard")
        ),
    ]
    for place, name in enumerate(settings["pairs"]):
        found = (s["similarity"][place] for s in scores)
        cells = (f"{_number(f['spearman'])} ({f['pairs']:,})" for f in found)
        rows.append([f"ρ on {PurePath(name).name} (pairs)", *cells])
    note = (
        f"Coherence and intrusion are automatic, judged by {settings['judge']}. They cannot be "
        "compared with people's scores. Guessing finds 20% of intruders."
    )
    note += "" if settings["pairs"] else " For word similarity, add --pairs."
    return [table(["", *(">" + short_name(s["space"]) for s in scores)], rows), line(note, "dim")]


def quizzed(summary: Json) -> Screen:
    settings = summary["settings"]
    parts = series(f"{number} from {name}" for name, number in summary["questions"].items())
    return [
        line(f"Wrote {settings['out']}, with questions: {parts}.", "bold"),
        line(f"Send the page to each judge, and keep {settings['key']}, which has the solutions."),
        line(
            "Then run `tellword space intrusion` with --key, and --answers for each judge's file."
        ),
    ]


def judged(summary: Json) -> Screen:
    headers = ["", ">questions", ">accuracy", ">majority agrees", ">all agree", ">Fleiss' κ"]
    rows = [
        [
            s["space"],
            s["questions"],
            *(_share(s[key]) for key in ("accuracy", "majority", "unanimous")),
            _number(s["kappa"]),
        ]
        for s in summary["scores"]
    ]
    title = f"Word intrusion, by {count(len(summary['judges']), 'judge')}. Guessing scores 20%."
    return [line(title, "bold"), table(headers, rows)]


def quiz_page(quiz: str, questions: list[list[str]]) -> str:
    """It holds the words alone: neither the solutions nor the spaces' names."""
    return pages.page("quiz.html", "quiz.js", quiz=quiz, questions=questions, warnings=[])
