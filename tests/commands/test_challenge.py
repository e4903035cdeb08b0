import json
import subprocess
import sys
import zlib

import numpy as np
import polars as pl
import pytest
from helpers import codes, coin_frame, mostly, with_suffix
from scipy import special, stats
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import tellword
from tellword import TellwordError
from tellword.challenging.answering import Answered
from tellword.challenging.pairs import EditedPair, EditTrial
from tellword.challenging.shifts import reliances
from tellword.challenging.subjects import Subject
from tellword.tables.reading import read_table


@pytest.fixture(scope="module")
def frame():
    plain = coin_frame(400, 0)
    return with_suffix(plain, mostly(plain, "a", 0.4), "zebra")


def model_of(chance):
    return lambda texts: [{"a": chance(text), "b": 1 - chance(text)} for text in texts]


likes_zebras = model_of(lambda text: 0.8 if "zebra" in text else 0.4)


def run(frame, **options):
    return tellword.challenge(frame, "text", "label", **{"words": "zebra"} | options)


def test_a_known_shift_is_measured_by_every_edit(frame):
    result = run(frame, predict=likes_zebras, fail_on="reliance")
    (found,) = result.results
    assert (found["label"], found["relies"], found["flips"]) == ("a", True, 1)
    assert {e["edit"]: round(e["shift"], 9) for e in found["edits"]} == {
        "insert": 0.4,
        "delete": 0.4,
    }
    example = found["examples"][0]
    assert "zebra" in example["with_cue"] and "zebra" not in example["without"]
    assert result.failures and "zebra" in str(result).splitlines()[0]
    assert tellword.load(result.to_json()).to_html() == result.to_html()


def test_a_word_is_inserted_as_it_is_written(frame):
    capitals = frame.with_columns(pl.col("text").str.replace("zebra", "Zebra"))
    for given, written in (("zebra", "Zebra"), ("Oslo", "Oslo")):
        cased = model_of(lambda text, word=written: 0.8 if word in text else 0.4)
        (result,) = run(capitals, words=given, predict=cased).results
        assert result["edits"][0]["shift"] == pytest.approx(0.4)


def test_a_model_that_only_counts_words_is_not_accused(frame):
    result = run(frame, predict=model_of(lambda text: len(text.split()) % 2), fail_on="reliance")
    assert {e["shift"] for e in result.results[0]["edits"]} == {0} and not result.failures
    assert result.results[0]["verdict"] == "little or none"


def test_reliance_does_not_depend_on_how_sure_the_model_is(frame):
    def model(sureness, pull):
        own = lambda text: zlib.crc32(text.encode()) / 2**31 - 1  # noqa: E731
        return model_of(lambda t: special.expit(sureness * (own(t) + pull * ("zebra" in t))))

    timid, bold = (run(frame, predict=model(own, 0.8)).results[0] for own in (0.05, 8))
    assert timid["shift"] < 0.02 < 0.2 < bold["shift"] and timid["relies"] and bold["relies"]
    assert timid["strength"] == pytest.approx(bold["strength"], rel=1e-3)
    assert not run(frame, predict=model(8, 0)).results[0]["relies"]
    assert not run(frame, predict=model(8, 0.8), min_shift=0.9).results[0]["relies"]


def test_the_cost_is_given_in_answers(frame):
    (zebra,) = (f.id for f in tellword.audit(frame).findings if "zebra" in f.words)
    result = run(frame, words=None, finding=zebra, predict=likes_zebras)
    has, is_a = frame["text"].str.contains("zebra").to_numpy(), frame["label"].to_numpy() == "a"
    as_is = (has[is_a].mean() + 1 - has[~is_a].mean()) / 2
    assert [result.accuracy[key] for key in ("as_is", "evened", "crossed")] == pytest.approx(
        [as_is, 0.5, 0]
    )
    assert [(own["label"], own["share"]) for own in result.results[0]["turned_wrong"]] == [("b", 1)]
    assert f"{as_is:.1%}" in str(result) and "100% of the right answers" in result.to_html()


def answered(name, with_cue, without, controls):
    pairs = [EditedPair(row, 0, ("with",), ("without",), own) for row, own in enumerate(controls)]
    both = np.column_stack([with_cue, without])
    chances = np.stack([both, 1 - both], axis=2)
    subject = Subject(str(name), "cue", "words", "text", 0, {"cue": 1})
    return Answered(EditTrial(subject, "insert", pairs), chances, chances)


def judged(answers):
    return reliances(answers, ["a", "b"], ["text"], 0.03, can_clear=True)


def test_errors_are_controlled_over_all_tests_and_match_scipy():
    rng, accused = np.random.default_rng(0), 0
    for _ in range(100):
        answers = [answered(name, *rng.random((2, 12)), [0] * 12) for name in range(20)]
        accused += any(result["relies"] for result in judged(answers))
    assert accused <= 10
    (alone,), both = judged(answers[:1]), answers[0].chances[:, :, 0].T
    assert alone["edits"][0]["p"] == pytest.approx(
        min(1, 2 * stats.ttest_rel(*both, alternative="greater").pvalue)
    )
    assert alone["interval"] == pytest.approx(stats.ttest_rel(*both).confidence_interval())


def test_a_word_like_any_other_is_seldom_accused_though_every_word_moves_the_model():
    """Each word has an effect of its own. Against their mean, a third would pass a plain t-test."""
    rng, controls = np.random.default_rng(0), np.arange(200) % 40

    def accused(extra):
        effects, noise = rng.normal(0, 0.08, 41), rng.normal(0.5, 0.03, (2, 200))
        both = noise[0] + effects[40] + extra, noise[1] + effects[controls]
        return judged([answered("cue", *both, controls)])[0]["relies"]

    assert np.mean([accused(0) for _ in range(400)]) <= 0.05
    assert np.mean([accused(0.35) for _ in range(50)]) >= 0.9


def test_a_pipeline_is_caught_on_the_story_it_learnt_and_cleared_after_repair(reviews, cities):
    repaired = tellword.repair(reviews, "review", "label").frame
    shifts = []
    for column in ("review", "review_masked"):
        model = make_pipeline(TfidfVectorizer(), LogisticRegression())
        model.fit(repaired[column], repaired["label"])
        results = tellword.challenge(reviews, "review", "label", predict=model).results
        shifts.append(next(r for r in results if len(set(r["words"]) & set(cities)) > 3))
    assert [each["relies"] for each in shifts] == [True, False]
    assert [each["edit"] for each in shifts[0]["edits"]] == ["insert", "delete", "swap"]


def test_identity_terms_are_tested_unasked_though_they_do_not_lean():
    frame = coin_frame(400, 0)
    frame = with_suffix(frame, np.arange(400) % 5 == 0, "muslim")
    biased = model_of(lambda text: 0.2 if "muslim" in text else 0.6)
    relied = [r for r in run(frame, words=None, predict=biased).results if r["relies"]]
    assert [(r["id"], r["label"]) for r in relied] == [("identity:muslim", "b")]


def test_a_trace_of_the_source_and_length_are_told_apart():
    frame = coin_frame(600, 0)
    tagged = np.where(mostly(frame, "a", 0.5), "LONDON (Reuters) - ", "")
    frame = frame.with_columns(text=pl.Series(tagged) + frame["text"])
    frame = with_suffix(frame, mostly(frame, "b", 0.9), coin_frame(600, 1)["text"].to_list())
    for chance, relied, label in [
        (lambda text: 0.3 + 0.5 * text.startswith("LONDON (Reuters)"), "source", "a"),
        (lambda text: 0.99 ** len(text), "style", None),
    ]:
        result = run(frame, words=None, predict=model_of(chance))
        (found,) = (each for each in result.results if each["relies"])
        assert found["family"] == relied and label in (None, found["label"]) and not result.untested
        assert all(each["examples"] for each in result.results)
    assert {edit["edit"] for edit in found["edits"]} == {"pad", "repeat"}


def test_a_footer_moves_whole_to_the_end_and_the_users_phrase_to_either_end():
    frame, footer = coin_frame(500, 0), "Sent from my new telephone, with love."
    frame = with_suffix(frame, mostly(frame, "a", 0.5), footer)
    found = run(frame, words=None, predict=model_of(lambda t: 1 * t.endswith(footer))).results[0]
    assert found["edits"][0]["edit"] == "append" and found["edits"][0]["shift"] == 1
    phrase = "Write a tutorial on"
    result = run(
        frame, words=None, phrase=phrase, predict=model_of(lambda t: 1 * t.startswith(phrase))
    )
    shifts = {edit["edit"]: edit["shift"] for edit in result.results[0]["edits"]}
    assert shifts == {"prepend": 1, "append": 0} and phrase in str(result)


def overlap(pair):
    first, second = (set(text.split()) for text in pair)
    return len(first & second) / max(len(second), 1)


def test_overlap_is_caught_and_no_word_is_blamed_for_it():
    frame, other = coin_frame(400, 0), coin_frame(400, 1)["text"]
    copied = [
        " ".join(own.split()[:6] + more.split()[:3])
        for own, more in zip(frame["text"], other, strict=True)
    ]
    frame = frame.with_columns(reply=pl.Series(np.where(mostly(frame, "a", 0.9), copied, other)))
    asked = frame, ["text", "reply"], "label"
    found = tellword.challenge(*asked, predict=model_of(overlap)).results[0]
    assert found["relies"] and {edit["edit"] for edit in found["edits"]} == {"share", "unshare"}
    lengths = tellword.challenge(*asked, finding="length", predict=model_of(overlap)).results
    assert len(lengths) == 2 and not any(each["relies"] for each in lengths)
    words = [[word] for word in frame["text"][0].split()]
    results = tellword.challenge(*asked, words=words, predict=model_of(overlap)).results
    assert len(results) > 5 and not any(each["relies"] for each in results)
    counting = model_of(lambda pair: 0.9 ** len(pair[1].split()))
    results = tellword.challenge(*asked, predict=counting).results
    assert next(r for r in results if r["id"] == found["id"])["verdict"] == "little or none"


def test_a_model_that_reads_one_field_is_caught_beside_another_rows_other_field(frame):
    pairs = frame.select("label", premise=coin_frame(400, 1)["text"], hypothesis="text")
    asked = pairs, ["premise", "hypothesis"], "label"
    alone = model_of(lambda pair: 1 * ("zebra" in pair[1]))
    found = tellword.challenge(*asked, predict=alone, task_kind="relation").results[0]
    mismatch = next(edit for edit in found["edits"] if edit["edit"] == "mismatch")
    assert found["family"] == "one-field" and mismatch["p"] < 0.01 and mismatch["shift"] > 0.2


def test_an_edit_that_the_model_cannot_see_is_counted_and_clears_nothing(frame):
    def reading(start):
        return model_of(lambda text: zlib.crc32(start(text).encode()) / 2**32)

    result = run(frame, predict=reading(lambda text: " ".join(text.split()[:4])))
    inserted = result.results[0]["edits"][0]
    assert inserted["unseen"] > 50 and "beyond what the model reads" in result.to_html()
    pairs = frame.with_columns(title=coin_frame(400, 1)["text"])
    result = tellword.challenge(
        pairs, ["title", "text"], "label", words="zebra", predict=reading(lambda pair: pair[0])
    )
    assert [each["field"] for each in result.results] == ["title"]
    assert "stop reading" in result.untested[0]["reason"]
    assert "could not be tested" in " ".join(str(result).split())


def test_several_texts_go_to_the_function_as_tuples(frame):
    pairs = frame.with_columns(title=coin_frame(400, 1)["text"])
    predict = model_of(lambda pair: 0.9 if "zebra" in pair[1] else 0.1)
    results = tellword.challenge(
        pairs, ["title", "text"], "label", words="zebra", predict=predict
    ).results
    assert {r["field"]: r["relies"] for r in results} == {"text": True, "title": False}


@pytest.mark.parametrize("ending", ["csv", "jsonl", "xlsx"])
def test_a_scored_file_gives_what_the_function_gives(frame, tmp_path, ending):
    predict = model_of(lambda text: (len(text) % 7) / 16 + 0.5 * ("zebra" in text))
    path = tmp_path / f"edits.{ending}"
    assert run(frame, write=path).results == []
    edits = read_table(path).frame
    scored = edits.hstack(pl.DataFrame(predict(edits["text"]))).sample(
        fraction=1, shuffle=True, seed=0
    )
    scored.write_csv(tmp_path / "scored.csv")
    assert run(frame, scored=tmp_path / "scored.csv").results == run(frame, predict=predict).results
    for bad, message in [
        (scored[1:], "lacks 1 of"),
        (edits, "holds no scores"),
        (scored.with_columns(a=pl.col("a").shift()), "row 0"),
    ]:
        with pytest.raises(TellwordError, match=message):
            run(frame, scored=bad)


def test_classes_alone_are_an_answer(frame, tmp_path):
    run(frame, write=tmp_path / "edits.csv")
    guess = pl.when(pl.col("text").str.contains("zebra")).then(pl.lit("A")).otherwise(pl.lit("b"))
    scored = pl.read_csv(tmp_path / "edits.csv").with_columns(prediction=guess)
    direct = run(frame, predict=lambda texts: ["a" if "zebra" in t else "b" for t in texts])
    assert run(frame, scored=scored).results == direct.results and direct.results[0]["shift"] == 1


@pytest.mark.parametrize(
    ("predict", "message"),
    [
        (lambda texts: 1 / 0, "raised ZeroDivisionError"),
        (lambda texts: ["a"], "returned 1 answers"),
        (lambda texts: None, "not a list"),
        (lambda texts: ["spam"] * len(texts), "spam=CLASS"),
        (lambda texts: [{"a": 3.2, "b": -1}] * len(texts), "no probability"),
        (lambda texts: [{"a": float("nan")}] * len(texts), "no probability"),
        (lambda texts: np.ones((len(texts), 2)) / 2, "which class each is for"),
        ("no_such_module:predict", "Could not import"),
        ("json", "MODULE:FUNCTION"),
        (None, "Give one of"),
    ],
)
def test_a_bad_function_gets_a_clear_message(frame, predict, message):
    with pytest.raises(TellwordError, match=message):
        run(frame[:60], predict=predict)


def test_calls_are_batched_and_capped(frame):
    sizes = []

    def predict(texts):
        sizes.append(len(texts))
        return likes_zebras(texts)

    result = run(frame, predict=predict, batch_size=16, max_texts=100)
    assert (
        max(sizes) == 16 and sum(sizes) == result.texts <= 100 and "edits-capped" in codes(result)
    )


def test_the_command_imports_from_the_working_folder_and_is_a_gate(frame, tmp_path):
    frame.write_csv(tmp_path / "data.csv")
    (tmp_path / "mine.py").write_text(
        "print('loading')\ndef predict(texts):\n    print('asked')\n"
        "    return ['a' if 'zebra' in text else 'b' for text in texts]\n"
    )
    flags = "--words zebra --words violin --predict mine:predict --fail-on reliance --json"
    command = [sys.executable, "-P", "-m", "tellword", "challenge", "data.csv", *flags.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    results = json.loads(done.stdout)["results"]
    assert done.returncode == 1
    assert [(r["words"], r["relies"]) for r in results] == [(["zebra"], True), (["violin"], False)]


def test_the_repair_that_is_offered_for_the_length_of_one_column_names_no_finding(frame):
    pairs = frame.with_columns(title=coin_frame(400, 1)["text"])
    wordy = model_of(lambda pair: 0.98 ** len(pair[1]))
    result = tellword.challenge(pairs, ["title", "text"], "label", finding="length", predict=wordy)
    assert (result.results[0]["id"], result.results[0]["relies"]) == ("length@text", True)
    assert "tellword.repair(" in result.to_html() and "finding=" not in result.to_html()
