"""How time and memory grow with the rows. Use a quiet machine with 3 GB of scratch space."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import arguments, header, load, row, timed

TELLWORD = [sys.executable, "-m", "tellword"]


def short_rows(data, rows):
    """Two clauses of like IMDB reviews, a fifth of the labels flipped, and a signature."""
    rng, reviews = np.random.default_rng(0), load(data, "audit/imdb/train")
    clauses = reviews.with_columns(pl.col("text").str.extract_all(r"[^.,;!?<>]{25,70}[.,;!?]"))
    clauses = clauses.explode("text").drop_nulls().sort("label", maintain_order=True)
    negative = int((clauses["label"] == "negative").sum())
    for _ in range(0, rows, size := 250_000):
        y = rng.random(size) < 0.5
        low, high = np.where(y, negative, 0), np.where(y, len(clauses), negative)
        first, second = (clauses["text"].gather(rng.integers(low, high)) for _ in range(2))
        signed = pl.Series(rng.random(size) < np.where(y, 0.004, 0.0002))
        yield pl.select(
            text=first
            + second
            + pl.when(signed).then(pl.lit(" Sent from my phone")).otherwise(pl.lit("")),
            label=pl.Series(np.where(y ^ (rng.random(size) < 0.2), "positive", "negative")),
        )


def write_short_rows(data, rows, path):
    with path.open("wb") as file:
        for number, part in enumerate(short_rows(data, rows)):
            part.write_csv(file, include_header=not number)


def growth(title, sizes, command):
    header(title, "Seconds", "Times the first", "Megabytes")
    runs = []
    for size in sizes:
        runs.append(timed(command(size)))
        seconds, memory = runs[-1]
        row(f"{size:,} rows", f"{seconds:.1f}", f"{seconds / runs[0][0]:.1f}", round(memory))


def audit(data, folder, sizes):
    def command(size):
        write_short_rows(data, size, folder / "rows.csv")
        flags = ["--text", "text", "--label", "label", "--out", folder / "report.html"]
        return [*TELLWORD, "audit", folder / "rows.csv", *flags]

    growth("audit", sizes, command)
    print(f"\nThe last report has {(folder / 'report.html').stat().st_size / 1e6:.2f} MB.")


def repair(data, folder, sizes):
    def command(size):
        write_short_rows(data, size, folder / "rows.csv")
        flags = ["--text", "text", "--label", "label", "--write", folder / "repaired.parquet"]
        return [*TELLWORD, "repair", folder / "rows.csv", *flags]

    growth("repair", sizes[-1:], command)


def effect_on(frame, folder):
    """Writes the frame to study.csv, and gives the command that estimates its effect."""
    frame.write_csv(folder / "study.csv")
    flags = ["--outcome", "y", "--treatment", "t", "--text", "text"]
    return [*TELLWORD, "effect", folder / "study.csv", *flags, "--out", folder / "report.html"]


def effect(data, folder, sizes):
    """IMDB's reviews, whose sentiment drives a made-up treatment and outcome."""
    rng = np.random.default_rng(0)
    reviews = pl.concat([load(data, f"audit/imdb/{split}") for split in ("train", "test")])
    is_positive = (reviews["label"] == "positive").to_numpy()
    t = rng.random(len(reviews)) < np.where(is_positive, 0.7, 0.3)
    y = 1.0 * t + is_positive + rng.normal(size=len(t))
    study = pl.DataFrame({"text": reviews["text"], "t": t, "y": y})
    growth("effect", [5_000, 50_000], lambda size: effect_on(study.head(size), folder))


def copies(data, folder, sizes):
    """An effect on PeerRead, and on ten copies in which each abstract ends with its own number.

    This is a hard case: in copies, every word seems tied to the treatment and the outcome.
    """
    papers = load(data, "effect/peerread").select(text="abstract", t="theorem", y="accepted")

    def command(size):
        repeated = pl.concat([papers] * (size // len(papers)))
        numbered = pl.format("{} {}", "text", pl.int_range(size))
        return effect_on(repeated.with_columns(text=numbered), folder)

    growth("effect, on copies", [len(papers), 10 * len(papers)], command)


def short_study(data, size):
    rows, rng = pl.concat(short_rows(data, size)).head(size), np.random.default_rng(0)
    is_positive = (rows["label"] == "positive").to_numpy()
    t = rng.random(size) < np.where(is_positive, 0.7, 0.3)
    return rows.with_columns(t=t, y=1.0 * t + is_positive + rng.normal(size=size))


def many_rows(data, folder, sizes):
    growth("effect", [100_000, 1_000_000], lambda size: effect_on(short_study(data, size), folder))


def commands(data, folder, sizes):
    """Each command on 10,000 short rows, and on ten times as many."""
    study, rows = short_study(data, 102_000), [folder / "rows.csv"]
    study[-2_000:].write_csv(new := folder / "new.csv")
    columns = ["--text", "text", "--label", "label"]
    header("Command", "Seconds", "At ten times the rows", "Ratio", "Megabytes then")
    for name, more in {
        "audit": columns,
        "inspect": [*columns, "--words", "phone"],
        "confirm": [*columns, "--top", "2"],
        "review": columns,
        "challenge": [*columns, "--words", "phone", "--write", folder / "edits.csv"],
        "diagnose": [new, *columns],
        "repair": [*columns, "--words", "phone", "--write", folder / "repaired.parquet"],
        "compare": [new, *columns],
        "effect": ["--text", "text", "--treatment", "t", "--outcome", "y"],
    }.items():
        runs = []
        for size in 10_000, 100_000:
            study.head(size).write_csv(rows[0])
            runs.append(timed([*TELLWORD, name, *rows, *more]))
        (few, _), (many, memory) = runs
        row(name, f"{few:.1f}", f"{many:.1f}", f"{many / few:.1f}", round(memory))


PARTS = {part.__name__: part for part in (audit, effect, many_rows, copies, repair, commands)}

if __name__ == "__main__":
    given = arguments(__doc__, only=",".join(PARTS), rows="500000,5000000")
    with tempfile.TemporaryDirectory() as name:
        for part in given.only.split(","):
            PARTS[part](given.data, Path(name), [int(size) for size in given.rows.split(",")])
