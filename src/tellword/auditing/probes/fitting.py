"""How well a simple model predicts the label, from all fields and from each alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NotRequired, TypedDict

import numpy as np

from tellword.auditing.counting import label_sizes
from tellword.auditing.probes.features import mean_vector_blocks
from tellword.auditing.probes.paper import train_as_paper
from tellword.auditing.probes.sentences import sentence_blocks
from tellword.auditing.probes.weights import WeightsShown, weights_shown
from tellword.base.errors import TellwordError
from tellword.base.threads import thread_map
from tellword.cues.base import Context
from tellword.stats.blocks import Block
from tellword.stats.discriminant import fit_discriminant
from tellword.stats.folds import assign_folds
from tellword.stats.matrices import indicator
from tellword.stats.scores import accuracy_interval
from tellword.stats.softmax import Softmax, choose_penalty
from tellword.tasks.base import Task
from tellword.text.corpus import Corpus

_FOLDS = 5
_ENOUGH_HELD_OUT = 1_500
_MOST_ROWS = 50_000
_ENOUGH_TO_CHOOSE = 600  # Held-out rows, by which a penalty is chosen.
# Each step of a softmax regression costs rows times classes, so past this a closed form is used.
_MANY_CLASSES, _WIDEST_CLOSED_FORM = 100, 5_000
_MOST_CELLS = 1_200_000  # Rows times classes.


class ClassScore(TypedDict):
    rows: int
    precision: float | None
    recall: float | None
    f1: float | None
    average_precision: NotRequired[float | None]


class Scores(TypedDict):
    accuracy: float
    macro_f1: float
    interval: list[float]
    majority: float
    stratified: float
    rows: int
    classes: dict[str, ClassScore]
    # Only the probes of tags have these.
    micro_f1: NotRequired[float]
    average_precision: NotRequired[float]
    chance_precision: NotRequired[float]


class Recipe(TypedDict):
    """How a probe was trained."""

    penalty: float
    tuned: NotRequired[dict[str, float]]


class Probe(Scores, Recipe, WeightsShown):
    fields: list[str]
    label: str
    metadata: bool
    scored_on: str
    trained_rows: int


@dataclass
class Sample:
    """The features of some rows, their targets, and the units that must share a fold."""

    blocks: list[Block]
    y: np.ndarray
    units: np.ndarray

    def take(self, rows: np.ndarray) -> "Sample":
        at = np.flatnonzero(rows)
        return Sample([block.take(at) for block in self.blocks], self.y[at], self.units[at])

    def only(self, fields: Sequence[str]) -> "Sample":
        return Sample([b for b in self.blocks if set(b.fields) <= set(fields)], self.y, self.units)


def featurise(
    corpus: Corpus, targets: np.ndarray, classes: int, context: Context, seed: int
) -> Sample:
    """Of all rows, or of a sample that is the smaller the more classes there are."""
    rows = corpus.sample(min(_MOST_ROWS, max(10_000, _MOST_CELLS // classes)), seed)
    data, codes = corpus.data, context.space.probe_codes(context.space_rows)
    blocks = mean_vector_blocks({f: corpus.counts(f, rows) for f in corpus.fields}, codes)
    blocks += sentence_blocks(context, corpus, rows)
    for column, levels in context.meta.items():
        values = levels.apply(data.table[column].gather(data.rows[rows]))
        blocks.append(Block(column, (column,), indicator(values, len(levels.names) + 1).T.tocsr()))
    return Sample(blocks, targets[rows], data.grouping.units[rows])


def probe_views(context: Context, each_alone: bool = True) -> list[list[str]]:
    """What each probe reads: all text fields, each of them alone, and the metadata."""
    fields = context.corpus.fields
    views = [fields, *([f] for f in fields if len(fields) > 1 and each_alone)]
    return [*views, list(context.meta)] if context.meta else views


def splits_of(train: Sample, test: Sample | None, seed: int) -> list[tuple[Sample, Sample]]:
    """The rows to fit on and those to score: the test set, or else some held-out folds."""
    if test:
        return [(train, test)]
    return [(train.take(~out), train.take(out)) for out in held_out_folds(train, seed + 1)]


def held_out_folds(sample: Sample, seed: int, enough: int = _ENOUGH_HELD_OUT) -> list[np.ndarray]:
    """As many of five folds as it takes to hold out enough rows."""
    strata = sample.y if sample.y.ndim == 1 else sample.y.argmax(axis=1)  # A row's first tag.
    folds = assign_folds(sample.units, strata, _FOLDS, seed)
    masks = [folds == fold for fold in range(min(_FOLDS, -(-enough * _FOLDS // len(folds))))]
    return [mask for mask in masks if 0 < mask.sum() < len(mask)]


def train_probe(
    sample: Sample, task: Task, seed: int, row_weights: np.ndarray | None = None
) -> tuple[Softmax, Recipe]:
    """The penalty is chosen on rows held out from `sample` itself."""
    is_narrow = sum(block.width for block in sample.blocks) <= _WIDEST_CLOSED_FORM
    if len(task.names) > _MANY_CLASSES and is_narrow and row_weights is None:
        held = next(iter(held_out_folds(sample, seed)), np.zeros(len(sample.y), bool))
        model, penalty = fit_discriminant(sample.blocks, sample.y, len(task.names), held)
        return model, {"penalty": penalty}
    start = Softmax.untrained(sample.blocks, len(task.names), task.loss)
    penalty, warm = choose_penalty(
        start, sample.blocks, sample.y, held_out_folds(sample, seed, _ENOUGH_TO_CHOOSE)
    )
    return warm.fit(sample.blocks, sample.y, penalty, row_weights), {"penalty": penalty}


def _train_as_paper(sample: Sample, task: Task, seed: int) -> tuple[Softmax, Recipe]:
    if not (held := held_out_folds(sample, seed)):
        raise TellwordError("--probe paper needs more groups of rows, to hold some out.")
    model, tuned = train_as_paper(sample.blocks, sample.y, len(task.names), held[0], seed)
    return model, {"penalty": 0.0, "tuned": tuned}


RECIPES: dict[str, Callable[[Sample, Task, int], tuple[Softmax, Recipe]]] = {
    "default": train_probe,
    "paper": _train_as_paper,
}


def run_probes(
    context: Context,
    task: Task,
    test: Corpus | None,
    seed: int,
    recipe: str = "default",
    each_alone: bool = True,
) -> tuple[list[Probe], Softmax]:
    """The probes' scores, and the model that reads all the text fields."""
    corpus, views, fit = context.corpus, probe_views(context, each_alone), RECIPES[recipe]
    train, *tests = thread_map(
        lambda c: featurise(c, task.targets(c.data), len(task.names), context, seed),
        [corpus, test] if test else [corpus],
    )
    sizes = label_sizes(corpus, task)

    def one(view: list[str]) -> tuple[Probe, Softmax]:
        sample = train.only(view)
        splits = splits_of(sample, tests[0].only(view) if tests else None, seed)
        fits = [fit(fitted, task, seed) for fitted, _ in splits]
        guesses = [
            model.log_probabilities(held.blocks).argmax(1)
            for (model, _), (_, held) in zip(fits, splits, strict=True)
        ]
        y, units = (np.concatenate([getattr(s[1], a) for s in splits]) for a in ("y", "units"))
        model, how = fits[0]
        probe: Probe = {
            "fields": view,
            **score(y, np.concatenate(guesses), units, sizes, task.names),
            "metadata": view[0] in context.meta,
            "scored_on": "test" if tests else "held-out",
            "trained_rows": len(splits[0][0].y),
            **how,
            "label": task.column,
        }
        if view is views[0]:
            probe.update(weights_shown(model, sample.blocks, task.names, context))
        return probe, model

    results = list(thread_map(one, views))
    return [probe for probe, _ in results], results[0][1]


def score(
    y: np.ndarray, guess: np.ndarray, units: np.ndarray, sizes: np.ndarray, names: list[str]
) -> Scores:
    """`sizes` are those of the classes in training, from which the plain baselines guess."""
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
