"""A cue that is read back from JSON finds exactly its rows, and kinds stay inside `cues`."""

import ast
from pathlib import Path

import numpy as np
import polars as pl
import programs
import pytest
from common import load
from helpers import coin_frame, mostly, with_suffix

import tellword
from tellword.cues import cue_of, delete
from tellword.cues.base import KINDS


def assert_each_finds_its_rows(frame, result):
    findings = tellword.load(result.to_json()).findings
    assert findings == result.findings
    for finding in findings:
        rows = finding.cue.find(frame)
        assert rows.sum() == finding.rows and rows[finding.examples].all(), finding.id
        assert (frame["label"].filter(rows) == finding.label).mean() == pytest.approx(finding.rate)
    return findings


def test_every_kind_travels():
    frame = programs.reviews()
    later = (frame["label"] == "positive").to_numpy() * 200 + np.arange(len(frame)) % 300
    frame = frame.with_columns(
        day=(np.datetime64("2024-01-01") + later).astype(str), price=later / 7
    )
    signed = mostly(frame, "positive", 0.3)
    frame = with_suffix(frame, signed, "This note was sent from an old phone on a train", "title")
    result = tellword.audit(frame, ["review", "title"], "label", meta=["channel", "day", "price"])
    findings = assert_each_finds_its_rows(frame, result)
    assert {f.kind for f in findings} >= set(
        "concept word negation phrase format length meta".split()
    )
    assert {f.field for f in findings} >= {"channel", "day", "price"}
    for cue in (f.cue for f in findings if "delete" in f.cue.edits and f.cue.words):
        assert not cue.find({cue.fields[0]: delete(frame[cue.fields[0]], [cue])}).any()


@pytest.mark.parametrize(
    ("name", "fields"), [("sst3", "text"), ("snli", ["premise", "hypothesis"])]
)
def test_every_finding_of_a_real_set_travels(shared, name, fields):
    frame = load(shared, f"audit/{name}/train")
    assert len(assert_each_finds_its_rows(frame, tellword.audit(frame, fields, "label"))) > 50


def test_negation_finds_forms_that_its_own_data_lacked():
    frame, words = coin_frame(900, 0), np.random.default_rng(0).choice(["never", "nobody"], 900)
    findings = tellword.audit(with_suffix(frame, mostly(frame, "a", 0.4), words)).findings
    cue = next(f.cue for f in findings if f.kind == "negation")
    new = pl.DataFrame({"text": ["It ISN’T here", "It is here", None, ""]})
    assert cue.find(new).tolist() == [True, False, False, False]


def test_a_finding_saved_without_its_cue_falls_back_on_its_words():
    saved = {"kind": "phrase", "field": "t", "words": "sent from my old phone".split()}
    texts = pl.Series(["Sent from my old phone.", "my phone, sent from old friends"])
    assert cue_of(saved).find({"t": texts}).tolist() == [True, False]
    with pytest.raises(tellword.TellwordError, match="Run the audit again"):
        cue_of({"kind": "length", "field": "t", "words": []})


def test_nothing_outside_cues_branches_on_a_kind():
    """No comparison has something called a kind on one side, and a kind's name on the other."""
    source = Path(tellword.__file__).parent
    for path in set(source.rglob("*.py")) - set(source.glob("cues/*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Compare) and "kind" in ast.unparse(node.left):
                named = {getattr(n, "value", None) for c in node.comparators for n in ast.walk(c)}
                assert not named & set(KINDS), f"{path}:{node.lineno}"
