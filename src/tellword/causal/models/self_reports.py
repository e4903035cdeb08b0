"""What a neural model tells about itself: its settings, texts cut short, and its topics."""

from typing import NamedTuple

import numpy as np

from tellword.base.errors import Notice
from tellword.base.plain import Json
from tellword.causal.entries import Topic
from tellword.causal.inputs import Inputs
from tellword.causal.models.neural.model import Neural, encoder_of
from tellword.causal.models.protocol import Fit, TextModel
from tellword.causal.models.stack import Stack
from tellword.causal.problem import Problem
from tellword.causal.weighting import centring


class SelfReport(NamedTuple):
    cut_short: int | None
    topics: list[Topic] | None
    epochs_kept: list[int] | None
    notices: list[Notice]


def settings_of(model: TextModel, inputs: Inputs) -> Json | None:
    """The model's settings, with the length that its encoder really reads."""
    settings = model.settings if isinstance(model, Neural | Stack) else None
    if settings and "encoder" in settings:
        return settings | {"max_tokens": encoder_of(inputs, settings).max_tokens}
    return settings


def describe(model: TextModel, problem: Problem, folds: np.ndarray, fits: list[Fit]) -> SelfReport:
    settings, notices = (model.settings if isinstance(model, Neural | Stack) else None) or {}, []
    cut, topics = None, None
    if "encoder" in settings:
        encoder = encoder_of(problem.inputs, settings)
        cut = encoder.pieces.cut_short
        message = (
            f"{cut:,} of {len(folds):,} texts were cut short: the encoder read their first "
            f"{encoder.max_tokens} tokens. --max-tokens sets that, up to the encoder's own limit."
        )
        notices += [Notice("texts-cut-short", message)] * bool(cut)
    if fits and fits[0].topics is not None:
        topics = _topics(fits[0].topics, fits[0].notes["words"], problem, folds == 0)
    epochs = [fit.notes["epochs"] for fit in fits if fit.notes]
    return SelfReport(cut, topics, epochs or None, notices)


def _topics(
    shares: np.ndarray, words: list[list[str]], problem: Problem, rows: np.ndarray
) -> list[Topic]:
    """Each fold has its own topics. These are the first's, judged on rows that it never saw."""
    t, y, w = problem.t[rows], problem.y[rows], problem.w[rows]
    overall, in_arm = centring(np.zeros(len(t), int), w), centring(t.astype(int), w)

    def correlation(a: np.ndarray, b: np.ndarray) -> float:
        return float((w * a) @ b / max(np.sqrt((w @ a**2) * (w @ b**2)), 1e-300))

    topics: list[Topic] = [
        {
            "id": number,
            "words": words[number],
            "share": float(np.average(share, weights=w)),
            "with_treatment": correlation(overall(share), overall(t)),
            "with_outcome": correlation(in_arm(share), in_arm(y)),
        }
        for number, share in enumerate(shares.T.astype(float))
    ]
    return sorted(topics, key=lambda topic: -abs(topic["with_treatment"] * topic["with_outcome"]))
