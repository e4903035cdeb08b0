"""Made-up studies whose true effect is known, for the tests of `effect`."""

import numpy as np
import polars as pl
from helpers import noise_texts, with_suffix

import tellword

ROWS = 1_500
SPORTS = ["tennis", "golf", "hockey", "soccer"]


def confounded(seed=0, effect=-1.0):
    """Texts about sport are treated more often, and score 3 higher."""
    rng = np.random.default_rng(seed)
    z = rng.random(ROWS) < 0.4
    t = rng.random(ROWS) < np.where(z, 0.7, 0.25)
    frame = pl.DataFrame(
        {
            "text": noise_texts(ROWS, rng),
            "t": t * 1,
            "z": z * 1,
            "y": effect * t + 3 * z + rng.normal(size=ROWS),
        }
    )
    return with_suffix(frame, z, rng.choice(SPORTS, ROWS))


def estimate(frame, **options):
    return tellword.effect(frame, **{"outcome": "y", "treatment": "t", "text": "text"} | options)


def assert_near(entry, truth):
    """Within three standard errors, which are small enough for that to mean something."""
    entry = entry if isinstance(entry, dict) else vars(entry)
    assert abs(entry["estimate"] - truth) < 3 * entry["se"] < 0.6


def study(frame, z, rng, chance=0.5):
    """The effect is 1, and z adds 2."""
    t = rng.random(len(z)) < 0.5 + chance * (z - 0.5)
    return frame.with_columns(t=t, z=z * 1, y=t + 2 * z + rng.normal(size=len(z)))


def hinting(chance, rows=3_000):
    """Each of eight words is drawn from a vocabulary that leans with z, so no text settles z."""
    rng = np.random.default_rng(0)
    vocabulary = np.array(sorted(set(" ".join(noise_texts(200, rng)).split()))[:200])
    z = rng.random(rows) < 0.5
    side = (rng.random((rows, 8)) < 0.7) == z[:, None]
    words = vocabulary[2 * rng.integers(100, size=(rows, 8)) + side]
    return study(pl.DataFrame({"text": [" ".join(row) for row in words]}), z, rng, chance)
