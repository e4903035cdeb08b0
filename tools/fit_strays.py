"""Fit the weights and the cut that tell a stray theme from a set's own findings, and write them."""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))

import numpy as np
import polars as pl
from common import arguments
from sklearn.linear_model import LogisticRegression
from strays import FITTED_ON, of_set
from themes import DEVELOPMENT

from tellword.auditing.judging.strays import STRAYS_PATH

ACCUSED_SETS = 0.15  # The share of audits in which some finding of the set's own may be accused.


def features(examples):
    return pl.DataFrame([each["features"] for each in examples]).drop("constant")


if __name__ == "__main__":
    given = arguments(__doc__, folder="strays")
    sets = [of_set(given.data, name, DEVELOPMENT, given.folder) for name in FITTED_ON]
    audits = [features(own) for found in sets for own in found["own"] if own]
    planted = features(each for found in sets for own in found["planted"] for each in own)
    x = pl.concat([planted, *audits])
    model = LogisticRegression(C=10, max_iter=1_000).fit(x, np.arange(len(x)) < len(planted))
    cut = np.quantile([model.decision_function(own).max() for own in audits], 1 - ACCUSED_SETS)
    weights = {
        "constant": model.intercept_[0] - cut,
        **dict(zip(x.columns, model.coef_[0], strict=True)),
    }
    STRAYS_PATH.write_text(
        json.dumps({k: round(v, 3) for k, v in weights.items()}, indent=2) + "\n"
    )
