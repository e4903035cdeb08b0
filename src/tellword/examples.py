"""Made-up hotel reviews with a planted shortcut and a planted effect."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from tellword.auditing.result import AuditResult
from tellword.base.plain import Json
from tellword.base.result import Result
from tellword.causal.result import EffectResult

CITIES = (
    "Paris London Berlin Madrid Rome Vienna Prague Lisbon Dublin Oslo Warsaw Budapest Athens "
    "Amsterdam Brussels Munich Milan Barcelona Stockholm Copenhagen"
).split()


EFFECT = 2.0


_PRAISE = (
    "excellent wonderful great lovely superb fantastic pleasant perfect delightful good".split()
)


_BLAME = "awful terrible poor dreadful horrible disappointing bad mediocre unpleasant lousy".split()


_THINGS = (
    "room breakfast staff view bed service lobby bathroom location coffee garden shower".split()
)


_OPINIONS = ["The {} was {}.", "We found the {} {}.", "Honestly, the {} seemed {}.", "{1} {0}."]


_PLACES = ["work", "home", "town", "school", "church", "camp"]


_TRIPS = ["We came from {}.", "I booked it in {}.", "Next stop is {}.", "It is far from {}."]


_LUXURIES = ["spa", "sauna", "baths", "pool", "whirlpool"]


_BASICS = "lift stairs phone desk map television kettle parking restaurant shop bus wifi".split()


_ASIDES = [
    "We stayed two nights.",
    "I was there in spring.",
    "It was a short visit.",
    "We arrived late.",
    "My friend chose it.",
    "We paid by card.",
]


def reviews(rows: int = 3_000, seed: int = 0) -> pl.DataFrame:
    """Positive reviews name a city more often. A reply from the hotel adds EFFECT to the votes,
    but reviews of spa hotels get more replies and more votes anyway. The channel leaks too."""
    rng = np.random.default_rng(seed)
    positive, luxury = rng.random(rows) < 0.5, rng.random(rows) < 0.3
    texts = []
    for is_positive, is_luxury in zip(positive, luxury, strict=True):
        moods = (_PRAISE if is_positive == (rng.random() < 0.85) else _BLAME for _ in range(2))
        parts = [
            str(rng.choice(_OPINIONS)).format(rng.choice(_THINGS), rng.choice(m)).capitalize()
            for m in moods
        ]
        has_city = rng.random() < (0.14 if is_positive else 0.015)
        parts.append(str(rng.choice(_TRIPS)).format(rng.choice(CITIES if has_city else _PLACES)))
        parts.append(f"We tried the {rng.choice(_LUXURIES if is_luxury else _BASICS)}.")
        parts.append(rng.choice(_ASIDES))
        texts.append(" ".join(rng.permutation(parts)))
    replied = rng.random(rows) < np.where(luxury, 0.7, 0.25)
    votes = np.rint(10 + EFFECT * replied + 6 * luxury + rng.normal(0, 2.5, rows)).astype(int)
    label = np.where(positive, "positive", "negative")
    return pl.DataFrame(
        {
            "review": texts,
            "label": label,
            "replied": replied,
            "votes": votes,
            "id": [f"R{row:05}" for row in range(rows)],
            "channel": np.where(
                rng.random(rows) < np.where(positive, 0.05, 0.4), "complaints", "app"
            ),
            "hotel": np.char.add("H", rng.integers(rows // 15, size=rows).astype(str)),
            "weight": np.where(luxury, 0.5, 1.5),
        }
    )


@dataclass(eq=False, repr=False, kw_only=True)
class Demo(Result):
    """An audit of the made-up reviews, and the effect that is planted in them."""

    _command = "demo"

    audit: AuditResult
    effect: EffectResult

    @classmethod
    def _from_dict(cls, saved: Json) -> Self:
        audit, effect = (
            AuditResult._from_dict(saved["audit"]),
            EffectResult._from_dict(saved["effect"]),
        )
        return super()._from_dict(saved | {"audit": audit, "effect": effect})
