"""Two studies that an adjustment for text gets wrong. How often is one trusted all the same?"""

from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl
from common import arguments, header, load, resumed, row

import tellword

load = cache(load)


def reported_outcome(data, rng):
    """A sentence stands in 60% of the rows with a good outcome, and in 10% of the others."""
    texts = load(data, "effect/cebab")["text"].drop_nulls().sample(3_000, seed=rng.integers(2**31))
    t = rng.random(len(texts)) < 0.5
    y = rng.random(len(texts)) < 0.3 + 0.25 * t
    ending = np.where(rng.random(len(y)) < 0.1 + 0.5 * y, " We will be back.", "")
    return pl.DataFrame({"text": texts + pl.Series(ending), "t": t, "y": y}), 0.25


def hinted_treatment(data, rng):
    """The stories hint at what drives the treatment, and say little of the outcome."""
    rows = load(data, "effect/family_history_confounded")
    t = rng.random(len(rows)) < np.where(rows["recent"], 0.8, 0.2)
    return rows.select(text="story", y="therm", t=t), 0.0


def run(study, seed):
    frame, truth = study(np.random.default_rng(seed))
    result = tellword.effect(frame, outcome="y", treatment="t", text="text")
    return {"trusted": result.trusted, "off": abs(result.estimate - truth) > 3 * result.se}


if __name__ == "__main__":
    given = arguments(__doc__, draws=60, folder="faults")
    header("Study", "Draws", "Over three standard errors off", "Trusted", "Both")
    for study in reported_outcome, hinted_treatment:
        path = Path(given.folder, f"{study.__name__}.jsonl")
        found = resumed(path, given.draws, partial(run, partial(study, given.data)))
        counts = found["off"], found["trusted"], found["off"] & found["trusted"]
        row(study.__name__, given.draws, *(own.sum() for own in counts))
