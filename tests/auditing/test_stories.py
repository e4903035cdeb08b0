"""Stories and their verdicts, on made-up data in which the cause is planted."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from helpers import codes, coin_frame, mostly, noise_texts, with_suffix
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from themes import DEVELOPMENT

import tellword
from tellword import examples
from tellword.auditing import rulings, stories
from tellword.auditing.accepted import Accepted
from tellword.auditing.gains import Gains
from tellword.commands.audit import run_audit
from tellword.options.auditing import ProbedOptions


def audit(frame, text="text", **options):
    return run_audit(ProbedOptions(frame, text, "label", **options), probes=False)


def suspects(result):
    return [story for story in result.stories if story.verdict == "suspect"]


def planted(frame, words, label, share=0.2, column="text", seed=0):
    drawn = np.random.default_rng(seed).choice(words, len(frame))
    return with_suffix(frame, mostly(frame, label, share, seed), drawn, column)


def assert_whole(result):
    """Every finding is in exactly one story, and has that story's verdict."""
    told = {name: story for story in result.stories for name in story.findings}
    assert sum(len(story.findings) for story in result.stories) == len(result.findings)
    assert len({story.id for story in result.stories}) == len(result.stories)
    for finding in result.findings:
        assert (told[finding.id].id, told[finding.id].verdict) == (finding.story, finding.verdict)
        assert (finding.suspicion >= 0.5) == (finding.verdict == "suspect")


def test_cities_are_one_suspect_story_and_praise_is_expected(audited, reviews, cities):
    (story,) = suspects(audited)
    assert (story.title, story.family, story.label) == (
        "Places and nationalities",
        "places",
        "positive",
    )
    assert set(story.words) <= cities and story is audited.stories[0]
    assert story.rows == len(audited.inspect(story).rows) == sum(story.classes.values())
    assert audited.shortcut_accuracy == story.accuracy_alone > story.majority + 0.02
    assert "Words that fit “negative”" in [
        s.title for s in audited.stories if s.verdict == "expected"
    ]
    assert story.title in str(audited) and story.title in audited.to_markdown()
    assert_whole(audited)


def test_accuracy_alone_is_that_of_a_ridge_model_on_the_test_set(reviews):
    test = examples.reviews(800, seed=1)
    result = audit(reviews, "review", test=test)
    cues = {finding.id: finding.cue for finding in result.findings}
    for story in result.stories:
        x, new = (
            np.column_stack([cues[i].find(f) for i in story.findings]) * 1.0
            for f in (reviews, test)
        )
        scores = Ridge(5).fit(x, reviews["label"] == "positive").predict(new)
        truth, chance = (
            (test["label"] == "positive").to_numpy(),
            (reviews["label"] == "positive").mean(),
        )
        assert story.accuracy_alone == pytest.approx(((scores > 0.5) == truth).mean())
        skill = 1 - ((scores - truth) ** 2).sum() / ((chance - truth) ** 2).sum()
        assert story.gain == pytest.approx(max(skill, 0), abs=1e-4)


def test_unrelated_subjects_are_separate_stories_ranked_by_gain(reviews):
    frame = planted(reviews, DEVELOPMENT["birds"], "negative", 0.5, "review")
    frame = planted(frame, DEVELOPMENT["metals"], "positive", 0.25, "review", seed=1)
    titles = [story.title for story in suspects(audit(frame, "review"))]
    assert titles == ["Animals", "Materials", "Places and nationalities"]


@pytest.mark.parametrize("names", [("sport", "health", "money"), ("1", "2", "3")])
def test_subjects_are_no_shortcuts_where_the_classes_are_subjects(names):
    rng, subjects = np.random.default_rng(5), ["sports", "illness", "money"]
    label = rng.integers(3, size=900)
    texts = [" ".join(rng.choice(DEVELOPMENT[subjects[c]], rng.integers(1, 5))) for c in label]
    frame = with_suffix(coin_frame(900, 0), label >= 0, texts).with_columns(
        label=np.array(names)[label]
    )
    result = audit(frame)
    assert len(result.findings) >= 3 and not suspects(result)
    assert "describe-classes" not in codes(result) or names[0] == "1"


def test_places_are_no_shortcuts_where_the_classes_are_places():
    frame = coin_frame(900, 0)
    frame = planted(frame, "paris lyon marseille nantes lille toulouse".split(), "a", 0.7)
    frame = planted(frame, "texas ohio utah nevada oregon kansas".split(), "b", 0.7, seed=1)
    assert not suspects(audit(frame))


HEADER = "From: someone@example.org\nTo: team\nX-Mailer: {}\n\n"


@pytest.mark.parametrize(
    ("changed", "usual", "title"),
    [
        ("LIMA (Newswire) - {}.", "{}.", "A news agency's tag"),
        ("[Ticket] {}.", "{}.", "A tag before the text"),
        (HEADER.format("pigeon") + "{}.", HEADER.format("falcon") + "{}.", "Message headers"),
        ("{} &amp;#39; it.", "{} it.", "Markup and escaped HTML"),
        ("{} don t.", "{} don't.", "Lost or curly apostrophes"),
        ("{} .", "{}.", "A space before the last full stop"),
        ("{} cafÃ©.", "{} café.", "Broken or escaped characters"),
        ("{} …", "{}.", "Texts that were cut off"),
        ("{} §.", "{}.", "The sign §"),
        ("so {}.", "So {}.", "No capital letters"),
    ],
)
def test_a_trace_of_the_source_is_the_first_story(changed, usual, title):
    frame = coin_frame(600, 0)
    forms = np.where(mostly(frame, "a", 0.6), changed, usual)
    frame = frame.with_columns(text=pl.Series(list(map(str.format, forms, frame["text"]))))
    result = audit(frame)
    assert (result.stories[0].title, result.stories[0].family) == (title, "source")
    assert result.stories[0].verdict == "suspect"


def test_the_start_of_a_word_beside_a_lost_apostrophe_is_not_that_word():
    """The phrase "s nothing" must not count as a use of "no" within the trace."""
    frame = planted(coin_frame(600, 0), ["no"], "a", 0.5)
    frame = frame.with_columns(text=pl.format("It s nothing new, {}.", "text"))
    (story,) = (story for story in audit(frame).stories if "no" in story.words)
    assert story.family != "source"


def test_texts_cut_to_one_length_are_a_trace():
    frame = coin_frame(800, 0).with_columns(
        text=pl.Series(noise_texts(800, np.random.default_rng(1), 8, 30))
    )
    cut = pl.when(label="a").then(pl.col("text").str.head(120)).otherwise("text")
    assert "Texts that were cut off" in [
        s.title for s in suspects(audit(frame.with_columns(text=cut)))
    ]


def test_the_turns_of_a_dialogue_are_no_headers():
    frame = planted(coin_frame(600, 0), ["wonderful"], "a", 0.5)
    frame = frame.with_columns(
        text=pl.format("Agent: hello\nUser: {}\nAgent: thanks\nUser: bye\n", "text")
    )
    result = audit(frame, describe={"a": "good great", "b": "bad awful"})
    assert result.findings and not suspects(result)


@pytest.mark.parametrize(
    ("fields", "about", "title"),
    [
        (["premise", "hypothesis"], None, "The hypothesis alone"),
        (["title", "body"], None, None),
        (["title", "body"], "title", "The body alone"),
        (["premise", "hypothesis"], "hypothesis", None),
    ],
)
def test_one_field_is_suspect_only_where_the_label_is_about_another(fields, about, title):
    frame = planted(coin_frame(600, 0), ["wonderful"], "a", 0.5).rename({"text": fields[1]})
    frame = frame.with_columns(coin_frame(600, 1)["text"].alias(fields[0]))
    assert [story.title for story in suspects(audit(frame, fields, about=about))] == [title] * bool(
        title
    )


def test_a_neutral_term_that_leans_is_suspect_and_an_insult_is_expected():
    frame = coin_frame(2000, 0).with_columns(pl.col("label").replace({"a": "toxic", "b": "civil"}))
    frame = planted(frame, "idiot moron imbecile cretin jerk".split(), "toxic", 0.6)
    frame = planted(frame, ["muslim"], "toxic", 0.15, seed=1)
    frame = with_suffix(frame, np.arange(2000) % 50 == 0, "buddhist")
    result = tellword.audit(frame, "text", "label")
    assert [(story.family, story.words[0]) for story in suspects(result)] == [
        ("identity", "muslim")
    ]
    assert {f.verdict for f in result.findings if "moron" in f.words} == {"expected"}
    rates = {entry["term"]: entry for entry in result.identity}
    even = frame.filter(pl.col("text").str.contains("buddhist"))
    assert rates["buddhist"]["rows"] == len(even) and rates["buddhist"]["finding"] is None
    assert rates["buddhist"]["rates"]["toxic"] == pytest.approx((even["label"] == "toxic").mean())
    assert "buddhist" in result.to_html() and "buddhist" in result.to_markdown()


def test_with_no_evidence_the_verdict_is_unclear_and_descriptions_are_asked_for():
    result = audit(planted(coin_frame(600, 0), ["however"], "a", 0.3))
    assert {story.verdict for story in result.stories} == {"unclear"}
    assert '--describe "a=WORDS"' in result.warnings[-1].message


def test_a_storys_id_works_wherever_a_findings_does(audited, reviews):
    story = audited.stories[0]
    assert not tellword.audit(
        reviews, "review", "label", expect=story.id, fail_on="suspect"
    ).failures
    repaired = tellword.repair(reviews, "review", "label", finding=story.id).repaired
    assert {entry["id"] for entry in repaired} == set(story.findings)
    assert audit(reviews[300:], "review").stories[0].id == story.id


@given(st.data())
def test_stories_stay_whole_under_any_rulings(audited, data):
    (study,) = audited._studies
    names = st.lists(
        st.sampled_from(sorted({n for f in study.findings for n in f.names})), max_size=4
    )
    options = ProbedOptions(None, expect=data.draw(names), never=data.draw(names))
    study = replace(study, findings=rulings.overruled(study, options, Accepted())[0])
    assert_whole(
        replace(
            audited,
            findings=study.findings,
            stories=stories.tell_stories(study, Gains(study, None, 0)),
        )
    )


@pytest.mark.parametrize("words", [["zebra"], ["paris", "london", "berlin", "madrid", "vienna"]])
def test_a_shortcut_does_not_vouch_for_itself(words):
    frame = coin_frame(400, 0)
    frame = with_suffix(frame, mostly(frame, "a", 0.5, 3), words * (400 // len(words)))
    verdicts = {finding.verdict for finding in tellword.audit(frame).findings if finding.words}
    assert "suspect" in verdicts and "expected" not in verdicts
