"""Follow-up on findings or on the user's own words: rates, correlations, rows, contributions."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np
import polars as pl

from tellword.auditing.discovery import Selection
from tellword.auditing.probes.features import mean_vector_blocks
from tellword.auditing.study import Study, locate
from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.files import PathLike
from tellword.options.declaring import Names, as_list
from tellword.report.result import Result
from tellword.stats.softmax import Softmax
from tellword.tables.table import Table
from tellword.tables.writing import Extended
from tellword.text.tokens import positions


class Inspection(Result):
    """`classes` has a cue's rate and correlation by class; `rows`, every row that has it."""

    _command, _view = "inspect", "inspection"

    def __init__(
        self,
        settings: dict[str, Any],
        warnings: Iterable[Notice],
        table: Table,
        rows: list[int],
        classes: list[dict[str, Any]],
        explanation: dict[str, Any] | None,
    ) -> None:
        super().__init__(settings, warnings)
        self._table, self.rows, self.classes, self.explanation = table, rows, classes, explanation

    def frame(self) -> pl.DataFrame:
        """The rows, as text, with their numbers in `tellword_row`."""
        return self._chosen(typed=False).frame()

    def write(self, path: PathLike) -> None:
        self.warnings += self._chosen(self._table.typed).write(path)

    def _chosen(self, typed: bool) -> Extended:
        numbers = pl.Series("tellword_row", self.rows, dtype=pl.Int64)
        table = replace(self._table.take(numbers.to_numpy()), typed=typed)
        return Extended(table, lambda cells, start: [numbers.slice(start, len(cells))])

    def _summary(self) -> dict[str, Any]:
        return {"rows": self.rows, "classes": self.classes, "explanation": self.explanation}


def follow_up(
    studies: list[Study],
    ids: Names,
    words: Names,
    explanation: dict[str, Any] | None,
    settings: dict[str, Any],
    warnings: list[Notice],
) -> Inspection:
    """A row's count is how often it uses any of the words, plus one for each other cue."""
    corpus = studies[0].corpus
    tells = [tell for _, tell in locate(studies, as_list(ids))]
    own = corpus.tokeniser.words_of([" ".join(as_list(words))])[0]
    if not (tells or own or explanation):
        raise TellwordError("Say what to inspect: --finding, --words or --row.")
    places = positions(corpus.vocabulary, own)
    if absent := [word for word, place in zip(own, places, strict=True) if place < 0]:
        warnings = [*warnings, Notice("unknown-words", f"No text holds {listing(absent)}.")]
    counts = Selection([tell for tell in tells if not tell.is_words]).present(corpus).sum(axis=1)
    for field in corpus.fields:
        chosen = np.zeros(len(corpus.vocabulary), np.float32)
        chosen[places[places >= 0]] = 1
        for tell in tells:
            if tell.is_words and tell.field == field:
                chosen[tell.word_ids] = 1
        counts = counts + np.concatenate(
            [b.tokens[field].counts @ chosen for b in corpus.batches()]
        )
    has = counts > 0
    classes = [
        _by_class(name, study.corpus.data.y == code, counts)
        for study in studies
        for code, name in enumerate(study.corpus.data.classes.names)
        if tells or own
    ]
    settings = settings | {"finding": as_list(ids), "words": own}
    rows = corpus.data.rows[has].tolist()
    return Inspection(settings, warnings, corpus.data.table, rows, classes, explanation)


def _by_class(name: str, inside: np.ndarray, counts: np.ndarray) -> dict[str, Any]:
    has = counts > 0
    return {
        "label": name,
        "rows": int((has & inside).sum()),
        "share_of_class": float(has[inside].mean()),
        "rate": float(inside[has].mean()) if has.any() else None,
        "base_rate": float(inside.mean()),
        "r": float(np.corrcoef(counts, inside)[0, 1]) if counts.std() else None,
    }


def word_contributions(study: Study, model: Softmax, row: int) -> dict[str, Any]:
    """Each word's part in the probe's score for its predicted class, against the mean class.

    The parts and `intercept` add up to that score. A product u*v is split evenly between its
    fields.
    """
    corpus, data = study.corpus, study.corpus.data
    at = np.flatnonzero(data.rows == row)
    if not len(at):
        raise TellwordError(f"Row {row} was left out, or is not in 0 to {len(data.table) - 1}.")
    codes = study.context.space.probe_codes(study.context.space_rows)
    blocks = mean_vector_blocks({field: corpus.counts(field, at) for field in corpus.fields}, codes)
    log_p = model.log_probabilities(blocks)[0]
    raw = model.raw_weights()
    parts = np.split(raw[:, log_p.argmax()] - raw.mean(axis=1), len(blocks))
    weights: dict[tuple[str, ...], list[np.ndarray]] = {}
    for block, part in zip(blocks, parts, strict=True):
        weights.setdefault(block.fields, []).append(part)
    shares: dict[str, Any] = {block.name: block.left for block in blocks[: len(corpus.fields)]}
    means = {field: (share @ codes).toarray()[0] for field, share in shares.items()}
    slopes = {field: weights[field,][0] for field in corpus.fields}
    for a, b in permutations(corpus.fields, 2):
        difference, product = weights.get((a, b)) or weights[b, a]
        slopes[a] = slopes[a] + difference * np.sign(means[a] - means[b]) + product * means[b] / 2
    words = [
        {"field": field, "word": corpus.vocabulary[int(word)], "contribution": float(value)}
        for field, share in shares.items()
        for word, value in zip(
            share.indices, share.data * (codes[share.indices] @ slopes[field]), strict=True
        )
    ]
    words.sort(key=lambda entry: -abs(entry["contribution"]))
    score = float(log_p.max() - log_p.mean())
    return {
        "row": row,
        "label": data.classes.names[data.y[at[0]]],
        "predicted": data.classes.names[int(log_p.argmax())],
        "probability": float(np.exp(log_p.max())),
        "score": score,
        "intercept": float(model.raw_intercepts()[log_p.argmax()] - model.raw_intercepts().mean()),
        "words": words,
    }
