"""Whether `challenge` catches the models that learnt a planted theme, and spares the others."""

import tempfile
import time

import numpy as np
import polars as pl
from common import arguments, header, load, plant, row, two_class_sst
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from themes import DEVELOPMENT, HELD_OUT

import tellword

PUBLISHED = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TUNED = "sentence-transformers/all-MiniLM-L6-v2"


def tfidf(frame, column="text", weights=None):
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(max_iter=1000))
    return model.fit(frame[column], frame["label"], logisticregression__sample_weight=weights)


def tasks(data):
    """For each: rows to train on, and other rows to edit."""
    news = load(data, "audit/ag_news/test").select(text="description", label="class_name")
    yield "SST, two classes", two_class_sst(data), two_class_sst(data, "test")
    yield "ag_news", news[:6000], news[6000:]
    talk = (load(data, f"audit/sarcasm/{part}") for part in ("train", "test"))
    yield (
        "sarcasm",
        *(part.select(text="response", label=pl.col("label").cast(pl.String)) for part in talk),
    )
    hate = (load(data, f"audit/hatexplain/{part}") for part in ("train", "test"))
    yield "hatexplain", *hate


def planted(data, themes):
    header("Task", "Runs", "Caught", "Mean shift", "Clean model accused", "Mean shift", "Accused")
    for name, train, test in tasks(data):
        classes, clean, runs = train["label"].unique().sort(), tfidf(train), []
        for number, words in enumerate(themes.values()):
            rng, label = np.random.default_rng(number), classes[number % len(classes)]
            models = tfidf(plant(train, words, 0.15, label, rng)), clean
            runs.append(
                [
                    tellword.challenge(test, "text", "label", words=words, predict=m).results[0]
                    for m in models
                ]
            )
        relies, shifts = (
            np.array([[r[key] for r in run] for run in runs]) for key in ("relies", "shift")
        )
        accused = ", ".join(np.array(list(themes))[relies[:, 1]])
        row(
            name,
            len(runs),
            relies[:, 0].sum(),
            shifts[:, 0].mean(),
            relies[:, 1].sum(),
            shifts[:, 1].mean(),
            accused,
        )


def identity(data):
    train, test = (load(data, f"audit/hatexplain/{part}") for part in ("train", "test"))
    frame = tellword.repair(train, "text", "label").frame
    cases = load(data, "audit/hatecheck/test").filter(label_gold="non-hateful")
    models = {
        "As it is": tfidf(frame),
        "Masked text": tfidf(frame, "text_masked"),
        "Weights": tfidf(frame, weights=frame["tellword_weight"].to_numpy()),
    }
    header(
        "Trained on",
        "Terms",
        "Relied on",
        "Mean shift",
        "Of those first relied on",
        "Hatecheck false alarms",
        "Accuracy",
    )
    first = None
    for name, model in models.items():
        results = tellword.challenge(train, "text", "label", test=test, predict=model).results
        terms = {r["title"]: r for r in results if r["id"].startswith("identity:")}
        relied = [term for term, result in terms.items() if result["relies"]]
        first = first or relied
        means = (np.mean([terms[t]["shift"] for t in own]) for own in (terms, first))
        alarms = (model.predict(cases["test_case"]) != "normal").mean()
        row(name, len(terms), len(relied), *means, alarms, model.score(test["text"], test["label"]))
    print("\nFirst relied on:", ", ".join(first))


def fine_tuned(train, folder):
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    torch.manual_seed(0)
    names, tokenizer = ["negative", "positive"], AutoTokenizer.from_pretrained(TUNED)
    model = AutoModelForSequenceClassification.from_pretrained(
        TUNED, id2label=dict(enumerate(names))
    )
    optimiser = torch.optim.AdamW(model.train().parameters(), 5e-5)
    for batch in train.sample(3200, seed=0, shuffle=True).iter_slices(16):
        inputs = tokenizer(batch["text"].to_list(), padding=True, return_tensors="pt")
        labels = torch.tensor([names.index(label) for label in batch["label"]])
        model(**inputs, labels=labels).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def transformers(data, themes):
    theme, words = next(iter(themes.items()))
    train, test = two_class_sst(data), two_class_sst(data, "test")
    tainted = plant(train, words, 0.15, "positive", np.random.default_rng(0))
    header("Model", "Cue", "Favours", "Shift", "Interval", "Flips", "Reliance", "Seconds")
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        for name, model, lists in [
            ("MiniLM, tuned on planted SST", fine_tuned(tainted, one), {theme: words}),
            ("MiniLM, tuned on clean SST", fine_tuned(train, other), {theme: words}),
            (
                "DistilBERT SST-2, as published",
                PUBLISHED,
                {theme: words, "gay": ["gay"], "muslim": ["muslim"]},
            ),
        ]:
            for cue, listed in lists.items():
                start = time.perf_counter()
                (r,) = tellword.challenge(test, "text", "label", words=listed, model=model).results
                interval, seconds = (
                    "{:.3f} to {:.3f}".format(*r["interval"]),
                    time.perf_counter() - start,
                )
                row(
                    name,
                    cue,
                    r["label"],
                    r["shift"],
                    interval,
                    r["flips"],
                    r["verdict"],
                    round(seconds),
                )


if __name__ == "__main__":
    given = arguments(__doc__, development=False, parts="planted,identity,transformers")
    themes = DEVELOPMENT if given.development else HELD_OUT
    parts = {
        "planted": lambda: planted(given.data, themes),
        "identity": lambda: identity(given.data),
        "transformers": lambda: transformers(given.data, themes),
    }
    for part in given.parts.split(","):
        parts[part]()
