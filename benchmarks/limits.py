"""Files at and past the limits: each must run or be refused, under a cap on memory and time.

python benchmarks/limits.py [WORDS OF A CASE'S NAME]

Needs Linux. The cap is on resident memory, which is watched, and on processor time.
"""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import xlsxwriter

MEMORY, SECONDS = 2**30, 20
AUDIT = "audit {} --text text --label label"
EFFECT = "effect plain.csv --outcome y --treatment t --covariate x"
VALIDATE = "validate plain.csv --text text"


def plain(rows=400):
    rng = np.random.default_rng(0)
    words = np.array("soup menu plate view drink music table door salad price bread".split())
    columns = {"text": [" ".join(row) for row in rng.choice(words, (rows, 8))]}
    columns |= {"label": rng.choice(["a", "b"], rows), "t": rng.integers(0, 2, rows)}
    return pl.DataFrame(columns | {"x": rng.normal(size=rows), "y": rng.normal(size=rows)})


def workbook(path, fill, declared=None):
    with xlsxwriter.Workbook(path) as book:
        fill(book)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            if declared:
                content = re.sub(rb'<dimension ref="[^"]*"', b'<dimension ref="A1"', content)
            archive.writestr(name, content)


def far_cell(book, row=1_000_000, column=120):
    plain().write_excel(book, sheet := book.add_worksheet())
    sheet.write(row, column, "x")


def far_cell_elsewhere(book):
    book.add_worksheet("Notes").write_column(0, 0, ["notes"])
    book.get_worksheet_by_name("Notes").write(1_000_000, 48, "x")
    plain().write_excel(book, "Data")


def shared_string(book):
    sheet = book.add_worksheet()
    sheet.write_column(0, 0, ["text", *["long " * 6_000] * 30_000])
    sheet.write_column(0, 1, ["label", *"ab" * 15_000])


def unused_keys(path):
    records = plain(40_000).select("text", "label", "t", "y").to_dicts()
    lines = (json.dumps(record | {f"k{n % 4_900}": 1}) for n, record in enumerate(records))
    path.write_text("\n".join(lines))


def combining_marks(path):
    frame = plain()
    frame[0, "text"] = "a" + "\u0301" * 40_000 + "\u0316" * 40_000
    frame.write_csv(path)


def write_files(folder):
    plain().write_csv(folder / "plain.csv")
    plain().write_json(folder / "p-1.json")
    workbook(folder / "far.xlsx", far_cell, declared=True)
    workbook(folder / "near-limit.xlsx", lambda book: far_cell(book, column=18))
    workbook(folder / "elsewhere.xlsx", far_cell_elsewhere)
    workbook(folder / "shared.xlsx", shared_string)
    unused_keys(folder / "keys.jsonl")
    combining_marks(folder / "marks.csv")
    (folder / "blank.csv").write_text(plain().write_csv() + "\n" * 60_000_000)
    (folder / "blank-first.csv").write_text("\n" * 60_000_000 + plain().write_csv())
    (folder / "ok.json").write_text('{"format": 1, "train-test-overlap": 1e999, "accepted": []}')
    pl.DataFrame({f"t{n}": plain()["text"] for n in range(7)}).hstack(plain()).write_csv(
        folder / "seven.csv"
    )


CASES = {
    "An output that a pattern also names": AUDIT.format("p-*.json") + " --out p-1.json",
    "Two outputs in one file": AUDIT.format("plain.csv") + " --save-accepted f.json --out f.json",
    "A far cell, with a false dimension": AUDIT.format("far.xlsx"),
    "A far cell just within the limit": AUDIT.format("near-limit.xlsx"),
    "A far cell on another sheet": AUDIT.format("elsewhere.xlsx"),
    "30,000 rows that share a long string": AUDIT.format("shared.xlsx"),
    "4,900 unused keys, audit": AUDIT.format("keys.jsonl"),
    "4,900 unused keys, effect": "effect keys.jsonl --outcome y --treatment t",
    "80,000 combining marks": AUDIT.format("marks.csv"),
    "60 million blank lines at the end": AUDIT.format("blank.csv"),
    "60 million blank lines at the start": AUDIT.format("blank-first.csv"),
    "A billion draws": VALIDATE + " --draws 1000000000",
    "A billion repeats": EFFECT + " --repeats 1000000000",
    "A million folds": EFFECT + " --folds 1000000",
    "A strength of nan": VALIDATE + " --strength nan",
    "1e999 in an accepted file": AUDIT.format("plain.csv") + " --accepted ok.json",
    "A name of 300 characters": AUDIT.format("plain.csv") + " --out " + "x" * 300,
    "A seventh text": "audit seven.csv --label label" + "".join(f" --text t{n}" for n in range(7)),
}


def run(arguments, folder):
    """The outcome, the seconds of processor time and the peak memory of one command."""
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            [sys.executable, "-m", "tellword", *arguments.split()],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS)),
        )
        peak = 0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            if found := re.search(
                r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()
            ):
                peak = int(found[1]) * 1024
            if peak > MEMORY:
                process.kill()
            time.sleep(0.01)
        errors.seek(0)
        said = errors.read().decode()
    process.returncode = code = os.waitstatus_to_exitcode(ended[1])
    is_refusal = code == 2 and "This is a bug" not in said and "out of memory" not in said
    outcome = "runs" if code == 0 else "refused" if is_refusal else "FAILED"
    return outcome, ended[2].ru_utime + ended[2].ru_stime, peak


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_files(Path(scratch))
        print("| Case | Outcome | CPU seconds | MB |\n|---|---|--:|--:|")
        outcomes = []
        for name, arguments in CASES.items():
            if all(word in name for word in sys.argv[1:]):
                outcome, seconds, peak = run(arguments, scratch)
                outcomes.append(outcome)
                print(f"| {name} | {outcome} | {seconds:.1f} | {peak / 2**20:.0f} |", flush=True)
    sys.exit("FAILED" in outcomes)
