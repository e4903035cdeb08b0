"""Recall of planted themes, and false alarms, on real texts with coin-flip labels."""

import numpy as np
import polars as pl
from common import arguments, coin_labels, header, load, names_theme, plant, row, tells
from scipy import stats
from sklearn.feature_extraction.text import CountVectorizer
from themes import DEVELOPMENT, HELD_OUT

import tellword


def by_single_words(frame, words):
    """How many of the theme's words pass a z-test with Bonferroni's correction."""
    counter = CountVectorizer(binary=True, min_df=3)
    present = counter.fit_transform(frame["text"])
    y = (frame["label"] == "heads").to_numpy()
    rows = np.asarray(present.sum(axis=0)).ravel()
    z = (y - y.mean()) @ present / np.sqrt(y.var() * rows * (1 - rows / len(y)))
    passed = counter.get_feature_names_out()[z > stats.norm.isf(0.025 / len(z))]
    return len(set(passed) & set(words))


def by_weight(result, words, space):
    """Whether one of the class's five largest raw weights lists three of the words."""
    largest = result.probes[0]["weights"]["heads"][:5]
    return any(len(set(space.top_words(w["dim"], 20)) & set(words)) >= 3 for w in largest)


def trials(texts, themes, share, draws):
    for number, words in enumerate(themes.values()):
        for draw in range(draws):
            rng = np.random.default_rng([number, draw])
            yield words, plant(coin_labels(texts, rng), words, share, "heads", rng)


def recall(texts, themes, share, draws, space=None):
    return float(
        np.mean(
            [
                any(names_theme(f, words, "heads") for f in tells(frame, ["text"], space=space))
                for words, frame in trials(texts, themes, share, draws)
            ]
        )
    )


def compare(data, themes, draws):
    texts, space = load(data, "audit/sst3/train"), tellword.load_space()
    header(
        "Share of rows",
        "Runs",
        "Tellword",
        "Word z-test: three words",
        "one word",
        "Largest weights",
    )
    for share in (0.024, 0.012):
        found = []
        for words, frame in trials(texts, themes, share, draws):
            result, single = tellword.audit(frame, "text", "label"), by_single_words(frame, words)
            ours = any(names_theme(finding, words, "heads") for finding in result.findings)
            found.append([ours, single >= 3, single >= 1, by_weight(result, words, space)])
        row(f"{share:.1%}", len(found), *(f"{value:.0%}" for value in np.mean(found, axis=0)))


def false_alarms(data, runs):
    sst, emergent = load(data, "audit/sst3/train"), load(data, "audit/emergent/train")
    stac, claims = (
        load(data, "audit/stac/train"),
        emergent.select("claim").unique(maintain_order=True),
    )

    def by_claim(rng):
        return emergent.drop("label").join(
            coin_labels(claims, rng), on="claim", maintain_order="left"
        )

    def with_metadata(rng):
        return coin_labels(sst, rng).with_columns(source=pl.Series(rng.integers(20, size=len(sst))))

    def shuffled(rng):
        return stac.with_columns(stac["label"].gather(rng.permutation(len(stac))))

    header("Labels", "Runs", "Runs with any finding")
    for name, make, fields, meta, count in [
        (
            "SST, a coin for each row, with a metadata column",
            with_metadata,
            ["text"],
            ["source"],
            runs,
        ),
        ("Emergent, a coin for each claim", by_claim, ["claim", "headline"], [], runs),
        ("STAC, 18 uneven classes shuffled", shuffled, ["arg1", "arg2"], [], runs // 2),
    ]:
        alarms = [
            bool(tells(make(np.random.default_rng(run)), fields, meta=meta)) for run in range(count)
        ]
        row(name, count, f"{np.mean(alarms):.1%}")


if __name__ == "__main__":
    given = arguments(__doc__, draws=3, runs=200, development=False)
    compare(given.data, DEVELOPMENT if given.development else HELD_OUT, given.draws)
    false_alarms(given.data, given.runs)
