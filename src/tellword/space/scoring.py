"""`space score` and `space intrusion`."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tellword.base.errors import Notice, TellwordError, check_at_least, check_choice
from tellword.base.files import PathLike, check_writable, write_text
from tellword.data.reading import read_table
from tellword.data.rows import RowFilter
from tellword.data.table import ReadOptions
from tellword.data.values import is_blank, is_missing_number, number_or_none, parse_numbers
from tellword.report.space import quiz_page
from tellword.space.result import SpaceResult
from tellword.spaces import health, quiz
from tellword.spaces import intrusion as intruders
from tellword.spaces.choosing import load_space
from tellword.spaces.model import Space

Spaces = Space | PathLike | Sequence[Space | PathLike] | None
_QUESTIONS = 300


def _several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [] if given is None else [given]


def _load(spaces: Spaces) -> dict[str, Space]:
    given = _several(spaces) or [None]
    found = [load_space(space) for space in given]
    names = [
        space.name if asked is None or asked is space else os.fspath(asked)
        for asked, space in zip(given, found, strict=True)
    ]
    if len(set(names)) < len(names):
        raise TellwordError("Two of these spaces have the same name. Give each one once.")
    return dict(zip(names, found, strict=True))


def score(
    spaces: Spaces = None,
    *,
    pairs: Any = None,
    judge: PathLike | None = None,
    read: ReadOptions | None = None,
    seed: int = 0,
) -> SpaceResult:
    """Sparsity, coherence, word similarity and automatic intrusion. See docs/training.md."""
    from tellword.spaces.judging import USUAL_JUDGE, Judge, similarity

    check_at_least("seed", seed, 0)
    found, judge, notices = _load(spaces), os.fspath(judge or USUAL_JUDGE), list[Notice]()
    sets = [_pairs(source, read, notices) for source in _several(pairs)]
    words = intruders.shared_words(list(found.values()))
    tops = {name: [s.top_words(dim) for dim in range(s.dims)] for name, s in found.items()}
    asked = {
        (name, test): intruders.questions(space, words, test, _QUESTIONS, seed)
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
    settings = {"spaces": list(found), "pairs": [s[0] for s in sets], "judge": judge, "seed": seed}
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


def intrusion(
    spaces: Spaces = None,
    *,
    out: PathLike | None = None,
    key: PathLike | None = None,
    answers: PathLike | Sequence[PathLike] | None = None,
    test: str = "hard",
    questions: int = 50,
    seed: int = 0,
) -> SpaceResult:
    """Write a blind quiz to `out` and its solutions to `key`, or score judges' `answers` by it."""
    if (
        key is None
        or (out is None) == (not _several(answers))
        or (out is None and _several(spaces))
    ):
        raise TellwordError(
            "To make a quiz, give spaces, --out quiz.html and --key key.json. To score it, give "
            "only --key and each judge's --answers."
        )
    if out is None:
        return _scored(key, _several(answers))
    check_choice("test", test, intruders.TESTS)
    check_at_least("questions", questions, 1)
    check_at_least("seed", seed, 0)
    for path in (out, key):
        check_writable(path, _several(spaces))
    if Path(out).resolve() == Path(key).resolve():
        raise TellwordError("--out and --key name the same file. Give the key its own.")
    found = _load(spaces)
    solutions = quiz.make_key(found, test, questions, seed)
    if Path(key).is_file() and quiz.read_key(key)["quiz"] != solutions["quiz"]:
        raise TellwordError(
            f"{key} is the key of another quiz, whose answers need it. Choose another."
        )
    write_text(key, json.dumps(solutions))
    write_text(out, quiz_page(solutions["quiz"], [q["words"] for q in solutions["questions"]]))
    counts = {name: sum(q["space"] == name for q in solutions["questions"]) for name in found}
    files = {"spaces": list(found), "out": os.fspath(out), "key": os.fspath(key)}
    settings = {**files, "test": test, "questions": questions, "seed": seed}
    return SpaceResult("quizzed", settings, [], quiz=solutions["quiz"], questions=counts)


def _scored(key: PathLike, paths: list[PathLike]) -> SpaceResult:
    solutions = quiz.read_key(key)
    judges, answers = quiz.read_answers(paths, solutions)
    names, places = (
        np.array([q[k] for q in solutions["questions"]]) for k in ("space", "intruder")
    )
    scores = [
        {"space": name, **intruders.agreement(answers[:, names == name], places[names == name])}
        for name in np.unique(names).tolist()
    ]
    message = (
        f"{(answers < 0).sum():,} answers are missing. Accuracy counts those given, and agreement "
        "the questions that every judge answered."
    )
    notices = [Notice("answers-missing", message)] if (answers < 0).any() else []
    settings = {"key": os.fspath(key), "answers": [os.fspath(path) for path in paths]}
    return SpaceResult(
        "judged", settings | {"test": solutions.get("test")}, notices, judges=judges, scores=scores
    )
