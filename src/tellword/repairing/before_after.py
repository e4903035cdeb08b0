"""Before and after a repair: the probe, retrained each way and scored on untouched rows."""

from collections.abc import Iterator
from typing import Any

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
from tellword.auditing.user_predictions import accuracy_on
from tellword.base.progress import track
from tellword.repairing.shortcuts import Shortcut, masked, presence
from tellword.text.tokens import tokenise


def compare(
    study: Study,
    shortcuts: list[Shortcut],
    cues: sparse.csc_array,
    weights: np.ndarray,
    keep: np.ndarray,
    seed: int,
) -> Iterator[dict[str, Any]]:
    """All arguments but `shortcuts` have one entry for each row that is used."""
    context, corpus = study.context, study.corpus
    space, classes = context.space, len(corpus.data.classes.names)
    codes, rows = space.probe_codes(context.space_rows), probe_rows(corpus, seed)
    original = featurise(corpus, codes, context, seed).only(corpus.fields)
    texts = [masked(corpus.data.text(f, rows), f, shortcuts, corpus) for f in corpus.fields]
    vocabulary, tokens = tokenise(texts, corpus.tokeniser)
    counts = {field: part.counts for field, part in zip(corpus.fields, tokens, strict=True)}
    blocks = mean_vector_blocks(counts, space.probe_codes(space.lookup(vocabulary)))
    if study.test:
        inside = np.ones(len(rows), bool)
        held = featurise(study.test, codes, context, seed).only(corpus.fields)
        held_cues = presence(shortcuts, study.test, probe_rows(study.test, seed))
    else:
        inside = ~held_out_folds(original, seed + 1)[0]
        held, held_cues = original.take(~inside), cues[rows[~inside]]

    # A row agrees when its shortcuts, by their strength, point to its class.
    pulls = np.zeros((len(shortcuts), classes))
    for j, shortcut in enumerate(shortcuts):
        pulls[j, shortcut.tell.label] = shortcut.tell.excess / shortcut.tell.rows
    pull = held_cues @ pulls
    has, agrees = pull.any(axis=1), pull.argmax(axis=1) == held.y
    parts = {"all": np.ones(len(has), bool), "agree": has & agrees, "against": has & ~agrees}
    variants = [
        ("original", original, inside, None, len(weights)),
        ("masked", Sample(blocks, original.y, original.units), inside, None, len(weights)),
        (
            "weights",
            original,
            inside,
            weights[rows][inside],
            weights.sum() ** 2 / (weights**2).sum(),
        ),
        ("subset", original, inside & keep[rows], None, keep.sum()),
    ]
    for name, sample, used, row_weights, size in track("Retraining the probe", variants):
        entry = {"training": name, "effective_rows": float(size)}
        right = np.zeros(0, bool)
        if len(np.unique(sample.y[used])) > 1:
            model, _ = train_probe(sample.take(used), classes, seed, row_weights)
            right = model.log_probabilities(held.blocks).argmax(axis=1) == held.y
        yield entry | {
            part: accuracy_on(np.flatnonzero(flags[: len(right)]), right, held.units)
            for part, flags in parts.items()
        }
