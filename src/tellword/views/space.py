"""How the `space` commands are shown, and the page of a quiz."""

from functools import singledispatch
from pathlib import PurePath

from tellword.base.result import Result
from tellword.base.wording import count, percent, series, short_name
from tellword.concepts import results
from tellword.views.blocks import Page, Paragraph, TableBlock, aside


@singledispatch
def page(result: Result) -> Page:
    raise NotImplementedError(type(result))


@page.register
def _shown(result: results.ShownSpace) -> Page:
    return Page(result, f"{result.space['name']}: {_size(result.space)}", _listed(result.dims))


@page.register
def _trained(result: results.TrainedSpace) -> Page:
    space = result.space
    size = (
        f"A word is active in {space['active']:.1f} dimensions, so "
        f"{percent(space['sparsity'], 1)} of the codes are zero. Some dimensions, at random:"
    )
    headline = f"Wrote {result.settings['write']}: {_size(space)}."
    return Page(result, headline, _listed(result.dims), size=size)


@page.register
def _converted(result: results.ConvertedSpace) -> Page:
    settings = result.settings
    return Page(result, f"Wrote {settings['write']} as {settings['to']}: {_size(result.space)}.")


@page.register
def _scored(result: results.ScoredSpaces) -> Page:
    scores, settings = result.scores, result.settings
    intrusions = [score["automatic_intrusion"] for score in scores]
    rows = [
        ["Words", *(count(s["words"]) for s in scores)],
        ["Dimensions", *(count(s["dims"]) for s in scores)],
        ["Dead dimensions", *(count(s["dead_dims"]) for s in scores)],
        ["Active for a word", *(f"{s['active']:.1f}" for s in scores)],
        ["Sparsity", *(percent(s["sparsity"], 1) for s in scores)],
        ["Coherence", *(_number(s["coherence"]) for s in scores)],
        ["Automatic intrusion, classic", *(percent(own["classic"]) for own in intrusions)],
        ["Automatic intrusion, hard", *(percent(own["hard"]) for own in intrusions)],
    ]
    for place, name in enumerate(settings["pairs"]):
        found = (s["similarity"][place] for s in scores)
        cells = (f"{_number(f['spearman'])} ({f['pairs']:,})" for f in found)
        rows.append([f"ρ on {PurePath(name).name} (pairs)", *cells])
    note = (
        f"Coherence and intrusion are automatic, judged by {settings['judge']}. They cannot be "
        "compared with people's scores. Guessing finds 20% of intruders."
    ) + " For word similarity, add --pairs." * (not settings["pairs"])
    table = TableBlock(["", *(">" + short_name(s["space"]) for s in scores)], rows, brief=len(rows))
    return Page(result, f"The scores of {count(len(scores), 'space')}.", [table, aside(note)])


@page.register
def _quizzed(result: results.WrittenQuiz) -> Page:
    settings = result.settings
    parts = series(f"{number} from {name}" for name, number in result.questions.items())
    steps = (
        f"Send the page to each judge, and keep {settings['key']}, which has the solutions.",
        "Then run `tellword space intrusion` with --key, and --answers for each judge's file.",
    )
    headline = f"Wrote {settings['out']}, with questions: {parts}."
    return Page(result, headline, list(map(Paragraph, steps)))


@page.register
def _judged(result: results.ScoredAnswers) -> Page:
    headers = ["", ">questions", ">accuracy", ">majority agrees", ">all agree", ">Fleiss' κ"]
    rows = [
        [
            s["space"],
            count(s["questions"]),
            *map(percent, (s["accuracy"], s["majority"], s["unanimous"])),
            _number(s["kappa"]),
        ]
        for s in result.scores
    ]
    headline = f"Word intrusion, by {count(len(result.judges), 'judge')}. Guessing scores 20%."
    return Page(result, headline, [TableBlock(headers, rows, brief=len(rows))])


def quiz_page(quiz: str, questions: list[list[str]]) -> str:
    """It holds the words alone: neither the solutions nor the spaces' names."""
    from tellword.views.drawing import html

    return html.document("quiz.html", ["quiz.js"], quiz=quiz, questions=questions)


def _size(space: results.SpaceFacts) -> str:
    return f"{count(space['words'], 'word')}, {count(space['dims'], 'dimension')}"


def _number(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}"


def _listed(dims: list[results.Dimension]) -> list[Paragraph]:
    return [
        Paragraph(f"{dim['id']:>5}  {value}{', '.join(dim['words'])}")
        for dim in dims
        for value in [f"{dim['value']:.2f}  " if "value" in dim else ""]
    ]
