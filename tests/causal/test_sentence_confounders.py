"""`effect --sentences`, where the confounder is a meaning that no word shows."""

import numpy as np
import pytest
from made_up_sentences import encode, leaning_frame

import tellword
from tellword.encoders.own import OwnFunction

FRAME, HAS = leaning_frame(topic=3)


def effect(confounding, **options):
    """The true effect is 1. Rows of one topic are more often treated."""
    rng = np.random.default_rng(0)
    t = rng.random(len(HAS)) < np.where(HAS, 0.75, 0.3)
    frame = FRAME.with_columns(t=t, topic=HAS, y=t + confounding * HAS + rng.normal(size=len(t)))
    return tellword.effect(frame, outcome="y", treatment="t", text="text", model="none", **options)


def test_a_meaning_that_confounds_is_named_and_adjusted_for(monkeypatch):
    monkeypatch.setattr("tellword.causal.sentences.Pretrained", lambda name: OwnFunction(encode))
    result = effect(4, sentences=True)
    first = result.confounders[0]
    assert first["kind"] == "sentence" and first["bias"] > 0.3 and abs(first["after"]) < 0.15
    told = effect(4, covariate="topic").estimate  # The best that adjusting can do on these rows.
    assert abs(result.estimate - told) < result.se < (result.unadjusted - told) / 5
    assert "sentence concept" in result.to_html()
    assert tellword.load(result.to_json()).confounders == result.confounders


def test_a_meaning_that_only_goes_with_the_treatment_is_left_alone():
    assert not effect(0, sentences=True, embeddings=encode(FRAME["text"])).confounders


def test_a_text_that_is_the_treatment_is_refused():
    with pytest.raises(tellword.TellwordError, match="text as a confounder"):
        effect(0, sentences=True, role="treatment")
