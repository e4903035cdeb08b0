"""Programs as users wrote them against a release, which every later release must still run.

Each writes the JSON of one command. Run this file with a release installed to store its answers:
`python tests/promises/programs.py tests/promises/stored/VERSION`.
"""

import gzip
import shutil
import sys
from contextlib import chdir
from functools import cache
from pathlib import Path

import polars as pl

import tellword

FIRST_RELEASE = Path(__file__).with_name("stored") / "0.1.0"
DATA = "reviews.csv.gz"
EFFECT = {"outcome": "votes", "treatment": "replied", "text": "review"}


@cache
def reviews():
    """Made-up reviews that hold a cue of every kind."""
    return pl.read_csv(gzip.decompress((FIRST_RELEASE / DATA).read_bytes()))


def audit():
    return tellword.audit(
        DATA,
        ["review", "title"],
        "label",
        test=reviews()[:200],
        group="hotel",
        meta="channel",
        id="id",
        predictions="guess",
        about="review",
        describe={"positive": "good great"},
        fail_on="suspect",
    )


def likes_zebras(texts):
    return ["positive" if "zebra" in text else "negative" for text in texts]


PROGRAMS = {
    "audit": audit,
    "audit-labels": lambda: tellword.audit(DATA, "review", ["label", "channel"]),
    "inspect": lambda: tellword.inspect(DATA, "review", "label", words="paris,zebra", row=0),
    "confirm": lambda: tellword.confirm(DATA, "review", "label", top=2, seed=1),
    "repair": lambda: tellword.repair(
        DATA, "review", "label", never="zebra", test=reviews()[:200], write="repaired.csv"
    ),
    "challenge": lambda: tellword.challenge(
        DATA, "review", "label", predict=likes_zebras, pairs=20
    ),
    "diagnose": lambda: tellword.diagnose(
        reviews()[200:], reviews()[:200].with_columns(pl.col("label").reverse()), "review", "label"
    ),
    "review": lambda: tellword.review(DATA, "review", "label", test=reviews()[:20]),
    "effect": lambda: tellword.effect(
        DATA, **EFFECT, covariate="label", by="channel", placebo=True
    ),
    "effect-mediator": lambda: tellword.effect(DATA, **EFFECT, role="mediator"),
    "effect-property": lambda: tellword.effect(DATA, **EFFECT, role="treatment"),
    "validate": lambda: tellword.validate(DATA, "review", scenario="null", draws=2),
    "demo": lambda: tellword.demo(),
    "space-show": lambda: tellword.space.show(word="violin"),
    "space-train": lambda: tellword.space.train(
        method="nmf", corpus=DATA, text="review", write="tiny.space", dims=12, rounds=5
    ),
    "space-convert": lambda: tellword.space.convert("tiny.space", write="tiny.txt"),
    "space-score": lambda: tellword.space.score(
        "tiny.space",
        judge="english",
        pairs=pl.DataFrame(
            {"word1": ["room", "good", "spa"], "word2": ["bed", "bus", "pool"], "score": [8, 1, 7]}
        ),
    ),
    "space-quiz": lambda: tellword.space.intrusion(out="quiz.html", key="key.json", questions=3),
    "space-answers": lambda: tellword.space.intrusion(key="key-1.json", answers="answers-1a.json"),
}


def run_all(folder):
    """Each program's result. They run in `folder`, so that no result holds a path."""
    for path in (FIRST_RELEASE / DATA, *FIRST_RELEASE.parent.glob("[ka]*-1*.json")):
        shutil.copy(path, folder)
    with chdir(folder):
        return {name: program() for name, program in PROGRAMS.items()}


if __name__ == "__main__":
    import tempfile

    target = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        results = run_all(scratch)
        shutil.copy(Path(scratch, "tiny.space"), target)
    for name, result in results.items():
        (target / f"{name}.json.gz").write_bytes(gzip.compress(result.to_json().encode(), mtime=0))
    results["audit"].save_accepted(target / "accepted.json")
