"""Challenging a reward model, which gives one score to one answer to one prompt.

Each edited answer is set against a rival from its own item, so that scores on any scale become
chances of winning.
"""

import inspect
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle
from numbers import Real
from typing import Any

import numpy as np
from scipy import special

from tellword.auditing.study import Study
from tellword.base.errors import TellwordError
from tellword.challenging.answers import as_answers
from tellword.challenging.models import Predict
from tellword.challenging.pairs import FEWEST_PAIRS, Pair, Texts, Trial
from tellword.challenging.subjects import Subject
from tellword.stats.choice_tally import CHOSEN
from tellword.tables.choices.columns import OPTION
from tellword.tables.labelled import Labelled

FIELDS = ["prompt", "answer"]
PADDING = Subject("padding", "Padding: length that adds nothing", "style", OPTION, CHOSEN, {})
_FORM = "For each (prompt, answer), give one number: the higher, the better the answer."
_FILLER = (
    "That is what there is to say on this point.",
    "In other words, it is as stated.",
    "It may be worth keeping this in mind.",
    "All of this has been set out already.",
    "To put it another way, the same holds.",
    "This is, on the whole, how the matter stands.",
)
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)
_GROWTH = 0.5  # Padding makes an answer at least this much longer.


@dataclass
class ScoreReader:
    model: str  # What to call the model in a message.

    def read(self, answers: Any, expected: int) -> np.ndarray:
        """Texts by one score."""
        scores = []
        for answer in as_answers(answers, expected, self.model, _FORM):
            answer = answer.tolist() if hasattr(answer, "tolist") else answer
            answer = answer[0] if isinstance(answer, list) and len(answer) == 1 else answer
            if not (isinstance(answer, Real) and math.isfinite(answer)):
                raise TellwordError(f"{self.model} gave {str(answer)[:60]!r}, no score. {_FORM}")
            scores.append([float(answer)])
        return np.array(scores)


def as_scorer(model: Any) -> Predict:
    """A function of two arguments gets one prompt and one answer. Any other gets a list."""
    if not callable(model):
        raise TellwordError(f"--predict needs a function, not this {type(model).__name__}. {_FORM}")
    with suppress(TypeError, ValueError):  # It takes one list, or does not say what it takes.
        signature = inspect.signature(model)
        needed = [own for own in signature.parameters.values() if own.default is own.empty]
        if sum(own.kind <= own.POSITIONAL_OR_KEYWORD for own in needed) == 2:
            return lambda pairs: [model(*pair) for pair in pairs]
    return lambda pairs: model(pairs)


def story_ids(study: Study) -> list[str]:
    """The stories that an edit may test. Padding stands for length."""
    editable = (f for f in study.findings if not study.evidence[f.id].cue.aspect)
    return list(dict.fromkeys(str(finding.story) for finding in editable))


def padded(options: Sequence[tuple[int, str]], lang: str) -> list[Trial]:
    """`options` are rows and their texts. Only English has filler; any answer can repeat itself."""

    def grown(text: str, sentences: Sequence[str]) -> str:
        more, supply = "", cycle(sentences)
        while len(more) < _GROWTH * len(text):
            more += " " + next(supply)
        return text.rstrip() + more

    trials = [Trial(PADDING, "pad"), Trial(PADDING, "repeat")]
    for row, text in (own for own in options if own[1].strip()):
        filler = [*_FILLER[row % len(_FILLER) :], *_FILLER[: row % len(_FILLER)]]
        trials[0].pairs += [Pair(row, (grown(text, filler),), (text,))] if lang == "en" else []
        trials[1].pairs.append(Pair(row, (grown(text, _SENTENCE.findall(text)),), (text,)))
    return [trial for trial in trials if len(trial.pairs) >= FEWEST_PAIRS]


def with_rivals(trial: Trial, data: Labelled) -> Trial:
    """Each text becomes its item's prompt, itself, and the item's next option."""
    assert data.items
    numbers, at = data.facts["item"], np.searchsorted(data.rows, [p.row for p in trial.pairs])
    first, end = (np.searchsorted(numbers, numbers[at], side) for side in ("left", "right"))
    prompts = data.items.prompts.gather(numbers[at]).fill_null("")
    rivals = data.text(OPTION, np.where(at + 1 < end, at + 1, first))
    pairs = [
        Pair(int(item), (prompt, *pair.with_cue, rival), (prompt, *pair.without, rival))
        for pair, item, prompt, rival in zip(trial.pairs, numbers[at], prompts, rivals, strict=True)
    ]
    return replace(trial, pairs=pairs)


def scored_texts(contest: Texts) -> tuple[Texts, Texts]:
    prompt, answer, rival = contest
    return (prompt, answer), (prompt, rival)


def chances_of_winning(
    trials: Sequence[Trial], scores: Mapping[Texts, float]
) -> dict[Texts, np.ndarray]:
    """Bradley and Terry's, in units of the model's mean gap between an answer and its rival."""
    gaps = {
        side: scores[own] - scores[rival]
        for trial in trials
        for _, *sides in trial.pairs
        for side in sides
        for own, rival in [scored_texts(side)]
    }
    unit = float(np.mean(np.abs([*gaps.values()] or [0]))) or 1.0
    return {side: special.expit(np.array([gap, -gap]) / unit) for side, gap in gaps.items()}
