"""Train the five spaces, and rebuild Table 4 of Bourgeade et al. (2021) with them.

Spaces are kept in `--folder`, and those that are there are not trained again.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from common import arguments, header, load, row, timed
from planted import recall
from scipy import sparse
from themes import HELD_OUT
from threadpoolctl import threadpool_limits

import tellword
from tellword.auditing.probes import fitting as probes
from tellword.auditing.reading import read_data
from tellword.concepts.storage import save_space
from tellword.cues.base import Context
from tellword.encoders.words import input_embeddings
from tellword.options.auditing import ProbedOptions

BERT = "google-bert/bert-base-uncased"
FROM_CORPUS = {"nmf": True, "nnse": True, "spowv": False, "spine": False, "word2sense": True}
SETS = {
    "imdb": (["text"], "test"),
    "boolq": (["question", "passage"], "dev"),
    "sarcasm": (["quote", "response"], "test"),
    "sst3": (["text"], "test"),
    "snli": (["premise", "hypothesis"], "test"),
    "emergent": (["claim", "headline"], "test"),
    "gum": (["arg1", "arg2"], "test"),
    "stac": (["arg1", "arg2"], "test"),
}


def train(given):
    given.folder.mkdir(parents=True, exist_ok=True)
    corpus = ["--corpus", given.data / "words/wikipedia.jsonl.gz", "--text", "text"]
    header("Space", "Seconds", "Megabytes")
    for method, is_counted in FROM_CORPUS.items():
        if not (path := given.folder / method).exists():
            command = [sys.executable, "-m", "tellword", "space", "train", "--method", method]
            command += [*(corpus if is_counted else ["--vectors", BERT]), "--write", path]
            row(method, *map(round, timed(command, fresh_cache=True)))
    if not (path := given.folder / "dense").exists():
        words, vectors = input_embeddings(BERT)
        codes = sparse.csr_array(vectors - vectors.mean(axis=0))
        save_space(tellword.Space("dense", pl.Series(words), codes), path)


def spaces(given):
    names = given.spaces.split(",")
    return {n: tellword.load_space(n if n == "english" else given.folder / n) for n in names}


def themes(given):
    for name in FROM_CORPUS:
        space = tellword.load_space(given.folder / name)
        print(f"\n{name}")
        for dim in np.sort(np.random.default_rng(0).permutation(space.dims)[:10]).tolist():
            print(f"- {', '.join(space.top_words(dim, 6))}")


def scores(given):
    found = spaces(given)
    pairs = [given.data / f"words/{n}.jsonl.gz" for n in ("simlex999", "wordsim353", "men3000")]
    print(tellword.space.score(list(found.values()), pairs=pairs))
    texts = load(given.data, "audit/sst3/train")
    header("Space", "Planted themes found, in 2.4% of rows")
    for name, space in found.items():
        row(name, f"{recall(texts, HELD_OUT, 0.024, 1, space):.0%}")


def table(given):
    """The probe on all fields, as an audit fits it, and the weights that the paper reads."""
    found, diagnoses = spaces(given), []
    header("Set", "Rows", "Majority", "Stratified dummy", *found)
    for name in given.sets.split(","):
        fields, split = SETS[name]
        train, test = (given.data / "audit" / name / f"{s}.jsonl.gz" for s in ("train", split))
        part = read_data(ProbedOptions(data=train, test=test, text=fields, label="label"))
        corpus, cells = part.context.corpus, []
        for title, space in found.items():
            context = Context(corpus, space, space.lookup(corpus.vocabulary))
            with threadpool_limits(1, "blas"):
                (probe,), _ = probes.run_probes(
                    context, part.tasks[0], part.test, 0, each_alone=False
                )
            cells.append(f"{100 * probe['accuracy']:.1f}")
            if name in ("boolq", "sarcasm", "emergent") and space.readable:
                diagnoses.append((name, title, probe))
        baselines = (f"{100 * probe[key]:.1f}" for key in ("majority", "stratified"))
        row(name, probe["rows"], *baselines, *cells)
    for name, title, probe in diagnoses:
        shares = (
            f"{b['name']} {b['share']:.0%} ({b['scaled_share']:.0%})" for b in probe["blocks"]
        )
        print(f"\n{name}, {title}. Raw (scaled) weight: {', '.join(shares)}")
        for label, weights in probe["weights"].items():
            shown = (f"{' '.join(w['words'][:3])} [{w['block']}]" for w in weights[:5])
            print(f"  {label}: {'; '.join(shown)}")


PARTS = {part.__name__: part for part in (train, themes, scores, table)}

if __name__ == "__main__":
    names = {"spaces": ",".join([*FROM_CORPUS, "english", "dense"]), "sets": ",".join(SETS)}
    given = arguments(__doc__, folder=Path("build/spaces"), only=",".join(PARTS), **names)
    for part in given.only.split(","):
        PARTS[part](given)
