"""Before and after a repair: the probe, trained each way and scored on held-out items."""

from functools import partial

import numpy as np

from tellword.asking.model import texts_of
from tellword.asking.training import OwnTrainer
from tellword.auditing.choices import probe
from tellword.auditing.study import Study
from tellword.base.progress import step
from tellword.base.threads import thread_map
from tellword.repairing.choices.balancing import leads_of
from tellword.repairing.shortcuts import Shortcut, presence
from tellword.repairing.trial import Retrained, Right, Scored
from tellword.stats.choice_tally import CHOSEN
from tellword.stats.folds import assign_folds
from tellword.stats.items import ItemRuns
from tellword.text.corpus import Corpus


def retrain(
    study: Study,
    test: Corpus | None,
    shortcuts: list[Shortcut],
    weights: np.ndarray,
    keep: np.ndarray,
    trainer: OwnTrainer | None,
    seed: int,
) -> list[Retrained]:
    """`weights` and `keep` have one entry for each item. The strongest shortcut comes first."""
    step("Retraining a model")
    train, held, task = study.corpus, test or study.corpus, study.task
    rows, scored = (probe.probe_rows(corpus, seed) for corpus in (train, held))
    blocks = probe.features(study.context, train, rows)
    new = probe.features(study.context, test, scored) if test else blocks
    folds = assign_folds(train.data.grouping.units[rows], 0 * rows, probe.FOLDS, seed)
    splits = [(folds != fold, folds == fold) for fold in np.unique(folds)]
    splits = [(rows >= 0, scored >= 0)] if test else splits
    items, won = (
        ItemRuns(held.data.facts["item"][scored]),
        task.targets(held.data)[scored] == CHOSEN,
    )
    item_of = ItemRuns(train.data.facts["item"]).owners[rows]

    def scores_of(own: np.ndarray, split: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        inside, scores = np.flatnonzero(split[0] & (own > 0)), np.zeros(len(scored))
        if len(inside) and trainer:
            at, out = rows[inside], np.flatnonzero(split[1])
            y = task.targets(train.data)[at, None]
            model = trainer.trained(texts_of(train.data, at), y, own[inside], item_of[inside])
            scores[out] = model.scores(texts_of(held.data, scored[out]))[:, 0]
        elif len(inside):
            taken = [block.take(inside) for block in blocks]
            scores = probe.OptionModel.fit(task, taken, train, rows[inside], own[inside]).scores(
                new
            )
        return np.asarray(scores * split[1])

    ways = {"original": np.ones(len(keep)), "weights": weights, "subset": keep * 1.0}
    right: dict[str, np.ndarray] = {}
    for name, own in ways.items():
        if right and (own == 1).all():
            right[name] = right["original"]
        else:
            in_split = partial(scores_of, own[item_of])
            parts = list(map(in_split, splits) if trainer else thread_map(in_split, splits))
            right[name] = items.pick(np.sum(parts, axis=0))[won]

    # Above zero where a shortcut points at the winner.
    leads = leads_of(presence(shortcuts, held, scored), items, won)
    lifts = np.array([each.lift * (1 if each.label == CHOSEN else -1) for each in shortcuts])
    votes, of_first = leads @ lifts, leads[:, :1] @ lifts[:1]
    # How often the strongest would point at the winner by chance, which is its lead when it fails.
    misses = np.abs(leads[:, :1].sum(axis=1))
    hits = np.where(of_first > 0, 1 - misses, misses)[of_first != 0]
    chance = float(hits.mean()) if len(hits) else 0.5
    rows_scored = Scored(held.data.grouping.units[scored][items.starts], votes, of_first, chance)
    before = Right(right["original"], right["original"])
    return [
        rows_scored.entry(name, own.sum() ** 2 / max(own @ own, 1), before, Right(after, after))
        for name, own in ways.items()
        for after in [right[name]]
    ]
