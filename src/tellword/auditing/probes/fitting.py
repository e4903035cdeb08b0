"""How well a simple model predicts the label, from all fields and from each alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from tellword.auditing.probes.features import mean_vector_blocks
from tellword.auditing.probes.paper import train_as_paper
from tellword.base.errors import TellwordError
from tellword.base.threads import thread_map
from tellword.cues.base import Context
from tellword.stats.blocks import Block
from tellword.stats.folds import assign_folds
from tellword.stats.matrices import indicator
from tellword.stats.softmax import Softmax, choose_penalty
from tellword.text.corpus import Corpus

_FOLDS = 5
_ENOUGH_HELD_OUT = 1_500
_MOST_ROWS = 50_000
_MOST_CELLS = 1_200_000  # Rows times classes.
_WEIGHTS_SHOWN = 8


@dataclass
class Sample:
    """Features of some rows of a corpus."""

    blocks: list[Block]
    y: np.ndarray
    units: np.ndarray

    def take(self, rows: np.ndarray) -> "Sample":
        at = np.flatnonzero(rows)
        return Sample([block.take(at) for block in self.blocks], self.y[at], self.units[at])

    def only(self, fields: Sequence[str]) -> "Sample":
        return Sample([b for b in self.blocks if set(b.fields) <= set(fields)], self.y, self.units)


def probe_rows(corpus: Corpus, seed: int) -> np.ndarray:
    classes = len(corpus.data.classes.names)
    return corpus.sample(min(_MOST_ROWS, max(10_000, _MOST_CELLS // classes)), seed)


def featurise(corpus: Corpus, codes: sparse.csr_array, context: Context, seed: int) -> Sample:
    rows, data = probe_rows(corpus, seed), corpus.data
    blocks = mean_vector_blocks({f: corpus.counts(f, rows) for f in corpus.fields}, codes)
    for column, levels in context.meta.items():
        values = levels.apply(data.table[column].gather(data.rows[rows]))
        blocks.append(Block(column, (column,), indicator(values, len(levels.names) + 1).T.tocsr()))
    return Sample(blocks, data.y[rows], data.grouping.units[rows])


def held_out_folds(sample: Sample, seed: int, enough: int = _ENOUGH_HELD_OUT) -> list[np.ndarray]:
    """As many of five folds as it takes to hold out enough rows."""
    folds = assign_folds(sample.units, sample.y, _FOLDS, seed)
    masks = [folds == fold for fold in range(min(_FOLDS, -(-enough * _FOLDS // len(folds))))]
    return [mask for mask in masks if 0 < mask.sum() < len(mask)]


def train_probe(
    sample: Sample, classes: int, seed: int, row_weights: np.ndarray | None = None
) -> tuple[Softmax, dict[str, Any]]:
    """The penalty is chosen on rows held out from `sample` itself."""
    start = Softmax.untrained(sample.blocks, classes)
    penalty, warm = choose_penalty(start, sample.blocks, sample.y, held_out_folds(sample, seed))
    return warm.fit(sample.blocks, sample.y, penalty, row_weights), {"penalty": penalty}


def _train_as_paper(sample: Sample, classes: int, seed: int) -> tuple[Softmax, dict[str, Any]]:
    if not (held := held_out_folds(sample, seed)):
        raise TellwordError("--probe paper needs more groups of rows, to hold some out.")
    model, tuned = train_as_paper(sample.blocks, sample.y, classes, held[0], seed)
    return model, {"penalty": 0.0, "tuned": tuned}


RECIPES: dict[str, Callable[[Sample, int, int], tuple[Softmax, dict[str, Any]]]] = {
    "default": train_probe,
    "paper": _train_as_paper,
}


def run_probes(
    context: Context,
    test: Corpus | None,
    seed: int,
    recipe: str = "default",
    each_alone: bool = True,
) -> tuple[list[dict[str, Any]], Softmax]:
    """The probes' scores, and the model that reads all the text fields."""
    corpus, names = context.corpus, context.corpus.data.classes.names
    codes = context.space.probe_codes(context.space_rows)
    train, *tests = thread_map(
        lambda c: featurise(c, codes, context, seed), [corpus, test] if test else [corpus]
    )
    fields = corpus.fields
    views = [fields, *([f] for f in fields if len(fields) > 1 and each_alone)]
    views += [list(context.meta)] if context.meta else []

    def one(view: list[str]) -> tuple[dict[str, Any], Softmax]:
        sample = train.only(view)
        splits = [(sample, held.only(view)) for held in tests] or [
            (sample.take(~out), sample.take(out)) for out in held_out_folds(sample, seed + 1)
        ]
        fits = [RECIPES[recipe](fitted, len(names), seed) for fitted, _ in splits]
        guesses = [
            m.log_probabilities(s[1].blocks).argmax(1)
            for (m, _), s in zip(fits, splits, strict=True)
        ]
        y, units = (np.concatenate([getattr(s[1], a) for s in splits]) for a in ("y", "units"))
        summary = {
            "fields": view,
            **score(y, np.concatenate(guesses), units, corpus.data.class_sizes, names),
            "metadata": view[0] in context.meta,
            "scored_on": "test" if tests else "held-out",
            "trained_rows": len(splits[0][0].y),
            **fits[0][1],
        }
        if view is fields:
            summary |= _weights(fits[0][0], splits[0][0], context)
        return summary, fits[0][0]

    results = list(thread_map(one, views))
    return [summary for summary, _ in results], results[0][1]


def accuracy_interval(right: np.ndarray, units: np.ndarray) -> list[float]:
    """Wilson's 95% interval, on the number of independent rows that the clusters are worth."""
    rate = right.mean()
    clustered = (np.bincount(units, right - rate) ** 2).sum()
    rows = len(right) / max(1.0, clustered / max(((right - rate) ** 2).sum(), 1e-12))
    pull = 1.96**2 / rows
    half = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return [float(np.clip((rate + pull / 2 + sign * half) / (1 + pull), 0, 1)) for sign in (-1, 1)]


def score(
    y: np.ndarray, guess: np.ndarray, units: np.ndarray, sizes: np.ndarray, names: list[str]
) -> dict[str, Any]:
    right = guess == y
    support, guessed, hits = (np.bincount(v, None, len(names)) for v in (y, guess, y[right]))
    f1 = 2 * hits / np.maximum(support + guessed, 1)
    return {
        "accuracy": float(right.mean()),
        "macro_f1": float(f1[support + guessed > 0].mean()),
        "interval": accuracy_interval(right, units),
        "majority": float((y == sizes.argmax()).mean()),
        "stratified": float(sizes @ support / sizes.sum() / len(y)),
        "rows": len(y),
        "classes": {
            name: {
                "rows": int(support[c]),
                "precision": float(hits[c] / guessed[c]) if guessed[c] else None,
                "recall": float(hits[c] / support[c]) if support[c] else None,
                "f1": float(f1[c]) if support[c] else None,
            }
            for c, name in enumerate(names)
        },
    }


def _weights(model: Softmax, sample: Sample, context: Context) -> dict[str, Any]:
    """The paper's table from raw weights, and the same for weights times their feature's spread."""
    space, corpus = context.space, context.corpus
    in_data = np.zeros(len(space.words), bool)
    seen = sum(corpus.rows_with.values()) > 0
    in_data[context.space_rows[seen & (context.space_rows >= 0)]] = True
    raw = model.raw_weights()
    scaled = raw * model.scale[:, None]

    def table(weights: np.ndarray) -> dict[str, list[dict[str, Any]]]:
        return {
            name: [
                {
                    "dim": row % space.dims,
                    "block": sample.blocks[row // space.dims].name,
                    "weight": float(column[row] / column.max()),
                    "words": space.top_words(row % space.dims, 6, in_data)
                    if space.readable
                    else [],
                }
                for row in np.argsort(-column, kind="stable")[:_WEIGHTS_SHOWN].tolist()
                if column[row] > 0
            ]
            for name, column in zip(corpus.data.classes.names, weights.T, strict=True)
        }

    def shares(weights: np.ndarray) -> list[float]:
        sums = np.abs(weights).reshape(len(sample.blocks), -1).sum(axis=1)
        return list((sums / max(sums.sum(), 1e-300)).tolist())

    blocks = [
        {"name": block.name, "share": share, "scaled_share": scaled_share}
        for block, share, scaled_share in zip(
            sample.blocks, shares(raw), shares(scaled), strict=True
        )
    ]
    return {"blocks": blocks, "weights": table(raw), "scaled_weights": table(scaled)}
