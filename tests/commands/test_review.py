import json

import numpy as np
import polars as pl
import pytest
from helpers import codes, coin_frame, mostly, noise_texts, with_suffix
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_choices import FLAGS, as_preferences, items

import tellword
from tellword import TellwordError
from tellword.tables.reading import read_table

WRONG = list(range(0, 600, 30))
OTHER = pl.col("label").replace({"a": "b", "b": "a"})


def rows(count, seed=0):
    frame = coin_frame(count, seed)
    return with_suffix(frame, np.ones(count, bool), np.where(frame["label"] == "a", "good", "bad"))


def flipped(frame, places=WRONG):
    return frame.with_columns(
        pl.when(pl.int_range(pl.len()).is_in(places)).then(OTHER).otherwise("label")
    )


FRAME = flipped(rows(600))


def of(result, reason="label"):
    return {each["row"]: each for each in result.flagged if each["reason"] == reason}


def test_flipped_labels_come_first_with_their_class_and_their_word():
    result = tellword.review(FRAME)
    first = result.flagged[:15]
    assert {each["row"] for each in first} < set(WRONG) and len(result.flagged) < 30
    assert all(e["suggested"] == rows(600)["label"][e["row"]] != e["label"] for e in first)
    assert {(e["suggested"], e["words"][0]) for e in first} == {("a", "good"), ("b", "bad")}
    assert sum(own["rows"] for own in result.confused) == len(result.flagged)
    assert tellword.load(result.to_json()).to_html() == result.to_html()


def test_rows_are_numbered_as_in_the_file_though_some_are_dropped():
    blank = pl.DataFrame({"text": ["", "no label"], "label": ["a", None]})
    result = tellword.review(pl.concat([blank, FRAME]))
    assert {each["row"] - 2 for each in result.flagged[:15]} < set(WRONG)
    shown = result.shown[0]
    assert "".join(shown["texts"][0]["parts"]) == FRAME["text"][shown["row"] - 2]


def test_with_random_labels_it_cannot_tell_and_flags_none():
    result = tellword.review(coin_frame(600, 0))
    assert result.model["is_too_weak"] and not result.flagged and "cannot tell" in str(result)


def test_a_right_row_against_a_shortcut_is_spared():
    frame = coin_frame(2000, 0)
    frame = with_suffix(frame, mostly(frame, "a", 0.5, 1), "good")
    frame = with_suffix(frame, mostly(frame, "b", 0.5, 2), "bad")
    has = mostly(frame, "a", 0.7, 3)
    frame = with_suffix(frame, has, "zebra")
    against = set(np.flatnonzero(has & (frame["label"] == "b").to_numpy()).tolist())
    naive, wary = (tellword.review(frame, **{verdict: "zebra"}) for verdict in ("expect", "never"))
    ratios = [
        len(against & of(own).keys()) / len(against) / (len(of(own)) / 2000)
        for own in (naive, wary)
    ]
    assert ratios[0] > 4 and ratios[1] < 2
    assert len(against & set(wary.spared)) > 10 and "Keep those" in wary.to_markdown()


def test_a_twin_with_the_same_wrong_label_does_not_vouch_for_it():
    twins = FRAME[WRONG].with_columns(pl.col("text") + "!")
    alone, together = (of(tellword.review(own)) for own in (FRAME, pl.concat([FRAME, twins])))
    assert len(together.keys() & WRONG) >= len(alone.keys() & WRONG) - 2 > 12


@pytest.mark.parametrize("form", ["class", "number", "dict"])
def test_the_users_predictions_judge_where_our_model_cannot(form):
    truth = coin_frame(600, 0)
    chance = np.where(truth["label"] == "b", 0.9, 0.1)
    guess = {
        "class": truth["label"],
        "number": chance,
        "dict": [json.dumps({"b": p, "a": 1 - p}) for p in chance],
    }[form]
    frame = flipped(truth).with_columns(guess=pl.Series(guess))
    frame = frame.with_columns(pl.when(pl.int_range(600) > 0).then("guess"))
    result = tellword.review(frame, predictions="guess", test=truth[:20])
    assert sorted(of(result)) == WRONG[1:] and "predictions-missing" in codes(result)


def test_copies_are_found_within_the_data_and_against_the_test_set():
    texts = noise_texts(300, np.random.default_rng(1), 30, 40)
    frame = pl.DataFrame({"text": texts, "label": ["a", "b"] * 150})
    edited = [texts[0], texts[1].upper() + "!", "violin " + texts[2].split(" ", 2)[2], texts[3]]
    copies = pl.DataFrame({"text": edited, "label": ["a", "b", "a", "a"]})
    test = pl.DataFrame({"text": [texts[9] + " too", "unlike any other row"], "label": ["b", "a"]})
    result = tellword.review(pl.concat([frame, copies]), test=test)
    assert {(e["row"], e["reason"], e["twin"], e["twin_in"]) for e in result.flagged} == {
        *((300 + at, "duplicate", at, "data") for at in range(3)),
        (303, "conflict", 3, "data"),
        (9, "duplicate", 0, "test"),
    }
    assert result.flagged[0]["suggested"] == "b" and "repeats a test row" in " ".join(
        str(result).split()
    )


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from("abcdefghijkl"), min_size=1, max_size=12), max_size=30))
def test_a_twin_is_earlier_and_alike_and_no_exact_copy_is_missed(letters):
    texts = [*coin_frame(20, 0)["text"], *(" ".join(f"{c}x" for c in own) for own in letters)]
    frame = pl.DataFrame({"text": texts, "label": np.resize(["a", "b"], len(texts))})
    twins = {
        e["row"]: e["twin"] for e in tellword.review(frame, "text", "label").flagged if e["twin_in"]
    }
    assert {at for at, text in enumerate(texts) if text in texts[:at]} <= twins.keys()
    for row, twin in twins.items():
        one, other = (set(texts[at].split()) for at in (row, twin))
        assert twin < row and len(one & other) >= 0.85 * max(len(one), len(other))


def test_pairs_are_copies_only_if_both_texts_are():
    frame = FRAME.with_columns(
        premise=pl.Series(noise_texts(600, np.random.default_rng(2), 40, 50))
    )
    others = frame[:2].with_columns(text=pl.Series([frame["text"][0], "something else good"]))
    result = tellword.review(pl.concat([frame, others]), ["premise", "text"], "label")
    assert [each["row"] for each in result.flagged if each["twin_in"]] == [600]


def test_a_missing_tag_is_suggested():
    frame = rows(600)
    has = np.arange(600) % 5 == 0
    tags = [
        [own, *["zoo"] * bool(has[at] and at not in WRONG[:5])]
        for at, own in enumerate(frame["label"])
    ]
    result = tellword.review(with_suffix(frame, has, "zebra").with_columns(label=pl.Series(tags)))
    assert sorted(each["row"] for each in result.flagged[:5]) == WRONG[:5]
    first = result.flagged[0]
    assert (first["suggested"], first["words"][0]) == (first["label"] + ", zoo", "zebra")


def marked_items(size):
    frame = items(400, 0, sizes=(size,))
    options = [
        [own + " good" * (at == answer) for at, own in enumerate(each)]
        for _, each, answer in frame.rows()
    ]
    wrong = pl.when(pl.int_range(400) % 40 == 0).then((pl.col("answer") + 1) % size)
    return frame.with_columns(options=pl.Series(options), answer=wrong.otherwise("answer")), frame


def test_a_wrong_key_and_a_reversed_winner_are_flagged():
    frame, truth = marked_items(4)
    found = of(tellword.review(frame, **FLAGS, expect="good"))
    assert sorted(found) == list(range(0, 400, 40))
    assert all(
        own["suggested"] == f"option {truth['answer'][row] + 1}" for row, own in found.items()
    )
    frame = truth.with_columns(frame["answer"], guess="answer")
    assert sorted(of(tellword.review(frame, **FLAGS, predictions="guess"))) == sorted(found)
    pairs = as_preferences(marked_items(2)[0])
    turned = pairs[1:2].select("prompt", chosen="rejected", rejected="chosen")
    asked_otherwise = pairs[2:3].with_columns(prompt=pl.lit("another question"))
    result = tellword.review(pl.concat([pairs, turned, pairs[3:4], asked_otherwise]), expect="good")
    assert {(e["label"], e["suggested"]) for e in of(result).values()} == {("chosen", "rejected")}
    assert set(range(0, 400, 40)) <= of(result).keys()
    assert [(e["row"], e["reason"], e["twin"]) for e in result.flagged if e["twin_in"]] == [
        (400, "conflict", 1),
        (401, "duplicate", 3),
    ]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_the_sheet_is_worst_first_holds_no_formula_and_is_never_replaced(tmp_path, ending):
    frame = FRAME.with_columns("=" + pl.col("text"), key=pl.format("k{}", pl.int_range(600)))
    frame = frame.rename({"literal": "formula"})
    asked = {
        "text": "formula",
        "label": "label",
        "id": "key",
        "write": tmp_path / f"sheet.{ending}",
    }
    result = tellword.review(frame, **asked)
    sheet = read_table(asked["write"]).frame
    assert sheet["id"].to_list() == [f"k{each['row']}" for each in result.flagged]
    assert sheet["text"][0].strip() == frame["formula"][result.flagged[0]["row"]]
    assert ending == "xlsx" or ",=" not in asked["write"].read_text()
    assert not any(sheet["decision"]) and "formula-like-text" not in codes(result)
    with pytest.raises(TellwordError, match="sheet"):
        tellword.review(frame, **asked)


def test_an_audit_points_here_only_where_it_is_worth_it():
    assert "tellword.review(" in str(tellword.audit(FRAME))
    assert "tellword.review(" not in str(tellword.audit(coin_frame(600, 0)))
