"""`space intrusion`: a blind quiz for people, and the scoring of their answers."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tellword.base.errors import Notice, TellwordError, check_at_least, check_choice
from tellword.base.files import PathLike, check_writable, write_text
from tellword.commands.space_score import Spaces
from tellword.concepts.choosing import load_spaces
from tellword.concepts.judging import intrusion as intruders
from tellword.concepts.judging import quiz
from tellword.concepts.results import SpaceResult
from tellword.options.declaring import several
from tellword.report.space import quiz_page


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
    if key is None or (out is None) == (not several(answers)) or (out is None and several(spaces)):
        raise TellwordError(
            "To make a quiz, give spaces, --out quiz.html and --key key.json. To score it, give "
            "only --key and each judge's --answers."
        )
    if out is None:
        return _scored(key, several(answers))
    check_choice("test", test, intruders.TESTS)
    check_at_least("questions", questions, 1)
    check_at_least("seed", seed, 0)
    for path in (out, key):
        check_writable(path, several(spaces))
    if Path(out).resolve() == Path(key).resolve():
        raise TellwordError("--out and --key name the same file. Give the key its own.")
    found = load_spaces(spaces)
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
