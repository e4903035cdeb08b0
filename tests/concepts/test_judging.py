"""`space score`, `space intrusion`, and the paper's recipe for the probe."""

import json

import numpy as np
import polars as pl
import pytest
from helpers import codes
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse, stats
from statsmodels.stats import inter_rater

import tellword
from tellword import TellwordError
from tellword.auditing.probes import paper as recipe
from tellword.concepts.judging import intrusion
from tellword.concepts.storage import save_space

LETTERS = "abcdefghijkl"
WORDS = [theme + word for theme in LETTERS for word in LETTERS]


def themed(name, seed, shuffled=False):
    """A word's first letter is its theme. Each is also a little active in the next theme."""
    rng, themes = np.random.default_rng(seed), np.eye(12)[np.arange(144) // 12]
    values = themes * rng.uniform(0.6, 1, (144, 1)) + 0.2 * np.roll(themes, 1, axis=1)
    values = rng.permutation(values) if shuffled else values
    return tellword.Space(name, pl.Series(WORDS), sparse.csr_array(values.astype(np.float32)))


@pytest.fixture
def spaces(tmp_path):
    for name, seed in (("tidy", 0), ("judge", 1), ("messy", 2)):
        save_space(themed(name, seed, name == "messy"), tmp_path / name)
    return tmp_path


@pytest.mark.parametrize("test", intrusion.TESTS)
def test_an_intruder_is_low_in_the_dimension_and_high_in_another(test):
    space = themed("tidy", 0)
    found = intrusion.questions(space, space.words, test, 50, 0)
    assert sorted(question.dim for question in found) == list(range(12))
    gaps = set()
    for question in found:
        odd = question.words.pop(question.intruder)
        assert set(question.words) == set(space.top_words(question.dim, 4))
        assert space.codes_of(space.lookup([odd]))[0, question.dim] == 0
        gaps.add((LETTERS.index(odd[0]) - question.dim) % 12)
    assert gaps == {1} if test == "hard" else len(gaps) > 3


@given(arrays(int, st.tuples(st.integers(2, 6), st.integers(2, 30)), elements=st.integers(0, 4)))
def test_kappa_matches_statsmodels(answers):
    kappa = intrusion.agreement(answers, answers[0])["kappa"]
    if np.ptp(answers):
        assert kappa == pytest.approx(
            inter_rater.fleiss_kappa(inter_rater.aggregate_raters(answers.T)[0])
        )
    else:
        assert kappa is None


def test_scores_tell_themes_from_noise(spaces):
    rng = np.random.default_rng(0)
    first, second = rng.choice(WORDS, (2, 400))
    people = np.array([a[0] == b[0] for a, b in zip(first, second, strict=True)]) + rng.random(400)
    pairs = pl.DataFrame({"a": [*first, "zz"], "b": [*second, "aa"], "mean": [*people, 1]})
    names = [spaces / name for name in ("tidy", "messy", "judge")]
    result = tellword.space.score(names, pairs=pairs, judge=spaces / "judge")
    tidy, messy, judge = result.scores
    assert (
        tidy["sparsity"] == pytest.approx(10 / 12)
        and tidy["coherence"] > 0.9 > 0.3 > messy["coherence"]
    )
    assert tidy["automatic_intrusion"]["hard"] == 1 > 0.6 > messy["automatic_intrusion"]["hard"]
    assert judge["coherence"] is None and codes(result) == ["unfair-judge"]
    space = themed("tidy", 0)
    a, b = (space.meanings(space.lookup(words.tolist())) for words in (first, second))
    rho = pytest.approx(stats.spearmanr((a * b).sum(axis=1), people).statistic, abs=1e-3)
    assert tidy["similarity"] == [{"set": "the frame", "spearman": rho, "pairs": 400, "of": 401}]
    assert "automatic" in str(result)


def test_pairs_without_a_header_or_in_other_letters_lose_no_row(spaces):
    (spaces / "p.tsv").write_text("aa\tab\t9.5\nAA\tｃｃ\t1\nba\tbc\t8\n", "utf-8")
    options = {"pairs": spaces / "p.tsv", "judge": spaces / "judge"}
    with pytest.raises(TellwordError, match="--no-header"):
        tellword.space.score(spaces / "tidy", **options)
    result = tellword.space.score(
        spaces / "tidy", read=tellword.ReadOptions(header=False), **options
    )
    assert result.scores[0]["similarity"][0]["pairs"] == 3


def test_three_judges_take_the_quiz_in_a_browser(spaces, cli, open_page):
    cli(
        "space",
        "intrusion",
        "tidy",
        "messy",
        "--out",
        "q.html",
        "--key",
        "k.json",
        "--questions",
        4,
    )
    html, key = (spaces / "q.html").read_text(), json.loads((spaces / "k.json").read_text())
    assert not any(secret in html for secret in ("tidy", "messy", "intruder"))
    for shift, judge in enumerate(["A", "B <b>", "C"]):
        page = open_page(html)
        for number, question in enumerate(key["questions"]):
            place = (question["intruder"] + shift * (question["space"] == "messy")) % 5
            page.locator(".question").nth(number).get_by_text(question["words"][place]).click()
        page.get_by_label("Your name").fill(judge)
        page.reload()
        assert page.locator("#progress").inner_text() == "8 of 8 answered"
        with page.expect_download() as download:
            page.get_by_role("button").click()
        download.value.save_as(spaces / f"{shift}.json")
    answers = [part for shift in range(3) for part in ("--answers", f"{shift}.json")]
    result = cli("space", "intrusion", "--key", "k.json", *answers, "--json").json
    messy, tidy = (
        [s[k] for k in ("accuracy", "majority", "unanimous", "kappa")] for s in result["scores"]
    )
    assert result["judges"] == ["A", "B <b>", "C"] and tidy == [1, 1, 1, 1]
    assert messy[:3] == [pytest.approx(1 / 3), 0, 0] and messy[3] < 0


def test_answers_are_checked_against_their_key(spaces):
    key, out, sheet = (spaces / name for name in ("k.json", "q.html", "a.json"))
    quiz = tellword.space.intrusion(spaces / "tidy", out=out, key=key, questions=2).quiz
    with pytest.raises(TellwordError, match="key of another quiz"):
        tellword.space.intrusion(spaces / "messy", out=out, key=key)
    whole = {"format": 1, "quiz": quiz, "judge": "A", "answers": [1, None]}
    for change, copies, message in [
        ({"quiz": "other"}, 1, "another quiz"),
        ({"answers": [1]}, 1, "one answer for each"),
        ({"answers": [1, 5]}, 1, "one answer for each"),
        ({"format": 2}, 1, "later Tellword"),
        ({}, 2, "second file of the judge 'A'"),
    ]:
        sheet.write_text(json.dumps(whole | change))
        with pytest.raises(TellwordError, match=message):
            tellword.space.intrusion(key=key, answers=[sheet] * copies)
    result = tellword.space.intrusion(key=key, answers=sheet)
    assert codes(result) == ["answers-missing"] and result.scores[0]["kappa"] is None


def test_the_papers_recipe_is_about_as_accurate_as_the_default(reviews, audited, monkeypatch):
    monkeypatch.setattr(recipe, "TRIALS", 2)
    result = tellword.audit(reviews[:1000], "review", "label", test=reviews[1000:], probe="paper")
    probe = result.probes[0]
    assert probe["accuracy"] > audited.probes[0]["accuracy"] - 0.07 > probe["stratified"]
    assert 0.01 <= probe["tuned"]["learning_rate"] <= 0.1 and probe["weights"]["positive"]
    parts = result.inspect(row=0).explanation
    total = parts["intercept"] + sum(word["contribution"] for word in parts["words"])
    assert total == pytest.approx(parts["score"], abs=1e-3)
