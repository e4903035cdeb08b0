"""Does each check of an effect earn its place? Studies with the fault that each was made for.

effect_wide.py has the faults of text. Here the effect is 1, and 1,000 rows have one confounder.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from common import arguments, header, resumed, row
from effect_wide import print_checks
from scipy.special import expit

import tellword

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from helpers import noise_texts, with_suffix

ROWS = 1_000


def base(rng, pull=1.0, shape=lambda x: x):
    x = rng.normal(size=ROWS)
    t = rng.random(ROWS) < expit(pull * x)
    return pl.DataFrame({"x": x, "t": t * 1, "y": t + shape(x) + rng.normal(size=ROWS)})


def blanked(frame, column, rows):
    return frame.with_columns(pl.when(pl.Series(~rows)).then(column).alias(column))


def none(rng):
    return base(rng), {"placebo": True}


def poor_overlap(rng):
    return base(rng, 6, np.exp), {}


def blank_covariate_where_treatment_failed(rng):
    frame = base(rng)
    failed = ((frame["t"] == 1) & (frame["y"] < 1)).to_numpy()
    return blanked(frame, "x", failed & (rng.random(ROWS) < 0.6)), {}


def outcomes_missing_when_low(rng):
    frame = base(rng)
    return blanked(frame, "y", rng.random(ROWS) < expit(-2 * frame["y"].to_numpy())), {}


def twelve_uneven_clusters(rng):
    sizes = np.tile([4, 1, 1], 4)
    site = rng.choice(12, ROWS, p=sizes / sizes.sum())
    frame = base(rng).with_columns(site=site, t=site % 2)
    y = frame["t"] + frame["x"] + rng.normal(size=12)[site] + rng.normal(size=ROWS)
    return frame.with_columns(y=y), {"group": "site"}


def bent_dose(rng):
    """The truth is the mean slope over the rows."""
    frame, dose = base(rng), rng.exponential(size=ROWS)
    return frame.with_columns(t=dose, y=dose**2 / 2 + frame["x"] + rng.normal(size=ROWS)), {}


def property_that_works_through_words(rng):
    t, is_thanked = rng.random(ROWS) < 0.5, rng.random(ROWS)
    is_thanked = is_thanked < np.where(t, 0.75, 0.25)
    y = 2.0 * is_thanked + rng.normal(size=ROWS)
    frame = pl.DataFrame({"text": noise_texts(ROWS, rng), "t": t * 1, "y": y})
    asked = {"text": "text", "role": "treatment", "covariate": []}
    return with_suffix(frame, is_thanked, "thanks"), asked


def wavy_confounder(rng):
    frame = base(rng)
    wave = np.sin(6 * frame["x"].to_numpy())
    t = rng.random(ROWS) < expit(wave)
    return frame.with_columns(t=t * 1, y=t + wave + rng.normal(size=ROWS)), {"placebo": True}


class Straight:
    """A user's model: least squares on the covariate, for the outcomes and the propensity."""

    name = "straight"

    def __init__(self, x, knows_outcome=True):
        self.x, self.knows_outcome = x, knows_outcome

    def fit_predict(self, fold):
        x, new = self.x[fold.train], self.x[fold.test]
        q0, q1 = (
            np.polyval(np.polyfit(x[rows], fold.y[rows], int(self.knows_outcome)), new)
            for rows in (fold.t == 0, fold.t == 1)
        )
        g = np.polyval(np.polyfit(x, fold.t * 1.0, 1), new)
        return tellword.Predictions(q0, q1, g.clip(0.05, 0.95))


def users_model_misses_a_curve(rng):
    frame = base(rng, 1.5, np.square)
    return frame, {"model": Straight(frame["x"].to_numpy()), "placebo": True}


def users_model_misses_the_outcome(rng):
    frame = base(rng)
    model = Straight(frame["x"].to_numpy(), knows_outcome=False)
    return frame, {"model": model, "weighting": "outcome"}


FAULTS = [
    none,
    poor_overlap,
    blank_covariate_where_treatment_failed,
    outcomes_missing_when_low,
    twelve_uneven_clusters,
    bent_dose,
    property_that_works_through_words,
    wavy_confounder,
    users_model_misses_a_curve,
    users_model_misses_the_outcome,
]


def answer(fault, seed):
    frame, options = fault(np.random.default_rng(seed))
    asked = {"outcome": "y", "treatment": "t", "covariate": "x"} | options
    result = tellword.effect(frame, **asked)
    low, high = result.interval
    failed = [check["name"] for check in result.checks if check["status"] == "failed"]
    is_wrong = result.trusted and abs(result.estimate - 1) > 3 * result.se
    return {"low": low, "high": high, "failed": failed, "wrong": is_wrong}


def main(given):
    header("Fault", "Trusted", "Covers", "Trusted and wrong", "Checks that fire")
    runs = []
    for fault in FAULTS:
        path = Path(given.folder, f"{fault.__name__}.jsonl")
        own = resumed(path, given.draws, lambda seed, fault=fault: answer(fault, seed))
        runs.append(own := own.cast({"failed": pl.List(pl.String)}).with_columns(truth=1.0))
        fired = own["failed"].explode().drop_nulls().value_counts(sort=True).iter_rows()
        row(
            fault.__name__.replace("_", " "),
            (own["failed"].list.len() == 0).sum(),
            ((own["low"] <= 1) & (own["high"] >= 1)).sum(),
            own["wrong"].sum(),
            ", ".join(f"{name} {times}" for name, times in fired),
        )
    print_checks(pl.concat(runs))


if __name__ == "__main__":
    main(arguments(__doc__, folder="checks", draws=40))
