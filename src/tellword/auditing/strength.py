"""Measure cues from anywhere on the rows of a study, for the test in `stats.change`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tellword.auditing.counting import count_cues
from tellword.auditing.study import Study
from tellword.cues.base import Cue
from tellword.cues.selection import Selection
from tellword.stats.change import Rows, Strengths, clustered_variances
from tellword.stats.folds import codes
from tellword.text.corpus import Corpus

_MOST_ROWS = 200_000
Keys = tuple[np.ndarray, np.ndarray]  # For each row: of its text, and of its group.


class ClassCue(NamedTuple):
    """A cue, with the name of the label that it is thought to favour."""

    cue: Cue
    label: str


@dataclass
class Measured:
    strengths: Strengths
    labels: np.ndarray  # Of each cue.
    present: sparse.csc_array  # The rows that were measured, by cues.
    in_class: dict[int, np.ndarray]  # For each label, whether each of those rows agrees with it.
    texts: np.ndarray  # A key for each row, which is the same for the same text in any data set.
    groups: np.ndarray  # The like for its group.

    def by_label(self, clusters: np.ndarray) -> Iterator[tuple[np.ndarray, Rows]]:
        """The places of each label's cues, and their rows. Labels come in the order of the cues."""
        for label in dict.fromkeys(self.labels.tolist()):
            places = np.flatnonzero(self.labels == label)
            yield places, Rows(self.present[:, places].tocsr(), self.in_class[label], clusters)


def label_places(study: Study) -> dict[str, int]:
    """By the name in lower case, since a class keeps its findings' ids however it is spelled."""
    return {name.strip().casefold(): place for place, name in enumerate(study.task.names)}


def can_measure(probe: ClassCue, study: Study) -> bool:
    columns = {*study.corpus.fields, *study.corpus.meta}
    return probe.label.strip().casefold() in label_places(study) and {*probe.cue.fields} <= columns


def renamed(cue: Cue, names: dict[str, str]) -> Cue:
    return replace(cue, fields=tuple(names.get(field, field) for field in cue.fields))


def measure(
    probes: Sequence[ClassCue], study: Study, alike: Sequence[Study] = (), keys: Keys | None = None
) -> Measured:
    """Length is held fixed just where `study` does so, and the studies that are to be `alike`.

    `keys` take the place of the rows' own.
    """
    corpus, task, places = study.corpus, study.task, label_places(study)
    labels = np.array([places[probe.label.strip().casefold()] for probe in probes])
    selection = Selection.of([probe.cue for probe in probes], corpus.vocabulary)
    free = {
        a.cues.fields for s in (study, *alike) for a in s.associations if not a.cues.given_length
    }
    for cues, _ in selection.parts:
        cues.given_length = cues.fields not in free
    texts, groups = keys or keys_of(corpus)
    # Groups are sampled by their keys, so that a row that two sets hold is taken from both.
    rows = np.flatnonzero(groups % np.uint64(1000) < 1000 * _MOST_ROWS / len(groups))
    if 0 < len(rows) < len(groups):
        corpus, texts, groups = corpus.subset(rows), texts[rows], groups[rows]
    size, targets = len(corpus.data), task.targets(corpus.data)
    (counted,) = count_cues("Measuring cues", [cues for cues, _ in selection.parts], corpus, [task])
    having, hits, excess, base_rate = np.zeros((4, len(probes)))
    for (_, own), (_, total) in zip(selection.parts, counted, strict=True):
        at = np.array(own)
        having[at], base_rate[at] = total.rows, total.base_rates[labels[at]]
        for label in np.unique(labels[at]).tolist():
            chosen = labels[at] == label
            hits[at[chosen]] = total.hits(label)[chosen]
            excess[at[chosen]] = total.excess(label)[chosen]
    strengths = Strengths(
        np.full(len(probes), size),
        base_rate,
        having / size,
        hits / np.maximum(having, 1),
        excess / np.maximum(size * base_rate * (1 - base_rate), 1e-12),
    )
    return Measured(
        strengths,
        labels,
        selection.present(corpus),
        {label: task.agrees(targets, label) for label in np.unique(labels).tolist()},
        texts,
        groups,
    )


def keys_of(corpus: Corpus) -> Keys:
    """Of each row's text and of its group, which takes the least key among its texts."""
    texts, clusters = corpus.data.joint_keys, corpus.data.grouping.clusters
    least = np.full(clusters.max() + 1, np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(least, clusters, texts)
    return texts, least[clusters]


def design_effects(*sides: Measured) -> np.ndarray:
    """How far groups, and rows that two sides share, change the variances of independent rows."""
    independent = sum(side.strengths.variances(side.strengths.shares) for side in sides)
    variances = np.zeros_like(independent)
    by_text, by_group = [side.texts for side in sides], [side.groups for side in sides]
    # An estimate from few groups can be far too small, so it may only add to that from texts.
    for keys in [by_text] if all(map(np.array_equal, by_text, by_group)) else [by_text, by_group]:
        clusters = np.split(codes(np.concatenate(keys)), [len(keys[0])])
        for pairs in zip(*map(Measured.by_label, sides, clusters), strict=True):
            places, own = pairs[0][0], clustered_variances([rows for _, rows in pairs])
            variances[:, places] = np.maximum(variances[:, places], own)
    return np.divide(variances, independent, np.ones_like(variances), where=independent > 0)
