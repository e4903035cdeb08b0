"""Sentence concepts, on texts whose meaning is known by construction."""

import numpy as np
import polars as pl
import pytest
from common import tells, without_probes
from helpers import codes, noise_texts
from made_up_sentences import encode, leaning_frame, sentence_findings, topic_of

import tellword
from tellword.concepts.sentences.naming import Namer
from tellword.encoders.own import OwnFunction
from tellword.options.command_line import study_options
from tellword.text.tokens import Tokeniser

FRAME, HAS = leaning_frame(topic=3)


@pytest.fixture(scope="module")
def hidden():
    return tellword.audit(FRAME, embeddings=encode, test=leaning_frame(3, seed=1)[0])


def test_a_meaning_that_no_word_shows_is_found_once(hidden):
    assert not tells(FRAME, "text")
    (finding,) = hidden.findings
    rows = finding.cue.find(FRAME)
    assert (finding.kind, finding.label) == ("sentence", "a") and finding.test["holds"]
    assert HAS[rows].mean() > 0.9 and rows[HAS].mean() > 0.65
    assert topic_of(finding.cue.central) == 3
    (story,) = hidden.stories
    assert (story.family, story.verdict) == ("topic", "unclear")


def test_a_name_that_fits_by_chance_is_seen_not_to_fit_held_out_rows(hidden):
    assert (hidden.findings[0].cue.name_recall or 0) < 0.2


def test_the_cue_finds_its_rows_after_a_trip_through_json(hidden):
    (finding,) = tellword.load(hidden.to_json()).findings
    assert finding == hidden.findings[0] and finding.cue.find(FRAME).sum() == finding.rows
    new, has = leaning_frame(3, seed=2)
    assert has[finding.cue.find(new)].mean() > 0.9
    assert len(finding.cue.find({"text": pl.Series([None, ""], dtype=pl.String)})) == 2


def test_a_concept_is_named_by_its_phrases():
    embedder, texts = OwnFunction(encode), FRAME["text"]
    vectors, is_plea = embedder(texts).vectors, np.array([topic_of(t) == 0 for t in texts])
    direction = np.rint(vectors[is_plea].mean(axis=0) / 4)
    cut = (vectors[is_plea] @ direction).min()
    (name,) = Namer(texts, embedder, Tokeniser())(direction[None], np.array([cut]))
    assert set(name.words[:6]) == set("money back please refund my order".split())
    assert len(name.phrases) == 2 and name.recall == 1 and name.precision > 0.9


def test_in_a_long_text_the_sentence_is_found_and_marked():
    rng = np.random.default_rng(0)
    filler = [f"{t}." for t in noise_texts(9_000, rng, 9, 12) if topic_of(f"{t}.") != 3]
    own = [f"{t}." for t in noise_texts(3_000, rng, 9, 12) if topic_of(f"{t}.") == 3]
    rows = np.array(filler[: 6 * 900], object).reshape(900, 6)
    rows[:200, 2] = own[:200]
    label = np.where(rng.random(900) < np.where(np.arange(900) < 200, 0.95, 0.4), "a", "b")
    frame = pl.DataFrame({"text": [" ".join(row) for row in rows], "label": label})
    finding = sentence_findings(without_probes(frame, "text", embeddings=encode))[0]
    assert finding.cue.find(frame)[:200].sum() > 0.9 * finding.rows
    for excerpt in finding.excerpts:
        (marked,) = excerpt["texts"][0]["parts"][1::2]
        assert marked.strip() == rows[excerpt["row"], 2]


def test_random_labels_seldom_give_a_finding():
    """At most one run in twenty should, so three in eight would happen under 1% of the time."""
    labels = (np.random.default_rng(run).permutation(FRAME["label"]) for run in range(8))
    frames = (FRAME.with_columns(label=label) for label in labels)
    vectors = encode(FRAME["text"])
    assert sum(bool(tells(frame, ["text"], embeddings=vectors)) for frame in frames) <= 2


def test_the_order_of_rows_does_not_matter(hidden):
    (finding,) = tells(FRAME.reverse(), "text", embeddings=encode)
    assert finding.cue == hidden.findings[0].cue


def test_the_probe_reads_sentence_concepts():
    frame = FRAME.with_columns(label=pl.Series([topic_of(t) % 2 for t in FRAME["text"]]))
    result = tellword.audit(frame, embeddings=encode)
    assert result.probes[0]["accuracy"] > 0.95
    (row,) = result.inspect(row=5).explanations
    parts = sum(word["contribution"] for word in row["words"])
    assert parts + row["intercept"] == pytest.approx(row["score"], abs=1e-3)


def test_a_saved_dictionary_keeps_ids_and_the_gate_on_new_rows(tmp_path):
    file, accepted = tmp_path / "concepts", tmp_path / "ok.json"
    first = without_probes(FRAME, "text", embeddings=encode, save_dictionary=file)
    first.save_accepted(accepted)
    gate = {"embeddings": encode, "dictionary": file, "accepted": accepted, "fail_on": "any"}
    later = without_probes(leaning_frame(3, seed=4)[0], "text", **gate)
    assert first.findings[0].id in later.findings[0].names and not later.failures
    assert without_probes(leaning_frame(5, seed=4)[0], "text", **gate).failures
    assert study_options(later.settings)["dictionary"] == str(file)


def test_the_gate_knows_a_concept_that_was_learnt_again(hidden, tmp_path):
    hidden.save_accepted(tmp_path / "ok.json")
    gate = {"embeddings": encode, "accepted": tmp_path / "ok.json", "fail_on": "any"}
    later = without_probes(leaning_frame(3, seed=4)[0], "text", **gate)
    assert later.findings[0].id != hidden.findings[0].id and not later.failures


def test_a_repair_reweights_what_no_edit_can_remove(hidden, tmp_path):
    named = {"finding": hidden.findings[0].id, "write": tmp_path / "new.csv"}
    tellword.repair(FRAME, embeddings=encode, **named)
    new = pl.read_csv(tmp_path / "new.csv")
    weights, is_a = new["tellword_weight"].to_numpy(), (new["label"] == "a").to_numpy()
    assert new["text"].equals(FRAME["text"]) and np.average(is_a[HAS], weights=weights[HAS]) < 0.8


def test_a_cue_keeps_to_its_own_function_when_another_of_its_size_is_used(hidden):
    OwnFunction(lambda texts: -encode(texts))
    assert hidden.findings[0].cue.find(FRAME).sum() == hidden.findings[0].rows


def test_few_texts_give_a_warning():
    assert "too-few-sentences" in codes(tellword.audit(FRAME.head(40), embeddings=encode))
