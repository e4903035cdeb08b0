"""Pairs of texts that differ only in a cue, and the real rows that they are made from."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl

from tellword.asking.model import Texts, texts_of
from tellword.auditing.study import Study
from tellword.challenging.subjects import Subject
from tellword.stats.choice_tally import CHOSEN
from tellword.stats.items import ItemRuns
from tellword.tables.choice_columns import OPTION, PROMPT
from tellword.text.corpus import Corpus
from tellword.text.spans import CutText, cut_texts

FEWEST_PAIRS = 10
_SEARCHED_ROWS = 20_000


class Edit(NamedTuple):
    """Two versions of one field of a row. Both have been edited alike."""

    at: int  # Among the `ChallengeRows`.
    with_cue: str
    without: str
    control: int = 0  # The number of the ordinary word that stands in for the cue, if one does.
    words: int = 1  # How many of the cue's words are put in, taken out or swapped.


class EditedPair(NamedTuple):
    row: int
    truth: int  # The row's label.
    with_cue: Texts
    without: Texts
    control: int = 0
    words: int = 1
    rival: Texts | None = None  # The option that an edited option is set against.


@dataclass
class EditTrial:
    """One kind of edit, for one subject."""

    subject: Subject
    edit: str
    pairs: list[EditedPair]
    is_local: bool = True  # Whether it changes a few words, and not the text as a whole.

    @property
    def words(self) -> float:
        return max(1.0, float(np.mean([pair.words for pair in self.pairs])))

    @property
    def texts(self) -> list[Texts]:
        return [own for p in self.pairs for own in (p.with_cue, p.without, p.rival) if own]


class ChallengeRows:
    """The rows of `corpus` that are edited. Related rows would not be independent evidence, so
    only one of each group is used. They are numbered from 0, and that number is called `at`."""

    def __init__(self, study: Study, corpus: Corpus, most_pairs: int, seed: int) -> None:
        self.study, self.corpus, self.most, self._seed = study, corpus, most_pairs, seed
        data, sample = corpus.data, corpus.sample(_SEARCHED_ROWS, seed)
        shuffled = np.random.default_rng(seed).permutation(sample)
        first = np.unique(data.grouping.units[shuffled], return_index=True)[1]
        self._places, self._targets = np.sort(shuffled[first]), study.task.targets(data)
        self.y = self._targets[self._places]
        self.texts = {name: data.text(name, self._places) for name in corpus.fields}
        self.counts = {name: corpus.counts(name, self._places).tocsc() for name in corpus.fields}
        if data.items:
            prompts = data.items.prompts.gather(data.facts["item"][self._places])
            self.texts = {PROMPT: prompts.fill_null(""), OPTION: self.texts[OPTION]}
        self.fields = list(self.texts)
        self._cut: dict[str, dict[int, CutText]] = {name: {} for name in self.fields}

    def __len__(self) -> int:
        return len(self._places)

    def rng(self, subject: Subject) -> np.random.Generator:
        """A subject's edits do not depend on which other subjects there are."""
        return np.random.default_rng([self._seed, zlib.crc32(subject.id.encode())])

    def evenly(self, rng: np.random.Generator) -> np.ndarray:
        """All rows at random, taking from each class in turn."""
        order, turn = rng.permutation(len(self)), np.zeros(len(self), int)
        for label in np.unique(self.y):
            turn[self.y[order] == label] = np.arange((self.y == label).sum())
        return order[np.argsort(turn, kind="stable")]

    def cut(self, field: str, rows: np.ndarray) -> Iterator[tuple[int, CutText]]:
        """Each row is cut into words once, whatever the number of cues."""
        known = self._cut[field]
        if new := [at for at in rows.tolist() if at not in known]:
            texts = cut_texts(self.texts[field].gather(new).to_list(), self.corpus.tokeniser)
            known.update(zip(new, texts, strict=True))
        return ((at, known[at]) for at in rows.tolist())

    def words_elsewhere(self, field: str, rows: np.ndarray) -> list[set[str]]:
        """For each row, the words of its other fields."""
        others = [own.gather(rows) for name, own in self.texts.items() if name != field]
        each = [self.corpus.tokeniser.split(pl.Series(own)).to_list() for own in others]
        return [{word for words in each for word in words[at]} for at in range(len(rows))]

    def trials(
        self, subject: Subject, name: str, edits: Iterable[Edit], is_local: bool = True
    ) -> list[EditTrial]:
        """One, or none if too few rows could be edited."""
        if len(made := list(islice(edits, self.most))) < FEWEST_PAIRS:
            return []
        data, column = self.corpus.data, self.fields.index(subject.field)
        places = self._places[[edit.at for edit in made]]
        rivals = texts_of(data, self._rivals(places)) if data.items else [None] * len(made)
        pairs = [
            EditedPair(
                int(data.source_rows[place]),
                int(self.y[edit.at]),
                (*texts[:column], edit.with_cue, *texts[column + 1 :]),
                (*texts[:column], edit.without, *texts[column + 1 :]),
                edit.control,
                edit.words,
                rival,
            )
            for edit, place, texts, rival in zip(
                made, places, texts_of(data, places), rivals, strict=True
            )
        ]
        return [EditTrial(subject, name, pairs, is_local)]

    def _rivals(self, places: np.ndarray) -> np.ndarray:
        """The chosen option of the same item or, for that one, the next."""
        runs = ItemRuns(self.corpus.data.facts["item"])
        items = runs.owners[places]
        chosen, starts = np.flatnonzero(self._targets == CHOSEN)[items], runs.starts[items]
        return np.where(
            places == chosen, starts + (places + 1 - starts) % runs.sizes[items], chosen
        )


def word_places(text: CutText) -> list[int]:
    return sorted({place for own in text.places.values() for place in own})
