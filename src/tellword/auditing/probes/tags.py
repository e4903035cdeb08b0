"""One probe for all tags. Most rows lack most tags, so it is scored by precision, not accuracy."""

from dataclasses import replace

import numpy as np
from scipy import special

from tellword.auditing.probes.fitting import (
    ClassScore,
    Probe,
    Sample,
    featurise,
    held_out_folds,
    probe_views,
    splits_of,
)
from tellword.auditing.probes.weights import weights_shown
from tellword.cues.base import Context
from tellword.stats.scores import accuracy_interval, average_precision, best_cut
from tellword.stats.softmax import Softmax, choose_penalty
from tellword.tasks.base import Task
from tellword.tasks.tags import PRESENT, tags_of
from tellword.text.corpus import Corpus


def run_tag_probes(
    context: Context, tasks: list[Task], test: Corpus | None, seed: int, label: str
) -> tuple[list[Probe], list[Softmax]]:
    """The probes' scores and, for each tag, its part of the model that reads all text fields."""
    names = [task.names[PRESENT] for task in tasks]
    train, *tests = (
        featurise(corpus, tags_of(tasks, corpus.data), len(tasks), context, seed)
        for corpus in filter(None, [context.corpus, test])
    )
    probes, models = list[Probe](), []
    for view in probe_views(context):
        sample = train.only(view)
        splits = splits_of(sample, tests[0].only(view) if tests else None, seed)
        fits = [_trained(fitted, seed) for fitted, _ in splits]
        scores, guesses = [], []
        for (model, _), (fitted, held) in zip(fits, splits, strict=True):
            cuts = list(map(best_cut, model.scores(fitted.blocks).T, fitted.y.T))
            scores.append(model.scores(held.blocks))
            guesses.append(scores[-1] >= cuts)
        truth, units = (np.concatenate([getattr(s[1], a) for s in splits]) for a in ("y", "units"))
        model, penalty = fits[0]
        probe = _scored(truth, np.vstack(scores), np.vstack(guesses), units, names, sample.y)
        probe["fields"], probe["label"], probe["penalty"] = view, label, penalty
        probe["metadata"], probe["trained_rows"] = view[0] in context.meta, len(splits[0][0].y)
        probe["scored_on"] = "test" if tests else "held-out"
        if not probes:
            probe.update(weights_shown(model, sample.blocks, names, context))
            models = [replace(model, weights=model.weights[:, [t]]) for t in range(len(tasks))]
        probes.append(probe)
    return probes, models


def tag_loss(scores: np.ndarray, tags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A logistic regression's for each tag, summed."""
    losses = np.maximum(scores, 0) - scores * tags + np.log1p(np.exp(-np.abs(scores)))
    return losses.sum(axis=1), special.expit(scores) - tags


def _trained(sample: Sample, seed: int) -> tuple[Softmax, float]:
    """Also returns the penalty, which is chosen on rows held out from `sample` itself."""
    start = Softmax.untrained(sample.blocks, 2, tag_loss)
    weights = np.zeros((len(start.weights), sample.y.shape[1]))
    weights[-1] = special.logit((sample.y.sum(axis=0) + 0.5) / (len(sample.y) + 1))
    start = replace(start, weights=weights)
    penalty, warm = choose_penalty(start, sample.blocks, sample.y, held_out_folds(sample, seed))
    return warm.fit(sample.blocks, sample.y, penalty), penalty


def _scored(
    truth: np.ndarray,
    scores: np.ndarray,
    guess: np.ndarray,
    units: np.ndarray,
    names: list[str],
    in_training: np.ndarray,
) -> Probe:
    """`accuracy` and the two plain baselines are of a row's whole set of tags."""
    support, guessed, hits = (flags.sum(axis=0) for flags in (truth, guess, truth & guess))
    f1, seen = 2 * hits / np.maximum(support + guessed, 1), support > 0
    precisions = np.array(list(map(average_precision, scores.T, truth.T)))
    right, rates = (truth == guess).all(axis=1), in_training.mean(axis=0)
    sets, sizes = np.unique(np.packbits(in_training, axis=1), axis=0, return_counts=True)
    return {  # type: ignore[typeddict-item]
        "accuracy": float(right.mean()),
        "macro_f1": float(f1[seen].mean()) if seen.any() else 0.0,
        "micro_f1": float(2 * hits.sum() / max(1, support.sum() + guessed.sum())),
        "average_precision": float(precisions[seen].mean()) if seen.any() else 0.0,
        "chance_precision": float(truth[:, seen].mean()) if seen.any() else 0.0,
        "interval": accuracy_interval(right, units),
        "majority": float((np.packbits(truth, axis=1) == sets[sizes.argmax()]).all(axis=1).mean()),
        "stratified": float(np.where(truth, rates, 1 - rates).prod(axis=1).mean()),
        "rows": len(truth),
        "classes": {
            name: ClassScore(
                rows=int(support[t]),
                precision=float(hits[t] / guessed[t]) if guessed[t] else None,
                recall=float(hits[t] / support[t]) if seen[t] else None,
                f1=float(f1[t]) if seen[t] else None,
                average_precision=float(precisions[t]) if seen[t] else None,
            )
            for t, name in enumerate(names)
        },
    }
