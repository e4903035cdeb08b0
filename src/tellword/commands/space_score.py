"""`space score`: automatic measures of one or more spaces."""

import os
from typing import Any

from tellword.base.errors import Notice, TellwordError
from tellword.commands.running import command
from tellword.concepts import health
from tellword.concepts.choosing import load_spaces
from tellword.concepts.judging import intrusion as intruders
from tellword.concepts.judging.automatic import USUAL_JUDGE, IntruderJudge, ScoredPairs, similarity
from tellword.concepts.results import AutomaticIntrusion, ScoredSpaces, SpaceScore
from tellword.options.declaring import several
from tellword.options.reading import ReadOptions
from tellword.options.space import ScoreOptions
from tellword.tables.missing.marks import (
    is_blank,
    is_missing,
)
from tellword.tables.reading import read_table
from tellword.tables.rows import RowFilter
from tellword.tables.scales import read_numbers
from tellword.tables.values import number_or_none

_QUESTIONS = 300


@command(ScoreOptions)
def score(options: ScoreOptions) -> ScoredSpaces:
    """Sparsity, coherence, word similarity and automatic intrusion. See docs/spaces.md."""
    spaces, judge_name = load_spaces(options.spaces), os.fspath(options.judge or USUAL_JUDGE)
    notices: list[Notice] = []
    sets = [_read_pairs(source, options.read, notices) for source in several(options.pairs)]
    if not sets:
        notices += (options.read or ReadOptions()).ignoring("there are no --pairs to read")
    words = intruders.shared_words(list(spaces.values()))
    tops = {name: [s.top_words(dim) for dim in range(s.dims)] for name, s in spaces.items()}
    asked = {
        (name, test): intruders.questions(space, words, test, _QUESTIONS, options.seed)
        for name, space in spaces.items()
        for test in intruders.TESTS
    }
    groups = [top for part in tops.values() for top in part]
    groups += [question.words for part in asked.values() for question in part]
    judge = IntruderJudge(judge_name, [word for group in groups for word in group])
    scores: list[SpaceScore] = []
    for name, space in spaces.items():
        notices += health.problems(space)
        coherence, intrusion = None, AutomaticIntrusion(classic=None, hard=None, questions=None)
        if judge.is_fair_to(space):
            coherence = judge.coherence(tops[name])
            intrusion["classic"], _ = judge.intrusion(asked[name, "classic"])
            intrusion["hard"], intrusion["questions"] = judge.intrusion(asked[name, "hard"])
        else:
            message = f"{name} was built from the judge's own vectors. Give another --judge."
            notices.append(Notice("unfair-judge", message))
        scores.append(
            {
                "space": name,
                **health.measure(space),
                "coherence": coherence,
                "automatic_intrusion": intrusion,
                "similarity": [similarity(space, pairs) for pairs in sets],
            }
        )
    settings = {
        "spaces": list(spaces),
        "pairs": [pairs.name for pairs in sets],
        "judge": judge_name,
        "seed": options.seed,
    }
    return ScoredSpaces(settings, notices, scores=scores)


def _read_pairs(source: Any, read: ReadOptions | None, notices: list[Notice]) -> ScoredPairs:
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
    first, second, scores = (table[column].whole() for column in columns)
    rows.drop("incomplete pair", is_blank(first) | is_blank(second) | is_missing(scores))
    numbers = read_numbers(table, columns[2], rows.keep)[rows.keep]
    notices += rows.notices()
    return ScoredPairs(table.name, rows.kept(columns[0]), rows.kept(columns[1]), numbers)
