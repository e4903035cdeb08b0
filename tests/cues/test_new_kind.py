"""A kind of cue that Tellword has never seen, defined in this file alone."""

import json
from dataclasses import dataclass

import pytest
from helpers import coin_frame, mostly, with_suffix

import tellword
from tellword.cues.base import KINDS, Cue, Removal


@pytest.fixture
def semicolons():
    @dataclass(frozen=True, kw_only=True)
    class Semicolons(Cue):
        kind = "semicolons"
        pattern: str

        @classmethod
        def candidates(cls, context):
            for field in context.corpus.fields:
                yield cls.together([cls(key="three", fields=(field,), pattern=r";{3}")])

        def flags(self, batch):
            return batch.texts[self.fields[0]].str.contains(self.pattern).to_numpy()

        def title(self, shown):
            return "three semicolons"

        def marked(self, texts, field, shown):
            return texts[field].mark_pattern(self.pattern)

        @property
        def removal(self):
            return Removal(patterns=(self.pattern,))

    yield Semicolons
    del KINDS["semicolons"]


def test_it_is_found_shown_repaired_and_gated(semicolons, tmp_path):
    clean = coin_frame(800, 0).with_columns(text=coin_frame(800, 0)["text"] + " :")
    frame = with_suffix(clean, rows := mostly(clean, "a", 0.4), ";;;")

    result = tellword.audit(frame, fail_on="any", save_accepted=tmp_path / "ok.json")
    (finding,) = result.findings
    assert (finding.kind, finding.label, finding.rows) == ("semicolons", "a", rows.sum())
    assert all("Three semicolons" in shown for shown in (str(result), result.to_markdown()))
    assert "<mark>;;;</mark>" in result.to_html()
    assert (tellword.load(result.to_json()).findings[0].cue.find(frame) == rows).all()

    assert tellword.repair(frame, finding=finding.id).frame["text_masked"].equals(clean["text"])

    assert finding.id in result.failures[0]
    assert (
        json.loads((tmp_path / "ok.json").read_text())["accepted"][0]["cue"]["kind"] == "semicolons"
    )
    assert not tellword.audit(frame, fail_on="any", accepted=tmp_path / "ok.json").failures
