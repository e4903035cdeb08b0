"""Before and after a repair: the probe, retrained each way and scored on untouched rows."""

from typing import TypedDict

import numpy as np
from scipy import sparse

from tellword.auditing.probes.features import mean_vector_blocks
from tellword.auditing.probes.fitting import (
    Sample,
    featurise,
    held_out_folds,
    probe_rows,
    train_probe,
)
from tellword.auditing.study import Study
from tellword.base.progress import track
from tellword.repairing.columns import masked
from tellword.repairing.shortcuts import Shortcut, presence
from tellword.stats.scores import Accuracy, accuracy_on
from tellword.text.corpus import Corpus
from tellword.text.tokens import tokenise


class Retrained(TypedDict):
    training: str
    effective_rows: float
    all: Accuracy
    agree: Accuracy
    against: Accuracy


def retrain(
    study: Study,
    test: Corpus | None,
    shortcuts: list[Shortcut],
    present: sparse.csc_array,
    weights: np.ndarray,
    keep: np.ndarray,
    seed: int,
) -> list[Retrained]:
    """`present`, `weights` and `keep` have one entry for each row that is used."""
    context, corpus, task, space = study.context, study.corpus, study.task, study.context.space
    codes, rows = space.probe_codes(context.space_rows), probe_rows(corpus, task, seed)
    original = featurise(corpus, task, codes, context, seed).only(corpus.fields)
    cues = [each.cue for each in shortcuts]
    texts = [masked(corpus.data.text(field, rows), field, cues) for field in corpus.fields]
    vocabulary, tokens = tokenise(texts, corpus.tokeniser)
    counts = {field: part.counts for field, part in zip(corpus.fields, tokens, strict=True)}
    blocks = mean_vector_blocks(counts, space.probe_codes(space.lookup(vocabulary)))
    if test:
        inside = np.ones(len(rows), bool)
        held = featurise(test, task, codes, context, seed).only(corpus.fields)
        held_cues = presence(shortcuts, test, probe_rows(test, task, seed))
    else:
        inside = ~held_out_folds(original, seed + 1)[0]
        held, held_cues = original.take(~inside), present[rows[~inside]]

    # A row agrees when its shortcuts, by their strength, point to its class.
    pulls = np.zeros((len(shortcuts), len(task.names)))
    for j, shortcut in enumerate(shortcuts):
        pulls[j, shortcut.label] = shortcut.lift
    pull = held_cues @ pulls
    has, agrees = pull.any(axis=1), pull.argmax(axis=1) == held.y
    parts = np.ones(len(has), bool), has & agrees, has & ~agrees
    effective = weights.sum() ** 2 / (weights**2).sum()
    ways = [
        ("original", original, inside, None, len(weights)),
        ("masked", Sample(blocks, original.y, original.units), inside, None, len(weights)),
        ("weights", original, inside, weights[rows][inside], effective),
        ("subset", original, inside & keep[rows], None, keep.sum()),
    ]
    entries = []
    for name, sample, used, row_weights, size in track("Retraining the probe", ways):
        right = np.zeros(0, bool)
        if len(np.unique(sample.y[used])) > 1:
            model, _ = train_probe(sample.take(used), task, seed, row_weights)
            right = model.log_probabilities(held.blocks).argmax(axis=1) == held.y
        whole, agree, against = (
            accuracy_on(np.flatnonzero(flags[: len(right)]), right, held.units) for flags in parts
        )
        entries.append(
            Retrained(
                training=name, effective_rows=float(size), all=whole, agree=agree, against=against
            )
        )
    return entries
