"""Fit the findings that are to be repaired to the words that carry them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from tellword.auditing.findings import Finding
from tellword.auditing.study import Study
from tellword.concepts.space import unit_rows
from tellword.cues.base import Cue
from tellword.cues.selection import Selection
from tellword.text.corpus import Corpus


@dataclass(frozen=True)
class Shortcut:
    finding: Finding
    cue: Cue  # The finding's cue, with the words that the repair takes out.
    label: int
    lift: float  # How much the cue raises the share of its label.


def fit_shortcuts(study: Study, chosen: list[Finding]) -> list[Shortcut]:
    """A theme outgrows any one concept, so close words that lean the same way join it.

    Words that lead a finding which is expected, and is not being repaired, stay.
    """
    corpus, space, rows = study.corpus, study.context.space, study.context.space_rows
    known = np.flatnonzero((rows >= 0) & (corpus.frequency > 0))
    vectors, ids = space.meanings(rows[known]), {finding.id for finding in chosen}
    protected = np.zeros(len(rows), bool)
    for finding in study.findings:
        found, _, own = study.evidence[finding.id]
        if finding.verdict == "expected" and finding.id not in ids and found.is_words:
            protected[own[:3]] = True

    shortcuts = []
    for finding in chosen:
        found, cue, own = study.evidence[finding.id]
        lift = float(found.excess / found.rows)
        if found.is_words:
            z = study.leans.z(found.field, found.label)
            closeness, related = np.zeros(len(rows)), np.zeros(len(rows), bool)
            closeness[known] = vectors @ unit_rows(z[own] ** 2 @ space.meanings(rows[own]))
            related[np.concatenate([e.word_ids for e in [found, *found.merged] if e.is_words])] = (
                True
            )
            needed = np.select(
                [closeness >= 0.6, closeness >= 0.45, related | (closeness >= 0.35)],
                [0.1, 1.5, 3],
                np.inf,
            )
            # A common word can lean clearly yet slightly, and would swamp the cue.
            excess = study.leans.of(found.field, found.label)[0]
            is_strong = excess / np.maximum(corpus.rows_with[found.field], 1) >= 0.5 * lift
            # A cue that is no theme takes in only its near synonyms.
            is_near = (closeness >= 0.7) | cue.traits.is_theme
            words = np.union1d(
                own, np.flatnonzero(is_near & (z >= needed) & is_strong & ~protected)
            )
            words = words[np.argsort(-z[words], kind="stable")]
            cue = replace(cue, words=tuple(corpus.vocabulary.gather(words)))
        shortcuts.append(Shortcut(finding, cue, found.label, lift))
    return shortcuts


def presence(
    shortcuts: list[Shortcut], corpus: Corpus, rows: np.ndarray | None = None
) -> sparse.csc_array:
    """Rows by shortcuts."""
    return Selection.of([each.cue for each in shortcuts], corpus.vocabulary).present(corpus, rows)
