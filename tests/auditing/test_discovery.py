"""Error control, on labels whose truth is known."""

import numpy as np
import polars as pl
import pytest
from common import tells
from helpers import coin_frame, mostly, noise_texts, with_suffix

import tellword


def test_coin_flips_rarely_give_a_finding():
    """At a true rate of 5%, more than 5 alarms in 40 runs has a chance of 1.4%."""
    assert sum(bool(tells(coin_frame(600, seed), ["text"])) for seed in range(40)) <= 5


def test_repeated_texts_are_not_independent_evidence():
    alarms = 0
    for seed in range(10):
        claims = (
            coin_frame(150, seed).rename({"text": "claim"}).gather(np.repeat(np.arange(150), 10))
        )
        frame = claims.with_columns(
            text=pl.Series(noise_texts(1500, np.random.default_rng(seed + 50)))
        )
        alarms += bool(tells(frame, ["claim", "text"]))
    assert alarms <= 2


def test_a_length_effect_is_not_a_finding_for_every_word():
    rng = np.random.default_rng(0)
    texts = noise_texts(2000, rng, 3, 80)
    label = [rng.random() < len(text.split()) / 85 for text in texts]
    assert {f.kind for f in tells(pl.DataFrame({"text": texts, "label": label}), ["text"])} == {
        "length"
    }


def test_label_columns_share_one_error_rate():
    frame = coin_frame(800, 0)
    frame = with_suffix(frame, mostly(frame, "a", 0.15), "zebra").with_columns(copy="label")
    one, two = (tellword.audit(frame, "text", label) for label in ("label", ["label", "copy"]))
    assert two.tests == 2 * one.tests
    assert two.findings[0].q / one.findings[0].q == pytest.approx(2)
