"""Before and after a repair: a TF-IDF model, trained each way and scored on held-out rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypedDict

import numpy as np
from scipy import sparse

from tellword.auditing.study import Study
from tellword.base.parts import Parts
from tellword.base.progress import step
from tellword.base.threads import thread_map
from tellword.repairing.balanced import Balanced
from tellword.repairing.masking import Masker
from tellword.repairing.shortcuts import Shortcut, presence
from tellword.stats import word_model
from tellword.stats.folds import assign_folds
from tellword.stats.scores import Accuracy, Change, accuracy_on, change_on, mean_change
from tellword.text.corpus import Corpus
from tellword.text.tokens import tokenise

_MOST_ROWS, _ENOUGH_HELD_OUT, _FOLDS = 30_000, 8_000, 5
_MOST_CELLS = 600_000  # Rows times classes.


class Changes(TypedDict):
    """In accuracy, against training on the original."""

    overall: Change
    agree: Change
    against: Change
    even_odds: Change  # On the strongest story's rows, were it as often wrong as right.


class Retrained(TypedDict):
    training: str
    effective_rows: float
    all: Accuracy
    agree: Accuracy
    against: Accuracy
    changes: Changes


@dataclass
class _Rows:
    corpus: Corpus
    places: np.ndarray
    y: np.ndarray

    @property
    def units(self) -> np.ndarray:
        return self.corpus.data.grouping.units[self.places]


def retrain(
    study: Study,
    test: Corpus | None,
    shortcuts: list[Shortcut],
    masker: Masker,
    balanced: Parts[Balanced],
    seed: int,
) -> list[Retrained]:
    step("Retraining a model")
    classes = len(study.task.names)
    train, *others = (
        _Rows(corpus, places, study.task.targets(corpus.data)[places])
        for corpus in filter(None, [study.corpus, test])
        for places in [corpus.sample(min(_MOST_ROWS, _MOST_CELLS // classes), seed)]
    )
    held = others[0] if others else train
    # Accuracy that a source's traces give is not real, so its loss is no cost of the repair.
    plain, masked, as_given, evened = _counts(
        [(train, None), (train, masker), (held, None), (held, masker.only_traces())]
    )
    splits = list(_splits(train, held, seed))
    scored = np.concatenate([out for _, out in splits])
    ones, sampled = np.ones(len(train.y)), study.corpus.data.places[train.places]
    ((weights, keep, effective),) = balanced.map(
        lambda own: (own.weights[sampled], own.keep[sampled], own.effective_rows())
    ).values()
    ways = {
        "original": (plain, ones, study.corpus.size),
        "masked": (masked, ones, study.corpus.size),
        "weights": (plain, weights, effective["weights"]),
        "subset": (plain, keep * 1.0, effective["subset"]),
    }

    def guesses(name: str, split: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        (counts, own, _), (inside, out) = ways[name], split
        inside = inside[own[inside] > 0]
        model = word_model.fit(
            [part[inside] for part in counts], train.y[inside], own[inside], classes
        )
        return np.array([model([part[out] for part in rows]) for rows in (as_given, evened)])

    right: dict[str, np.ndarray] = {}
    for name, (counts, own, _) in ways.items():
        is_original = right and counts is plain and (own == 1).all()
        right[name] = (
            right["original"]
            if is_original
            else np.hstack(list(thread_map(partial(guesses, name), splits))) == held.y[scored]
        )
    has, agrees = (flags[scored] for flags in _agreement(shortcuts, held, classes))
    whole, agree, against = map(np.flatnonzero, (has | True, has & agrees, has & ~agrees))
    led, led_right = (
        flags[scored] for flags in _agreement(_strongest(shortcuts, train), held, classes)
    )
    sides = np.flatnonzero(led & led_right), np.flatnonzero(led & ~led_right)
    units, before = held.units[scored], right["original"]
    # A subset with fewer than two classes trains nothing, and so has no scores.
    parts = {
        name: (whole, agree, against) if len(np.unique(train.y[own > 0])) > 1 else (whole[:0],) * 3
        for name, (_, own, _) in ways.items()
    }
    return [
        Retrained(
            training=name,
            effective_rows=float(ways[name][2]),
            all=accuracy_on(whole, after[0], units),
            agree=accuracy_on(agree, after[0], units),
            against=accuracy_on(against, after[0], units),
            changes=Changes(
                overall=change_on(whole, before[1], after[1], units),
                agree=change_on(agree, before[0], after[0], units),
                against=change_on(against, before[0], after[0], units),
                even_odds=mean_change(
                    [change_on(own, before[0], after[0], units) for own in sides]
                ),
            ),
        )
        for name, after in right.items()
        for whole, agree, against in [parts[name]]
    ]


def _counts(versions: list[tuple[_Rows, Masker | None]]) -> list[list[sparse.csr_array]]:
    """For each version of some rows, each field's word counts, all in one vocabulary."""
    keys = [
        (id(rows), (masker and masker.edits_text and id(masker)) or 0) for rows, masker in versions
    ]
    distinct, corpus, texts = dict(zip(keys, versions, strict=True)), versions[0][0].corpus, []
    for rows, masker in distinct.values():
        for field in corpus.fields:
            own = rows.corpus.data.text(field, rows.places)
            texts.append(masker(own, field, rows.corpus.data.rows[rows.places]) if masker else own)
    supply = iter(tokenise(texts, corpus.tokeniser)[1])
    counts = {key: [next(supply).counts for _ in corpus.fields] for key in distinct}
    return [counts[key] for key in keys]


def _splits(train: _Rows, held: _Rows, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows to train on and those to score: the test set, or enough of five folds."""
    if held is not train:
        yield np.arange(len(train.y)), np.arange(len(held.y))
        return
    folds = assign_folds(train.units, train.y, _FOLDS, seed + 1)
    for fold in np.unique(folds)[: -(-_ENOUGH_HELD_OUT * _FOLDS // len(folds))]:
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def _strongest(shortcuts: list[Shortcut], rows: _Rows) -> list[Shortcut]:
    """Those of the story whose best cue says most about the label."""
    sizes = presence(shortcuts, rows.corpus, rows.places).sum(axis=0)
    strengths = sizes * np.array([each.lift for each in shortcuts]) ** 2
    return [each for each in shortcuts if each.story == shortcuts[strengths.argmax()].story]


def _agreement(
    shortcuts: list[Shortcut], rows: _Rows, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Which rows have a shortcut, and in which the shortcuts, by strength, point to the class."""
    pulls = np.zeros((len(shortcuts), classes))
    for place, shortcut in enumerate(shortcuts):
        pulls[place, shortcut.label] = shortcut.lift
    pull = presence(shortcuts, rows.corpus, rows.places) @ pulls
    return pull.any(axis=1), pull.argmax(axis=1) == rows.y
