"""What the benchmarks share: finding the data, planting a theme, and printing a table."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from tellword.auditing.accepted import Accepted
from tellword.auditing.reading import read_data
from tellword.auditing.steps import count_candidates, judged_studies
from tellword.commands.audit import run_audit
from tellword.options.auditing import AuditOptions, ProbedOptions


def arguments(description, **options):
    """The data folder, and a flag for each option with the given default."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds audit/, effect/ and words/")
    for name, default in options.items():
        flag = "--" + name.replace("_", "-")
        if default is False:
            parser.add_argument(flag, action="store_true")
        else:
            parser.add_argument(flag, type=type(default), default=default)
    return parser.parse_args()


def load(data, name):
    return pl.read_ndjson(Path(data) / f"{name}.jsonl.gz", infer_schema_length=None)


def two_class_sst(data, split="train"):
    return load(data, f"audit/sst3/{split}").filter(pl.col("label") != "neutral")


def coin_labels(frame, rng):
    return frame.with_columns(label=pl.Series(rng.choice(["heads", "tails"], len(frame))))


def plant(frame, words, share, label, rng, field="text"):
    """Add one of `words` to a share of the rows, nine in ten of them in the class `label`."""
    inside = (frame["label"] == label).to_numpy()
    count = round(share * len(frame))
    most = min(round(0.9 * count), int(0.9 * inside.sum()))
    rows = [
        *rng.choice(np.flatnonzero(inside), most, replace=False),
        *rng.choice(np.flatnonzero(~inside), round(most / 9), replace=False),
    ]
    texts = frame[field].to_list()
    for row in rows:
        tokens = texts[row].split(" ")
        tokens.insert(rng.integers(len(tokens)), rng.choice(words))
        texts[row] = " ".join(tokens)
    return frame.with_columns(pl.Series(field, texts))


def tells(frame, fields, **options):
    """An audit's findings, without the time that its probes take."""
    asked = ProbedOptions(frame, fields, "label", **options)
    with threadpool_limits(1, "blas"):
        data = read_data(asked)
        return judged_studies(data, count_candidates(data), asked, Accepted())[0][0].findings


def without_probes(frame, fields, **options):
    """An audit with its stories, without the time that its probes take."""
    return run_audit(AuditOptions(frame, fields, "label", **options), probes=False)


def names_theme(finding, words, label):
    return finding.label == label and len(set(finding.words) & set(words)) >= 3


# Linux counts a parent's memory toward its child's peak, so a small process starts the command.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"\\n{time.perf_counter() - start} {used.ru_utime + used.ru_stime} {used.ru_maxrss / 1024}")
"""


def measured(command, env=None):
    """What one process printed, and its seconds, CPU seconds and peak megabytes."""
    launched = [sys.executable, "-c", _LAUNCHER, *map(str, command)]
    output = subprocess.run(launched, stdout=subprocess.PIPE, env=env, check=True).stdout
    printed, _, figures = output.rstrip().rpartition(b"\n")
    return printed, *map(float, figures.split())


def timed(command, fresh_cache=False):
    """Seconds and peak megabytes of one process, from its start to its end."""
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | ({"TELLWORD_CACHE": folder} if fresh_cache else {})
        _, seconds, _, megabytes = measured(command, env)
    return seconds, megabytes


def resumed(path, count, run):
    """A frame of `run(seed)` for `count` seeds. Answers are kept in `path`, and not made again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    done = len(path.read_text().splitlines()) if path.exists() else 0
    for seed in range(done, count):
        line = json.dumps(run(seed), default=lambda number: number.item())
        with path.open("a") as file:
            print(line, file=file)
    return pl.read_ndjson(path, infer_schema_length=None).head(count)


def row(*cells):
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def header(*names):
    print()
    row(*names)
    print("|" + "---|" * len(names), flush=True)
