"""Follow-up on findings or on the user's own words: their rows, rates and correlations."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self, TypedDict

import numpy as np
import polars as pl

from tellword.auditing.findings import Finding
from tellword.auditing.probes.explaining import Explanation
from tellword.auditing.study import locate
from tellword.base import purposes
from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.files import PathLike
from tellword.base.plain import Json
from tellword.base.result import Result
from tellword.cues.selection import Selection
from tellword.cues.word_sets import AnyWord
from tellword.tables.table import Table
from tellword.tables.writing import Extended
from tellword.tasks.base import Task
from tellword.text.corpus import Corpus
from tellword.text.tokens import positions


class ClassRate(TypedDict):
    label: str
    rows: int
    share_of_class: float
    rate: float | None
    base_rate: float
    r: float | None


@dataclass(eq=False, repr=False, kw_only=True)
class Inspection(Result):
    """`classes` has a cue's rate and correlation by class; `rows`, every row that has it."""

    _command = "inspect"

    rows: list[int]
    classes: list[ClassRate]
    findings: list[Finding] = field(default_factory=list)  # Those named, or with one of the words.
    explanation: Explanation | None  # The first of `explanations`, which has one for each label.
    explanations: list[Explanation] = field(default_factory=list)
    _table: Table | None = None

    @classmethod
    def _from_dict(cls, saved: Json) -> Self:
        findings = [Finding._from_dict(finding) for finding in saved.get("findings", [])]
        return super()._from_dict(saved | {"findings": findings})

    def frame(self) -> pl.DataFrame:
        """The rows, as text, with their numbers in `tellword_row`."""
        return self._chosen(typed=False).frame()

    def write(self, path: PathLike) -> None:
        chosen = self._chosen(self._with_rows(self._table).typed)
        self.warnings += chosen.write(path, purposes.INSPECTED)

    def _chosen(self, typed: bool) -> Extended:
        numbers = pl.Series("tellword_row", self.rows, dtype=pl.Int64)
        table = replace(self._with_rows(self._table).take(numbers.to_numpy()), typed=typed)
        return Extended(table, lambda cells, start: [numbers.slice(start, len(cells))])


def follow_up(
    audit: Result,
    findings: list[Finding],
    corpus: Corpus,
    tasks: list[Task],
    explainers: list[Callable[[int], Explanation]],
    ids: list[str],
    given: list[str],
    row: int | None,
) -> Inspection:
    named, words = locate(findings, ids), corpus.tokeniser.words_of([" ".join(given)])[0]
    if not (named or words) and row is None:
        raise TellwordError("Say what to inspect: --finding, --words or --row.")
    places, warnings = positions(corpus.vocabulary, words), list(audit.warnings)
    if absent := [word for word, place in zip(words, places, strict=True) if place < 0]:
        warnings.append(Notice("unknown-words", f"No text holds {listing(absent)}."))
    counts = _uses(named, words, corpus)
    told = [] if row is None else [explain(row) for explain in explainers]
    data = corpus.data
    numbers = data.facts["item"] if data.items else data.rows
    return Inspection(
        audit.settings | {"finding": ids, "words": words},
        warnings,
        rows=np.unique(numbers[counts > 0]).tolist(),
        classes=[
            _by_class(name, task.agrees(task.targets(data), label), counts)
            for task in tasks
            for label, name in enumerate(task.names)
            if named or words
        ],
        findings=[f for f in findings if f in named or not set(words).isdisjoint(f.words)],
        explanation=told[0] if told else None,
        explanations=told,
        _table=data.source,
    )


def _uses(findings: list[Finding], words: list[str], corpus: Corpus) -> np.ndarray:
    """How often each row uses any of the words, plus one for each other cue that it has."""
    cues = [finding.cue for finding in findings if finding.cue]
    others = [cue for cue in cues if not isinstance(cue, AnyWord)]
    counts = Selection.of(others, corpus.vocabulary).present(corpus).sum(axis=1)
    for name in corpus.fields:
        own = [w for c in cues if isinstance(c, AnyWord) and c.fields == (name,) for w in c.words]
        chosen = corpus.vocabulary.is_in([*words, *own]).to_numpy().astype(np.float32)
        counts = counts + np.concatenate([b.tokens[name].counts @ chosen for b in corpus.batches()])
    return np.asarray(counts)


def _by_class(name: str, inside: np.ndarray, counts: np.ndarray) -> ClassRate:
    has = counts > 0
    return {
        "label": name,
        "rows": int((has & inside).sum()),
        "share_of_class": float(has[inside].mean()),
        "rate": float(inside[has].mean()) if has.any() else None,
        "base_rate": float(inside.mean()),
        "r": float(np.corrcoef(counts, inside)[0, 1]) if counts.std() else None,
    }
