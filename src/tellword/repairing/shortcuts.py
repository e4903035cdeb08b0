"""Fit the findings to be repaired to the words and patterns that carry them."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from tellword.auditing.discovery import Selection, Tell
from tellword.auditing.findings import Finding
from tellword.auditing.study import Study
from tellword.concepts.space import unit_rows
from tellword.cues.formatting import NOT_MASKABLE
from tellword.text.corpus import Corpus
from tellword.text.masking import mask, phrase_pattern


@dataclass
class Shortcut:
    finding: Finding
    tell: Tell
    word_ids: np.ndarray
    patterns: list[str]

    @property
    def is_maskable(self) -> bool:
        return bool(len(self.word_ids) or self.patterns)


def fit_shortcuts(study: Study, places: list[int]) -> list[Shortcut]:
    """A theme outgrows any one concept, so close words that lean the same way join it.

    Words that lead a finding which is expected, and is not being repaired, stay.
    """
    vocabulary, rows = study.corpus.vocabulary, study.context.space_rows
    known = np.flatnonzero((rows >= 0) & (study.corpus.frequency > 0))
    vectors = study.context.space.meanings(rows[known])
    protected = np.zeros(len(vocabulary), bool)
    for place, finding in enumerate(study.findings):
        if finding.verdict == "expected" and place not in places and study.tells[place].is_words:
            protected[study.words[place][:3]] = True

    shortcuts = []
    for place in places:
        tell, own = study.tells[place], study.words[place]
        ids, patterns = np.zeros(0, np.int32), []
        if tell.is_words:
            z = study.leanings.z(tell.field, tell.label)
            closeness = np.zeros(len(vocabulary))
            closeness[known] = vectors @ unit_rows(
                z[own] ** 2 @ study.context.space.meanings(rows[own])
            )
            related = np.zeros(len(vocabulary), bool)
            related[np.concatenate([t.word_ids for t in [tell, *tell.merged] if t.is_words])] = True
            needed = np.select(
                [closeness >= 0.6, closeness >= 0.45, related | (closeness >= 0.35)],
                [0.1, 1.5, 3],
                np.inf,
            )
            # A common word can lean clearly yet slightly, and would swamp the cue.
            lift = study.leanings.of(tell.field, tell.label)[0] / np.maximum(
                study.corpus.rows_with[tell.field], 1
            )
            # Only a concept is a theme. Any other cue takes in just its near synonyms.
            is_near = (closeness >= 0.7) | (tell.kind == "concept")
            joins = is_near & (z >= needed) & (lift >= 0.5 * tell.excess / tell.rows)
            ids = np.union1d(own, np.flatnonzero(joins & ~protected))
            ids = ids[np.argsort(-z[ids], kind="stable")]
        elif tell.kind == "phrase":
            patterns = [
                phrase_pattern(vocabulary.gather(run).to_list()) for run in (own, tell.word_ids)
            ]
        elif (pattern := tell.cues.pattern(tell.index)) and tell.key not in NOT_MASKABLE:
            patterns = [pattern]
        shortcuts.append(Shortcut(study.findings[place], tell, ids, patterns))
    return shortcuts


def presence(
    shortcuts: list[Shortcut], corpus: Corpus, rows: np.ndarray | None = None
) -> sparse.csc_array:
    """Rows by shortcuts."""
    return Selection([s.tell for s in shortcuts], [s.word_ids for s in shortcuts]).present(
        corpus, rows
    )


def masked(texts: pl.Series, field: str, shortcuts: list[Shortcut], corpus: Corpus) -> pl.Series:
    mine = [shortcut for shortcut in shortcuts if shortcut.tell.field == field]
    words = {word for s in mine for word in corpus.vocabulary.gather(s.word_ids)}
    patterns = [pattern for shortcut in mine for pattern in shortcut.patterns]
    return mask(texts, words, corpus.tokeniser, patterns).alias(f"{texts.name}_masked")
