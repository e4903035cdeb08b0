"""Before and after a repair: a model is trained each way, and scored on held-out rows."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
import polars as pl
from scipy import sparse

from tellword.asking.model import Texts
from tellword.asking.training import OwnTrainer
from tellword.auditing.study import Study
from tellword.base.parts import Parts
from tellword.base.progress import step
from tellword.base.threads import thread_map
from tellword.repairing.balanced import Balanced
from tellword.repairing.masking import Masker
from tellword.repairing.shortcuts import Shortcut, presence
from tellword.repairing.trial import Group, Retrained, Right, Scored
from tellword.stats import word_model
from tellword.stats.folds import assign_folds
from tellword.text.corpus import Corpus
from tellword.text.tokens import count_words

_MOST_ROWS, _ENOUGH_HELD_OUT, _FOLDS = 30_000, 4_000, 5
_MOST_CELLS = 600_000  # Rows times classes.

Version = list[pl.Series]  # Some rows' texts, for each field.
# Trains on some rows of a version, with weights, and names the classes of held-out rows: as they
# are given, and with a source's traces evened out.
Guess = Callable[[str, np.ndarray, np.ndarray, np.ndarray], np.ndarray]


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
    trainer: OwnTrainer | None,
    seed: int,
) -> list[Retrained]:
    step("Retraining a model")
    names = study.task.names
    train, *others = (
        _Rows(corpus, places, study.task.targets(corpus.data)[places])
        for corpus in filter(None, [study.corpus, test])
        for places in [corpus.sample(min(_MOST_ROWS, _MOST_CELLS // len(names)), seed)]
    )
    held = others[0] if others else train
    versions = {"plain": (train, None), "masked": (train, masker)}
    versions |= {"as given": (held, None), "evened": (held, masker.only_traces())}
    guess = _by_users_model(versions, trainer) if trainer else _by_word_model(versions, len(names))
    splits = list(_splits(train, held, seed))
    scored = np.concatenate([out for _, out in splits])
    ones, sampled = np.ones(len(train.y)), study.corpus.data.places[train.places]
    ((weights, keep, effective),) = balanced.map(
        lambda own: (own.weights[sampled], own.keep[sampled], own.effective_rows())
    ).values()
    ways = {
        "original": ("plain", ones),
        "masked": ("masked" if masker.edits_text else "plain", ones),
        "weights": ("plain", weights),
        "subset": ("plain", keep * 1.0),
    }

    def right_with(name: str) -> Right | None:
        version, own = ways[name]
        if len(np.unique(train.y[own > 0])) < 2:
            return None
        parts = [guess(version, at[own[at] > 0], own, out) for at, out in splits]
        return Right(*(np.hstack(parts) == held.y[scored]))

    changed = [
        n for n, (v, own) in ways.items() if n == "original" or v != "plain" or (own != 1).any()
    ]
    each: Callable[..., Iterator[Right | None]] = map if trainer else thread_map
    right = dict(zip(changed, each(right_with, changed), strict=True))
    before = right["original"] or Right(scored < 0, scored < 0)
    present, y = presence(shortcuts, held.corpus, held.places)[scored], held.y[scored]
    strongest = _strongest(shortcuts, train)
    rows = Scored(
        held.units[scored],
        _votes(shortcuts, present, y, len(names)),
        _votes([shortcuts[at] for at in strongest], present[:, strongest], y, len(names)),
        groups=list(_groups(shortcuts, present, y, names)),
    )
    return [
        rows.entry(name, effective.get(name, study.corpus.size), before, right.get(name, before))
        for name in ways
    ]


Versions = Mapping[str, tuple[_Rows, Masker | None]]


def _texts(versions: Versions) -> dict[str, Version]:
    """Versions that no edit tells apart are one object."""
    made: dict[tuple[int, int], Version] = {}
    texts = {}
    for name, (rows, masker) in versions.items():
        masker, data = masker if masker and masker.edits_text else None, rows.corpus.data
        if (key := (id(rows), id(masker))) not in made:
            own = {field: data.text(field, rows.places) for field in rows.corpus.fields}
            made[key] = [
                masker(t, f, data.rows[rows.places]) if masker else t for f, t in own.items()
            ]
        texts[name] = made[key]
    return texts


def _by_word_model(versions: Versions, classes: int) -> Guess:
    texts, train = _texts(versions), versions["plain"][0]
    distinct = {id(own): own for own in texts.values()}
    columns = [column for own in distinct.values() for column in own]
    _, every = count_words(pl.concat([c.alias("") for c in columns]), train.corpus.tokeniser)
    edges = pairwise(accumulate(map(len, columns), initial=0))
    counts = {key: [every[slice(*next(edges))] for _ in own] for key, own in distinct.items()}

    def guess(version: str, inside: np.ndarray, weights: np.ndarray, out: np.ndarray) -> np.ndarray:
        def of(name: str, rows: np.ndarray) -> list[sparse.csr_array]:
            return [part[rows] for part in counts[id(texts[name])]]

        model = word_model.fit(of(version, inside), train.y[inside], weights[inside], classes)
        return np.array([model(of(name, out)) for name in ("as given", "evened")])

    return guess


def _by_users_model(versions: Versions, trainer: OwnTrainer) -> Guess:
    texts, y = _texts(versions), versions["plain"][0].y

    def of(name: str, rows: np.ndarray) -> list[Texts]:
        return list(zip(*(column.gather(rows) for column in texts[name]), strict=True))

    def guess(version: str, inside: np.ndarray, weights: np.ndarray, out: np.ndarray) -> np.ndarray:
        model = trainer.trained(of(version, inside), y[inside, None], weights[inside], inside)
        return np.array([model.scores(of(n, out)).argmax(axis=1) for n in ("as given", "evened")])

    return guess


def _splits(train: _Rows, held: _Rows, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows to train on and those to score: the test set, or enough of five folds."""
    if held is not train:
        yield np.arange(len(train.y)), np.arange(len(held.y))
        return
    folds = assign_folds(train.units, train.y, _FOLDS, seed + 1)
    for fold in np.unique(folds)[: -(-_ENOUGH_HELD_OUT * _FOLDS // len(folds))]:
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def _strongest(shortcuts: list[Shortcut], rows: _Rows) -> list[int]:
    """The places of those of the story whose best cue says most about the label."""
    sizes = presence(shortcuts, rows.corpus, rows.places).sum(axis=0)
    strengths = sizes * np.array([each.lift for each in shortcuts]) ** 2
    return [at for at, s in enumerate(shortcuts) if s.story == shortcuts[strengths.argmax()].story]


def _votes(
    shortcuts: list[Shortcut], present: sparse.csc_array, y: np.ndarray, classes: int
) -> np.ndarray:
    """1 where the shortcuts, by strength, point to the row's class, and -1 where to another."""
    pulls = np.zeros((len(shortcuts), classes))
    for place, shortcut in enumerate(shortcuts):
        pulls[place, shortcut.label] = shortcut.lift
    pull = present @ pulls
    return np.asarray(pull.any(axis=1) * np.where(pull.argmax(axis=1) == y, 1, -1))


def _groups(
    shortcuts: list[Shortcut], present: sparse.csc_array, y: np.ndarray, names: list[str]
) -> Iterator[Group]:
    for story in dict.fromkeys(each.story for each in shortcuts):
        having = (
            present[:, [at for at, s in enumerate(shortcuts) if s.story == story]].sum(axis=1) > 0
        )
        for label, name in enumerate(names):
            for has in (True, False):
                yield Group(story, name, has, np.flatnonzero((y == label) & (having == has)))
