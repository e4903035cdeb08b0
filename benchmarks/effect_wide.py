"""The wide benchmark: how often an effect is both trusted and wrong, scenario by scenario.

Each draw takes fresh rows from one of six corpora, in turn. `--methods` names what to run:
tellword, doubleml, or release, which needs `--release`, the src/ folder of another checkout.
Draws and answers are kept in `--folder`, so a run resumes. Every run prints the table.
"""

import json
import os
import subprocess
import sys
import zlib
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from common import arguments, header, load, row

import tellword
from tellword.causal.inputs import Inputs
from tellword.causal.simulating import World, draws_of
from tellword.text.tokens import Tokeniser

# For each corpus: its file, its text, and a label that people gave.
CORPORA = {
    "cebab": ("effect/cebab", pl.col("text"), pl.col("rating_mean") > 3),
    "sst": ("audit/sst3/train", pl.col("text"), pl.col("label") == "positive"),
    "imdb": ("audit/imdb/train", pl.col("text"), pl.col("label") == pl.col("label").max()),
    "peerread": ("effect/peerread", pl.col("abstract"), pl.col("category") == "cs.lg"),
    "ag_news": ("audit/ag_news/test", pl.col("description"), pl.col("class").cast(int) > 2),
    "toxic": ("audit/toxic_comments/all", pl.col("text"), pl.col("label") == pl.col("label").max()),
}
# These played no part in designing the estimator or its checks.
HELD_OUT_CORPORA = ("ag_news", "toxic")
HELD_OUT_SCENARIOS = ("uneven-groups", "word-pair", "casing", "hinted-weak", "blocks-nested")
# Each case is a scenario, its rows, and its draws.
CASES = [
    *((name, 2_000, 100) for name in "keyword word-groups punctuation product blocks".split()),
    ("hinted", 2_000, 60),
    *((name, 2_000, 24) for name in HELD_OUT_SCENARIOS),
    *((name, 2_000, 24) for name in "many-words word-ending length word-slope".split()),
    *((name, 2_000, 24) for name in "leak leak-binary leak-weak missing poor-overlap".split()),
    *((name, 2_000, 24) for name in "clusters small-blocks blocks-crossed".split()),
    *((name, 2_000, 24) for name in ("keyword-null", "randomised")),
    *((name, 300, 24) for name in ("keyword", "word-groups", "hinted")),
    *((name, 20_000, 4) for name in ("word-groups", "hinted")),
]


@cache
def corpus(data, name):
    path, text, label = CORPORA[name]
    frame = load(data, path).select(text=text, z=label.cast(int)).drop_nulls()
    return frame.filter(pl.col("text").str.contains(r"\w")).unique("text", maintain_order=True)


def study(data, name, scenario, rows, seed):
    """One draw as a table, and its true effect."""
    rng = np.random.default_rng([seed, rows, zlib.crc32(scenario.encode())])
    frame = corpus(data, name)
    frame = frame[rng.permutation(len(frame))[:rows]]
    texts = {"text": frame["text"]}
    inputs = Inputs(texts, np.zeros((len(frame), 0)), tellword.load_space(), Tokeniser())
    (draw,) = draws_of(World(inputs, z=frame["z"].to_numpy()), scenario, 1, seed)
    y = draw.y if draw.is_observed is None else np.where(draw.is_observed, draw.y, np.nan)
    columns = (draw.texts or texts) | {"t": draw.t, "y": pl.Series(y, nan_to_null=True)}
    if draw.covariates is not None:
        columns |= {f"x{place}": x for place, x in enumerate(draw.covariates.T)}
    design = {"block": draw.blocks, "group": draw.groups}
    columns |= {key: values for key, values in design.items() if values is not None}
    return pl.DataFrame(columns), draw.truth


def write_studies(data, folder, most):
    """Development used only seeds from 1,000 up."""
    index = []
    for scenario, rows, draws in CASES:
        # Only IMDB has 20,000 rows. CEBaB gives all of its 15,000.
        names = ["imdb", "cebab"] if rows > 2_000 else list(CORPORA)
        for seed in range(min(draws, most)):
            name, path = names[seed % len(names)], folder / f"{scenario}-{rows}-{seed}.parquet"
            if not path.exists():
                frame, truth = study(data, name, scenario, rows, seed)
                frame.with_columns(truth=truth).write_parquet(path)
            index.append({"study": path.stem, "scenario": scenario, "rows": rows, "corpus": name})
    return pl.DataFrame(index)


def scores(runs):
    """The percentages of runs that are trusted, that cover, and that are trusted and wrong."""
    if not len(runs):
        return ""
    error = (pl.col("estimate") - pl.col("truth")).abs()
    covers = pl.col("truth").is_between("low", "high").fill_null(False)
    wrong = (pl.col("trusted") & (error > 3 * pl.col("se"))).fill_null(False)
    shares = runs.select(a="trusted", b=covers, c=wrong).mean()
    return " / ".join(f"{100 * share:.{int(len(runs) > 100)}f}" for share in shares.row(0))


def print_table(index, folder):
    answers = {
        method: index.join(pl.read_ndjson(path, infer_schema_length=None), on="study")
        for method in ("tellword", "release", "doubleml")
        if (path := folder / f"{method}.jsonl").exists()
    }
    parts = {
        f"{scenario}, {rows:,}{'*' * (scenario in HELD_OUT_SCENARIOS)}": (
            (pl.col("scenario") == scenario) & (pl.col("rows") == rows)
        )
        for scenario, rows, _ in CASES
    }
    parts |= {name + "*" * (name in HELD_OUT_CORPORA): pl.col("corpus") == name for name in CORPORA}
    parts["held-out corpora"] = pl.col("corpus").is_in(HELD_OUT_CORPORA)
    parts["held-out scenarios"] = pl.col("scenario").is_in(HELD_OUT_SCENARIOS)
    parts["all"] = pl.lit(True)
    header("Trusted / covers / trusted and wrong, %", "Draws", *answers)
    for title, rule in parts.items():
        row(
            title,
            len(index.filter(rule)),
            *(scores(runs.filter(rule)) for runs in answers.values()),
        )


def print_checks(runs):
    """A check fires rightly where the interval misses the truth."""
    runs = runs.drop_nulls("failed").with_columns(
        alone=pl.col("failed").list.len() == 1, missed=~pl.col("truth").is_between("low", "high")
    )
    header("Check", "Fires", "Alone, and rightly", "Alone, though the interval covers")
    for (name,), own in (
        runs.explode("failed")
        .drop_nulls("failed")
        .sort("failed")
        .group_by("failed", maintain_order=True)
    ):
        alone = own.filter("alone")
        row(name, len(own), alone["missed"].sum(), (~alone["missed"]).sum())


def main(given):
    folder = Path(given.folder)
    folder.mkdir(parents=True, exist_ok=True)
    index = write_studies(given.data, folder, given.draws)
    for method in filter(None, given.methods.split(",")):
        if method == "release" and not given.release:
            sys.exit("The method release needs --release.")
        env = os.environ | ({"PYTHONPATH": given.release} if method == "release" else {})
        command = [sys.executable, Path(__file__).with_name("effect_methods.py"), method, folder]
        studies = json.dumps(index["study"].to_list())
        subprocess.run(command, input=studies, text=True, env=env, check=True)
    print_table(index, folder)
    print_checks(pl.read_ndjson(folder / "tellword.jsonl", infer_schema_length=None))


if __name__ == "__main__":
    main(
        arguments(
            __doc__, folder="wide-effects", methods="tellword,doubleml", release="", draws=100
        )
    )
