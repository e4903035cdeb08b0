"""What the default repair must leave alone, and what it says of its own work."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from helpers import check_headline, codes, coin_frame, mostly, with_suffix
from hypothesis import given, settings
from hypothesis import strategies as st

import tellword
from tellword.editing.kinds_of_names import KINDS
from tellword.editing.swapping import not_used_as_names, pools_for, swapped
from tellword.repairing.advice import advise
from tellword.repairing.trial import Right, Scored


def test_names_of_places_are_swapped_and_the_sentence_stays_whole(reviews):
    result = tellword.repair(reviews, "review", "label")
    before, after = (result.frame[c].str.split(" ").list.len() for c in ("review", "review_masked"))
    assert before.equals(after) and [story["remedy"] for story in result.stories] == ["swap"]
    changed = (result.frame["review"] != result.frame["review_masked"]).sum()
    assert result.edited_rows == result.stories[0]["rows"] == changed > 0


@pytest.mark.parametrize(
    "text",
    [
        "It is set in South Korea.",
        "The United Kingdom of Denmark won.",
        'We saw "An American in Paris".',
        "As in Romeo and Paris, it ends badly.",
        "I flew from Paris, Texas today.",
        "see example.org/paris for more",
        "a film of the 1950's",
        "they live in new england",
        "Paris Hilton was in it, and she went to Denmark.",
        "When Paris is Burning came out, I missed it.",
        "the history of latin american cinema",
        "add irving berlin to my list",
        "He is killed by her latest john today.",
        "a luke-warm film",
        "It shows the 1950 World Cup.",
    ],
)
def test_a_longer_name_a_title_and_an_address_stay_whole(text):
    pools = pools_for("korea denmark american paris 1950 england berlin john luke".split(), ())
    assert swapped(pl.Series([text]), pools, np.arange(1))[0] == text


def test_a_name_that_cased_texts_never_use_as_one_is_swapped_beside_any_word():
    texts = pl.Series(["A ponderous lucy melodrama."] * 20 + ["It stars Lucy Liu and John."] * 5)
    pools = pools_for(["lucy", "john"], ())
    assert not not_used_as_names(pools, texts.str.to_lowercase())
    plain = not_used_as_names(pools, texts)
    assert plain == {"lucy"}
    after = swapped(texts, pools, np.arange(25), plain)
    assert after[0].split()[2] in set(KINDS["woman"].split()) - {"lucy"} and after[-1] == texts[-1]


@given(st.integers(0, 10_000))
def test_a_swap_puts_like_for_like(draw):
    kinds = {"italian": "nationality", "spain": "country", "germans": "nationals", "lucy": "woman"}
    text = "so an Italian from Spain met two Germans, and then Lucy's dog, on Spotify"
    after = swapped(pl.Series([text]), pools_for([*kinds, "spotify"], ()), np.array([draw]))[0]
    pairs = zip(*(re.findall(r"\w+", own) for own in (text, after)), strict=True)
    changes = {old.lower(): new for old, new in pairs if old != new}
    assert changes.keys() == kinds.keys() and changes["italian"][0] in "AEIOU"
    assert all(new.istitle() and new.lower() in KINDS[kinds[old]] for old, new in changes.items())


def test_deleting_a_subject_takes_no_function_word():
    frame, rng = coin_frame(2_000, 0), np.random.default_rng(0)
    fruit = rng.choice("apple banana mango peach plum cherry lemon melon".split(), len(frame))
    frame = with_suffix(
        frame,
        mostly(frame, "a", 0.2),
        np.char.add(rng.choice(["at ", "his ", "", ""], len(frame)), fruit),
    )
    (story,) = (s for s in tellword.repair(frame).stories if "mango" in s["words"])
    assert story["remedy"] == "delete" and {"at", "his"}.isdisjoint(story["words"])


def test_negation_and_the_words_of_one_field_are_only_reweighted():
    frame = coin_frame(900, 0).with_columns(premise=coin_frame(900, 1)["text"])
    frame = with_suffix(frame, mostly(frame, "a", 0.4), "not")
    frame = with_suffix(frame, mostly(frame, "b", 0.4, 1), "sleeping").rename(
        {"text": "hypothesis"}
    )
    result = tellword.repair(frame, ["premise", "hypothesis"], "label", task_kind="relation")
    assert result.frame["hypothesis_masked"].to_list() == frame["hypothesis"].to_list()
    assert len(result.stories) == 2 and {s["remedy"] for s in result.stories} == {"reweight"}
    assert "cannot-mask" in codes(result) and "opposite" in str(result)
    assert all(abs(entry["weighted_rate"] - 0.5) < 0.06 for entry in result.repaired)


def test_whom_abuse_is_about_is_never_swapped():
    frame = coin_frame(3000, 0)
    frame = with_suffix(frame, mostly(frame, "a", 0.3), "muslims")
    frame = with_suffix(frame, mostly(frame, "a", 0.3, 1), "idiots")
    frame = frame.with_columns(pl.col("label").replace({"a": "toxic", "b": "civil"}))
    result = tellword.repair(frame)
    assert result.frame["text_masked"].to_list() == frame["text"].to_list()
    (entry,) = result.repaired
    assert entry["words"] == ["muslims"] and abs(entry["weighted_rate"] - 0.5) < 0.05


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


def trial(overall, even_odds, reliance):
    given = {"overall": overall, "even_odds": even_odds, "reliance": reliance}
    changes = {k: {"change": np.mean(ends), "interval": list(ends)} for k, ends in given.items()}
    scores = {rows: {"accuracy": 0.5} for rows in ("all", "agree", "against", "worst_group")}
    return [{"training": "masked", "changes": changes} | scores], {"masked": ["t_masked"]}


@pytest.mark.parametrize(
    ("overall", "even_odds", "reliance", "outcome"),
    [
        ((-0.03, -0.01), (0.03, 0.09), (-0.2, -0.1), "helps"),
        ((-0.008, 0.002), (-0.02, 0.03), (-0.2, -0.1), "harmless"),
        ((-0.008, 0.002), (-0.02, 0.03), (-0.1, 0.01), "cannot tell"),
        ((-0.05, -0.03), (-0.02, 0.02), (-0.2, -0.1), "costs more"),
        ((-0.03, -0.01), (-0.02, 0.06), (-0.2, -0.1), "cannot tell"),
        ((-0.03, 0.03), (-0.1, 0.1), (-0.2, -0.1), "cannot tell"),
    ],
)
def test_a_column_is_recommended_only_on_evidence(overall, even_odds, reliance, outcome):
    advice = advise(*trial(overall, even_odds, reliance))
    assert advice["outcome"] == outcome
    assert bool(advice["columns"]) == (outcome in ("helps", "harmless"))
    assert not advise(*trial(overall, even_odds, reliance), makes_new_suspect=True)["use"]
    assert advise(*trial(overall, even_odds, reliance), stays_mixed=True)["outcome"] == "no cure"


@pytest.mark.parametrize(
    ("overall", "against", "use"),
    [(0.5, 0.5, "masked"), (0.5, 0.6, "weights"), (0.49, 0.6, "masked"), (0.6, 0.49, "masked")],
)
def test_edited_text_gives_way_to_weights_that_are_better_throughout(overall, against, use):
    (masked,), columns = trial((-0.008, 0.002), (-0.02, 0.03), (-0.2, -0.1))
    scores = {"all": {"accuracy": overall}, "against": {"accuracy": against}}
    weights = masked | {"training": "weights"} | scores
    assert advise([masked, weights], columns | {"weights": ["tellword_weight"]})["use"] == use


@settings(max_examples=40, deadline=None)
@given(seed=st.integers(0, 10_000), rates=st.tuples(*[st.floats(0.3, 1)] * 4))
def test_the_headline_agrees_with_the_table_for_any_models(repaired, seed, rates):
    rng = np.random.default_rng(seed)
    votes = rng.choice([1, 0, -1], 3_000, p=[0.4, 0.5, 0.1])
    before, after = (
        Right(right, right)
        for on_most, against in np.reshape(rates, (2, 2))
        for right in [rng.random(3_000) < np.where(votes < 0, against, on_most)]
    )
    rows = Scored(np.arange(3_000), votes, votes)
    table = [rows.entry("original", 1, before, before), rows.entry("masked", 1, before, after)]
    advice = advise(table, {"masked": ["review_masked"]})
    check_headline(replace(repaired, comparison=table, recommended=advice))


@pytest.fixture(scope="module")
def repaired(reviews):
    return tellword.repair(reviews, "review", "label")


def test_the_worst_group_is_a_class_with_or_without_a_story(repaired):
    first = repaired.comparison[0]
    assert first["worst_group"]["story"] == repaired.stories[0]["id"]
    assert first["worst_group"]["accuracy"] <= first["all"]["accuracy"]
    check_headline(repaired)


def test_the_users_own_trainer_is_tried_each_way(reviews):
    seen = []

    def fit(texts, labels, weights):
        seen.append((sum("Paris" in text for text in texts), len(texts), np.ptp(weights) > 0))
        return lambda new: ["positive"] * len(new)

    result = tellword.repair(reviews[:1_200], "review", "label", test=reviews[1_200:], fit=fit)
    original, masked, weighted, subset = seen
    assert masked[0] < original[0] / 2 and weighted[2] and subset[1] < original[1]
    assert (
        result.comparison[0]["all"]["accuracy"] == (reviews[1_200:]["label"] == "positive").mean()
    )
    assert result.recommended["use"] is None and "Your trainer, fit," in str(result)
