"""Is a cue about what the label is about? Evidence from the meaning of its words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tellword.auditing.study import Study
from tellword.base.errors import Notice, TellwordError, listing
from tellword.concepts.space import unit_rows
from tellword.options.declaring import as_list
from tellword.tables.labelled import Labelled

_TELLING_WORDS = 300
_TELLING_Z = 2.5
_ORDINARY_WORDS = 3_000
_OPPOSITES = 3


@dataclass
class Meaning:
    """Each number is in standard deviations above what ordinary words of the data score."""

    topic: float  # Closeness to the other telling words, of all classes.
    side: float  # Closer to its own class's telling words than to the other classes'.
    opposite: float  # Closeness to the nearest telling words of other classes.
    named: float  # Closer to its own class's name and description than to the others'.
    near_names: float  # Closeness to the nearest class's name and description.

    @property
    def agreement(self) -> float:
        """The weights were chosen on development data; docs/verdicts.md says how."""
        return (
            0.22 * self.topic
            + 0.07 * self.side
            + 0.32 * self.opposite
            + 0.35 * self.named
            + 0.04 * self.near_names
        )


def descriptions_of(
    data: Labelled, describe: Mapping[str, str | Sequence[str]]
) -> dict[str, dict[int, list[str]]]:
    """For each label column, the words that the user gave for each of its classes."""
    found: dict[str, dict[int, list[str]]] = {column: {} for column in data.classes}
    for name, words in describe.items():
        codes = {column: classes.find(str(name)) for column, classes in data.classes.items()}
        if all(code is None for code in codes.values()):
            names = [name for classes in data.classes.values() for name in classes.names]
            raise TellwordError(f"--describe names {name!r}, but the classes are {listing(names)}.")
        for column, code in codes.items():
            if code is not None:
                found[column][code] = as_list(words)
    return found


def meanings_of(
    study: Study, describe: Mapping[int, Sequence[str]]
) -> tuple[list[Meaning | None], list[Notice]]:
    classes, notices = _class_vectors(study, describe)
    return _meanings(study, classes), notices


def _class_vectors(
    study: Study, describe: Mapping[int, Sequence[str]]
) -> tuple[np.ndarray, list[Notice]]:
    """From each class's name and the user's words. Zero where neither says anything."""
    space, tokeniser = study.context.space, study.corpus.tokeniser
    vectors, unknown = [], []
    for code, name in enumerate(study.task.names):
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
        spaced = re.sub(r"(?i)\b(?:label|class)_?\d+|=(?:1|true|yes)$", "", spaced)
        named, given = tokeniser.words_of([spaced, " ".join(describe.get(code, []))])
        named = [w for w in named if not w.isdigit() and (len(w) > 1 or not w.isascii())]
        if re.search(r"(?i)=(?:0|false|no)$", name):
            named = []
        unknown += [w for w, row in zip(given, space.lookup(given), strict=True) if row < 0]
        parts = (
            unit_rows(space.meanings(space.lookup(words)).sum(axis=0)) for words in (named, given)
        )
        vectors.append(unit_rows(np.sum(list(parts), axis=0)))
    message = f"The space does not know {listing(unknown)} from --describe. Try commoner words."
    return np.array(vectors), [Notice("unknown-words", message)] if unknown else []


def _meanings(study: Study, classes: np.ndarray) -> list[Meaning | None]:
    """None for a cue with no word that the space knows.

    A strong shortcut would vouch for itself, since its words become the class's telling words.
    So a cue's own words are left out, and a crowd of similar words gets one word's vote.
    """
    context, corpus, leans = study.context, study.corpus, study.leans
    space, rows = context.space, context.space_rows
    known = np.flatnonzero((rows >= 0) & (corpus.frequency > 0))
    if not len(known) or not study.associations:
        return [None] * len(study.associations)
    strongest, side = np.zeros(len(known)), np.zeros(len(known), int)
    for field in corpus.fields:
        for label in range(len(classes)):
            z = leans.z(field, label, known)
            strongest, side = np.maximum(strongest, z), np.where(z > strongest, label, side)
    top = np.argsort(-strongest, kind="stable")[:_TELLING_WORDS]
    top = top[strongest[top] > _TELLING_Z]
    ids, side, telling = known[top], side[top], space.meanings(rows[known[top]])
    crowd = (np.maximum(telling @ telling.T - 0.3, 0) / 0.7 * (side[:, None] == side)).sum(axis=1)
    votes = (np.sqrt(strongest[top]) / np.maximum(crowd, 1)).astype(np.float32)

    commonest = known[
        np.argsort(-np.sum(list(corpus.rows_with.values()), axis=0)[known], kind="stable")
    ]
    padding = np.arange(min(len(space.words), _ORDINARY_WORDS))
    ordinary = space.meanings(np.concatenate([rows[commonest], padding])[:_ORDINARY_WORDS])
    centre, covariance = ordinary.mean(axis=0), np.cov(ordinary.T, dtype=np.float32)

    def along(vector: np.ndarray, direction: np.ndarray) -> float:
        spread = np.sqrt(max(direction @ covariance @ direction, 0))
        return float((vector - centre) @ direction / spread) if spread > 1e-6 else 0.0

    def nearest(words: np.ndarray, targets: np.ndarray, count: int) -> np.ndarray:
        return np.sort(words @ targets.T, axis=1)[:, -count:].mean(axis=1)

    opposed = {
        label: telling[side != label] for label in {each.label for each in study.associations}
    }
    usual: dict[int, tuple[float, float]] = {}

    def closeness(words: np.ndarray, share: np.ndarray, key: int) -> float:
        """To the class vectors if `key` is -1, or else to telling words not of that class."""
        targets, count = (classes, 1) if key < 0 else (opposed[key], _OPPOSITES)
        if not len(targets) or (key < 0 and not targets.any()):
            return 0.0 if key < 0 else -1.0
        if key not in usual:
            scores = nearest(ordinary, targets, count)
            usual[key] = scores.mean(), max(scores.std(), 1e-6)
        return float((share @ nearest(words, targets, count) - usual[key][0]) / usual[key][1])

    def mean_of(weights: np.ndarray) -> np.ndarray:
        return weights @ telling / max(weights.sum(), 1e-9)

    contrasts = (classes - classes.mean(axis=0)).astype(np.float32)
    results: list[Meaning | None] = []
    for each, _, own in (study.evidence[finding.id] for finding in study.findings):
        shown = own[:20][rows[own[:20]] >= 0]
        if not len(shown):
            results.append(None)
            continue
        share = np.maximum(leans.z(each.field, each.label, shown), 0.1) ** 2
        share, words = share / share.sum(), space.meanings(rows[shown])
        vector, same = share @ words, side == each.label
        others = votes * (ids[:, None] != own).all(axis=1)
        results.append(
            Meaning(
                topic=along(vector, mean_of(others)),
                side=along(vector, mean_of(others * same) - mean_of(others * ~same)),
                opposite=closeness(words, share, each.label),
                named=along(vector, contrasts[each.label]),
                near_names=closeness(words, share, -1),
            )
        )
    return results
