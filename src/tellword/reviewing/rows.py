"""Flagged rows as the user knows them: their numbers, labels and texts, and the sheet of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl

from tellword.auditing.findings import MarkedText
from tellword.base.errors import Notice
from tellword.base.files import PathLike
from tellword.reviewing.copies import Copies
from tellword.reviewing.labels import Doubted
from tellword.reviewing.result import Flagged, Shown
from tellword.stats.choice_tally import CHOSEN
from tellword.stats.items import ItemRuns
from tellword.tables.choice_columns import OPTION, PROMPT
from tellword.tables.formats.frames import typed_table
from tellword.tables.reading import request_for
from tellword.tables.writing import Extended
from tellword.tasks.base import Task
from tellword.tasks.tags import PRESENT, tags_of
from tellword.text.corpus import Corpus
from tellword.text.spans import cut_texts, window

_PAGE_ROWS = 10_000


@dataclass
class UsersRows:
    """Those of one data set. In choices, a row is an item, and its place is its winner's."""

    corpus: Corpus
    tasks: list[Task]

    @cached_property
    def places(self) -> np.ndarray:
        y = self.tasks[0].targets(self.corpus.data)
        return np.flatnonzero(y == CHOSEN) if self.corpus.data.items else np.arange(len(y))

    @cached_property
    def numbers(self) -> np.ndarray:
        return np.asarray(self.corpus.data.source_rows[self.places])

    @cached_property
    def _tags(self) -> np.ndarray:
        return tags_of(self.tasks, self.corpus.data)

    @cached_property
    def _runs(self) -> ItemRuns:
        return ItemRuns(self.corpus.data.facts["item"])

    def label(self, place: int, output: int | None = None) -> str:
        """The row's own or, with an `output`, what it would be with that class or tag changed."""
        data, task = self.corpus.data, self.tasks[0]
        if data.items:
            columns, at = data.items.columns.options, int(data.facts["place"][place])
            return columns[at] if len(columns) > 1 else f"option {at + 1}"
        if task.kind == "multilabel":
            has = self._tags[place] != (np.arange(len(self.tasks)) == output)
            return ", ".join(compress((own.names[PRESENT] for own in self.tasks), has))
        return task.names[data.labels[task.column][place] if output is None else output]

    def texts(self, numbers: Sequence[int]) -> list[dict[str, str]]:
        data, at = self.corpus.data, np.searchsorted(self.numbers, numbers).astype(int)
        if not data.items:
            return pl.DataFrame([data.text(name, at) for name in data.texts]).to_dicts()
        spans = [self._runs.starts[own] + np.arange(self._runs.sizes[own]) for own in at]
        spans = [own[np.argsort(data.facts["place"][own])] for own in spans]
        options = iter(data.text(OPTION, np.concatenate([np.zeros(0, int), *spans])))
        return [
            {PROMPT: prompt} | {self.label(place): next(options) for place in own}
            for prompt, own in zip(
                data.items.prompts.gather(numbers).fill_null(""), spans, strict=True
            )
        ]

    def of_doubt(self, doubted: Doubted) -> Flagged:
        return Flagged(
            row=int(self.corpus.data.source_rows[doubted.place]),
            reason="label",
            score=doubted.score,
            label=self.label(doubted.place),
            suggested=self.label(doubted.rival, doubted.output),
            words=doubted.words,
            twin=None,
            twin_in=None,
        )


def of_copies(copies: Copies, data: UsersRows, test: UsersRows | None) -> Iterator[Flagged]:
    """A copy with the same label does less harm than a wrong label, so its score is halved."""
    first = len(test.places) if test else 0
    for name, other, start in ("test", test, 0), ("data", data, first):
        is_own = (copies.rows >= first) & ((copies.twins < first) == (name == "test"))
        if not other or not is_own.any():
            continue
        rows, twins = copies.rows[is_own] - first, copies.twins[is_own] - start
        labels = list(map(data.label, data.places[rows].tolist()))
        theirs = list(map(other.label, other.places[twins].tolist()))
        numbers = data.numbers[rows].tolist(), other.numbers[twins].tolist()
        if data.corpus.data.items:  # The options may stand in another order.
            each = zip(data.texts(numbers[0]), other.texts(numbers[1]), labels, theirs, strict=True)
            theirs = [_place_of(twin[won], own, label) for own, twin, label, won in each]
        each_copy = zip(*numbers, labels, theirs, copies.likeness[is_own].tolist(), strict=True)
        for row, twin, label, other_label, likeness in each_copy:
            is_conflict = label != other_label
            yield Flagged(
                row=row,
                reason="conflict" if is_conflict else "duplicate",
                score=likeness if is_conflict else likeness / 2,
                label=label,
                suggested=other_label if is_conflict else None,
                words=[],
                twin=twin,
                twin_in=name,
            )


def _place_of(winner: str, texts: dict[str, str], label: str) -> str:
    """The option that has most of the words of a twin's winner. In a tie, it is `label`."""
    wanted = set(winner.lower().split())
    names = [label, *(name for name in texts if name != PROMPT)]
    return min(names, key=lambda name: len(wanted ^ set(texts[name].lower().split())))


def _with_texts(
    flagged: Sequence[Flagged], data: UsersRows, test: UsersRows | None
) -> Iterator[tuple[Flagged, dict[str, str], dict[str, str]]]:
    twins = {
        name: iter(own.texts([f["twin"] or 0 for f in flagged if f["twin_in"] == name]))
        for name, own in (("data", data), ("test", test))
        if own
    }
    for each, texts in zip(flagged, data.texts([f["row"] for f in flagged]), strict=True):
        yield each, texts, next(twins[each["twin_in"]]) if each["twin_in"] else {}


def shown(flagged: Sequence[Flagged], data: UsersRows, test: UsersRows | None) -> list[Shown]:
    def marked(texts: dict[str, str], words: list[str]) -> list[MarkedText]:
        cut = cut_texts(list(texts.values()), data.corpus.tokeniser)
        each = zip(texts, cut, strict=True)
        return [
            MarkedText(field=name, parts=window(*own.mark_words(words)))
            for name, own in each
            if own.pieces
        ]

    return [
        Shown(**each, texts=marked(texts, each["words"]), twin_texts=marked(twin, []))
        for each, texts, twin in _with_texts(flagged, data, test)
    ]


def write_sheet(
    path: PathLike,
    flagged: Sequence[Flagged],
    data: UsersRows,
    test: UsersRows | None,
    key: str | None,
) -> list[Notice]:
    """A person fills it in, so it never replaces a file, not even an earlier sheet."""
    source = data.corpus.data.source

    def pages() -> Iterator[pl.DataFrame]:
        for start in range(0, max(len(flagged), 1), _PAGE_ROWS):
            some = flagged[start : start + _PAGE_ROWS]
            rows = [
                each
                | {"words": ", ".join(each["words"]), "score": round(each["score"], 3)}
                | {"text": _in_one_cell(texts), "twin_text": _in_one_cell(twin)}
                for each, texts, twin in _with_texts(some, data, test)
            ]
            frame = pl.DataFrame(rows, _COLUMNS)
            ids = [source[key].gather(frame["row"].to_numpy()).alias("id")] if key else []
            yield frame.select("row", *ids, pl.exclude("row"))

    table = typed_table(pages(), request_for((), None, keep_values=True), "frame")
    return Extended(table, lambda *_: []).write(path)


_COLUMNS = pl.Schema(
    {"row": pl.Int64, "reason": pl.String, "score": pl.Float64}
    | dict.fromkeys(["text", "label", "suggested", "decision", "words"], pl.String)
    | {"twin": pl.Int64, "twin_in": pl.String, "twin_text": pl.String}
)


def _in_one_cell(texts: dict[str, str]) -> str:
    return "\n".join(f"{name}: " * (len(texts) > 1) + text for name, text in texts.items())
