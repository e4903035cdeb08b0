"""A blind quiz of word intrusion: its key, and the files of answers that its page saves."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from tellword.base.errors import TellwordError
from tellword.base.files import PathLike
from tellword.base.plain import Json
from tellword.concepts.judging.intrusion import CHOICES, questions, shared_words
from tellword.concepts.space import Space

FORMAT = 1


def make_key(spaces: dict[str, Space], test: str, count: int, seed: int) -> Json:
    words, asked = shared_words(list(spaces.values())), []
    rng = np.random.default_rng([seed, 2])
    for name, space in spaces.items():
        found = questions(space, words, test, count, seed)
        if not found:
            raise TellwordError(f"No dimension of {name} has enough words for a question.")
        for question in found:  # Shuffled anew, or the spaces' intruders would share their places.
            order = rng.permutation(CHOICES).tolist()
            question.words = [question.words[place] for place in order]
            question.intruder = order.index(question.intruder)
            asked.append({"space": name, **asdict(question)})
    asked = [asked[place] for place in rng.permutation(len(asked))]
    quiz = hashlib.sha256(json.dumps([question["words"] for question in asked]).encode())
    return {"format": FORMAT, "quiz": quiz.hexdigest()[:12], "test": test, "questions": asked}


def _read(path: PathLike, kind: str, needed: str) -> Json:
    try:
        content = json.loads(Path(path).read_bytes())
        is_later, _ = content["format"] > FORMAT, (content["quiz"], len(content[needed]))
    except OSError as error:
        raise TellwordError(f"Could not read {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise TellwordError(f"{path} is not {kind} ({error}).") from error
    if is_later:
        raise TellwordError(f"{path} is from a later Tellword. Upgrade to open it.")
    return dict(content)


def read_key(path: PathLike) -> Json:
    key = _read(path, "a quiz's key", "questions")
    is_whole = all(
        isinstance(q, dict)
        and isinstance(q.get("space"), str)
        and q.get("intruder") in range(CHOICES)
        for q in key["questions"]
    )
    if not (is_whole and key["questions"]):
        raise TellwordError(f"{path} is not a whole key. Make the quiz again, with the same seed.")
    return key


def read_answers(paths: Sequence[PathLike], key: Json) -> tuple[list[str], np.ndarray]:
    """The judges' names, and their choices, with -1 for none."""
    judges: dict[str, list[int]] = {}
    for path in paths:
        sheet = _read(path, "a file of answers that the quiz saved", "answers")
        if sheet["quiz"] != key["quiz"]:
            raise TellwordError(f"{path} answers another quiz than the one of this --key.")
        choices, name = sheet["answers"], str(sheet.get("judge") or Path(path).stem)
        if len(choices) != len(key["questions"]) or any(
            choice not in (None, *range(CHOICES)) for choice in choices
        ):
            raise TellwordError(
                f"{path} does not hold one answer for each question. Save it again."
            )
        if name in judges:
            raise TellwordError(f"{path} is a second file of the judge {name!r}. Give one each.")
        judges[name] = [-1 if choice is None else choice for choice in choices]
    return list(judges), np.array(list(judges.values()), int)
