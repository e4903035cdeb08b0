"""Whether cost follows the job: each case is run small and then large, on GoEmotions' texts."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import arguments, header, load, row, timed

import tellword

AUDIT = ["audit", "--text", "text", "--label", "label"]
EFFECT = ["effect", "--text", "text", "--treatment", "t", "--outcome", "y"]


def marked(texts, classes, rng):
    """Half of each class's rows end in a word of its own, so every class has a finding."""
    words = np.array([f" {w}" for w in tellword.load_space().words[3_000:9_000] if w.isalpha()])
    y = rng.integers(classes, size=len(texts))
    texts = texts + pl.Series(np.where(rng.random(len(y)) < 0.5, words[y], ""))
    return pl.DataFrame({"text": texts, "label": [f"c{c}" for c in y]})


def classes(texts, count, rng):
    return marked(texts, count, rng), AUDIT


def metadata_values(texts, count, rng):
    sources = [f"s{value}" for value in rng.integers(count, size=len(texts))]
    return marked(texts, 2, rng).with_columns(source=pl.Series(sources)), [
        *AUDIT,
        "--meta",
        "source",
    ]


def characters(texts, count, rng):
    """Of each of 100 texts."""
    long = [
        " ".join(texts.sample(count // 40, with_replacement=True, seed=n))[:count]
        for n in range(100)
    ]
    return marked(pl.Series(long), 2, rng), AUDIT


def study(texts, columns, confounder, rng):
    t = rng.random(len(confounder)) < 1 / (1 + np.exp(-0.7 * confounder))
    y = t + confounder + rng.normal(size=len(t))
    flags = [word for name in columns for word in ("--covariate", name)]
    return pl.DataFrame({"text": texts[: len(t)], "t": t, "y": y, **columns}), EFFECT + flags


def covariates(texts, count, rng):
    x = rng.normal(size=(count, 4_000))
    return study(texts, {f"x{number}": own for number, own in enumerate(x)}, x[0], rng)


def covariate_levels(texts, count, rng):
    level = rng.integers(count, size=4_000)
    return study(texts, {"x": [f"x{own}" for own in level]}, rng.normal(size=count)[level], rng)


CASES = [
    (classes, (2, 900)),
    (metadata_values, (10, 10_000)),
    (characters, (90_000, 900_000)),
    (covariates, (1, 10, 100)),
    (covariate_levels, (20, 200)),
]

if __name__ == "__main__":
    given = arguments(__doc__, only=",".join(case.__name__ for case, _ in CASES))
    texts = load(given.data, "audit/goemotions/train")["text"]
    header("What grows", "To", "Seconds", "Times the line above", "Peak memory, MB")
    with tempfile.TemporaryDirectory() as folder:
        for case, counts in (own for own in CASES if own[0].__name__ in given.only.split(",")):
            before = None
            for count in counts:
                frame, (command, *flags) = case(texts, count, np.random.default_rng(0))
                frame.write_parquet(path := Path(folder) / "rows.parquet")
                seconds, memory = timed([sys.executable, "-m", "tellword", command, path, *flags])
                ratio, before = f"{seconds / before:.1f}" if before else "", seconds
                row(case.__name__, f"{count:,}", f"{seconds:.1f}", ratio, round(memory))
