"""How easily a model that cannot do the task picks each item's winner."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tellword.auditing.choices import probe
from tellword.auditing.option_facts import length_terms
from tellword.auditing.study import Study
from tellword.base.threads import thread_map
from tellword.repairing.columns import EASY, SPLIT
from tellword.repairing.shortcuts import Shortcut, presence
from tellword.stats.blocks import Block
from tellword.stats.choice_tally import CHOSEN
from tellword.stats.folds import assign_folds
from tellword.stats.items import ItemRuns
from tellword.tables.choice_columns import OPTION
from tellword.text.corpus import Corpus

_ITEMS_AT_ONCE = 10_000
Features = Callable[[Corpus, np.ndarray], list[Block]]


def difficulty(
    study: Study, shortcuts: list[Shortcut], corpora: list[Corpus], seed: int
) -> list[dict[str, np.ndarray]]:
    """For the training set and any test set, two columns with an entry for each item.

    In a benchmark the model is the probe, which reads all of the options. In a preference set that
    would include fair reasons, so there it sees only the shortcuts. Each item is held out.
    """
    train, task = study.corpus, study.task
    assert train.data.items
    features: Features = partial(probe.features, study.context)
    if train.data.items.kind != "benchmark":
        features = partial(_of_shortcuts, shortcuts)
    units, rows = train.data.grouping.units, probe.probe_rows(train, seed)
    folds, blocks = assign_folds(units, 0 * units, probe.FOLDS, seed), features(train, rows)

    def without(fold: int) -> probe.OptionModel:
        inside = np.flatnonzero(folds[rows] != fold)
        return probe.OptionModel.fit(task, [b.take(inside) for b in blocks], train, rows[inside])

    models, columns = list(thread_map(without, range(probe.FOLDS))), []
    for corpus in corpora:
        items, parts = ItemRuns(corpus.data.facts["item"]), []
        for at in np.split(np.arange(len(corpus.data)), items.starts[::_ITEMS_AT_ONCE][1:]):
            own = features(corpus, at)
            each = np.array([model.scores(own) for model in models])
            parts.append(each[folds[at], np.arange(len(at))] if corpus is train else each.mean(0))
        scores, won = np.concatenate(parts), task.targets(corpus.data) == CHOSEN
        split = np.where(items.pick(scores)[won] == 1, "easy", "hard")
        columns.append({EASY: items.chances(scores.astype(float))[won], SPLIT: split})
    return columns


def _of_shortcuts(shortcuts: list[Shortcut], corpus: Corpus, rows: np.ndarray) -> list[Block]:
    has_length = any(each.cue.aspect == "length" for each in shortcuts)
    lengths = (length_terms(corpus, rows) * has_length).astype(np.float32)
    cues = presence(shortcuts, corpus, rows).tocsr().astype(np.float32)
    return [Block("length", (OPTION,), lengths), Block("cues", (OPTION,), cues)]
