"""What the default repair must leave alone, and what it says of its own work."""

import numpy as np
import polars as pl
import pytest
from helpers import codes, coin_frame, mostly, with_suffix

import tellword
from tellword.concepts.identity import IDENTITY_TERMS, same_form
from tellword.repairing.advice import advise


def test_names_of_places_are_swapped_and_the_sentence_stays_whole(reviews):
    result = tellword.repair(reviews, "review", "label")
    before, after = (result.frame[c].str.split(" ").list.len() for c in ("review", "review_masked"))
    assert before.equals(after) and [story["remedy"] for story in result.stories] == ["swap"]
    assert result.edited_rows == (result.frame["review"] != result.frame["review_masked"]).sum() > 0


def test_negation_and_the_words_of_one_field_are_only_reweighted():
    frame = coin_frame(900, 0).with_columns(premise=coin_frame(900, 1)["text"])
    frame = with_suffix(frame, mostly(frame, "a", 0.4), "not")
    frame = with_suffix(frame, mostly(frame, "b", 0.4, 1), "sleeping").rename(
        {"text": "hypothesis"}
    )
    result = tellword.repair(frame, ["premise", "hypothesis"], "label")
    assert result.frame["hypothesis_masked"].to_list() == frame["hypothesis"].to_list()
    assert len(result.stories) == 2 and {s["remedy"] for s in result.stories} == {"reweight"}
    assert "cannot-mask" in codes(result) and "opposite" in str(result)
    assert all(abs(entry["weighted_rate"] - 0.5) < 0.06 for entry in result.repaired)


def test_identity_terms_come_to_say_the_same_and_insults_stay():
    frame = coin_frame(3000, 0)
    frame = with_suffix(frame, mostly(frame, "a", 0.3), "muslims")
    frame = with_suffix(frame, mostly(frame, "a", 0.3, 1), "idiots")
    frame = frame.with_columns(pl.col("label").replace({"a": "toxic", "b": "civil"}))
    repaired = tellword.repair(frame).frame
    assert (
        repaired["text_masked"].str.contains("idiots").equals(frame["text"].str.contains("idiots"))
    )
    had = repaired.filter(pl.col("text").str.ends_with("muslims"))
    terms = had.group_by(pl.col("text_masked").str.extract(r"(\w+)$")).len()
    assert set(terms["text_masked"]) <= set(same_form("muslims")) and len(terms) > 25
    assert all(term in same_form(term) for term in IDENTITY_TERMS)


def test_a_trace_is_evened_out_in_every_class_and_is_gone_from_the_next_audit():
    frame = coin_frame(800, 0)
    is_a = (frame["label"] == "a").to_numpy()
    frame = with_suffix(frame, np.arange(800) % 2 == 0, np.where(is_a, "isn t here", "isn’t here"))
    frame = frame.with_columns(
        text=pl.Series(np.where(is_a, "", "ROME (Reuters) - ")) + frame["text"]
    )
    result = tellword.repair(frame)
    masked = result.frame["text_masked"]
    assert (
        masked[::2].str.ends_with("isn't here").all() and not masked.str.contains("Reuters").any()
    )
    assert result.left == [] and result.recommended["columns"] == ["text_masked"]
    assert not tellword.audit(result.frame, "text_masked", "label").suspects


def test_words_takes_out_exactly_those_and_a_dry_run_writes_nothing(reviews, tmp_path):
    result = tellword.repair(
        reviews, "review", "label", words="Paris,unicorn", dry_run=True, write=tmp_path / "r.csv"
    )
    for before, after in result.frame.select("review", "review_masked").iter_rows():
        kept = [word for word in before.lower().replace(".", " ").split() if word != "paris"]
        assert after.lower().replace(".", " ").split() == kept
    assert not list(tmp_path.iterdir()) and "words-absent" in codes(result)
    assert "dry run" in str(result) and result.stories[0]["examples"][0]["after"] in str(result)
    with pytest.raises(tellword.TellwordError, match="single words"):
        tellword.repair(reviews, "review", "label", words="new york")


def test_a_repair_that_takes_out_the_meaning_says_so_first():
    frame = coin_frame(1000, 0)
    frame = with_suffix(frame, (frame["label"] == "a").to_numpy(), "zebra")
    result = tellword.repair(frame, words="zebra")
    assert (
        result.recommended["use"] is None
        and "cost more than it gained" in str(result).splitlines()[0]
    )


@pytest.mark.parametrize(
    ("overall", "even_odds", "outcome"),
    [
        ((-0.03, -0.01), (0.03, 0.09), "helps"),
        ((-0.008, 0.002), (-0.02, 0.03), "harmless"),
        ((-0.05, -0.03), (-0.02, 0.02), "costs more"),
        ((-0.03, -0.01), (-0.02, 0.06), "cannot tell"),
        ((-0.03, 0.03), (-0.1, 0.1), "cannot tell"),
    ],
)
def test_a_column_is_recommended_only_on_evidence(overall, even_odds, outcome):
    given = {"overall": overall, "even_odds": even_odds}
    changes = {k: {"change": np.mean(ends), "interval": list(ends)} for k, ends in given.items()}
    advice = advise(
        [{"training": "masked", "changes": changes}], {"names"}, {"masked": ["t_masked"]}
    )
    assert advice["outcome"] == outcome
    assert bool(advice["columns"]) == (outcome in ("helps", "harmless"))
