"""Repair: masked text, weights, a balanced subset and a bias-only model."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from threadpoolctl import threadpool_limits

from tellword.auditing import gate, hygiene
from tellword.auditing.settings import Settings
from tellword.auditing.study import Study, locate, prepare
from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.progress import step
from tellword.base.workers import connected
from tellword.commands.audit import judged_studies, shown_settings
from tellword.commands.running import command
from tellword.options.auditing import RepairOptions
from tellword.options.declaring import as_list
from tellword.repairing.balancing import balanced_subset, independence_weights
from tellword.repairing.before_after import compare
from tellword.repairing.shortcuts import Shortcut, fit_shortcuts, masked, presence
from tellword.report.result import Report
from tellword.stats.blocks import Block
from tellword.stats.folds import assign_folds, scramble
from tellword.stats.softmax import Softmax
from tellword.tables.labelled import Labelled
from tellword.tables.writing import Extended, check_destination, check_new_columns

_ADDED = ("tellword_weight", "tellword_keep", "tellword_easy")
_MOST_FITTED = 250_000


class RepairResult(Report):
    """`frame` is the data with the new columns, and `test_frame` the test set with its own."""

    _command = _view = "repair"

    def __init__(
        self,
        settings: dict[str, Any],
        warnings: Iterable[Notice],
        rows: dict[str, Any],
        repaired: list[dict[str, Any]],
        comparison: list[dict[str, Any]],
        tables: list[Extended],
    ) -> None:
        super().__init__(settings, warnings)
        self.rows, self.repaired, self.comparison = rows, repaired, comparison
        self._tables = tables
        self.failures: list[str] = []

    @cached_property
    def frame(self) -> pl.DataFrame:
        return self._tables[0].frame()

    @cached_property
    def test_frame(self) -> pl.DataFrame | None:
        return self._tables[1].frame() if len(self._tables) > 1 else None

    def _summary(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "repaired": self.repaired,
            "comparison": self.comparison,
            "failures": self.failures,
        }


@command(RepairOptions)
def repair(options: RepairOptions) -> RepairResult:
    """Take the suspects, or the findings named, out of the data. See docs/repair.md.

    `options` are those of `audit`.
    """
    settings = Settings.of(options)
    if len(settings.label) > 1:
        raise TellwordError("repair takes one --label. Repair for each label on its own.")
    if options.write_test is not None and (
        settings.test is None or options.write_test == options.write
    ):
        raise TellwordError("--write-test needs --test, and a path other than that of --write.")
    paths = [path for path in (options.write, options.write_test) if path]
    with threadpool_limits(1, "blas"), connected(settings.scheduler):
        for path in paths:
            check_destination(path, [options.data, settings.test, settings.accepted])
        accepted = gate.read_accepted(settings.accepted)
        (prepared,) = prepare(settings, keep_values=True)
        sets = [c.data for c in (prepared.context.corpus, prepared.test) if c]
        check_new_columns(sets[0].table, [*(f"{field}_masked" for field in settings.text), *_ADDED])
        for path in paths:
            check_destination(path, [file for each in sets for file in each.table.files])
        (study,), notices = judged_studies([prepared], settings, accepted)
        shortcuts = fit_shortcuts(study, _chosen(study, as_list(options.finding)))
        step("Repairing")
        cues = presence(shortcuts, study.corpus)
        y, seed = sets[0].y, settings.seed
        weights, keep = independence_weights(cues, y), balanced_subset(cues, y, seed)
        comparison = list(compare(study, shortcuts, cues, weights, keep, seed))
        values = [(weights, 1.0), (keep, False), (_out_of_fold(cues, sets[0], seed), None)]
        added = [[_spread(sets[0], n, *v) for n, v in zip(_ADDED, values, strict=True)]]
        if study.test:
            added.append(_test_columns(study, shortcuts, cues))

    tables = [_extended(study, shortcuts, *parts) for parts in zip(sets, added, strict=True)]
    for table, target in zip(tables, (options.write, options.write_test), strict=False):
        notices += table.write(target) if target else []
    repaired = [
        _describe(s, cues[:, [j]].indices, study, weights, keep) for j, s in enumerate(shortcuts)
    ]
    result = RepairResult(
        shown_settings(settings, prepared)
        | {
            "finding": as_list(options.finding),
            "write": options.write,
            "write_test": options.write_test,
        },
        notices + _limits(repaired, comparison),
        sets[0].accounting,
        repaired,
        comparison,
        tables,
    )
    if settings.fail_on:
        overlap = gate.overlap_rows(hygiene.check([study.corpus], study.test))
        result.failures = gate.failures(settings, study.findings, overlap, notices, accepted)
    return result


def _chosen(study: Study, ids: list[str]) -> list[int]:
    if ids:
        return sorted({place for place, _ in locate([study], ids)})
    return [i for i, finding in enumerate(study.findings) if finding.verdict == "suspect"]


def _extended(
    study: Study, shortcuts: list[Shortcut], data: Labelled, columns: list[pl.Series]
) -> Extended:
    """Texts are masked a page at a time, as they are written."""

    def added(cells: pl.DataFrame, start: int) -> list[pl.Series]:
        texts = [masked(cells[c.name], f, shortcuts, study.corpus) for f, c in data.texts.items()]
        return texts + [column.slice(start, len(cells)) for column in columns]

    return Extended(data.table, added)


def _spread(data: Labelled, name: str, values: Any, fill: Any) -> pl.Series:
    """Values for the rows that are used, and `fill` for the rows that were left out."""
    column = pl.Series(name, values)
    everything = pl.repeat(fill, len(data.table), dtype=column.dtype, eager=True)
    return everything.alias(name).scatter(data.rows, column)


def _bias_only(cues: Any, y: np.ndarray, new: Any, classes: int) -> np.ndarray:
    """Class probabilities for `new` rows, from a model that sees nothing but the cues."""
    if len(y) > _MOST_FITTED:
        rows = np.flatnonzero(scramble(np.arange(len(y))) % len(y) < _MOST_FITTED)
        cues, y = cues[rows], y[rows]
    fitted, asked = (
        [Block("cues", (), sparse.hstack([part, np.zeros((part.shape[0], 1))], format="csr"))]
        for part in (cues, new)
    )
    width = cues.shape[1] + 1
    start = Softmax(np.zeros(width), np.full(width, 0.2), np.zeros((width + 1, classes)))
    return np.exp(start.fit(fitted, y, 10 / len(y)).log_probabilities(asked))


def _out_of_fold(cues: sparse.csc_array, data: Labelled, seed: int) -> np.ndarray:
    folds = assign_folds(data.grouping.units, data.y, 5, seed)
    easy, by_row = np.zeros(len(data)), cues.tocsr()
    for fold in np.unique(folds):
        out, inside = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        chances = _bias_only(by_row[inside], data.y[inside], by_row[out], len(data.classes.names))
        easy[out] = chances[np.arange(len(out)), data.y[out]]
    return easy


def _test_columns(
    study: Study, shortcuts: list[Shortcut], cues: sparse.csc_array
) -> list[pl.Series]:
    assert study.test
    train, test = study.corpus.data, study.test.data
    chances = _bias_only(cues, train.y, presence(shortcuts, study.test), len(train.classes.names))
    split = np.where(chances.argmax(axis=1) == test.y, "easy", "hard")
    return [
        _spread(test, "tellword_easy", chances[np.arange(len(test)), test.y], None),
        _spread(test, "tellword_split", split, None),
    ]


def _describe(
    shortcut: Shortcut, rows: np.ndarray, study: Study, weights: np.ndarray, keep: np.ndarray
) -> dict[str, Any]:
    data, finding = study.corpus.data, shortcut.finding
    inside = data.y == shortcut.tell.label
    lacking = np.flatnonzero(np.bincount(data.y[rows], None, len(data.classes.names)) == 0)

    def rate(among: np.ndarray) -> float | None:
        return float(inside[among].mean()) if len(among) else None

    return {
        **{
            key: getattr(finding, key)
            for key in ("id", "kind", "field", "label", "title", "base_rate")
        },
        "words": study.corpus.vocabulary.gather(shortcut.word_ids).to_list() or finding.words,
        "masked": shortcut.is_maskable,
        "rows": len(rows),
        "rate": rate(rows),
        "weighted_rate": float(np.average(inside[rows], weights=weights[rows])),
        "kept_rate": rate(rows[keep[rows]]),
        "kept_base_rate": rate(np.flatnonzero(keep)),
        "missing_classes": [data.classes.names[code] for code in lacking],
    }


def _limits(repaired: list[dict[str, Any]], comparison: list[dict[str, Any]]) -> list[Notice]:
    notices = []
    if not repaired:
        message = "No finding is suspect, so the data is unchanged. Name findings with --finding."
        notices.append(Notice("nothing-to-repair", message))
    if stuck := [entry for entry in repaired if entry["missing_classes"]]:
        message = (
            f"Weights cannot balance {listing((e['title'] for e in stuck), 4)}: some class "
            "never has "
            f"the cue ({listing(stuck[0]['missing_classes'], 3)} for the first). Use the "
            "masked text."
        )
        notices.append(Notice("cannot-balance", message))
    if plain := [entry["title"] for entry in repaired if not entry["masked"]]:
        message = f"No deletion removes {listing(plain, 4)}. Only the weights and the subset do."
        notices.append(Notice("cannot-mask", message))
    if comparison[-1]["effective_rows"] < comparison[0]["effective_rows"] / 2:
        message = (
            "The balanced subset keeps under half of the rows. Name fewer findings with --finding."
        )
        notices.append(Notice("costly-repair", message))
    return notices
