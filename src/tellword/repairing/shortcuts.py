"""Fit the findings that are to be repaired to the words that carry them, and choose each remedy."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import sparse

from tellword.auditing.counting import label_sizes
from tellword.auditing.findings import WORDS_SHOWN, Finding
from tellword.auditing.judging.causes import MARKS
from tellword.auditing.judging.topics import STRAY
from tellword.auditing.study import Study
from tellword.base.errors import TellwordError
from tellword.concepts.families import families_of
from tellword.concepts.space import unit_rows
from tellword.cues.base import Cue
from tellword.cues.negation import negations_in
from tellword.cues.selection import Selection
from tellword.cues.word import Word
from tellword.editing.stand_ins import PROPER
from tellword.editing.swapping import pools_for
from tellword.tasks.base import Task
from tellword.text.corpus import Corpus
from tellword.text.function_words import function_words
from tellword.text.masking import passage_pattern
from tellword.text.tokens import positions

Remedy = Literal["delete", "swap", "even out", "reweight", "shuffle"]
_WHY: dict[Remedy, str] = {
    "delete": "Its words are no part of what the label is about",
    "swap": "Another word of the same kind keeps the sentence whole. A longer name stays",
    "even out": "Every class gets the same treatment, so that no new tell is left",
    "reweight": "No edit removes it and keeps the text whole",
}
_SWAPPED = (*PROPER, "numbers")
_MAY_CHANGE_LABEL = "Whom a text is about can decide its label, so no such word is swapped"
_LEADING = 10
_OF_THE_SUBJECT = 0.33  # The cosine from which a word of another family belongs to a theme.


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
    patterns: tuple[str, ...] = ()  # For the stretches of text that go whole.

    @property
    def field(self) -> str:
        return self.cue.fields[-1]


def fit_shortcuts(study: Study, chosen: list[Finding], named: Collection[str]) -> list[Shortcut]:
    """`named` are the ids that the user gave. A finding that is named by itself is taken out,
    whatever its story. Negation never is."""
    fitter = _Fitter(study, chosen)
    return [
        fitter.shortcut(f, not (f.names - {f.story, f.topic}).isdisjoint(named)) for f in chosen
    ]


def deleted_instead(shortcut: Shortcut, study: Study) -> Shortcut:
    """For a story that was marked to repair, and that a swap did not cure."""
    if shortcut.family not in _SWAPPED or shortcut.why == _MAY_CHANGE_LABEL:
        return shortcut
    kinds = families_of(shortcut.cue.words, study.context.space)
    own = ("dates",) if shortcut.family == "numbers" else PROPER
    words = [w for w, kind in zip(shortcut.cue.words, kinds, strict=True) if kind in own]
    why = "You marked it to repair, and any other word of its kind would lean as much"
    return (
        replace(shortcut, remedy="delete", why=why, words=(*shortcut.words, *words))
        if words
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
        self._is_abuse = study.kind.name == "abuse"
        ids, self._is_expected = {finding.id for finding in chosen}, np.zeros(len(rows), bool)
        for finding in study.findings:
            found, _, own = study.evidence[finding.id]
            if finding.verdict == "expected" and finding.id not in ids and found.is_words:
                self._is_expected[own[:WORDS_SHOWN]] = True

    def shortcut(self, finding: Finding, is_named: bool) -> Shortcut:
        (found, cue, _), cause = self._study.evidence[finding.id], self._study.causes[finding.id]
        cause = cause.own or cause
        is_ruled = is_named or finding.suspicion == 1
        family = cause.family if cause.reason or cause.family != "one-field" else "topic"
        trace = cause.key if family == "source" and not (is_named and found.is_words) else None
        is_meant = not is_ruled and (family == "one-field" or cause.is_by_other_rows)
        is_loose = cause.reason == STRAY  # Then no sentence is built around its words.
        if found.is_words and not (trace or is_meant or cue.traits.is_negation):
            cue = replace(cue, words=self.carriers(finding))
        label, lift = found.label, float(found.excess / found.rows)

        def done(
            remedy: Remedy,
            why: str = "",
            words: tuple[str, ...] = (),
            patterns: tuple[str, ...] = (),
        ) -> Shortcut:
            names = finding.id, str(finding.story), finding.title, family
            return Shortcut(
                *names, cue, label, lift, remedy, why or _WHY[remedy], words, trace, patterns
            )

        if trace and cue.key != "cut-short":
            # Evening out knows the usual traces. A set's own passages and signs are added to them.
            own = cue.removal.patterns * (trace == "signature" or cue.key.startswith("sign-"))
            return done(
                "even out", patterns=(passage_pattern(cause.passage),) if cause.passage else own
            )
        if cue.traits.is_negation or (cue.words and self._negations.issuperset(cue.words)):
            return done("reweight", "Without its negation, a text would say the opposite")
        if is_meant:
            return done("reweight", "These words are what the text says, and the label needs them")
        if not found.is_words:
            may_go = "delete" in cue.edits and (is_ruled or cause.key != MARKS) and not trace
            return done("delete", patterns=cue.removal.patterns) if may_go else done("reweight")
        words = self._editable(cue, finding, family, is_ruled)
        cue = replace(cue, words=words or cue.words)  # So the weights, too, go by the theme alone.
        if family == "identity" or (family in PROPER and self._is_abuse and not is_loose):
            return (
                done("delete", words=words[:1])
                if is_ruled and is_named
                else done("reweight", _MAY_CHANGE_LABEL)
            )
        if family in _SWAPPED:
            pools = pools_for(words, words) if self._study.context.lang == "en" else {}
            if pools and (not is_loose or pools.keys() >= set(words[:_LEADING])):
                return done("swap", words=tuple(word for word in words if word in pools))
            if not (is_ruled or is_loose):
                return done("reweight", "There is no stand-in of the same kind for its words")
        if family == "numbers" and words:  # A date goes with its preposition.
            return done(
                "delete", words=words, patterns=(rf"(?i)\b(?:on|in) (?:{'|'.join(words)})\b",)
            )
        return done("delete", words=words) if words else done("reweight")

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

    def _editable(self, cue: Cue, finding: Finding, family: str, is_ruled: bool) -> tuple[str, ...]:
        """Those of a cue's words that are of its theme, and so can go without harm.

        Where the label is about abuse, a word of no family may be a slur.
        """
        study, words, lead = self._study, list(cue.words), finding.words[0]
        space, ids = study.context.space, positions(study.corpus.vocabulary, words)
        label = study.evidence[finding.id].association.label
        z = study.leans.z(finding.field, label, ids)
        meanings = space.meanings(study.context.space_rows[ids])
        closeness = meanings @ unit_rows(z.clip(0) ** 2 @ meanings)
        kinds, kept = (
            families_of(words, space),
            self._negations | function_words(study.context.lang),
        )
        cause = study.causes[finding.id]

        def may_go(place: int) -> bool:
            word, kind = words[place], kinds[place]
            if word == lead and is_ruled:
                return word not in self._negations
            if family == "identity":
                return kind == family
            if (
                word in kept
                or kind == "identity"
                or (word != lead and self._is_expected[ids[place]])
            ):
                return False
            if family in _SWAPPED and cause.reason != STRAY:
                return kind in (*PROPER, "dates") or word == lead
            is_near = kind == cause.key or closeness[place] >= _OF_THE_SUBJECT
            return is_near and (bool(kind) or is_ruled or not self._is_abuse)

        return tuple(words[place] for place in range(len(words)) if may_go(place))


def presence(
    shortcuts: list[Shortcut], corpus: Corpus, rows: np.ndarray | None = None
) -> sparse.csc_array:
    """Rows by shortcuts."""
    return Selection.of([each.cue for each in shortcuts], corpus.vocabulary).present(corpus, rows)
