"""Time and memory from process start to report, beside a peer run in turn. Use a quiet machine."""

import compileall
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import arguments, header, load, row, timed
from scale import TELLWORD, effect_on

import tellword

PEERS = [sys.executable, Path(__file__).with_name("peers.py")]


def race(name, ours, theirs, runs):
    (time, memory), (peer_time, peer_memory) = np.median(
        [[timed(ours), timed(theirs)] for _ in range(runs)], axis=0
    )
    row(
        name,
        f"{time:.1f} s, {memory:.0f} MB",
        f"{peer_time:.1f} s, {peer_memory:.0f} MB",
        f"{time / peer_time:.2f}",
    )


FLOOR = """
import sys
from tellword.base.threads import thread_map
from tellword.tables.reading import read_table
from tellword.text.tokens import Tokeniser
for table in thread_map(read_table, sys.argv[1:]):
    list(thread_map(Tokeniser().numbered, table["text"].parts()))
"""


def follow_ups(data, folder, runs):
    imdb, isot = (data / f"audit/{name}.jsonl.gz" for name in ("imdb/train", "isot/sample"))
    columns, saved = ["--text", "text", "--label", "label"], folder / "audit.json"
    audit = [*TELLWORD, "audit", imdb, *columns, "--out", saved]
    timed(audit)
    story = json.loads(saved.read_text())["stories"][0]["id"]
    for name, command in {
        "inspect --audit": ["inspect", imdb, "--audit", saved, "--finding", story],
        "repair": ["repair", imdb, "--audit", saved, "--write", folder / "repaired.parquet"],
        "audit of isot": ["audit", isot, *columns],
    }.items():
        race(f"{name}; the audit of IMDB's training rows", [*TELLWORD, *command], audit, runs)


def main(data, runs):
    # pip compiled the peers when it installed them, which it does not do for a checkout.
    compileall.compile_dir(Path(tellword.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        report = ["--out", folder / "report.html"]
        header("Job", "Tellword", "Peer", "Ratio of times")
        train, test = (data / f"audit/imdb/{split}.jsonl.gz" for split in ("train", "test"))
        ours = [
            *TELLWORD,
            "audit",
            train,
            "--test",
            test,
            "--text",
            "text",
            "--label",
            "label",
            *report,
        ]
        race("IMDB audit; TF-IDF script", ours, [*PEERS, "tfidf", train, test], runs)
        time, memory = timed([sys.executable, "-c", FLOOR, train, test])
        row("Its floor: starting, reading and tokenising", f"{time:.1f} s, {memory:.0f} MB", "", "")

        follow_ups(data, folder, runs)

        papers = load(data, "effect/peerread").select(text="abstract", t="theorem", y="accepted")
        ours, table = effect_on(papers, folder), folder / "study.csv"
        race("PeerRead effect; DoubleML pipeline", ours, [*PEERS, "doubleml", table], runs)


if __name__ == "__main__":
    given = arguments(__doc__, runs=5)
    main(given.data, given.runs)
