"""`review` beside cleanlab's Datalab, which needs `pip install cleanlab`."""

import contextlib
import difflib
import io
import re
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from common import arguments, header, load, row, timed, two_class_sst
from learners import sentence_vectors
from sklearn.metrics import average_precision_score

import tellword

ROWS, FLIPPED = 3000, 0.04
FOOTER = " Sent from the weekly digest, reply to stop these messages."
SETS = {
    "sst": None,
    "ag_news": ("ag_news/test", "description", "class_name"),
    "trec": ("trec/train", "text", "coarse"),
    "snips": ("snips/train", "text", "label"),
    "banking77": ("banking77/train", "text", "category"),
    "hatexplain": ("hatexplain/train", "text", "label"),
}


@cache
def rows_of(data, name):
    if SETS[name]:
        path, text, label = SETS[name]
        frame = load(data, f"audit/{path}").select(text=text, label=pl.col(label).cast(pl.String))
    else:
        frame = two_class_sst(data).select("text", "label")
    return frame.unique("text", maintain_order=True).sample(ROWS, seed=0)


@cache
def embedded(texts):
    start = time.perf_counter()
    return sentence_vectors(list(texts)), time.perf_counter() - start


def flipped(frame, vectors, is_confusable, rng):
    """A confusable class is the one whose mean vector is nearest."""
    names, y = np.unique(frame["label"], return_inverse=True)
    means = np.array([vectors[y == own].mean(axis=0) for own in range(len(names))])
    distances = np.linalg.norm(means[:, None] - means, axis=2) + 9 * np.eye(len(names))
    other = (
        distances.argmin(axis=1)[y]
        if is_confusable
        else (y + rng.integers(1, len(names), len(y))) % len(names)
    )
    is_wrong = rng.random(len(y)) < FLIPPED
    return frame.with_columns(
        label=pl.Series(names[np.where(is_wrong, other, y)].tolist())
    ), is_wrong


def datalab(frame, vectors, kind="label"):
    """With out-of-fold logistic regression on the vectors, as its tutorial for text does."""
    from cleanlab import Datalab
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    with contextlib.redirect_stdout(io.StringIO()):
        lab, model = (
            Datalab(frame.to_dict(as_series=False), label_name="label"),
            LogisticRegression(max_iter=400),
        )
        chances = cross_val_predict(model, vectors, frame["label"], method="predict_proba")
        lab.find_issues(pred_probs=chances, features=vectors, issue_types={kind: {}})
    issues = lab.get_issues(kind)
    return 1 - issues[f"{kind}_score"].to_numpy(), issues[f"is_{kind}_issue"].to_numpy()


def doubts(frame, **options):
    """A row that is not flagged has a score of 0."""
    scores = np.zeros(len(frame))
    for each in tellword.review(frame, "text", "label", **options).flagged:
        scores[each["row"]] = each["score"] if each["reason"] == "label" else scores[each["row"]]
    return scores


def with_vectors(frame, vectors):
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "vectors.npy"), vectors)
        return doubts(frame, embeddings=path)


def flips(given):
    header(
        "Set",
        "Flips",
        "Datalab",
        "With MiniLM",
        "Core",
        "Flagged by the core",
        "Its time, to Datalab's",
    )
    for name in given.sets.split(","):
        vectors, embedding = embedded(tuple(rows_of(given.data, name)["text"]))
        for kind in "random", "confusable":
            rng = np.random.default_rng(0)
            frame, is_wrong = flipped(rows_of(given.data, name), vectors, kind != "random", rng)
            start, theirs = time.perf_counter(), datalab(frame, vectors)[0]
            middle, core = time.perf_counter(), doubts(frame)
            ratio = (time.perf_counter() - middle) / (middle - start + embedding)
            each = theirs, with_vectors(frame, vectors), core
            row(
                name,
                kind,
                *(average_precision_score(is_wrong, own) for own in each),
                (core > 0).mean(),
                ratio,
            )


def shortcut(given):
    header("Set", "Counter-examples flagged", "Other right rows", "The same for Datalab")
    for name in given.sets.split(","):
        frame, rng = rows_of(given.data, name), np.random.default_rng(0)
        inside = (frame["label"] == frame["label"].mode().sort()[0]).to_numpy()
        has = rng.random(ROWS) < np.where(inside, 0.6, 0.04)
        frame = frame.with_columns(text=frame["text"] + pl.Series(np.where(has, FOOTER, "")))
        vectors = embedded(tuple(frame["text"]))[0]
        frame, is_wrong = flipped(frame, vectors, False, rng)
        sides = has & ~inside & ~is_wrong, ~(has & ~inside) & ~is_wrong
        ours, theirs = doubts(frame) > 0, datalab(frame, vectors)[1]
        counter = f"{ours[sides[0]].sum()} of {sides[0].sum()}"
        row(
            name,
            counter,
            ours[sides[1]].mean(),
            " and ".join(f"{theirs[own].mean():.3f}" for own in sides),
        )


def real_noise(given):
    frame = load(given.data, "effect/cebab").filter("is_original")
    is_far = (frame["opentable_rating"] - frame["rating_mean"]).abs().to_numpy() >= 2
    frame = frame.select("text", label=pl.col("opentable_rating").cast(pl.String))
    vectors = embedded(tuple(frame["text"]))[0]
    header("Ranking", f"Average precision ({is_far.sum()} of {len(frame)})", "In the first 100")
    rankings = {"Datalab": datalab(frame, vectors)[0], "With MiniLM": with_vectors(frame, vectors)}
    for name, scores in (rankings | {"Core": doubts(frame)}).items():
        row(name, average_precision_score(is_far, scores), is_far[np.argsort(-scores)[:100]].sum())


def copies(given):
    """A copy that was not planted is right if difflib finds four fifths of the words in order."""
    header("Set", "Found", "Precision")
    for name in given.sets.split(","):
        frame, rng = rows_of(given.data, name), np.random.default_rng(0)
        supply, made = " ".join(frame["text"]).split(), []
        for number, text in enumerate(frame["text"][:300]):
            words = text.split()
            for at in rng.choice(len(words), len(words) // 10, replace=False):
                words[at] = rng.choice(supply[:5000])
            made.append(
                [text.upper(), re.sub("[.,?!]", "", text) + "!", " ".join(words)][number % 3]
            )
        both = pl.concat([frame, frame[:300].with_columns(text=pl.Series(made))])
        pairs = {
            (f["row"], f["twin"])
            for f in tellword.review(both, "text", "label").flagged
            if f["twin_in"]
        }
        words = [re.findall(r"\w+", text.lower()) for text in both["text"]]
        is_right = [
            a - b == ROWS or difflib.SequenceMatcher(None, words[a], words[b]).ratio() >= 0.8
            for a, b in pairs
        ]
        row(name, sum(a >= ROWS for a, _ in pairs) / 300, float(np.mean(is_right)))


def million(given):
    """Each row is five words from each of three texts of one class of AG News."""
    news, rng = rows_of(given.data, "ag_news").sort("label"), np.random.default_rng(0)
    words, sizes = (
        news["text"].str.split(" "),
        news.group_by("label", maintain_order=True).len()["len"].to_numpy(),
    )
    y = rng.integers(len(sizes), size=1_000_000)
    picks = [np.cumsum(sizes)[y] - 1 - rng.integers(sizes[y]) for _ in range(3)]
    parts = [words.list.slice(5 * n, 5).list.join(" ").gather(at) for n, at in enumerate(picks)]
    frame = pl.DataFrame(
        {
            "text": parts[0] + " " + parts[1] + " " + parts[2],
            "label": news["label"].gather(picks[0]),
        }
    )
    header("Command", "Seconds", "Megabytes")
    with tempfile.TemporaryDirectory() as folder:
        frame.write_parquet(path := Path(folder, "rows.parquet"))
        for name in "audit", "review":
            row(name, *timed([sys.executable, "-m", "tellword", name, path]))


if __name__ == "__main__":
    parts = {own.__name__: own for own in (flips, shortcut, real_noise, copies, million)}
    asked = arguments(__doc__, parts=",".join(parts), sets=",".join(SETS))
    for part in asked.parts.split(","):
        parts[part](asked)
