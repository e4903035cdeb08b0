"""The chance that a finding is a stray: a theme with no tie to its class, nor to its own rows.

It is a logistic regression. tools/fit_strays.py fits it to themes that were planted in real sets,
against those sets' own findings, and sets the cut by how many of those it would accuse.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from tellword.auditing.judging.company import company_of
from tellword.auditing.judging.profiles import Profile
from tellword.auditing.study import Study
from tellword.concepts.families import THINGS

STRAYS_PATH = Path(__file__).with_name("strays.json")
GROUP = 3.0  # The breadth from which words fix each other's sense. One *turkey* can be a film.
# In large data nearly every subject leans a little. To be asked about, one must have this lift, and
# explain this share of the label's variance. A word on its own must explain four times as much.
_LEAST_LIFT, _MATERIAL = 0.2, 0.005
_THINGS = 1 / 3


def stray_features(study: Study, profiles: Sequence[Profile]) -> dict[Profile, dict[str, float]]:
    """For the findings that are strong enough to matter, and whose words the space knows."""
    rows = study.corpus.size
    asked = [
        p
        for p in profiles
        if p.lift >= _LEAST_LIFT
        and p.finding.z**2 >= _MATERIAL * rows * (1 if p.breadth >= GROUP else 4)
        # Praise or doubt fits any text, so only things can be judged by the words around them.
        if p.share(THINGS | {"dates"}) >= _THINGS and not p.cue.traits.is_ordered
    ]
    companies = company_of(study, asked)
    # One word may be the very topic of its class, or a slur. Beyond English, its sense is only an
    # encoder's guess from the word alone: *navet* is a turnip, and also a bad film.
    is_guessed = study.context.space.about.get("lang", "en") != "en"
    fewest = GROUP if is_guessed or study.kind.name in ("topics", "abuse") else 0
    return {
        p: {
            "constant": 1.0,
            "breadth": float(np.log(p.breadth)),
            "lift": p.lift,
            "left": p.finding.left_after_adjustment or 0.0,
            "things": p.share(THINGS),
            "named": float(np.clip(meaning.named, 0, 3)),
            "side": float(np.clip(meaning.side, 0, 3)),
            "company": float(np.clip(company.fit, 0, 1)),
            # Words that take the place of others are what a short text is about.
            "rivalry": float(np.clip(-company.fit, 0, 1)),
            "topics": float(study.kind.name == "topics"),
        }
        for p, company in companies.items()
        if (meaning := p.meaning) and p.breadth >= fewest
    }


@cache
def fitted_strays() -> dict[str, float]:
    """The weights, with a constant that puts the cut at zero."""
    return dict(json.loads(STRAYS_PATH.read_bytes()))


def is_stray(features: Mapping[str, float]) -> bool:
    return sum(fitted_strays()[name] * value for name, value in features.items()) >= 0
