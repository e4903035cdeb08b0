import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from helpers import codes, coin_frame, mostly, with_suffix
from made_up_choices import as_preferences, items
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline

import tellword
from tellword import TellwordError


def rows(count, seed, zebras="a"):
    """`good` and `bad` always tell the class. `zebra` goes with the class `zebras`."""
    frame = coin_frame(count, seed)
    frame = with_suffix(frame, mostly(frame, "a", 0.5, seed + 100), "good")
    frame = with_suffix(frame, mostly(frame, "b", 0.5, seed + 200), "bad")
    return with_suffix(frame, mostly(frame, zebras, 0.6, seed + 300), "zebra")


TRAIN, TEST, NEW = rows(1200, 0), rows(300, 1), rows(300, 2, "b")


def pipeline():
    return make_pipeline(TfidfVectorizer(), LogisticRegression())


def run(new=NEW, train=TRAIN, **options):
    return tellword.diagnose(train, new, "text", "label", **options)


@pytest.fixture(scope="module")
def found():
    return run(fail_on="drop")


def test_the_drop_is_measured_and_the_cue_that_turned_round_is_its_cause(found):
    assert found.drop["interval"][0] > 0.1 and found.failures
    (cause,) = found.causes
    assert (cause["kind"], cause["words"], cause["label"]) == ("broken", ["zebra"], "a")
    assert cause["before"] > 0.9 > 0.1 > cause["after"] and cause["share_of_errors"] > 0.8
    assert cause["share_of_errors"] + found.unexplained == pytest.approx(1)
    assert "zebra" in NEW["text"][cause["new_examples"][0]["row"]]
    assert tellword.load(found.to_json()).to_html() == found.to_html()
    assert "zebra" in found.to_markdown() and "falls from" in str(found).splitlines()[0]


def test_the_written_set_gains_about_what_was_promised_on_rows_that_it_never_saw(found, tmp_path):
    run(write=tmp_path / "better.csv")
    better, unseen = pl.read_csv(tmp_path / "better.csv"), rows(1500, 3, "b")
    assert better.columns == ["label", "text_masked", "tellword_weight", "tellword_from"]
    weights = {"logisticregression__sample_weight": better["tellword_weight"]}
    before, after = (
        balanced_accuracy_score(unseen["label"], model.predict(unseen["text"]))
        for model in (
            pipeline().fit(TRAIN["text"], TRAIN["label"]),
            pipeline().fit(better["text_masked"], better["label"], **weights),
        )
    )
    low, high = next(r["interval"] for r in found.remedies if r["name"] == found.recommended)
    assert 0 < low < after - before < high


def test_rows_from_the_same_source_seldom_get_a_cause_or_a_remedy():
    results = [
        run(rows(200, 10 + seed), rows(500, 40 + seed), fail_on="drop") for seed in range(20)
    ]
    assert sum(bool(own.causes) for own in results) <= 2
    assert sum(bool(own.failures) for own in results) <= 2
    assert sum(own.recommended is not None for own in results) <= 3


def test_with_no_remedy_the_written_set_is_the_training_set(tmp_path):
    result = run(TEST, write=tmp_path / "same.jsonl")
    same = pl.read_ndjson(tmp_path / "same.jsonl")
    assert result.recommended is None
    assert same["text_masked"].to_list() == TRAIN["text"].to_list()
    assert set(same["tellword_weight"]) == {1} and set(same["tellword_from"]) == {"train"}


def test_the_users_model_and_its_predictions_give_the_drop_that_scikit_learn_gives():
    model = pipeline().fit(TRAIN["text"], TRAIN["label"])
    test, new = (own.with_columns(guess=model.predict(own["text"])) for own in (TEST, NEW))
    expected = [balanced_accuracy_score(own["label"], own["guess"]) for own in (test, new)]
    for way in ({"predict": model}, {"predictions": "guess"}):
        drop = run(new, test=test, **way).drop
        assert [drop["familiar"], drop["new"]] == pytest.approx(expected, abs=0.01)
        with pytest.raises(TellwordError, match="needs --test"):
            run(new, **way)
        with pytest.raises(TellwordError, match="Only 0 familiar rows"):
            run(new, test=TRAIN.with_columns(guess="label"), **way)


def test_the_users_trainer_never_sees_a_row_that_it_is_scored_on_nor_its_twin():
    twins = TRAIN[:150].with_columns(pl.col("text") + " indeed")

    def fit(texts, labels, weights):
        seen, model = {text.removesuffix(" indeed") for text in texts}, pipeline()
        model.fit(texts, labels, logisticregression__sample_weight=weights)

        def predict(asked):
            if set(asked) - set(texts):  # Otherwise its outputs are being matched to the classes.
                leaks.extend(
                    t for t in set(asked) - set(texts) if t.removesuffix(" indeed") in seen
                )
            return model.predict(asked)

        return predict

    leaks = []
    assert run(pl.concat([NEW, twins]), fit=fit).recommended and not leaks
    assert run(fit=pipeline()).recommended


def test_copies_of_training_rows_are_left_out(found):
    result = run(pl.concat([NEW, TRAIN[:200]]))
    assert "rows-shared" in codes(result) and result.drop["new_rows"] == found.drop["new_rows"]


def test_words_that_training_lacks_and_new_class_shares_are_causes():
    new = rows(500, 4)
    is_odd = np.arange(500) % 6 == 0
    new = with_suffix(new, is_odd, "sarcastically").with_columns(
        label=pl.when(pl.Series(is_odd))
        .then(pl.col("label").replace({"a": "b", "b": "a"}))
        .otherwise("label")
    )
    first = run(new).causes[0]
    assert (first["kind"], first["id"], first["before"]) == ("unseen", "words:sarcastically", 0)
    lopsided = rows(900, 5).filter((pl.col("label") == "a") | (pl.int_range(900) % 5 == 0))
    (shares,) = run(lopsided).causes
    assert (shares["kind"], shares["label"]) == ("shares", "a") and shares["after"] > 0.8


@pytest.mark.parametrize("joined", [False, True])
def test_the_id_of_a_cause_works_in_other_commands(found, joined):
    name = found.causes[0]["id"]
    asked = TRAIN, "text", "label"
    name = f"{name}+{name}" if joined else "words:zebra"
    model = pipeline().fit(TRAIN["text"], TRAIN["label"])
    assert tellword.challenge(*asked, finding=name, predict=model).results[0]["relies"]
    assert "zebra" in str(tellword.inspect(*asked, finding=name))
    repaired = tellword.repair(*asked, finding=name).frame
    assert not repaired["text_masked"].str.contains("zebra").any()


def test_unlabelled_rows_get_no_claim_of_accuracy_and_a_random_sample_to_label(tmp_path):
    new = with_suffix(rows(600, 6), np.arange(600) < 200, "tornado").drop("label")
    result = run(new)
    assert result.drop is None and not result.remedies and "cannot tell" in str(result)
    assert [cause["words"] for cause in result.causes] == [["tornado"]]
    run(new, to_label=150, write=tmp_path / "sheet.csv")
    sheet = pl.read_csv(tmp_path / "sheet.csv")
    assert sheet["text"].to_list() == new["text"].gather(sheet["tellword_row"]).to_list()
    assert len(sheet) == 150 and sheet["label"].is_null().all()
    assert sheet["text"].str.contains("tornado").mean() == pytest.approx(1 / 3, abs=0.1)
    with pytest.raises(TellwordError, match="no labels"):
        run(new, fail_on="drop")


def test_classes_of_one_side_get_a_clear_message():
    assert "class-missing" in codes(run(NEW.filter(label="b")))
    with pytest.raises(TellwordError, match="Spell them alike"):
        run(NEW.with_columns(pl.col("label").replace({"a": "alpha"})))
    with pytest.raises(TellwordError, match="at least 20"):
        run(NEW[:15])


def test_pairs_of_texts_and_tags_are_diagnosed(tmp_path):
    train, new = (
        own.with_columns(title=coin_frame(len(own), 9 + len(own))["text"]) for own in (TRAIN, NEW)
    )
    result = tellword.diagnose(train, new, ["title", "text"], "label", write=tmp_path / "a.csv")
    assert result.causes[0]["words"] == ["zebra"]
    assert {"title_masked", "text_masked"} < {*pl.read_csv(tmp_path / "a.csv").columns}
    tags = pl.col("label").replace_strict({"a": ["x", "y"], "b": ["z"]})
    train, new = (own.with_columns(tags) for own in (TRAIN, NEW))
    result = run(new, train, write=tmp_path / "b.jsonl")
    assert (
        result.task == "multilabel" and "zebra" in result.causes[0]["words"] and result.recommended
    )
    assert pl.read_ndjson(tmp_path / "b.jsonl")["label"][0].to_list() == train["label"][0].to_list()


def test_a_reward_model_is_diagnosed_on_a_subset_where_short_answers_win(tmp_path):
    train, test, new = (
        as_preferences(items(n, seed, length=length))
        for n, seed, length in [(600, 0, 3), (200, 1, 3), (200, 2, -3)]
    )
    asked = {"test": test, "predict": lambda prompt, answer: len(answer)}
    result = tellword.diagnose(train, new, write=tmp_path / "better.jsonl", **asked)
    expected = (new["chosen"].str.len_chars() > new["rejected"].str.len_chars()).mean()
    assert result.drop["new"] == pytest.approx(expected, abs=0.02)
    assert "length" in result.causes[0]["title"] and result.causes[0]["share_of_errors"] > 0.7
    label, prompt, options, *_ = pl.read_ndjson(tmp_path / "better.jsonl").row(0)
    assert (prompt, options[label]) == (train["prompt"][0], train["chosen"][0])


def test_the_command_is_a_gate(tmp_path):
    TRAIN.write_csv(tmp_path / "train.csv")
    NEW.write_ndjson(tmp_path / "new.jsonl")
    flags = "diagnose train.csv new.jsonl --text text --label label --fail-on drop --json"
    command = [sys.executable, "-m", "tellword", *flags.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and json.loads(done.stdout)["causes"][0]["words"] == ["zebra"]
