"""Worst-group accuracy of the repair's weights, beside JTT and weights from the true groups.

A group is a class, with or without the documented shortcut: an identity term, or in snli a negated
hypothesis. Tellword is not told them. JTT's one setting is chosen by worst-group accuracy on a
fifth of the training rows, so it does see groups there. Each cell has the accuracy on all rows in
brackets. Weights from the true groups also even out the classes, as the last column does.
"""

from pathlib import Path

import numpy as np
import polars as pl
from common import arguments, header, row
from harm import NEGATION, split
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.utils.class_weight import compute_sample_weight

import tellword
from tellword.concepts.identity import IDENTITY_TERMS

IDENTITY = rf"(?i)\b(?:{'|'.join(IDENTITY_TERMS)})\b"
SHORTCUTS = {"hatexplain": IDENTITY, "toxic_comments": IDENTITY, "snli": NEGATION}
FEWEST = 15  # Test rows in a group that counts.


def tfidf(parts, fields, _):
    readers = {field: TfidfVectorizer().fit(parts[0][field]) for field in fields}
    return [sparse.hstack([r.transform(p[f]) for f, r in readers.items()]).tocsr() for p in parts]


def minilm(parts, fields, path):
    if not path.exists():
        from tellword.encoders.sentences import Pretrained

        encoder = Pretrained("sentence-transformers/all-MiniLM-L6-v2")
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, np.hstack([encoder._encode(pl.concat(parts)[field]) for field in fields]))
    return np.split(normalize(np.load(path).astype(float)), [len(parts[0])])


def fitted(x, y, weights=None):
    return LogisticRegression(max_iter=300).fit(x, y, weights)


def scores(model, x, y, groups):
    right = pl.DataFrame({"group": groups, "right": model.predict(x) == y})
    each = right.group_by("group").agg(pl.mean("right"), pl.len()).filter(pl.col("len") >= FEWEST)
    return 100 * each["right"].min(), 100 * right["right"].mean()


def jtt_weights(x, y, groups):
    """Just Train Twice (Liu et al. 2021): the rows that a first model gets wrong weigh more."""
    is_wrong, held = fitted(x, y).predict(x) != y, np.arange(len(y)) % 5 == 0

    def worst(factor):
        model = fitted(x[~held], y[~held], np.where(is_wrong, factor, 1)[~held])
        return scores(model, x[held], y[held], groups[held])[0]

    return np.where(is_wrong, max((2, 4, 8), key=worst), 1.0)


def main(given):
    header("Set", "Model", "Plain", "JTT", "True groups", "Tellword", "With even classes")
    for name in given.sets.split(","):
        *parts, fields = split(given.data, name)
        y, truth = (part["label"].to_numpy() for part in parts)
        groups, tested = (
            (part["label"] + part[fields[-1]].str.contains(SHORTCUTS[name]).cast(str)).to_numpy()
            for part in parts
        )
        _, places, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        own = tellword.repair(parts[0], fields, "label").frame["tellword_weight"].to_numpy()
        for reader in (tfidf, minilm)[: 1 + given.minilm]:
            x, new = reader(parts, fields, Path(given.folder, f"{name}.npy"))
            ways = None, jtt_weights(x, y, groups), len(y) / len(sizes) / sizes[places], own
            ways += (own * compute_sample_weight("balanced", y),)
            found = [scores(fitted(x, y, weights), new, truth, tested) for weights in ways]
            cells = (f"{worst:.1f} ({overall:.1f})" for worst, overall in found)
            row(name, reader.__name__, *cells)


if __name__ == "__main__":
    main(arguments(__doc__, sets=",".join(SHORTCUTS), minilm=False, folder="worst-group"))
