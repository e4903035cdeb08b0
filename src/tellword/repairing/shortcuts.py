"""Fit the findings that are to be repaired to the words that carry them, and choose each remedy."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import sparse

from tellword.auditing.counting import label_sizes
from tellword.auditing.findings import WORDS_SHOWN, Finding
from tellword.auditing.judging.topics import is_about_abuse
from tellword.auditing.study import Study
from tellword.base.errors import TellwordError
from tellword.concepts.families import families_of
from tellword.concepts.space import unit_rows
from tellword.cues.base import Cue
from tellword.cues.negation import negations_in
from tellword.cues.selection import Selection
from tellword.cues.word import Word
from tellword.editing.stand_ins import PROPER
from tellword.tasks.base import Task
from tellword.text.corpus import Corpus
from tellword.text.tokens import positions

Remedy = Literal["delete", "swap", "even out", "reweight", "shuffle"]
_WHY: dict[Remedy, str] = {
    "delete": "Its words are no part of what the label is about",
    "swap": "Another word of the same family keeps the sentence whole",
    "even out": "Every class gets the same treatment, so that no new tell is left",
    "reweight": "No edit of the text removes it",
}


@dataclass(frozen=True)
class Shortcut:
    id: str
    story: str
    title: str
    family: str
    cue: Cue  # With the words that carry it.
    label: int
    lift: float  # How much the cue raises the share of its label.
    remedy: Remedy
    why: str
    words: tuple[str, ...] = ()  # Those that are deleted or swapped.
    trace: str | None = None

    @property
    def field(self) -> str:
        return self.cue.fields[-1]


def fit_shortcuts(study: Study, chosen: list[Finding], named: Collection[str]) -> list[Shortcut]:
    """`named` are the ids that the user gave. A finding that is named by itself is taken out,
    whatever its story. Negation never is."""
    fitter, shortcuts = _Fitter(study, chosen), []
    for finding in chosen:
        found, cue, _ = study.evidence[finding.id]
        cause = study.causes[finding.id]
        is_named = not (finding.names - {finding.story}).isdisjoint(named)
        is_ruled = is_named or finding.suspicion == 1
        family = cause.family if cause.reason or cause.family != "one-field" else "topic"
        trace = cause.key if family == "source" and not (is_named and found.is_words) else None
        keeps_meaning = family == "one-field" and not is_ruled
        if found.is_words and not (trace or keeps_meaning or cue.traits.is_negation):
            cue = replace(cue, words=fitter.carriers(finding))
        words = fitter.editable(cue, finding.words[0], family, is_ruled) if found.is_words else ()
        remedy: Remedy = "reweight"
        why = None
        if trace:
            remedy, words = "reweight" if cue.key == "cut-short" else "even out", ()
        elif cue.traits.is_negation or (fitter.negates(cue) and not words):
            words, why = (), "Without its negation, a text would say the opposite"
        elif keeps_meaning:
            words, why = (), "These words are what the text says, and the label needs them"
        elif words:
            remedy = "swap" if family in (*PROPER, "identity") else "delete"
        elif found.is_words:
            why = "Its words may be what the label is about"
        elif "delete" in cue.edits:
            remedy = "delete"
        shortcuts.append(
            Shortcut(
                id=finding.id,
                story=str(finding.story),
                title=finding.title,
                family=family,
                cue=cue,
                label=found.label,
                lift=float(found.excess / found.rows),
                remedy=remedy,
                why=why or _WHY[remedy],
                words=words,
                trace=trace,
            )
        )
    return shortcuts


def deleted_instead(shortcut: Shortcut) -> Shortcut:
    why = "Here a name is a trace of the source, and any other in its place would be one too"
    return (
        replace(shortcut, remedy="delete", why=why)
        if shortcut.family in PROPER and shortcut.words
        else shortcut
    )


def of_words(study: Study, entries: list[str]) -> list[Shortcut]:
    """The user's own words, which are deleted from every text column just as they are given."""
    corpus, shortcuts = study.corpus, []
    cut = dict(zip(entries, corpus.tokeniser.words_of(entries), strict=True))
    if wrong := [entry for entry, words in cut.items() if len(words) != 1]:
        raise TellwordError(
            f"--words takes single words, but {wrong[0]!r} is read as {cut[wrong[0]]}. "
            "For a phrase or a sign, give its finding's id with --finding."
        )
    words = tuple(dict.fromkeys(own[0] for own in cut.values()))
    for field in corpus.fields if words else []:
        cue = replace(Word.of_words(words, field), tokeniser=corpus.tokeniser.name)
        having = _rows_by_class(Selection.of([cue], corpus.vocabulary), corpus, study.task)
        if having.any():
            lifts = having / having.sum() - label_sizes(corpus, study.task) / corpus.size
            name, title, label = f"words@{field}", ", ".join(words), int(lifts.argmax())
            why, lift = "You named these words", float(lifts[label])
            shortcuts.append(
                Shortcut(name, "words", title, "words", cue, label, lift, "delete", why, words)
            )
    return shortcuts


def _rows_by_class(cue: Selection, corpus: Corpus, task: Task) -> np.ndarray:
    def in_part(part: Corpus) -> np.ndarray:
        return np.bincount(
            task.targets(part.data)[cue.present(part).indices], None, len(task.names)
        )

    return corpus.parts.total(in_part)


class _Fitter:
    def __init__(self, study: Study, chosen: list[Finding]) -> None:
        self._study, corpus, rows = study, study.corpus, study.context.space_rows
        self._known = np.flatnonzero((rows >= 0) & (corpus.frequency > 0))
        self._vectors = study.context.space.meanings(rows[self._known])
        self._negations = set(negations_in(study.context.lang))
        self._is_abuse = is_about_abuse(study)
        ids, self._is_expected = {finding.id for finding in chosen}, np.zeros(len(rows), bool)
        for finding in study.findings:
            found, _, own = study.evidence[finding.id]
            if finding.verdict == "expected" and finding.id not in ids and found.is_words:
                self._is_expected[own[:WORDS_SHOWN]] = True

    def negates(self, cue: Cue) -> bool:
        return not self._negations.isdisjoint(cue.words)

    def carriers(self, finding: Finding) -> tuple[str, ...]:
        """A theme outgrows any one concept, so close words that lean the same way join it."""
        study, (found, cue, own) = self._study, self._study.evidence[finding.id]
        rows, z = study.context.space_rows, study.leans.z(found.field, found.label)
        centre = unit_rows(z[own] ** 2 @ study.context.space.meanings(rows[own]))
        closeness, related = np.zeros(len(rows)), np.zeros(len(rows), bool)
        closeness[self._known] = self._vectors @ centre
        related[np.concatenate([e.word_ids for e in [found, *found.merged] if e.is_words])] = True
        needed = np.select(
            [closeness >= 0.6, closeness >= 0.45, related | (closeness >= 0.35)],
            [0.1, 1.5, 3],
            np.inf,
        )
        # A common word can lean clearly yet slightly, and would swamp the cue.
        excess = study.leans.of(found.field, found.label)[0]
        lifts = excess / np.maximum(study.corpus.rows_with[found.field], 1)
        is_strong = lifts >= 0.5 * found.excess / found.rows
        # A cue that is no theme takes in only its near synonyms.
        is_near = (closeness >= 0.7) | cue.traits.is_theme
        # A thing, name or place that is as one-sided as the theme needs only a loose tie to it.
        is_alike = (lifts >= 0.75 * found.excess / found.rows) & (z >= 3) & (closeness >= 0.2)
        alike = study.corpus.vocabulary.filter(is_alike).to_list()
        is_alike[is_alike] = [kind is not None for kind in families_of(alike, study.context.space)]
        joins = is_near & (((z >= needed) & is_strong) | is_alike)
        joining = np.flatnonzero(joins & ~self._is_expected)
        words = np.union1d(own, joining)
        return tuple(study.corpus.vocabulary.gather(words[np.argsort(-z[words], kind="stable")]))

    def editable(self, cue: Cue, lead: str, family: str, is_ruled: bool) -> tuple[str, ...]:
        """Those of a cue's words that can go without harm.

        Where the label is about abuse, a word that only keeps company with a family may be a slur,
        so there each word must itself be of that family.
        """
        corpus, words = self._study.corpus, list(cue.words)
        ids = positions(corpus.vocabulary, words)
        kinds = families_of(words, self._study.context.space)

        def may_go(word: str, kind: str | None, is_first: bool) -> bool:
            if is_first and is_ruled:
                return True
            if "identity" in (family, kind):
                return kind == family
            if family in PROPER:
                is_initial = word.isascii() and len(word) < 3
                return not is_initial and (kind in PROPER or (is_first and not self._is_abuse))
            if family == "numbers":
                return kind in ("dates", "numbers")
            return kind is not None or is_ruled or not self._is_abuse

        return tuple(
            word
            for place, (word, kind) in enumerate(zip(words, kinds, strict=True))
            if word not in self._negations
            and may_go(word, kind, word == lead)
            and (word == lead or not self._is_expected[ids[place]])
        )


def presence(
    shortcuts: list[Shortcut], corpus: Corpus, rows: np.ndarray | None = None
) -> sparse.csc_array:
    """Rows by shortcuts."""
    return Selection.of([each.cue for each in shortcuts], corpus.vocabulary).present(corpus, rows)
