"""`space score`: automatic measures of one or more spaces."""

import os
from typing import Any

from tellword.base.errors import Notice, TellwordError
from tellword.commands.running import command
from tellword.concepts import health
from tellword.concepts.choosing import load_spaces
from tellword.concepts.judging import intrusion as intruders
from tellword.concepts.results import SpaceResult
from tellword.options.declaring import several
from tellword.options.reading import ReadOptions
from tellword.options.space import ScoreOptions
from tellword.tables.reading import read_table
from tellword.tables.rows import RowFilter
from tellword.tables.values import is_blank, is_missing_number, number_or_none, parse_numbers

_QUESTIONS = 300


@command(ScoreOptions)
def score(options: ScoreOptions) -> SpaceResult:
    """Sparsity, coherence, word similarity and automatic intrusion. See docs/training.md."""
    from tellword.concepts.judging.automatic import USUAL_JUDGE, Judge, similarity

    found, judge, notices = (
        load_spaces(options.spaces),
        os.fspath(options.judge or USUAL_JUDGE),
        list[Notice](),
    )
    sets = [_pairs(source, options.read, notices) for source in several(options.pairs)]
    words = intruders.shared_words(list(found.values()))
    tops = {name: [s.top_words(dim) for dim in range(s.dims)] for name, s in found.items()}
    asked = {
        (name, test): intruders.questions(space, words, test, _QUESTIONS, options.seed)
        for name, space in found.items()
        for test in intruders.TESTS
    }
    groups = [top for part in tops.values() for top in part]
    groups += [question.words for part in asked.values() for question in part]
    referee, scores = Judge(judge, [word for group in groups for word in group]), []
    for name, space in found.items():
        notices += health.problems(space)
        entry = {"space": name, **health.measure(space), "coherence": None}
        entry["automatic_intrusion"] = dict.fromkeys((*intruders.TESTS, "questions"))
        if referee.is_fair_to(space):
            entry["coherence"] = referee.coherence(tops[name])
            for test in intruders.TESTS:
                share, count = referee.intrusion(asked[name, test])
                entry["automatic_intrusion"] |= {test: share, "questions": count}
        else:
            message = f"{name} was built from the judge's own vectors. Give another --judge."
            notices.append(Notice("unfair-judge", message))
        entry["similarity"] = [{"set": title, **similarity(space, *rest)} for title, *rest in sets]
        scores.append(entry)
    settings = {
        "spaces": list(found),
        "pairs": [s[0] for s in sets],
        "judge": judge,
        "seed": options.seed,
    }
    return SpaceResult("scored", settings, notices, scores=scores)


def _pairs(source: Any, read: ReadOptions | None, notices: list[Notice]) -> tuple[Any, ...]:
    table, names = read_table(source, (), read), ["word1", "word2", "score"]
    columns = [table.column(name) for name in names] if all(map(table.has, names)) else None
    columns = columns or table.columns
    if len(columns) != 3 or (
        "header_line" in table.detected and number_or_none(columns[2].strip()) is not None
    ):
        raise TellwordError(
            f"{table.name} needs the columns word1, word2 and score, or just those three under "
            "other names. If it has no header, add --no-header."
        )
    rows = RowFilter(table)
    first, second, scores = (table.frame[column] for column in columns)
    rows.drop("incomplete pair", is_blank(first) | is_blank(second) | is_missing_number(scores))
    notices += rows.notices()
    words = (rows.kept(column) for column in columns[:2])
    return table.name, *words, parse_numbers(scores)[rows.keep]
