"""Rebuild the built-in English space: `make space`. docs/spaces.md gives the reasons.

Needs the `neural` extra and SCOWL's list of common words (size 35), one word a line, which
Debian and Ubuntu ship as the package wamerican-small.
"""

import argparse
import hashlib
import re
from pathlib import Path

import numpy as np
import polars as pl

from tellword.base.files import cache_folder
from tellword.concepts.kmeans import centred, cluster_codes, principal_components
from tellword.concepts.space import Space, unit_rows
from tellword.concepts.storage import BUILT_IN, BUILT_IN_PATH, save_space
from tellword.encoders.words import encode_words, input_embeddings

BERT = "google-bert/bert-base-uncased"
MPNET = "sentence-transformers/all-mpnet-base-v2"
WORD_LIST = Path("/usr/share/dict/american-english-small")
CLITICS = {
    "n't": "not",
    "'s": "s",
    "'re": "are",
    "'ve": "have",
    "'ll": "will",
    "'d": "would",
    "'m": "am",
}


def vocabulary(word_list):
    """BERT's whole words, with their vectors, followed by the common words that it lacks."""
    words, vectors = input_embeddings(BERT)
    plain = [row for row, word in enumerate(words) if word.isascii()]
    more = [
        word.lower() for word in word_list.read_text().split() if re.fullmatch("[A-Za-z]+", word)
    ]
    return list(dict.fromkeys([words[row] for row in plain] + more)), centred(vectors[plain])


def encoded(words, model):
    key = hashlib.sha256(" ".join([model, *words]).encode()).hexdigest()[:16]
    path = cache_folder() / f"build-{key}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, encode_words(words, model))
    return centred(np.load(path))


def blend(bert, other):
    """Map the encoder's vectors into BERT's by ridge regression, and average where both exist."""
    shared = other[: len(bert)]
    mapping = np.linalg.solve(shared.T @ shared + np.eye(other.shape[1]), shared.T @ bert)
    mapped = unit_rows(other @ mapping.astype(np.float32))
    mapped[: len(bert)] += bert
    return unit_rows(mapped)


def build(words, vectors, common, dims=1024, active=20):
    """The first `common` words weigh three times as much as the rest."""
    weights = np.where(np.arange(len(words)) < common, 3.0, 1.0)
    rows = [*range(len(words)), *(words.index(word) for word in CLITICS.values())]
    return Space(
        BUILT_IN,
        pl.Series([*words, *CLITICS]),
        cluster_codes(vectors, weights, dims, active)[rows],
        principal_components(vectors, 128)[rows],
        about={"method": "kmeans", "lang": "en", "sources": [BERT, MPNET, "SCOWL"]},
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=Path, default=WORD_LIST)
    parser.add_argument("--write", type=Path, default=BUILT_IN_PATH)
    arguments = parser.parse_args()
    words, bert = vocabulary(arguments.words)
    space = build(words, blend(bert, encoded(words, MPNET)), len(bert))
    save_space(space, arguments.write, compact=True)
    print(f"{space}: {arguments.write.stat().st_size:,} bytes in {arguments.write}")
