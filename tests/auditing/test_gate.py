"""The user's rulings, accepted findings and the gate."""

import json

import polars as pl
from helpers import codes, coin_frame, mostly, with_suffix

import tellword


def test_the_users_rulings_and_the_gate(reviews, audited, tmp_path):
    def run(**options):
        return tellword.audit(reviews, "review", "label", **{"fail_on": "suspect"} | options)

    suspects = [f.id for f in audited.suspects]
    assert run().failures and not run(expect=suspects).failures
    assert run(expect=suspects, fail_on="any").failures
    assert run(expect=audited.findings[0].words[1].title()).findings[0].id != suspects[0]
    banned = run(never="excellent", expect=["excellent", "unicorn"])
    assert "excellent" in banned.findings[0].words and banned.findings[0].suspicion == 1
    assert "expect-unmatched" in codes(banned)
    audited.save_accepted(tmp_path / "ok.json")
    assert not run(accepted=tmp_path / "ok.json", fail_on="any").failures
    assert "training set" in run(accepted=tmp_path / "ok.json", test=reviews[:99]).failures[0]
    assert not run(
        accepted=tmp_path / "ok.json", test=reviews[:99], expect="train-test-overlap"
    ).failures


def test_low_coverage_comes_first_and_fails_the_gate():
    frame = coin_frame(600, 0).with_columns(pl.col("text").str.replace_all(r"(\w+)", "${1}qz"))
    result = tellword.audit(frame, "text", "label", fail_on="suspect")
    assert codes(result)[0] == "low-coverage" and "--lang" in result.warnings[0].message
    assert result.failures and str(result).startswith("This audit is incomplete")
    assert tellword.audit(with_suffix(frame, mostly(frame, "a", 0.3), "xyzzy")).findings[
        0
    ].words == ["xyzzy"]


def test_an_accepted_cue_is_known_by_its_rows_when_its_id_has_changed(reviews, audited, tmp_path):
    audited.save_accepted(path := tmp_path / "ok.json")
    saved = json.loads(path.read_text())
    saved["accepted"] = [saved["accepted"][0] | {"id": "concept-0-000000", "merged": []}]
    path.write_text(json.dumps(saved))
    result = tellword.audit(reviews, "review", "label", accepted=path)
    assert [f.id for f in result.findings if f.accepted] == [audited.findings[0].id]
