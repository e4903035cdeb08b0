"""What a test-taker scores without the question."""

from typing import NamedTuple, TypedDict

import numpy as np

from tellword.auditing.choices import probe
from tellword.auditing.probes.fitting import Probe, score
from tellword.cues.base import Context
from tellword.stats.choice_tally import CHOSEN, REJECTED
from tellword.stats.items import ItemRuns
from tellword.stats.scores import accuracy_interval
from tellword.tables.distributed.outline import without_texts
from tellword.tables.labelled import Labelled
from tellword.tasks.base import Task
from tellword.text.corpus import Corpus


class Baselines(TypedDict):
    chance: float
    longest: float
    shortest: float
    position: float
    choices_only: float


class Taken(NamedTuple):
    baselines: Baselines
    intervals: dict[str, list[float]]
    best_position: int | None  # From 1. None where the options have no order.
    probe: Probe
    model: probe.OptionModel


def take_the_test(context: Context, task: Task, test: Corpus | None, seed: int) -> Taken:
    """On the test set if there is one, and else on all items, of which the probe holds some out."""
    corpus, scored = context.corpus, test or context.corpus
    fitted = rows = probe.probe_rows(corpus, seed)
    blocks = probe.features(context, corpus, rows)
    if test:
        model = probe.OptionModel.fit(task, blocks, corpus, rows)
        rows = probe.probe_rows(test, seed)
        scores = model.scores(probe.features(context, test, rows))
    else:
        scores, model = probe.held_out_scores(task, blocks, corpus, rows, seed)
    numbers = [
        without_texts(own.parts.map(lambda part: part.data)) for own in (corpus, test) if own
    ]
    (place,) = numbers[0].map(lambda data: best_place(data, task)).values()

    def by_rules(data: Labelled) -> dict[str, tuple[float, list[float]]]:
        return {
            name: accuracy_of(own, data, task) for name, own in plain_rules(data, place).items()
        }

    results = numbers[-1].total(by_rules) | {
        "choices_only": accuracy_of(scores, scored.data.subset(rows), task)
    }
    accuracies = Baselines(**{name: own[0] for name, own in results.items()})  # type: ignore[typeddict-item]

    items, y = ItemRuns(scored.data.facts["item"][rows]), task.targets(scored.data)[rows]
    guess = np.where(items.pick(scores) > 0.5, CHOSEN, REJECTED)
    chance = float((1 / items.sizes).mean())
    entry: Probe = {
        "fields": corpus.fields,
        **score(y, guess, scored.data.grouping.units[rows], np.bincount(y), task.names),
        "metadata": False,
        "scored_on": "test" if test else "held-out",
        "trained_rows": len(ItemRuns(corpus.data.facts["item"][fitted]))
        * (probe.FOLDS - (not test))
        // probe.FOLDS,
        "penalty": probe.PENALTY,
        "label": task.column,
    }
    entry["accuracy"], entry["interval"] = results["choices_only"]
    entry["majority"], entry["stratified"], entry["rows"] = chance, chance, len(items)
    intervals = {name: own[1] for name, own in results.items()}
    return Taken(accuracies, intervals, None if place is None else place + 1, entry, model)


def best_place(data: Labelled, task: Task) -> int | None:
    """Where the chosen option stands most often."""
    if not (data.items and data.items.has_order):
        return None
    return int(np.bincount(data.facts["place"][task.targets(data) == CHOSEN]).argmax())


def plain_rules(data: Labelled, place: int | None) -> dict[str, np.ndarray]:
    """Each rule's score for each option. With no `place`, position is a mere guess."""
    characters = data.facts["characters"] * 1.0
    return {
        "chance": 0 * characters,
        "longest": characters,
        "shortest": -characters,
        "position": (data.facts["place"] == place) * 1.0,
    }


def accuracy_of(scores: np.ndarray, data: Labelled, task: Task) -> tuple[float, list[float]]:
    """Of taking the best option, with a tie counted as a guess. Also the 95% interval."""
    items = ItemRuns(data.facts["item"])
    right = items.pick(scores)[task.targets(data) == CHOSEN]
    return float(right.mean()), accuracy_interval(right, data.grouping.units[items.starts])
