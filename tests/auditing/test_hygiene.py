"""Repeated rows, within a data set and between it and its test set."""

import numpy as np
import polars as pl
from helpers import coin_frame, noise_texts

import tellword


def test_hygiene():
    train = coin_frame(300, 0).with_columns(
        text=pl.Series(noise_texts(300, np.random.default_rng(3), 25, 30)), g=pl.int_range(300)
    )
    flipped = train[:2].with_columns(label=pl.col("label").replace({"a": "b", "b": "a"}))
    near = train[20:24].with_columns(pl.col("text") + " indeed")
    test = pl.concat(
        [coin_frame(50, 1).with_columns(g=pl.int_range(1000, 1050)), train[10:13], near]
    )
    result = tellword.audit(pl.concat([train, flipped, train[5:6]]), test=test, group="g")
    found = {entry["kind"]: entry for entry in result.hygiene}
    sizes = {
        "duplicates": 3,
        "conflicts": 4,
        "train-test-overlap": 3,
        "near-duplicates": 4,
        "shared-groups": 7,
    }
    assert {kind: entry["rows"] for kind, entry in found.items()} == sizes
    assert (found["near-duplicates"]["examples"], found["near-duplicates"]["matches"]) == (
        [53, 54, 55, 56],
        [20, 21, 22, 23],
    )
