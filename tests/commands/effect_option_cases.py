"""For each option of `effect` and `validate`, a case in which it changes, warns or is refused."""

import json

import numpy as np
import polars as pl
from made_up_effects import confounded
from sklearn.linear_model import LogisticRegression, Ridge

import tellword

ROWS = 300
TRAINING = {
    "epochs": 1,
    "batch_size": 8,
    "learning_rate": 0.1,
    "max_tokens": 16,
    "topics": 5,
    "lm_weight": 0.5,
    "propensity_weight": 0.5,
    "outcome_weight": 0.5,
    "device": "cpu",
}


def cases(folder):
    """Each case is (command, option, base arguments, further arguments, what is expected)."""
    rng = np.random.default_rng(0)
    frame = confounded()[:ROWS].with_columns(
        other=rng.random(ROWS) < 0.5,
        x=rng.normal(size=ROWS),
        code=rng.integers(4, size=ROWS),
        block=np.arange(ROWS) // 6,
        w=rng.uniform(0.5, 2, ROWS),
    )
    frame = frame.with_columns(hits=np.arange(ROWS) % 7, tries=10 + np.arange(ROWS) % 9)
    frame = frame.with_columns(title=pl.col("text").shift(1, fill_value="none"))
    is_checked = pl.int_range(ROWS).shuffle(1) < 150
    frame = frame.with_columns(
        coded=pl.when(is_checked).then("z"),
        chance=0.4 + 0.2 * pl.col("other"),
        n=pl.col("code") + 1,
    )
    rest = frame.with_row_index("tellword_row").filter(pl.col("coded").is_null())
    rest.select("tellword_row", "text", coded="z").write_csv(folder / "sheet.csv")
    frame.write_csv(folder / "study.csv")
    finding = {"id": "word-1", "kind": "word", "field": "text", "words": ["golf", "tennis"]}
    other = finding | {"id": "word-2", "words": ["hockey", "soccer"]}
    (folder / "found.json").write_text(json.dumps({"findings": [finding, other]}))
    return [
        *(("effect", *case) for case in _effect(frame, rng)),
        *(("validate", *case) for case in _validate(frame)),
    ]


def _changes(base, **values):
    return [(name, base, {name: value}, "changes") for name, value in values.items()]


def _warns(base, **values):
    return [(name, base, {name: value}, "warns") for name, value in values.items()]


def _common(base, frame):
    """The cases of the options that both commands have."""
    as_lines = tellword.ReadOptions(format="jsonl")
    return [
        *_changes(base, data=frame[:250], seed=1, out="effects.html"),
        ("read", base, {"read": as_lines}, "refused"),
        ("encoder", base, {"encoder": "some/encoder"}, "refused"),
        ("scheduler", base, {"scheduler": "nowhere://"}, "refused"),
        ("training", base, {"training": tellword.Training(epochs=1)}, "refused"),
        *(
            (name, base, {"training": tellword.Training(**{name: value})}, "refused")
            for name, value in TRAINING.items()
        ),
    ]


def _effect(frame, rng):
    study = {"data": "study.csv", "outcome": "y"}
    plain = study | {"treatment": "t", "model": "none"}
    text = study | {"treatment": "t", "text": "text", "folds": 2}
    words = study | {"treatment_words": "golf,tennis", "text": "text", "folds": 2}
    found = study | {"finding": "word-1", "audit": "found.json", "folds": 2}
    vectors = frame.select("x").to_numpy()
    embedded = study | {"treatment": "t", "embeddings": vectors}
    own = (np.zeros(ROWS), np.ones(ROWS), rng.uniform(0.3, 0.6, ROWS))
    predicted = study | {"treatment": "t", "predictions": own}
    themes = {"data": "study.csv", "role": "outcome", "treatment": "t", "text": "text"}
    learners = (Ridge(), LogisticRegression())
    return [
        *_common(plain, frame),
        *_changes(plain, outcome="x", treatment="other", text="text", covariate="z", folds=3),
        *_changes(plain, group="block", within="block", weight="w", by="other", export="paper"),
        *_changes(plain, treated=0, control=1, estimand="ate", repeats=2, placebo=True),
        *_changes(study | {"treatment": "t"}, embeddings=vectors, predictions=own),
        *_changes(plain | {"covariate": "code"}, categorical="code", learners=learners),
        *_changes(plain | {"outcome": "other"}, positive=False),
        *_changes(plain | {"within": "block"}, block_weights="rows"),
        *_changes(text, concept=3, role="mediator", model="bow", weighting="propensity", trim=0.4),
        *_changes(text, pairs=2, by_concepts=True),
        ("sentences", text | {"role": "mediator"}, {"sentences": True}, "refused"),
        *_changes(plain, gold="coded", counts="n", mediator="z"),
        *_changes(text, randomised=True),
        *_changes(plain | {"gold": "coded"}, gold_probability="chance", labels="sheet.csv"),
        *_changes(text | {"to_label": 50, "write": "a.csv"}, write="b.csv"),
        ("to_label", text, {"to_label": 60, "write": "c.csv"}, "changes"),
        *_changes(plain | {"outcome": "hits"}, trials="tries"),
        *_changes(themes, words="golf", top=1),
        *_changes(words, treatment_words="hockey,soccer"),
        *_changes(found, finding="word-2"),
        *_changes(embedded, text="text"),
        *_changes(text | {"embeddings": vectors}, model="bow"),
        *_warns(embedded | {"text": "text"}, model="catm"),
        *_warns(plain, audit="found.json", lang="fr", space="data"),
        *((name, words, {name: 0}, "refused") for name in ("treated", "control")),
        *_warns(predicted, model="default", learners=learners, embeddings=vectors, folds=3, seed=1),
        ("block_weights", plain, {"block_weights": "rows"}, "refused"),
        ("save_model", plain, {"save_model": "fitted.model"}, "refused"),
    ]


def _validate(frame):
    quick = {"data": "study.csv", "text": "text", "model": "none", "draws": 1}
    null, few = (quick | {"scenario": name} for name in ("null", "few-words"))
    experiment = quick | {"scenario": "rejection", "treatment": "other", "outcome": "y"}
    return [
        *_common(null, frame),
        *_changes(null, text="title", treatment="t", confounder="z", model="bow", draws=2),
        *_changes(null, scenario="reddit", strength=0),
        *_changes(null | {"treatment": "t"}, treated=0),
        *_changes(experiment, outcome="x"),
        *_warns(null, treated=1, outcome="y"),
        *_warns(few, strength=2, treatment="t", confounder="z", outcome="y"),
        ("space", null, {"space": "no-such.space"}, "refused"),
        ("lang", null, {"lang": "french"}, "refused"),
    ]
