"""`diagnose`: why is a model worse on new data, and what would help?"""

import os
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from tellword.asking.model import UserModel, name_of, reached, reader_for
from tellword.asking.training import OwnTrainer
from tellword.auditing.discovery import cues_of_tags
from tellword.auditing.readers import NewRows
from tellword.auditing.reading import AuditData, read_on_workers, settings_of
from tellword.auditing.steps import count_candidates
from tellword.auditing.study import find_findings
from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.progress import step
from tellword.base.workers import connected
from tellword.commands.resuming import check_is_audited, resumed
from tellword.commands.running import command
from tellword.diagnosing import given, remedies, writing
from tellword.diagnosing.breaks import Breaks
from tellword.diagnosing.causes import causes_of, what_grew
from tellword.diagnosing.errors import Errors
from tellword.diagnosing.pool import NEW, TRAIN, Pool
from tellword.diagnosing.result import Diagnosis, Drop
from tellword.diagnosing.trainers import StandIn, Trainer, UsersTrainer, masked_words
from tellword.options.declaring import flag_of
from tellword.options.diagnose import DiagnoseOptions
from tellword.stats.balanced import balanced_mean

_WAYS = ("predict", "model", "predictions")
_FEWEST_ROWS = 20


@command(DiagnoseOptions)
def diagnose(options: DiagnoseOptions) -> Diagnosis:
    """Measure the drop on new rows, name its causes, and try remedies. See docs/models.md."""
    _check(options)
    options, saved = resumed(options)
    model = reached(options.predict, options.model, options.device)
    study_options, new = options.of_training(), NewRows(options.new, options.to_label is None)
    with connected(options.scheduler):
        with threadpool_limits(1, "blas"):
            obstacle = "--write needs them in one place" if options.write else None
            data = read_on_workers(study_options, options.to_label is not None, obstacle, new)
            check_is_audited(data, saved)
            breaks = _breaks(data, options.seed)
        named = options.predict if options.model is None else options.model
        result = Diagnosis(
            settings_of(study_options, data)
            | {
                "new": breaks.pool.corpora[NEW].data.source.name,
                "model": None if named is None else name_of(named),
                "fit": None if options.fit is None else name_of(options.fit),
                "write": options.write and os.fspath(options.write),
                "fail_on": options.fail_on,
            },
            data.notices + _left_out(breaks.pool),
            task=breaks.pool.kind,
            rows=data.corpus.data.accounting,
            new_rows=breaks.pool.corpora[NEW].data.accounting,
            causes=[],
            remedies=[],
            masked_words=[],
            failures=[],
        )
        label = data.columns.tags or next(iter(data.columns.label), "answer")
        if _has_labels(data) and options.to_label is None:
            _with_labels(result, breaks, model, label, options)
        else:
            _without_labels(result, breaks, label, options)
    return result


def _check(options: DiagnoseOptions) -> None:
    if len(ways := options.given(*_WAYS)) > 1:
        raise TellwordError(f"Give only one of {' and '.join(map(flag_of, ways))}.")
    if options.to_label is not None and options.write is None:
        raise TellwordError("--to-label needs --write, the file for those rows.")
    if ways and options.test is None and options.to_label is None:
        raise TellwordError(
            f"{flag_of(ways[0])} needs --test: rows like TRAIN's, on which the model was not "
            "trained. On its own training rows it would look better than it is."
        )
    if options.given("device") and options.model is None:
        raise TellwordError("--device is for --model.")
    asks_a_model = options.given("predict", "model", "fit")
    for name in [] if asks_a_model else options.given("rename", "batch_size"):
        raise TellwordError(f"{flag_of(name)} is for --predict, --model or --fit.")
    if all(isinstance(side, str) and side == "-" for side in (options.train, options.new)):
        raise TellwordError("Only one of TRAIN and NEW can be standard input.")


def _breaks(data: AuditData, seed: int) -> Breaks:
    """The audit's findings, with no verdicts: here the new rows decide."""
    if len(data.tasks) > 1 and not data.columns.tags:
        data.only_task("diagnose")
    counted = count_candidates(data)
    of_tags = cues_of_tags(counted) if data.columns.tags else None
    studies = [
        find_findings(data.context, task, totals, len(data.tasks), of_tags)
        for task, totals in zip(data.tasks, counted, strict=True)
    ]
    step("Comparing")
    pool = Pool.of(data, seed)
    _check_enough(pool, pool.rows(NEW), "new")
    return Breaks(pool, studies)


def _has_labels(data: AuditData) -> bool:
    assert data.new
    old, new = data.corpus.data, data.new.data
    return (
        old.items.has_order == new.items.has_order if old.items and new.items else bool(new.labels)
    )


def _left_out(pool: Pool) -> list[Notice]:
    what = "options" if pool.kind == "choice" else "rows"
    message = f"{pool.copies:,} new {what} are in the training set too, and were left out."
    return [Notice("rows-shared", message)] if pool.copies else []


def _check_enough(pool: Pool, rows: np.ndarray, what: str) -> None:
    if (count := len(np.unique(pool.items[rows]))) < _FEWEST_ROWS:
        raise TellwordError(
            f"Only {count:,} {what} rows can be used, and at least {_FEWEST_ROWS} are needed. Rows "
            "that the training set holds too, even edited, do not count."
        )


def _without_labels(
    result: Diagnosis, breaks: Breaks, label: str, options: DiagnoseOptions
) -> None:
    why = "the new rows have no labels" if options.to_label is None else "--to-label scores no row"
    for name in options.given("fail_on", *["write"] * (options.to_label is None)):
        raise TellwordError(
            f"{flag_of(name)} has nothing to go by, since {why}. Draw some rows to label with "
            "--to-label 200 --write FILE, and then give that file as NEW."
        )
    result.warnings += options.ignoring(why, *_WAYS, "fit", "test")
    result.causes = what_grew(breaks)
    if options.to_label is not None and options.write is not None:
        how = options.to_label, label, options.seed
        result.to_label, notices = writing.write_to_label(options.write, breaks.pool, *how)
        result.warnings += notices


def _with_labels(
    result: Diagnosis, breaks: Breaks, model: Any, label: str, options: DiagnoseOptions
) -> None:
    pool = breaks.pool
    result.warnings += _classes_of_one_side(pool, result.warnings)
    new_reader = partial(reader_for, pool.corpora[TRAIN].data, pool.tasks, rename=options.rename)
    trainer: Trainer = StandIn(pool)
    if (fit := options.fit) is not None:
        own = OwnTrainer.of(
            fit, pool.corpora[TRAIN], pool.tasks, options.batch_size, options.rename
        )
        trainer = UsersTrainer(pool, own)
    trial, notices = remedies.Trial(breaks, trainer, options.seed), list[Notice]()
    with threadpool_limits(1 if fit is model is None else None, "blas"):
        if model is not None:
            reader = new_reader(f"The model {result.settings['model']}")
            asked = UserModel.of(model, reader, pool.fields, options.batch_size)
            right, notices = given.right_by_model(pool, asked)
        elif options.predictions:
            right, notices = given.right_by_column(pool, options.predictions)
        else:
            right = trial.right_as_it_is()
        _measure_drop(result, breaks, right)
        result.remedies = trial.remedies()
    result.recommended = remedies.recommended(result.remedies)
    recipe = trial.recipe(result.recommended or "none", pool.rows(NEW))
    result.masked_words = sorted(
        {w for own in masked_words(pool, recipe.masked).values() for w in own}
    )
    if options.write is not None:
        notices += writing.write_training_set(options.write, breaks, recipe, label)
    result.warnings += notices
    if options.fail_on and result.drop and result.drop["interval"][0] > 0:
        familiar, new = result.drop["familiar"], result.drop["new"]
        result.failures = [
            f"Balanced accuracy falls from {familiar:.1%} to {new:.1%} on the new rows."
        ]


def _classes_of_one_side(pool: Pool, warnings: list[Notice]) -> list[Notice]:
    seen = pool.in_class[pool.rows(NEW)].any(axis=0)
    if not (lacking := [name for name, has in zip(pool.labels, seen, strict=True) if not has]):
        return []
    name = pool.corpora[NEW].data.source.name
    message = f"No row of {name} has {listing(lacking)}, which the training set has."
    for other in (n for n in warnings if n.code == "unseen-class" and n.message.startswith(name)):
        unknown = other.message.removesuffix(" Their rows are not scored.")
        raise TellwordError(
            f"{message} {unknown} Spell them alike if they are the same, or remove those rows."
        )
    return [Notice("class-missing", f"{message} The drop is over the other classes.")]


def _measure_drop(result: Diagnosis, breaks: Breaks, right: np.ndarray) -> None:
    """Sets the drop and its causes. `right` is NaN in the rows that were not scored."""
    pool = breaks.pool
    sides = [rows[~np.isnan(right[rows, 0])] for rows in (pool.familiar, pool.rows(NEW))]
    for rows, what in zip(sides, ("familiar", "new"), strict=True):
        _check_enough(pool, rows, what)
    in_both = np.intersect1d(*(pool.strata[rows] for rows in sides))
    strata = np.where(np.isin(pool.strata, in_both), pool.strata, -1)
    familiar, new = (balanced_mean(right[at], strata[at], pool.units[at]) for at in sides)
    drop, (familiar_rows, new_rows) = familiar.less(new), (len(set(pool.items[at])) for at in sides)
    result.drop = Drop(
        familiar=familiar.value,
        new=new.value,
        interval=drop.interval,
        familiar_rows=familiar_rows,
        new_rows=new_rows,
    )
    errors = Errors(pool, right, sides, strata)
    result.causes, result.unexplained = causes_of(breaks, errors, drop)
