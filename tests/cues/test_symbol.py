"""Emoji and typed faces are findings of their own, and leave the other kinds' ids alone."""

import numpy as np
import polars as pl
import pytest
from helpers import codes, coin_frame, mostly, with_suffix

import tellword
from tellword.concepts import choosing
from tellword.text.tokens import Tokeniser


@pytest.mark.parametrize(("typed", "token"), [("😡", "😡"), (":-(", ":(")])
def test_a_symbol_is_found_and_repaired(typed, token):
    plain = coin_frame(300, 0)
    frame = with_suffix(plain, rows := mostly(plain, "a", 0.6), typed)
    # The other rows end in a letter, which is an equally strong cue for the other class.
    (first,) = [finding for finding in tellword.audit(frame).findings if finding.label == "a"]
    assert (first.kind, first.words, first.rows) == ("symbol", [token], rows.sum())
    assert tellword.repair(frame, finding=first.id).frame["text_masked"].equals(plain["text"])


def test_texts_of_nothing_but_emoji():
    texts = ["🎉" * (row % 40) + "😡😀"[row % 2] for row in range(160)]
    result = tellword.audit(pl.DataFrame({"text": texts, "label": ["neg", "pos"] * 80}))
    assert {(f.kind, f.words[0]) for f in result.findings} == {("symbol", "😡"), ("symbol", "😀")}
    assert "low-coverage" not in codes(result)


def test_the_ids_that_were_found_without_symbols_are_still_found(monkeypatch):
    frame = coin_frame(400, 0)
    frame = with_suffix(frame, mostly(frame, "a", 0.5), np.tile(["😡", "👎"], 200))
    frame = with_suffix(frame, mostly(frame, "b", 0.5, 1), "sent from :) my small phone")
    today = tellword.audit(frame).findings
    monkeypatch.setattr(choosing, "tokeniser_for", lambda *_: Tokeniser())
    before = {finding.id for finding in tellword.audit(frame).findings}
    assert any(name.startswith("format-emoji-") for name in before)
    assert any(name.startswith("phrase-") for name in before)
    assert before <= {name for finding in today for name in (finding.id, *finding.merged)}
