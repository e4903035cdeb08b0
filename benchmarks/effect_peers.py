"""Tellword, DoubleML and CausalNLP on the same draws of the PeerRead simulation.

CausalNLP needs pandas below 3, so `--causalnlp` names the Python of an environment that has it.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import arguments, header, load, row

import tellword
from tellword.causal.simulating import World, draws_of
from tellword.causal.validation import score


def main(data, count, causalnlp):
    papers = load(data, "effect/peerread")
    t, z = (papers[name].cast(int).to_numpy() for name in ("theorem", "buzzy_title"))
    header("b₁", "Method", "Bias", "RMSE", "Coverage")
    for strength in (5, 25):
        options = {"treatment": "theorem", "confounder": "buzzy_title", "scenario": "peerread"}
        results = {
            "Tellword": tellword.validate(
                papers, "abstract", strength=strength, draws=count, **options
            ).results[0]
        }
        draws = list(draws_of(World(None, t * 1.0, z, strength=strength), "peerread", count, 0))
        outcomes = {f"y{i}": draw.y.astype(np.int64) for i, draw in enumerate(draws)}
        with tempfile.TemporaryDirectory() as folder:
            pl.DataFrame({"text": papers["abstract"], "t": t} | outcomes).write_csv(
                f"{folder}/draws.csv"
            )
            for name, python in (("DoubleML", sys.executable), ("CausalNLP", causalnlp)):
                if python:
                    command = [
                        python,
                        Path(__file__).with_name("peers.py"),
                        name.lower(),
                        f"{folder}/draws.csv",
                    ]
                    found = json.loads(
                        subprocess.run(command, capture_output=True, check=True).stdout
                    )
                    results[name] = score(
                        [(d.truth, *fit) for d, fit in zip(draws, found, strict=True)]
                    )
        for name, result in results.items():
            coverage = "no interval" if result["coverage"] is None else f"{result['coverage']:.0%}"
            row(
                strength,
                name,
                result["bias"],
                f"{result['rmse']:.4f} ± {result['rmse_se']:.4f}",
                coverage,
            )


if __name__ == "__main__":
    given = arguments(__doc__, draws=30, causalnlp="")
    main(given.data, given.draws, given.causalnlp)
