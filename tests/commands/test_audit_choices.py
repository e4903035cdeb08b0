import numpy as np
import polars as pl
import pytest
from helpers import codes
from made_up_choices import FLAGS, as_preferences, items

import tellword
from tellword.commands.audit import run_audit
from tellword.options.auditing import ProbedOptions


def findings(frame, **flags):
    return run_audit(ProbedOptions(frame, **FLAGS | flags), probes=False).findings


@pytest.fixture(scope="module")
def frame():
    return items(700, 0, (2, 3, 4), length=1.5, cue="zebra", first=0.8)


@pytest.fixture(scope="module")
def result(frame):
    test = items(300, 1, (2, 3, 4), length=1.5, cue="zebra", first=0.8).with_columns(guess=0)
    return tellword.audit(frame, **FLAGS, test=test, predictions="guess", fail_on="suspect")


def test_length_position_and_a_word_are_one_finding_each(result):
    assert result.task == "choice" and result.rows["used"] == 700 and result.failures
    assert sorted((f.kind, f.label) for f in result.findings) == [
        ("length", "chosen"),
        ("position", "chosen"),
        ("word", "chosen"),
    ]
    assert all(finding.test["holds"] for finding in result.findings)


def test_the_baselines_are_those_of_a_plain_count(result):
    rows = items(300, 1, (2, 3, 4), length=1.5, cue="zebra", first=0.8).select("options", "answer")

    def share(pick):
        sizes = [(list(map(len, own)), at) for own, at in rows.rows()]
        return np.mean([(own[at] == pick(own)) / own.count(pick(own)) for own, at in sizes])

    assert result.baselines == pytest.approx(
        {
            "chance": (1 / rows["options"].list.len()).mean(),
            "longest": share(max),
            "shortest": share(min),
            "position": (rows["answer"] == 0).mean(),
            "choices_only": result.probes[0]["accuracy"],
        }
    )
    assert result.baseline_intervals["choices_only"][0] > result.baselines["longest"] - 0.03
    assert result.model["accuracy"] == pytest.approx(result.baselines["position"])


def test_examples_and_inspect_speak_of_items(result, frame):
    (zebra,) = (f for f in result.findings if f.words == ["zebra"])
    assert all("zebra" in frame["options"][row][frame["answer"][row]] for row in zebra.examples)
    rows = result.inspect(words="zebra").frame()
    assert len(rows) == sum("zebra" in " ".join(row) for row in frame["options"])
    why = result.inspect(row=zebra.examples[0]).explanation
    assert sum(own["contribution"] for own in why["words"]) == pytest.approx(why["score"], abs=1e-4)


def test_every_view_gives_the_baselines_and_a_saved_result_loads(result, tmp_path):
    for text in (str(result), result.to_markdown(), result.to_html()):
        assert "longest" in text and f"{100 * result.baselines['longest']:.1f}%" in text
    result.save(tmp_path / "audit.json")
    assert str(tellword.load(tmp_path / "audit.json")) == str(result)


def test_a_strong_length_effect_makes_no_word_a_finding():
    """Every word is commoner in the longer option."""
    assert [f.kind for f in findings(items(2_500, 2, length=3))] == ["length"]


def test_random_answers_seldom_give_a_finding_even_when_items_repeat():
    def repeated(seed):
        """Each prompt comes six times, with one answer and a word added to its options."""
        more = [pl.col("options").list.eval(pl.element() + f" take{n}") for n in range(6)]
        return pl.concat(items(80, seed).with_columns(own) for own in more)

    assert sum(bool(findings(repeated(seed))) for seed in range(8)) <= 1


def test_mirrored_twins_leave_the_probe_at_chance():
    half = items(150, 3)
    twin = half.with_columns(pl.col("question") + " not", answer=1 - pl.col("answer"))
    result = tellword.audit(pl.concat([half, twin]), **FLAGS)
    assert not result.findings and result.baselines["choices_only"] == pytest.approx(0.5, abs=0.01)


def test_chosen_and_rejected_need_no_flag_and_pass_the_gate_once_accepted(cli, tmp_path):
    as_preferences(items(400, 4, length=2, cue="sorry")).write_ndjson(tmp_path / "pairs.jsonl")
    done = cli("audit", "pairs.jsonl", "--json", "--save-accepted", "ok.json")
    assert {(s["family"], s["verdict"]) for s in done.json["stories"]} == {
        ("style", "suspect"),
        ("topic", "unclear"),  # A word may be a fair reason for a preference.
    }
    other = as_preferences(items(400, 5, length=2, cue="sorry"))
    assert not tellword.audit(other, accepted=tmp_path / "ok.json", fail_on="suspect").failures


def test_options_given_as_texts_get_the_right_command(tmp_path):
    frame = items(60, 6).select(
        "answer", option_1=pl.col("options").list.first(), option_2=pl.col("options").list.last()
    )
    frame.write_csv(path := tmp_path / "items.csv")
    result = tellword.audit(path, ["option_1", "option_2"], "answer")
    message = result.warnings[codes(result).index("looks-like-choices")].message
    assert message.endswith(f"audit {path} --choice option_1 --choice option_2 --label answer")
