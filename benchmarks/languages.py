"""Spaces built from French and Chinese data, by each candidate encoder, from an empty cache."""

import os
import tempfile
import time

import numpy as np
import polars as pl
from common import arguments, coin_labels, header, load, names_theme, plant, row, tells
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from themes import FRENCH

import tellword
from tellword.concepts.adapted import MULTILINGUAL
from tellword.concepts.choosing import tokeniser_for
from tellword.encoders.loading import load_encoder

OTHERS = ["google-bert/bert-base-multilingual-cased", "FacebookAI/xlm-roberta-base"]


def split(frame):
    is_held = pl.Series(np.random.default_rng(0).random(len(frame)) < 0.2)
    return frame.filter(~is_held), frame.filter(is_held)


def tfidf(train, test, lang):
    tokens = [tokeniser_for(None, lang).split(part["text"]).to_list() for part in (train, test)]
    words = TfidfVectorizer(analyzer=list)
    model = LogisticRegression().fit(words.fit_transform(tokens[0]), train["label"])
    return model.score(words.transform(tokens[1]), test["label"])


def french_recall(texts, themes, encoder):
    """One space serves all runs: that of the texts together with every theme's words."""
    everything = pl.DataFrame({"text": [*texts["text"], *(" ".join(words) for words in themes)]})
    labelled = coin_labels(everything, np.random.default_rng(0))
    space = (
        tellword.audit(labelled, "text", "label", lang="fr", encoder=encoder)
        ._studies[0]
        .context.space
    )
    found = []
    for number, words in enumerate(themes):
        for draw in range(2):
            rng = np.random.default_rng([number, draw])
            frame = plant(coin_labels(texts, rng), words, 200 / len(texts), "heads", rng)
            found.append(
                any(names_theme(f, words, "heads") for f in tells(frame, ["text"], space=space))
            )
    return f"{np.mean(found):.0%} of {len(found)}"


def main(data, compare):
    """Encoders are compared on training rows and half of the themes, and scored on the rest."""
    french, (chinese, chinese_test) = (
        load(data, "audit/fr_allocine/train"),
        split(load(data, "audit/zh_waimai/all")),
    )
    sets = {"fr": (french, load(data, "audit/fr_allocine/test")), "zh": (chinese, chinese_test)}
    if compare:
        sets = {"fr": split(french)}
    header(
        "Encoder",
        "Language",
        "Probe",
        "TF-IDF",
        "First run",
        "Second",
        "Planted recall",
        "First concepts",
    )
    for encoder in [MULTILINGUAL, *OTHERS] if compare else [MULTILINGUAL]:
        load_encoder(encoder)  # The download is not timed.
        for lang, (train, test) in sets.items():
            seconds = []
            for _ in range(2):
                start = time.perf_counter()
                result = tellword.audit(
                    train, "text", "label", test=test, lang=lang, encoder=encoder
                )
                seconds.append(f"{time.perf_counter() - start:.0f} s")
            themes = list(FRENCH.values())[int(compare) :: 2]
            recall = french_recall(french, themes, encoder) if lang == "fr" else ""
            concepts = sorted(
                (f for f in result.findings if f.kind == "concept"), key=lambda f: -f.z
            )
            scores = (
                f"{100 * s:.1f}" for s in (result.probes[0]["accuracy"], tfidf(train, test, lang))
            )
            row(
                encoder.split("/")[1],
                lang,
                *scores,
                *seconds,
                recall,
                "; ".join(f.title for f in concepts[:2]),
            )


if __name__ == "__main__":
    given = arguments(__doc__, compare=False)
    with tempfile.TemporaryDirectory() as os.environ["TELLWORD_CACHE"]:
        main(given.data, given.compare)
