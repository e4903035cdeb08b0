"""What the training set that `diagnose` writes gains, on new rows that the command never saw."""

import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from common import arguments, header, load, resumed, row, timed, two_class_sst
from learners import LEARNERS, balanced_accuracy, texts_in
from sklearn.feature_extraction.text import TfidfVectorizer
from themes import HELD_OUT

import tellword

KEPT = Path("build/benchmarks/diagnose")
LABELLED, MOST_SCORED = 200, 3000
DEVELOPMENT = "hateval,cad_sentiment,mrpc"
REPORTED = "outfox,cad_nli,hatecheck,hans"
BASELINES = {"as_is": 0, "add": 1, "add_5": 5}  # The weight of an added row.


@cache
def pair(data, name):
    """Training rows, familiar test rows and new rows. Related new rows share a `family`."""
    if name in ("hateval", "outfox", "mrpc"):
        parts = [load(data, f"shifted/{name}/{part}") for part in ("train", "test", "shifted")]
    elif name == "cad_sentiment":
        parts = ["original_train", "original_test", "revised_test"]
        parts = [load(data, f"audit/{name}/{part}") for part in parts]
    elif name == "cad_nli":
        parts = ["original_train", "original_test", "revised_hypothesis_test"]
        parts = [load(data, f"audit/{name}/{part}") for part in parts]
    elif name == "hatecheck":
        label = pl.col("label").replace_strict({"normal": "non-hateful"}, default="hateful")
        parts = [load(data, f"audit/hatexplain/{part}") for part in ("train", "test")]
        parts = [own.filter(pl.col("label") != "offensive").select("text", label) for own in parts]
        cases = load(data, "audit/hatecheck/test")
        parts.append(cases.select(text="test_case", label="label_gold", family="templ_id"))
    else:
        label = pl.col("label").replace_strict(
            {"entailment": "entailment"}, default="non-entailment"
        )
        names = ["snli/train", "snli/test", "hans/test"]
        parts = [load(data, f"audit/{n}").select("premise", "hypothesis", label) for n in names]
    train, test, new = parts
    fields = [name for name in train.columns if name != "label"]
    if "family" not in new.columns:
        new = new.with_columns(family=pl.col(fields[0]))
    return train, test.head(MOST_SCORED), new, fields


def split(new, fields, seed):
    """The labelled rows are whole families, so that no scored row has a relative among them."""
    families = new["family"].unique().sort().shuffle(seed)
    order = new["family"].replace_strict(families, range(len(families)), return_dtype=pl.Int32)
    new = new.with_columns(family=order).sort("family", maintain_order=True)
    rest = new.filter(pl.col("family") > new["family"][LABELLED - 1])
    return new.head(LABELLED).select(*fields, "label"), rest.head(MOST_SCORED)


def without_twins(rows, given, fields):
    """A model that has learnt an edited copy of a row, with another label, is no test of either."""
    texts = [own.select(pl.concat_str(fields, separator=" ")).to_series() for own in (rows, given)]
    words = TfidfVectorizer().fit(pl.concat(texts))
    alike = (words.transform(texts[0]) @ words.transform(texts[1]).T).max(axis=1).toarray()[:, 0]
    return rows.filter(alike < 0.6)


def trained(fit, frame, weights, fields):
    return fit(texts_in(frame, fields), frame["label"].to_list(), weights)


@cache
def as_it_is(data, name, learner, most_rows):
    train, _, _, fields = pair(data, name)
    train = train.sample(most_rows, seed=0) if most_rows < len(train) else train
    return train, trained(LEARNERS[learner], train, None, fields)


def draw(data, name, learner, seed, most_rows):
    """Only the frozen model is given to --fit: the trial would fine-tune two dozen times."""
    _, test, new, fields = pair(data, name)
    train, plain = as_it_is(data, name, learner, most_rows)
    (given, unseen), fit = split(new, fields, seed), LEARNERS[learner]
    test = without_twins(test, given, fields)
    with tempfile.TemporaryDirectory() as folder:
        path, own = Path(folder, "better.parquet"), fit if learner == "frozen" else None
        result = tellword.diagnose(train, given, fields, "label", write=path, fit=own)
        better = pl.read_parquet(path).rename({f"{field}_masked": field for field in fields})
    sets = {"written": (better, better["tellword_weight"].to_numpy())}
    for baseline, weight in BASELINES.items():
        rows = pl.concat([train, given]) if weight else train
        sets[baseline] = rows, np.where(np.arange(len(rows)) < len(train), 1.0, weight)
    found = {"remedy": result.recommended or "none"}
    found["cause"] = result.causes[0]["title"] if result.causes else ""
    for key, (rows, weights) in sets.items():
        model = plain if key == "as_is" else trained(fit, rows, weights, fields)
        both = {"new": unseen, "familiar": test}
        both = {side: balanced_accuracy(model, own, fields) for side, own in both.items()}
        found |= {f"{key}_{side}": value for side, value in both.items()}
    return found


def gains(given):
    keys, everything = ["add", "add_5", "written"], []
    header("Pair", "As it is", "Add", "Add, weight 5", "Written", "Lose over 2", "Remedies")

    def show(name, runs):
        def change(key):
            both = (runs[f"{key}_{s}"] - runs[f"as_is_{s}"] for s in ("new", "familiar"))
            return " / ".join(f"{100 * own.mean():+.1f}" for own in both)

        advised = runs.filter(pl.col("remedy") != "none")
        lost = (advised["written_new"] < advised["as_is_new"] - 0.02).sum()
        start = " / ".join(f"{100 * runs[f'as_is_{s}'].mean():.1f}" for s in ("new", "familiar"))
        chosen = ", ".join(f"{n} {c}" for n, c in runs["remedy"].value_counts(sort=True).rows())
        row(name, start, *map(change, keys), f"{lost} of {len(advised)}", chosen)

    for name in given.pairs.split(","):
        runs = resumed(
            KEPT / f"{name}-{given.learner}-{given.most_rows}.jsonl",
            given.draws,
            lambda seed, name=name: draw(given.data, name, given.learner, seed, given.most_rows),
        )
        everything.append(runs)
        show(name, runs)
        if name == "hateval":
            row("First cause is hashtags", runs["cause"].str.contains("#").sum(), len(runs))
    show("Mean", pl.concat(everything))


def corpora(data):
    news = load(data, "audit/ag_news/test").select(text="description", label="class_name")
    yield "SST", two_class_sst(data).select("text", "label")
    yield "ag_news", news
    yield "hateval", load(data, "shifted/hateval/train")
    yield "sarcasm", load(data, "audit/sarcasm/train").select(text="response", label="label")


def with_theme(frame, words, label, share_in_class, rng):
    """One of `words` goes into a tenth of the rows, of which this share have `label`."""
    inside, texts = (frame["label"] == label).to_numpy(), frame["text"].to_list()
    for own, share in (inside, share_in_class), (~inside, 1 - share_in_class):
        for at in rng.choice(np.flatnonzero(own), round(share * len(frame) / 10), replace=False):
            tokens = texts[at].split(" ")
            tokens.insert(rng.integers(len(tokens)), rng.choice(words))
            texts[at] = " ".join(tokens)
    return frame.with_columns(text=pl.Series(texts))


def planted(given):
    header("Corpus", "Runs", "Turned theme is first", "Any cause, from the same source")
    for name, frame in corpora(given.data):

        def run(seed, frame=frame):
            rng, words = np.random.default_rng(seed), [*HELD_OUT.values()][seed % len(HELD_OUT)]
            rows, classes = (
                frame.sample(fraction=1, shuffle=True, seed=seed),
                frame["label"].unique(),
            )
            train, new, label = rows[500:4500], rows[:500], classes.sort()[seed % len(classes)]
            same = tellword.diagnose(train, new, "text", "label").causes
            sides = (with_theme(own, words, label, s, rng) for own, s in ((train, 0.9), (new, 0.1)))
            first = tellword.diagnose(*sides, "text", "label").causes[:1]
            return {"first": any({*c["words"]} & {*words} for c in first), "same": bool(same)}

        runs = resumed(KEPT / f"planted-{name}.jsonl", given.draws, run)
        row(name, len(runs), runs["first"].sum(), runs["same"].sum())


def speed(given):
    train, flags = given.data / "audit/imdb/train.jsonl.gz", ["--text", "text", "--label", "label"]
    header("Command", "Seconds", "Megabytes")
    with tempfile.TemporaryDirectory() as folder:
        new = Path(folder, "new.parquet")
        load(given.data, "audit/imdb/test").sample(2000, seed=0).write_parquet(new)
        for words in ["audit", train], ["diagnose", train, new]:
            runs = [timed([sys.executable, "-m", "tellword", *words, *flags]) for _ in range(3)]
            row(words[0], *np.median(runs, axis=0).tolist())


if __name__ == "__main__":
    asked = arguments(
        __doc__,
        parts="gains,planted,speed",
        pairs=f"{DEVELOPMENT},{REPORTED}",
        learner="tfidf",
        draws=20,
        most_rows=20_000,
    )
    for part in asked.parts.split(","):
        {"gains": gains, "planted": planted, "speed": speed}[part](asked)
