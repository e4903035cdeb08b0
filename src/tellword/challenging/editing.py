"""All that a model is asked: the trials of each cue, and whole rows with and without the cues."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TypedDict

import numpy as np
import polars as pl

from tellword.asking.model import Texts, texts_of
from tellword.challenging.form_edits import FormEdits
from tellword.challenging.ordinary import OrdinaryWords
from tellword.challenging.pairs import ChallengeRows
from tellword.challenging.subjects import Subject
from tellword.challenging.word_edits import WordEdits
from tellword.editing.stand_ins import StandIns
from tellword.stats.balanced import balanced_mean
from tellword.stats.choice_tally import CHOSEN
from tellword.stats.items import ItemRuns

Editor = WordEdits | FormEdits


class AccuracyOfEdits(TypedDict):
    as_is: float
    evened: float
    crossed: float
    interval: list[float]  # Of the first less the last.
    rows: int
    cues: list[str]  # The ids of those that were evened out and crossed.


def editors_of(rows: ChallengeRows, subjects: Sequence[Subject]) -> list[Editor]:
    """None is for metadata, which no text holds."""
    ordinary, stand_ins = cache(partial(OrdinaryWords, rows)), StandIns(rows.study.context.space)
    editors: list[Editor] = []
    for own in (own for own in subjects if own.field in rows.counts):
        editors += [FormEdits(rows, own)] if own.form else []
        if own.terms or own.cues or own.trace:
            editors.append(WordEdits(rows, own, ordinary(own.field), stand_ins))
    return editors


@dataclass
class WholeRows:
    """Some rows in three versions, which have the same right answers."""

    versions: dict[str, list[Texts]]
    y: np.ndarray
    units: np.ndarray
    items: ItemRuns | None
    cues: list[str]

    @classmethod
    def of(
        cls, rows: ChallengeRows, editors: Sequence[Editor], count: int, seed: int
    ) -> "WholeRows":
        data, places = rows.corpus.data, rows.corpus.sample(count, seed)
        y, texts = rows.study.task.targets(data)[places], texts_of(data, places)
        # An identity term is no suspect, and an edit of these others changes the right answer.
        editors = [
            each
            for each in editors
            if each.subject.family not in ("identity", "one-field")
            and each.subject.form != "overlap"
        ]
        plain = {name: data.text(name, places) for name in rows.counts}
        for words in (own for own in editors if isinstance(own, WordEdits)):
            plain[words.subject.field] = words.taken_out(plain[words.subject.field])
        evened, crossed = dict(plain), dict(plain)
        # Each row is dressed as one class that is not its own, of those that have cues.
        labels = [own for own in {each.subject.label for each in editors} if own is not None]
        rng = np.random.default_rng(seed)
        dress = np.array([rng.choice([c for c in sorted(labels) if c != own] or [-1]) for own in y])
        for each in sorted(editors, key=lambda own: isinstance(own, WordEdits)):
            subject, field = each.subject, each.subject.field
            if isinstance(each, FormEdits):
                evened[field] = pl.Series(each.lengthened(evened[field]))
                at = np.flatnonzero(np.isin(y, each.short_classes))
                made = each.lengthened(crossed[field].gather(at))
            else:
                at = np.flatnonzero((dress == subject.label) | (subject.label is None))
                made = each.put_in(crossed[field].gather(at).to_list())
            crossed[field] = crossed[field].clone().scatter(at, made) if made else crossed[field]

        def version(columns: dict[str, pl.Series]) -> list[Texts]:
            kept = zip(rows.fields, zip(*texts, strict=True), strict=True)
            return list(zip(*(columns.get(name, own) for name, own in kept), strict=True))

        return cls(
            {"as_is": texts, "evened": version(evened), "crossed": version(crossed)},
            y,
            data.grouping.units[places],
            ItemRuns(data.facts["item"][places]) if data.items else None,
            list(dict.fromkeys(each.subject.id for each in editors)),
        )

    def accuracy(self, scores: dict[str, np.ndarray]) -> AccuracyOfEdits:
        """`scores` has the model's for each version. Each class counts equally."""
        strata = np.where(self.y == CHOSEN, 0, -1) if self.items else self.y
        right = {
            name: self.items.pick(own[:, 0]) if self.items else 1.0 * (own.argmax(axis=1) == self.y)
            for name, own in scores.items()
        }
        right["lost"] = right["as_is"] - right["crossed"]
        means = {
            n: balanced_mean(r[:, None], strata[:, None], self.units) for n, r in right.items()
        }
        return AccuracyOfEdits(
            as_is=means["as_is"].value,
            evened=means["evened"].value,
            crossed=means["crossed"].value,
            interval=means["lost"].interval,
            rows=len(self.items or self.y),
            cues=self.cues,
        )
