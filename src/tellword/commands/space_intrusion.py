"""`space intrusion`: a blind quiz for people, and the scoring of their answers."""

import json
import os
from pathlib import Path

import numpy as np

from tellword.base import purposes
from tellword.base.errors import Notice, TellwordError
from tellword.base.files import PathLike, write_text
from tellword.commands.running import command
from tellword.concepts.choosing import load_spaces
from tellword.concepts.judging import intrusion as intruders
from tellword.concepts.judging import quiz
from tellword.concepts.results import QuizScore, ScoredAnswers, WrittenQuiz
from tellword.options.declaring import several
from tellword.options.space import IntrusionOptions
from tellword.views.space import quiz_page


@command(IntrusionOptions)
def intrusion(options: IntrusionOptions) -> WrittenQuiz | ScoredAnswers:
    """Write a blind quiz to `out` and its solutions to `key`, or score judges' `answers` by it."""
    if (
        options.key is None
        or (options.out is None) == (not several(options.answers))
        or (options.out is None and several(options.spaces))
    ):
        raise TellwordError(
            "To make a quiz, give spaces, --out quiz.html and --key key.json. To score it, give "
            "only --key and each judge's --answers."
        )
    if options.out is None:
        result = _score_answers(options.key, several(options.answers))
        reason = "with --answers, the quiz is the one in --key"
        result.warnings += options.ignoring(reason, "test", "questions", "seed")
        return result
    found = load_spaces(options.spaces)
    solutions = quiz.make_key(found, options.test, options.questions, options.seed)
    if Path(options.key).is_file() and quiz.read_key(options.key)["quiz"] != solutions["quiz"]:
        raise TellwordError(
            f"{options.key} is the key of another quiz, whose answers need it. Choose another."
        )
    write_text(options.key, json.dumps(solutions), purposes.QUIZ_KEY)
    page = quiz_page(solutions["quiz"], [q["words"] for q in solutions["questions"]])
    write_text(options.out, page, purposes.REPORT)
    counts = {name: sum(q["space"] == name for q in solutions["questions"]) for name in found}
    files = {"spaces": list(found), "out": os.fspath(options.out), "key": os.fspath(options.key)}
    settings = {**files, "test": options.test, "questions": options.questions, "seed": options.seed}
    return WrittenQuiz(settings, [], quiz=solutions["quiz"], questions=counts)


def _score_answers(key: PathLike, paths: list[PathLike]) -> ScoredAnswers:
    solutions = quiz.read_key(key)
    judges, answers = quiz.read_answers(paths, solutions)
    names, places = (
        np.array([q[k] for q in solutions["questions"]]) for k in ("space", "intruder")
    )
    scores: list[QuizScore] = [
        {"space": name, **intruders.agreement(answers[:, names == name], places[names == name])}
        for name in np.unique(names).tolist()
    ]
    message = (
        f"{(answers < 0).sum():,} answers are missing. Accuracy counts those given, and agreement "
        "the questions that every judge answered."
    )
    notices = [Notice("answers-missing", message)] if (answers < 0).any() else []
    settings = {"key": os.fspath(key), "answers": [os.fspath(path) for path in paths]}
    return ScoredAnswers(
        settings | {"test": solutions.get("test")}, notices, judges=judges, scores=scores
    )
