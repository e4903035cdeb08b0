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
from tellword.auditing.findings import story_id
from tellword.auditing.gains import Gains
from tellword.auditing.study import locate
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
        ("{} §.", "{}.", "The sign § (section sign)"),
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


@pytest.mark.parametrize("fields", [["premise", "hypothesis"], ["title", "body"]])
@pytest.mark.parametrize(
    ("classes", "options", "is_suspect"),
    [
        (("entailment", "contradiction"), {}, True),
        (("entailment", "contradiction"), {"task_kind": "plain"}, False),
        (("a", "b"), {}, False),
        (("a", "b"), {"task_kind": "relation"}, True),
        (("a", "b"), {"about": 0}, True),
        (("entailment", "contradiction"), {"about": 1}, False),
    ],
)
def test_one_field_is_suspect_by_the_task_whatever_it_is_called(
    fields, classes, options, is_suspect
):
    frame = planted(coin_frame(600, 0), ["wonderful"], "a", 0.5).rename({"text": fields[1]})
    frame = frame.with_columns(
        coin_frame(600, 1)["text"].alias(fields[0]), pl.col("label").replace(["a", "b"], classes)
    )
    options = {key: fields[value] if key == "about" else value for key, value in options.items()}
    titles = [story.title for story in suspects(audit(frame, fields, **options))]
    assert titles == [f"The {fields[1]} alone"] * is_suspect


@pytest.mark.parametrize(
    ("name", "words", "kind"),
    [
        ("syllabus", ["however"], "plain"),
        ("hateful", ["however"], "abuse"),
        ("1", "idiot moron bastard scum jerk asshole".split(), "abuse"),
    ],
)
def test_the_kind_of_task_is_judged_and_printed(name, words, kind):
    frame = planted(coin_frame(900, 0), words, "a", 0.6)
    result = audit(frame.with_columns(pl.col("label").replace("a", name)))
    assert result.task_kind == kind and f"({kind};" in " ".join(str(result).split())


def test_classes_of_two_sources_are_called_that_and_their_marks_are_suspect():
    frame = coin_frame(800, 0)
    plain = audit(planted(frame, ["wonderful"], "a", 0.9))
    result = audit(with_suffix(frame, mostly(frame, "a", 0.9), "so!"))
    assert plain.form_alone["mixed_sources"] is False and result.form_alone["mixed_sources"]
    assert suspects(result)[0].title == "An exclamation mark"
    assert str(result).startswith("The classes were written or processed differently")
    assert "tellword.repair" not in str(result)


def test_a_credit_is_a_story_of_its_own_beside_a_trace_of_the_same_class():
    frame, rng = coin_frame(800, 0), np.random.default_rng(0)
    frame = with_suffix(
        frame, mostly(frame, "a", 0.95), np.char.add("isn t ", noise_texts(800, rng, 2, 4))
    )
    credit = np.char.add("Featured image via ", noise_texts(800, rng, 2, 2))
    frame = with_suffix(frame, mostly(frame, "a", 0.85, 1), credit)
    titles = [story.title for story in suspects(audit(frame))]
    assert "Lost or curly apostrophes" in titles
    assert any("featured image via" in title.lower() for title in titles)


def test_a_title_gives_the_direction_of_length():
    rng = np.random.default_rng(0)
    texts = noise_texts(300, rng, 2, 4) + noise_texts(300, rng, 6, 12)
    frame = pl.DataFrame({"answer": texts, "label": ["right"] * 300 + ["made up"] * 300})
    assert audit(frame, "answer").stories[0].title.startswith("A long answer (over 4 words)")


def test_a_cue_that_fails_on_the_test_set_is_suspect_whatever_it_means():
    train, same, turned = (
        planted(coin_frame(900, seed), ["wonderful"], label, 0.4)
        for seed, label in enumerate("aab")
    )
    assert not suspects(audit(train, test=same))
    (story,) = suspects(result := audit(train, test=turned))
    assert "fails on the test set" in story.reason and "tellword.diagnose" in str(result)


def test_a_cue_that_turns_round_between_sites_is_suspect():
    def site(name, rows, label, seed):
        return planted(coin_frame(rows, seed), ["wonderful"], label, 0.4).with_columns(
            site=pl.lit(name)
        )

    alike, unlike = (pl.concat([site("x", 1_500, "a", 0), site("y", 300, own, 1)]) for own in "ab")
    assert not suspects(audit(alike, meta="site"))
    assert "turns round" in suspects(audit(unlike, meta="site"))[0].reason


def test_the_terminal_says_where_the_users_model_fails():
    frame = planted(coin_frame(1_500, 0), ["zebra"], "a", 0.6)
    has = pl.col("text").str.contains("zebra")
    frame = frame.with_columns(guess=pl.when(has).then(pl.lit("a")).otherwise("label"))
    assert "but on 0.0% of the" in " ".join(str(audit(frame, predictions="guess")).split())


def test_many_unclear_findings_gather_and_their_old_ids_still_find_them():
    frame = coin_frame(4_000, 0)
    for number in range(40):
        frame = planted(
            frame,
            [f"qz{chr(97 + number % 26)}{'xy'[number // 26]}"],
            "ab"[number % 2],
            0.03,
            seed=number,
        )
    result = audit(frame)
    assert len(result.findings) >= 35 and len(result.stories) <= 25
    gathered = next(finding for finding in result.findings if finding.topic != finding.story)
    assert locate(result.findings, [gathered.topic]) == [gathered]
    assert_whole(result)


def test_a_stored_id_finds_its_cue_under_another_verdict(audited):
    story = audited.stories[0]
    found = locate(audited.findings, [story_id("places", "unclear places")])
    assert {finding.id for finding in found} == set(story.findings)


@pytest.mark.parametrize(("dish", "is_found"), [("people", True), ("wine", False)])
def test_a_word_is_an_identity_term_only_if_it_is_used_of_people(dish, is_found):
    frame = coin_frame(900, 0)
    frame = with_suffix(
        frame, np.ones(900, bool), np.where(mostly(frame, "a", 0.3), f"white {dish}", dish)
    )
    assert any(story.family == "identity" for story in suspects(audit(frame))) == is_found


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
