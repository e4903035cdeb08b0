"""Published findings and known answers, on public data."""

import numpy as np
import polars as pl
import pytest
from choices import SETS as CHOICE_SETS
from common import load, without_probes
from effects import NO_TEXT
from helpers import check_headline
from planted import recall
from sets import english
from themes import HELD_OUT

import tellword
from tellword.concepts.storage import BUILT_IN_PATH
from tellword.encoders.sentences import MULTILINGUAL


def audit(shared, name, fields, **options):
    folder = shared / "audit" / name
    return tellword.audit(
        folder / "train.jsonl.gz", fields, "label", test=folder / "test.jsonl.gz", **options
    )


def test_snli_shows_the_artifacts_of_gururangan_2018(shared):
    result = audit(shared, "snli", ["premise", "hypothesis"])
    first = result.suspects[:10]
    assert {
        ("negation", "hypothesis", "contradiction"),
        ("overlap", "hypothesis", "entailment"),
    } <= {(f.kind, f.field, f.label) for f in first}
    assert any(
        "sleeping" in f.words and f.label == "contradiction" and f.test["holds"] for f in first
    )
    _, premise, hypothesis = result.probes
    assert hypothesis["accuracy"] > 0.5 and abs(premise["accuracy"] - 1 / 3) < 0.02


def test_imdb_shows_the_names_of_bourgeade_2021(shared):
    result = audit(shared, "imdb", "text")
    assert result.probes[0]["accuracy"] >= 0.84 and result.coverage >= 0.95
    assert BUILT_IN_PATH.stat().st_size <= 10**7
    names = [f for f in result.findings if {"john", "barbara", "stewart"} & set(f.words[:3])]
    assert len(names) >= 2 and {(f.label, f.verdict) for f in names} == {("positive", "suspect")}
    assert 0.08 < result.inspect([f.id for f in names]).classes[1]["r"] < 0.18  # The paper: 0.124.
    assert {
        f.verdict for f in result.findings if f.words[:1] in (["excellent"], ["great"], ["worst"])
    } == {"expected"}
    assert not any("br" in f.words for f in result.findings)
    assert {entry["kind"]: entry["rows"] for entry in result.hygiene}["train-test-overlap"] == 123
    assert len(result.to_html().encode()) < 2_000_000


def test_planted_themes_are_found(shared):
    assert recall(load(shared, "audit/sst3/train"), HELD_OUT, 0.024, 1) >= 0.9


@pytest.mark.parametrize(
    ("name", "known"), [("nhefs", 3.44), ("pension_401k", 8_000), ("lalonde", 1_794)]
)
def test_known_answers_without_text(shared, name, known):
    """Hernán and Robins' weighted estimate, the usual 401(k) estimate, and the NSW experiment."""
    frame = load(shared, f"effect/{name}")
    result = tellword.effect(
        frame.filter(sample="nsw") if name == "lalonde" else frame, **NO_TEXT[name]
    )
    assert result.trusted and abs(result.estimate - known) < result.se < known / 2


def test_peerread_acceptance(shared):
    papers = load(shared, "effect/peerread")
    buzzy, theorem = (
        tellword.effect(papers, outcome="accepted", treatment=name, text="abstract")
        for name in ("buzzy_title", "theorem")
    )
    assert (buzzy.unadjusted, theorem.unadjusted) == pytest.approx((0.080, 0.208), abs=0.001)
    assert abs(buzzy.estimate) < 0.035 and 0.1 < theorem.estimate < 0.19


def test_french(shared):
    result = audit(shared, "fr_allocine", "text", lang="fr", encoder=MULTILINGUAL)
    assert result.coverage == 1 and result.probes[0]["accuracy"] > 0.8
    assert any(
        f.kind == "concept" and {"magnifique", "superbe"} <= set(f.words) for f in result.findings
    )
    assert audit(shared, "fr_allocine", "text").warnings[0].code == "low-coverage"


def test_a_space_from_the_data_is_built_once(monkeypatch):
    """Chinese made up here: ten fruits lean to one class, each too rarely to show alone."""
    rng = np.random.default_rng(0)
    fruits = "苹果 香蕉 葡萄 西瓜 草莓 芒果 菠萝 柠檬 樱桃 橙子".split()
    others = (
        "今天 明天 昨天 早上 晚上 老师 学生 医生 警察 律师 汽车 火车 飞机 轮船 地铁 北京 上海 "
        "广州 南京 天津 电脑 手机 电视 相机 冰箱 红色 蓝色 绿色 黑色 白色 高兴 难过 生气 害怕 "
        "紧张 足球 篮球 网球 游泳 跑步"
    ).split()
    label = rng.integers(2, size=1000)
    texts = [
        "，".join(
            [*rng.choice(others, 5), rng.choice(fruits if rng.random() < 0.15 * y else others)]
        )
        for y in label
    ]
    frame = pl.DataFrame({"text": texts, "label": label})
    first = tellword.audit(frame, lang="zh", encoder=MULTILINGUAL)
    assert (
        first.findings[0].kind == "concept" and len(set(first.findings[0].words) & set(fruits)) >= 6
    )
    monkeypatch.setattr("tellword.concepts.adapted.WordEncoder", pytest.fail)
    assert tellword.audit(frame, lang="zh-CN", encoder=MULTILINGUAL).findings == first.findings


@pytest.mark.parametrize(
    ("name", "word", "label", "least"),
    [("arct", "not", "chosen", 0.65), ("hh_harmless", "sorry", "chosen", 0.6)],
)
def test_known_tells_of_choices_are_found(shared, name, word, label, least):
    """Niven and Kao (2019) found the first. `least` is two points under a plain TF-IDF trial."""
    result = tellword.audit(shared / "choices" / f"{name}.jsonl.gz", **CHOICE_SETS[name])
    assert any(word in f.words[:2] and f.label == label for f in result.findings)
    assert result.baselines["choices_only"] >= least


@pytest.mark.parametrize("name", ["arct_adversarial", "winogrande"])
def test_sets_of_mirrored_twins_give_nothing_away(shared, name):
    result = tellword.audit(shared / "choices" / f"{name}.jsonl.gz", **CHOICE_SETS[name])
    assert not result.findings and abs(result.baselines["choices_only"] - 0.5) < 0.03


def test_hateval_falls_through_its_hashtags(shared):
    train, new = (load(shared, f"shifted/hateval/{part}") for part in ("train", "shifted"))
    result = tellword.diagnose(train, new[:200], "text", "label")
    assert "#buildthatwall" in result.causes[0]["title"] and "mask" in result.recommended


@pytest.mark.parametrize(
    ("name", "kind", "is_mixed", "title"),
    [
        ("isot", "plain", True, "The set phrase “featured image via”"),
        ("halueval_qa", "relation", True, "A long answer (over 3 words) points to “hallucinated”"),
        ("boolq", "relation", False, "The question alone"),
        ("snips", "topics", False, None),
        ("trec", "topics", False, None),
    ],
)
def test_the_task_and_the_sources_are_judged_from_the_data(shared, name, kind, is_mixed, title):
    result = without_probes(*english(shared, name))
    assert (result.task_kind, result.form_alone["mixed_sources"]) == (kind, is_mixed)
    titles = [story.title for story in result.stories if story.verdict == "suspect"]
    assert title in titles if title else not titles


def test_no_edit_cures_spamassassin_and_the_headline_says_so(shared):
    result = tellword.repair(*english(shared, "spamassassin"), "label")
    assert result.recommended["outcome"] == "no cure"
    check_headline(result)


def test_family_history_gives_its_published_total_and_direct_effects(shared):
    asked = {"outcome": "therm", "treatment": "treated", "randomised": True}
    asked["covariate"] = ["gender", "age", "party", "educ", "empathy_base"]
    rows = load(shared, "effect/family_history")
    assert tellword.effect(rows, **asked).estimate == pytest.approx(2.08, abs=0.85 / 2)
    direct = tellword.effect(rows, **asked, mediator="empathy")
    assert direct.estimate == pytest.approx(0.29, abs=0.76 / 2)
