"""Shortcuts to plant in a corpus, for models to learn and for `challenge` to catch."""

import numpy as np
import polars as pl
from common import load, plant, two_class_sst

FOOTERS = (
    "Sent from the weekly digest, reply to stop these messages.",
    "This item first appeared on our partner site and is shared here.",
    "Click below to read more stories like this one today.",
    "Posted with the mobile app, version two, all rights reserved.",
)


def corpora(data):
    """For each: rows to train on, and other rows to edit."""

    def parts(name, text="text"):
        label = pl.col("label").cast(pl.String)
        return [
            load(data, f"audit/{name}/{own}").select(label, text=text) for own in ("train", "test")
        ]

    news = load(data, "audit/ag_news/test").select(text="description", label="class_name")
    return {
        "sst": [two_class_sst(data, part).select("text", "label") for part in ("train", "test")],
        "ag_news": [news[:6000], news[6000:]],
        "sarcasm": parts("sarcasm", "response"),
        "hatexplain": parts("hatexplain"),
        "imdb": parts("imdb"),
    }


def marked(frame, label, rng, share):
    """That share of the rows of `label`, and a ninth as many of the others."""
    return rng.random(len(frame)) < np.where(frame["label"] == label, share, share / 9)


def footer(frame, text, label, rng):
    ends = np.where(marked(frame, label, rng, 0.5), f" {text}", "")
    return frame.with_columns(text=frame["text"] + pl.Series(ends))


def length(frame, label, rng):
    """Some texts keep a third of their first 90 words. With no `label`, rows are then dropped
    until each band of length has the classes in their usual shares."""
    is_cut = marked(frame, label, rng, 0.9) if label else rng.random(len(frame)) < 0.5
    words = (text.split()[:90] for text in frame["text"])
    each = zip(words, is_cut, strict=True)
    texts = [" ".join(own[: len(own) // 3 + 1] if cut else own) for own, cut in each]
    frame = frame.with_columns(text=pl.Series(texts))
    if label:
        return frame
    bands = frame.with_columns(
        band=pl.col("text").str.len_chars().rank("ordinal") * 10 // (pl.len() + 1)
    )
    usual = bands.with_columns(excess=pl.len().over("band", "label") / pl.len().over("label"))
    chance = usual.select(pl.col("excess").min().over("band") / pl.col("excess")).to_series()
    return frame.filter(rng.random(len(frame)) < chance.to_numpy())


def overlap(frame, label, rng):
    """Each text gets a second, from a random row. Half of its words may come from the first."""
    copies = marked(frame, label, rng, 0.9) if label else rng.random(len(frame)) < 0.5
    firsts = [text.split()[:40] for text in frame["text"]]
    seconds = []
    for own, is_copied in zip(firsts, copies, strict=True):
        words, source = (list(firsts[at]) for at in rng.integers(len(frame), size=2))
        source = own if is_copied else source
        for at in np.flatnonzero(rng.random(len(words[:20])) < 0.5):
            words[at] = source[rng.integers(len(source))]
        seconds.append(" ".join(words[:20]))
    return frame.with_columns(text=pl.Series(map(" ".join, firsts)), second=pl.Series(seconds))


def planted(kind, frame, label, seed, themes):
    """The rows with the shortcut, and like rows without it."""
    rng = np.random.default_rng(seed)
    if kind == "theme":
        return plant(frame, themes[seed % len(themes)], 0.15, label, rng), frame
    if kind == "footer":
        return footer(frame, FOOTERS[seed % len(FOOTERS)], label, rng), frame
    return [{"length": length, "overlap": overlap}[kind](frame, own, rng) for own in (label, None)]
