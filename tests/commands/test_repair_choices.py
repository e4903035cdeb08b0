import numpy as np
import polars as pl
import pytest
from made_up_choices import FLAGS, as_preferences, items

import tellword


@pytest.fixture(scope="module")
def frame():
    return items(900, 0, (2, 3), length=1.5, cue="zebra", first=0.8)


@pytest.fixture(scope="module")
def result(frame):
    test = items(200, 1, (2, 3), length=1.5, cue="zebra")
    return tellword.repair(frame, **FLAGS, test=test, choice_kind="benchmark", shuffle=True)


def lead(frame, rule):
    """For each item, how far taking the best by `rule` beats a guess."""
    scores = [(list(map(rule, own)), at) for own, at in frame.select("options", "answer").rows()]
    return np.array([(s[at] == max(s)) / s.count(max(s)) - 1 / len(s) for s, at in scores])


@pytest.mark.parametrize("rule", [len, lambda text: -len(text), lambda text: "zebra" in text])
def test_under_the_weights_and_in_the_subset_no_shortcut_beats_a_guess(result, rule):
    new = result.frame
    assert abs(lead(new, rule).mean()) > 0.1
    assert abs(np.average(lead(new, rule), weights=new["tellword_weight"])) < 0.005
    assert abs(lead(new.filter("tellword_keep"), rule).mean()) < 0.02


def test_the_places_are_even_and_the_report_says_what_the_file_holds(result, frame):
    new, scores = result.frame, result.baselines
    assert new.schema.names()[:3] == frame.columns and new[
        "tellword_weight"
    ].mean() == pytest.approx(1)
    pairs = new.filter(pl.col("options").list.len() == 2)
    assert abs(pairs["answer"].mean() - 0.5) < 0.005
    kept = new.filter("tellword_keep")
    chance = (1 / kept["options"].list.len()).mean()
    assert scores["longest"]["kept"] == pytest.approx(lead(kept, len).mean() + chance)
    (position,) = (entry for entry in result.repaired if entry["kind"] == "position")
    assert position["remedy"] == "shuffle" and position["rate"] == (frame["answer"] == 0).mean()
    assert position["kept_rate"] == pytest.approx((kept["answer"] == 0).mean())
    for text in (str(result), result.to_markdown(), result.to_html()):
        assert "longest" in text and "“hard”" in text and "masked" not in text


def test_the_hard_split_is_where_the_shortcuts_fail(result):
    for new in (result.frame, result.test_frame):
        easy, hard = (new.filter(tellword_split=name) for name in ("easy", "hard"))
        assert lead(easy, len).mean() > 0.2 and lead(hard, len).mean() < 0


def test_preferences_keep_their_shape_and_named_words_are_balanced():
    frame = as_preferences(items(400, 2, cue="sorry"))
    new = tellword.repair(frame, words="sorry").data
    assert new.select(frame.columns).equals(frame) and "tellword_order" not in new.columns
    wins, losses = (
        new.filter(pl.col(side).str.contains("sorry"))["tellword_weight"].sum()
        for side in ("chosen", "rejected")
    )
    assert wins == pytest.approx(losses, rel=0.02)


def test_with_nothing_to_repair_every_item_is_kept():
    result = tellword.repair(as_preferences(items(60, 3)))
    assert result.frame["tellword_keep"].all() and (result.frame["tellword_weight"] == 1).all()
    assert result.recommended["outcome"] == "nothing to repair" and "Nothing" in str(result)
