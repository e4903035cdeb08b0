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
from tellword.tasks.tags import PRESENT

_TELLING_WORDS = 300
_TELLING_Z, _CLEAR_Z = 2.5, 4.0
_KIN = 0.45  # The cosine from which a word is of a cue's own kind.
_ORDINARY_WORDS = 3_000


@dataclass
class Meaning:
    """Each number is in standard deviations above what ordinary words of the data score."""

    side: float  # Closer to its own class's telling words than to the other classes'.
    named: float  # Closer to its own class's name and description than to the others'.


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


def class_vectors(
    study: Study, describe: Mapping[int, Sequence[str]]
) -> tuple[np.ndarray, list[Notice]]:
    """From each class's name and the user's words. Zero where neither says anything."""
    space, tokeniser = study.context.space, study.corpus.tokeniser
    names, is_tag = study.task.names, study.task.kind == "multilabel"
    texts = [spoken(name) * (not is_tag or code == PRESENT) for code, name in enumerate(names)]
    texts += [" ".join(describe.get(code, [])) for code in range(len(names))]
    lists = tokeniser.words_of(texts)
    lists[: len(names)] = (
        [w for w in own if not w.isdigit() and (len(w) > 1 or not w.isascii())]
        for own in lists[: len(names)]
    )
    words, ends = [word for own in lists for word in own], np.cumsum(list(map(len, lists)))
    rows = space.lookup(words)
    unknown = [words[at] for at in np.flatnonzero(rows < 0) if at >= ends[len(names) - 1]]
    means = [unit_rows(own.sum(axis=0)) for own in np.split(space.meanings(rows), ends[:-1])]
    vectors = list(map(unit_rows, np.add(means[: len(names)], means[len(names) :])))
    message = f"The space does not know {listing(unknown)} from --describe. Try commoner words."
    return np.array(vectors), [Notice("unknown-words", message)] if unknown else []


def spoken(name: str) -> str:
    """The words of a class's name. One such as `toxic=no` says only what the class is not."""
    if re.search(r"(?i)=(?:0|false|no)$", name):
        return ""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.sub(r"(?i)\b(?:label|class)_?\d+|=(?:1|true|yes)$", "", spaced)


def meanings_of(
    study: Study, classes: np.ndarray, vectors: Sequence[np.ndarray]
) -> list[Meaning | None]:
    """`vectors` has the meaning of each finding. None for one with no word that the space knows.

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

    def mean_of(weights: np.ndarray) -> np.ndarray:
        return weights @ telling / max(weights.sum(), 1e-9)

    contrasts = (classes - classes.mean(axis=0)).astype(np.float32)
    results: list[Meaning | None] = []
    for finding, vector in zip(study.findings, vectors, strict=True):
        found, _, own = study.evidence[finding.id]
        if not vector.any():
            results.append(None)
            continue
        same, others = side == found.label, votes * (ids[:, None] != own).all(axis=1)
        contrast = mean_of(others * same) - mean_of(others * ~same)
        # Unless its class has a clear word of another kind, only chance or its own kin would vouch.
        is_other = same & (others > 0) & (telling @ unit_rows(vector) < _KIN)
        has_peers = (strongest[top][is_other] >= _CLEAR_Z).any()
        results.append(
            Meaning(
                along(vector, contrast) if has_peers else 0.0, along(vector, contrasts[found.label])
            )
        )
    return results
