"""Fit the weights that rank findings, on all sets with labelled words, and write them."""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))

from common import arguments
from word_labels import all_examples, feature_names, fit

from tellword.auditing.judging.chance import WEIGHTS_PATH

if __name__ == "__main__":
    sets = all_examples(arguments(__doc__).data, judge=True)
    fitted = {
        name: {
            key: round(value, 3)
            for key, value in fit(sets.values(), feature_names(sets, judged)).items()
        }
        for name, judged in (("core", False), ("judged", True))
    }
    WEIGHTS_PATH.write_text(json.dumps(fitted, indent=2) + "\n")
