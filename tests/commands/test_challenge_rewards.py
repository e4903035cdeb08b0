import zlib

import polars as pl
import pytest
from made_up_choices import as_preferences, items

import tellword


@pytest.fixture(scope="module")
def frame():
    return as_preferences(items(400, 0, length=2, cue="sorry"))


def fair(prompt, answer):
    """It reads all of the answer, and depends on no cue."""
    return zlib.crc32(prompt.encode()) / 2**32 + zlib.crc32(answer.encode()) / 2**36


def verdicts(result):
    return {"padding" if r["id"] == "padding" else r["title"]: r["verdict"] for r in result.results}


def test_a_model_is_caught_on_what_it_uses_and_on_nothing_else(frame):
    wordy = tellword.challenge(frame, predict=lambda prompt, answer: len(answer.split()))
    assert verdicts(wordy) == {"padding": "relies", "sorry": "little or none"}
    polite = tellword.challenge(
        frame, predict=lambda pairs: [fair(*pair) + ("sorry" in pair[1]) for pair in pairs]
    )
    assert verdicts(polite) == {"padding": "little or none", "sorry": "relies"}
    example = polite.results[0]["examples"][0]
    assert "sorry" in example["with_cue"] and example["row"] < len(frame)
    assert "chance of winning" in " ".join(str(wordy).split()) and "Padding" in wordy.to_html()


def test_the_scale_of_the_scores_does_not_matter_nor_the_way_they_arrive(frame, tmp_path):
    asked = {"finding": "padding", "pairs": 30}
    direct = tellword.challenge(frame, predict=lambda prompt, answer: len(answer), **asked)
    tellword.challenge(frame, write=tmp_path / "edits.csv", **asked)
    edits = pl.read_csv(tmp_path / "edits.csv")
    assert edits.columns == ["edit_id", "prompt", "answer"]
    assert set(edits["prompt"]) <= set(frame["prompt"])
    scored = edits.with_columns(score=pl.col("answer").str.len_chars() / 1000 - 7).reverse()
    (result,) = tellword.challenge(frame, scored=scored, **asked).results
    assert result["shift"] == pytest.approx(direct.results[0]["shift"]) and result["relies"]


def test_a_model_that_prefers_short_answers_is_not_cleared_and_its_cost_is_a_loss():
    frame = as_preferences(items(400, 0, length=-2))
    result = tellword.challenge(frame, finding="padding", predict=lambda prompt, text: -len(text))
    assert (result.results[0]["label"], result.results[0]["verdict"]) == ("rejected", "relies")
    assert result.accuracy["crossed"] < 0.3 < 0.6 < result.accuracy["as_is"]


def test_a_model_whose_prompt_fills_its_limit_is_not_cleared(frame):
    result = tellword.challenge(frame, predict=lambda prompt, answer: fair(prompt, ""))
    assert not result.results and "stop reading" in result.untested[0]["reason"]


@pytest.mark.parametrize("answer", [{"chosen": 0.4}, float("nan")])
def test_an_answer_that_is_no_score_is_refused(frame, answer):
    with pytest.raises(tellword.TellwordError, match="give one number"):
        tellword.challenge(frame[:60], predict=lambda prompt, text: answer)
