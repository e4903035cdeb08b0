"""Time and memory from process start to report, beside a peer run in turn. Use a quiet machine."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import arguments, header, load, row, timed

TELLWORD = [sys.executable, "-m", "tellword"]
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


def tickets(data, rows=200_000, classes=40):
    """Real sentences in uneven classes, with a signature and a channel that leak."""
    rng = np.random.default_rng(0)
    sentences = load(data, "audit/imdb/train")["text"].str.split(". ").explode()
    sentences = sentences.filter(sentences.str.len_chars().is_between(40, 200))
    shares = 1 / np.arange(1, classes + 1)
    label = rng.choice(classes, rows, p=shares / shares.sum())
    topics = load(data, "words/simlex999")["word1"].unique(maintain_order=True).head(3 * classes)
    parts = [sentences.gather(rng.integers(len(sentences), size=rows)) for _ in range(2)]
    signed = rng.random(rows) < np.where(label == 3, 0.4, 0.002)
    signature = pl.Series(
        np.where(signed, " Kind regards, the Acme partner desk. Do not reply to this message.", "")
    )
    return pl.DataFrame(
        {
            "id": np.char.add("T-", np.arange(rows).astype(str)),
            "text": parts[0]
            + " "
            + topics.gather(3 * label + rng.integers(3, size=rows))
            + ". "
            + parts[1]
            + signature,
            "label": topics.gather(3 * label),
            "channel": np.where(
                rng.random(rows) < np.where(label == 7, 0.8, 0.02),
                "api",
                rng.choice(["mail", "chat"], rows),
            ),
            "agent": rng.integers(150, size=rows),
        }
    )


def main(data, runs, out):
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

        papers = load(data, "effect/peerread").select(text="abstract", t="theorem", y="accepted")
        papers.write_csv(table := folder / "papers.csv")
        ours = [
            *TELLWORD,
            "effect",
            table,
            "--outcome",
            "y",
            "--treatment",
            "t",
            "--text",
            "text",
            *report,
        ]
        race("PeerRead effect; DoubleML pipeline", ours, [*PEERS, "doubleml", table], runs)

        tickets(data).write_csv(table := folder / "tickets.csv")
        page = Path(out) if out else folder / "report.html"
        flags = [
            "--text",
            "text",
            "--label",
            "label",
            "--id",
            "id",
            "--meta",
            "channel",
            "--meta",
            "agent",
        ]
        time, memory = timed([*TELLWORD, "audit", table, *flags, "--out", page])
        row(
            "200,000 rows in 40 classes",
            f"{time:.1f} s, {memory:.0f} MB, page {page.stat().st_size / 1e6:.1f} MB",
            "",
            "",
        )


if __name__ == "__main__":
    given = arguments(__doc__, runs=3, out="")
    main(given.data, given.runs, given.out)
