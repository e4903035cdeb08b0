"""Stray themes: how many planted ones are caught, and how many of a set's own findings accused."""

import json
from pathlib import Path

import numpy as np
import polars as pl
from common import arguments, header, plant, row
from sets import english
from themes import DEVELOPMENT, HELD_OUT

from tellword.auditing.judging.strays import is_stray, stray_features
from tellword.auditing.reading import read_data
from tellword.auditing.steps import count_candidates, weighed_studies
from tellword.options.auditing import StudyOptions

FITTED_ON = "sst3 ag_news hatexplain sarcasm trec snips banking77 cad_sentiment yelp_hat".split()
REPORTED_ON = "movie_sentences toxic_comments hateval imdb gum stac hatecheck".split()
SHARES, WORDS = (0.04, 0.08, 0.15), (20, 10, 6, 4)


def examples(frame, fields, planted=()):
    """The features of each finding that is asked about, or of the planted theme's strongest."""
    options = StudyOptions(frame, fields, "label")
    data = read_data(options)
    ((study, profiles, _),) = weighed_studies(data, count_candidates(data), options)
    found = stray_features(study, profiles)
    if planted:
        profiles = [p for p in profiles if p.weights @ np.isin(p.finding.words, planted) > 0.5]
        profiles = sorted(profiles, key=lambda p: -p.finding.z)[:1]
    return [{"title": p.finding.title, "features": found[p]} for p in profiles if p in found]


def of_set(data, name, themes, folder):
    """Its own findings (whole, in a sample, and with codes for classes), and planted themes."""
    path = Path(folder, f"{name}.json")
    if not path.exists():
        frame, fields = english(data, name)
        small = frame.sample(min(len(frame), 2_500), seed=0)
        coded = frame.with_columns(pl.col("label").rank("dense").cast(pl.String))
        found = {"own": [examples(own, fields) for own in (frame, small, coded)], "planted": []}
        rng = np.random.default_rng(list(name.encode()))
        for number, theme in enumerate(rng.permutation(list(themes))[:12]):
            rows = frame.sample(min(len(frame), (6_000, 2_500)[number % 2]), seed=number)
            words = themes[theme][: WORDS[number % 4]]
            label = rng.choice(rows["label"].to_list())
            rows = plant(rows, words, SHARES[number % 3], label, rng, fields[-1])
            found["planted"].append(examples(rows, fields, words))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(found))
    return json.loads(path.read_text())


def main(given):
    header("Set", "Held out", "Planted themes caught", "Own findings asked about", "Accused")
    for name in FITTED_ON + REPORTED_ON:
        found = of_set(
            given.data, name, DEVELOPMENT if name in FITTED_ON else HELD_OUT, given.folder
        )
        caught = sum(is_stray(own[0]["features"]) for own in found["planted"] if own)
        accused = [each["title"] for each in found["own"][0] if is_stray(each["features"])]
        cells = f"{caught} of {len(found['planted'])}", len(found["own"][0]), "; ".join(accused)
        row(name, "no" if name in FITTED_ON else "yes", *cells)


if __name__ == "__main__":
    main(arguments(__doc__, folder="strays"))
