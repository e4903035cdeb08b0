"""What `effect` accepts, refuses and returns."""

import gzip
import json
import pickle
import xml.etree.ElementTree as ET

import numpy as np
import polars as pl
import pytest
from helpers import codes, coin_frame, mostly, with_suffix
from made_up_effects import ROWS, confounded, estimate
from programs import FIRST_RELEASE

import tellword
from tellword import TellwordError


@pytest.fixture(scope="module")
def frame():
    return confounded()


def test_spellings_of_a_treatment_give_one_estimate(frame):
    found = {
        estimate(
            frame.with_columns(pl.col("t").replace_strict({0: no, 1: yes})),
            text=None,
            covariate="z",
            **options,
        ).estimate
        for no, yes, options in [
            (0, 1, {}),
            (False, True, {}),
            ("no", "YES", {}),
            ("None", "drug", {"treated": "drug"}),
        ]
    }
    assert len(found) == 1


def test_exports(frame, tmp_path):
    result = estimate(
        frame.with_columns(pl.col("z").alias("=a_b & <c>")), by="=a_b & <c>", repeats=2, folds=3
    )
    result.export(tmp_path / "paper")
    rows = pl.read_csv(tmp_path / "paper/predictions.csv")
    assert rows["row"].to_list() == list(range(ROWS)) and rows["g"].is_between(0, 1).all()
    assert result.tidy().filter(term="Adjusted ATT")["estimate"].item() == result.estimate
    for name in ("estimates", "overlap", "balance", "confounders"):
        assert ET.parse(tmp_path / f"paper/{name}.svg").findall("{*}text")
    assert r"=a\_b \& \textless{}c\textgreater{}" in result.to_latex()
    assert "\n=" not in (tmp_path / "paper/estimates.csv").read_text()
    assert all(
        part in result.methods()
        for part in ("3 folds", "median of 2 splits", "1,500 of 1,500 rows", "residual-balancing")
    )


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"t": pl.int_range(ROWS) % 3}, {"treated": 1}, "two levels, but 't' has 3"),
        ({"t": pl.lit(1)}, {}, "two levels, but 't' has 1"),
        ({"t": pl.col("t") + 1}, {}, "--treated"),
        ({}, {"treated": "maybe"}, "holds '0', '1'"),
        ({"t": pl.int_range(ROWS) < 7}, {}, "7 are treated"),
        (
            {"g": pl.when(pl.col("t") == 1).then(ROWS).otherwise(pl.int_range(ROWS))},
            {"group": "g"},
            "treated rows are in 1 ",
        ),
        ({"y": pl.lit(2)}, {}, "constant"),
        ({"y": pl.col("t").replace_strict({0: "low", 1: "high"})}, {}, "not numeric"),
        ({"y": pl.col("text")}, {}, "not a number"),
        ({}, {"covariate": "y"}, "--outcome and again as --covariate"),
        ({"copy": pl.col("y") * 2}, {"covariate": "copy"}, "copy of the outcome"),
        ({"w": pl.col("y")}, {"weight": "w"}, "negative"),
        ({}, {"estimand": "ate", "role": "mediator"}, "go together"),
        ({}, {"treatment_words": "golf"}, "either"),
        ({}, {"folds": 1_000_000}, "from 2 to 1,500"),
        ({}, {"repeats": 10**9}, "from 1 to 1,000"),
        ({}, {"model": "magic"}, "--model must be one of"),
        ({}, {"embeddings": np.zeros((3, 2))}, "one entry for each"),
    ],
)
def test_bad_input_is_refused_before_fitting(frame, monkeypatch, change, options, message):
    monkeypatch.setattr(
        "tellword.causal.models.stack.Stack.fit_predict",
        lambda *_: pytest.fail("A model was fitted."),
    )
    with pytest.raises(TellwordError, match=message):
        estimate(frame.with_columns(**change), **options)


def test_the_control_level_alone_names_the_arms(frame):
    plain, flipped = (estimate(frame, text=None, **options) for options in ({}, {"control": 1}))
    assert flipped.levels == {"control": "1", "treated": "0"}
    assert flipped.unadjusted == pytest.approx(-plain.unadjusted)


def test_a_result_survives_pickling_and_its_json(frame):
    result = estimate(frame[:400], by="z", placebo=True)
    copy, loaded = pickle.loads(pickle.dumps(result)), type(result)._from_dict(result.to_dict())
    assert copy.to_dict() == loaded.to_dict() == json.loads(result.to_json())
    assert copy.predictions().equals(result.predictions())
    assert loaded.to_html() == result.to_html() and loaded.tidy().equals(result.tidy())
    with pytest.raises(TellwordError, match="holds no rows"):
        loaded.predictions()


@pytest.mark.parametrize("name", ["effect", "effect-mediator", "effect-property", "validate"])
def test_the_json_of_the_first_release_is_read_and_shown(name):
    saved = json.loads(gzip.decompress((FIRST_RELEASE / f"{name}.json.gz").read_bytes()))
    loaded = tellword.load(saved)
    assert "<figure" in loaded.to_html() and str(loaded)


def test_a_finding_treats_all_its_rows_and_not_only_those_of_the_words_shown(tmp_path):
    space, rng = tellword.load_space(), np.random.default_rng(0)
    dim = next(d for d in range(space.dims) if "violin" in space.top_words(d, 10))
    frame = coin_frame(ROWS, 0)
    theme = rng.choice(space.top_words(dim, 40), ROWS)
    frame = with_suffix(frame, mostly(frame, "a", 0.5), theme).with_columns(y=rng.normal(size=ROWS))
    audited = tellword.audit(frame, "text", "label", out=tmp_path / "audit.json")
    finding = audited.findings[0]
    saved = {"finding": finding.id, "audit": tmp_path / "audit.json"}
    for options in ({"treatment": finding}, saved):
        result = tellword.effect(frame, outcome="y", **options)
        words = result.settings["treatment_words"]
        assert result.overlap["treated"] == finding.rows and result.trusted
        assert len(words) > 20 and words[:20] == finding.words

    old = tellword.effect(frame, outcome="y", treatment=finding.to_dict() | {"cue": None})
    assert old.overlap["treated"] < finding.rows and "shown-words-only" in codes(old)


def test_a_story_treats_the_rows_of_all_its_findings(frame, tmp_path):
    findings = [
        {"id": word, "story": story, "kind": "word", "field": "text", "words": [word]}
        for word, story in (("golf", "sport"), ("tennis", "sport"), ("hockey", "other"))
    ]
    (path := tmp_path / "audit.json").write_text(json.dumps({"findings": findings}))
    result = tellword.effect(frame, outcome="y", finding="sport", audit=path, model="none")
    assert result.overlap["treated"] == frame["text"].str.contains(r"\b(golf|tennis)\b").sum()
