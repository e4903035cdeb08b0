"""The chance that a finding's words are beside the point of the label.

It is a logistic regression, whose weights tools/fit_verdicts.py fits on sets with labelled words.
It ranks findings, and tells the expected from the unclear. It never makes a suspect by itself.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from scipy import special

from tellword.auditing.judging.profiles import Profile

WEIGHTS_PATH = Path(__file__).with_name("weights.json")


def features(profile: Profile, judged: float | None = None) -> dict[str, float]:
    """`judged` is a language model's log odds that the words suggest the class."""
    finding, meaning = profile.finding, profile.meaning
    return {
        "constant": 1.0,
        "strength": float(np.log(np.clip(finding.z, 1, 40))),
        "lift": profile.lift,
        "left": finding.left_after_adjustment or 0.0,
        "rarity": profile.rarity - 8,
        "family": profile.share({"names", "places", "numbers", "dates", "identity"}),
        "side": meaning.side if meaning else 0.0,
        "named": float(np.clip(meaning.named, -2, 3)) if meaning else 0.0,
    } | ({} if judged is None else {"judged": judged})


@cache
def fitted_weights() -> dict[str, dict[str, float]]:
    """Under `core`, and under `judged` for findings that a judge has seen."""
    return dict(json.loads(WEIGHTS_PATH.read_bytes()))


def chance_spurious(values: Mapping[str, float]) -> float:
    weights = fitted_weights()["judged" if "judged" in values else "core"]
    return float(special.expit(sum(weights[name] * value for name, value in values.items())))
