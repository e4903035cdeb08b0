"""`repair`: masked text, weights, a balanced subset and a bias-only model."""

import os
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from threadpoolctl import threadpool_limits

from tellword.asking.training import OwnTrainer
from tellword.auditing import gate, hygiene
from tellword.auditing.accepted import Accepted, read_accepted
from tellword.auditing.findings import Finding
from tellword.auditing.procedures import procedure_for
from tellword.auditing.reading import AuditData, read_on_workers, settings_of
from tellword.auditing.steps import count_candidates, judged_studies, judging_settings
from tellword.auditing.study import Study, locate
from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.progress import step
from tellword.base.workers import connected
from tellword.commands.resuming import check_is_audited, resumed
from tellword.commands.running import command
from tellword.options.auditing import RepairOptions, ids_and_words
from tellword.options.declaring import as_list, comma_list, flag_of
from tellword.repairing import account, self_audit
from tellword.repairing.advice import advise
from tellword.repairing.balanced import balance, held_out_table, training_table
from tellword.repairing.before_after import retrain
from tellword.repairing.choices.steps import repair_choices
from tellword.repairing.columns import EASY, KEEP, ORDER, SPLIT, WEIGHT
from tellword.repairing.masking import Masker
from tellword.repairing.result import RepairOutput, RepairResult
from tellword.repairing.shortcuts import Shortcut, fit_shortcuts, of_words
from tellword.tables.destination import destination
from tellword.tables.writing import check_new_columns
from tellword.text.tokens import positions


@command(RepairOptions)
def repair(options: RepairOptions) -> RepairResult:
    """Take the suspects, or the findings or words named, out of the data. See docs/models.md."""
    return _repair(options)


def _repair(options: RepairOptions) -> RepairResult:
    if options.write_test is not None and options.test is None:
        raise TellwordError("--write-test needs --test.")
    if options.shuffle and options.keep_order:
        raise TellwordError("Give either --shuffle or --keep-order.")
    paths = [os.fspath(path) if path else None for path in (options.write, options.write_test)]
    if all(paths) and len(set(map(os.path.realpath, filter(None, paths)))) == 1:
        raise TellwordError("--write and --write-test name the same folder. Give each its own.")
    options, saved = resumed(options)
    accepted = read_accepted(options.accepted)
    with ExitStack() as stack:
        outputs = [stack.enter_context(destination(path)) if path else None for path in paths]
        outputs = [] if options.dry_run else outputs
        stack.enter_context(threadpool_limits(1, "blas"))
        stack.enter_context(connected(options.scheduler))
        obstacles = (own.obstacle() for own in outputs if own and options.scheduler)
        data = read_on_workers(options, True, next(filter(None, obstacles), None))
        data.only_task("repair")
        check_is_audited(data, saved)
        train, items = data.corpus.data, data.corpus.data.items
        for name in options.given("shuffle", "keep_order"):
            if not (items and items.has_order):
                raise TellwordError(
                    f"{flag_of(name)} is for choices whose --label names an option."
                )
        trainer = (
            None if options.fit is None else OwnTrainer.of(options.fit, data.corpus, data.tasks)
        )
        added = [SPLIT, ORDER] if items else _masked_columns(data)
        check_new_columns(train.source, [*added, WEIGHT, KEEP, EASY])
        # The test set scores the repair, so it must have no say in what is repaired.
        blind = replace(data, test=None)
        (study,), notices = judged_studies(blind, count_candidates(data), options, accepted)

        step("Repairing")
        findings, words, absent = _asked_for(study, options)
        if items:
            outcome, shortfalls = repair_choices(
                study, data.test, findings, words, options.shuffle, trainer, options.seed
            )
        else:
            named = [name for own in as_list(options.finding) for name in own.split("+")]
            shortcuts = fit_shortcuts(study, findings, named) + words
            outcome, shortfalls = _repair_classes(
                data, study, shortcuts, options, accepted, trainer
            )

        repeats = procedure_for(data, options).repeats() if options.fail_on else []
        warnings = data.notices + notices + absent
        for parts, output in zip(outcome["_tables"], outputs, strict=False):
            warnings += output.write(parts) if output else []
    overlap = hygiene.overlap_rows(repeats)
    result = RepairResult(
        settings_of(options, data)
        | judging_settings(options)
        | {"finding": as_list(options.finding), "words": comma_list(options.words)}
        | {"write": paths[0], "write_test": paths[1], "dry_run": options.dry_run}
        | {"shuffle": options.shuffle, "keep_order": options.keep_order}
        | {"fit": trainer and trainer.name},
        warnings + shortfalls,
        rows=train.accounting,
        failures=gate.failures(options, study.findings, overlap, notices, accepted),
        **outcome,
    )
    if data.is_on_workers:
        here = replace(options, scheduler=None, write=None, write_test=None)
        result._tables, result._again = None, partial(_repair, here)
    return result


def _masked_columns(data: AuditData) -> list[str]:
    return [f"{field}_masked" for field in data.corpus.fields]


def _repair_classes(
    data: AuditData,
    study: Study,
    shortcuts: list[Shortcut],
    options: RepairOptions,
    accepted: Accepted,
    trainer: OwnTrainer | None,
) -> tuple[RepairOutput, list[Notice]]:
    masker, left, stays_mixed = self_audit.checked(
        Masker.of(shortcuts, study, options.seed), data, study, options, accepted
    )
    shortcuts = masker.shortcuts[: len(shortcuts)]  # A remedy may have changed.
    balanced = balance(shortcuts, data.corpus, study.task, options.seed)
    comparison = retrain(study, data.test, shortcuts, masker, balanced, trainer, options.seed)
    tables = [training_table(data.corpus, masker, balanced)]
    if data.test:
        tables.append(held_out_table(data.test, study.task, shortcuts, masker, balanced))

    stories, edited_rows = account.treatments(shortcuts, balanced, study, masker)
    evened = {story["id"] for story in stories if story["remedy"] == "even out"}
    columns = {"masked": _masked_columns(data)} if edited_rows else {}
    columns |= {"weights": [WEIGHT], "subset": [KEEP]} if shortcuts else {}
    repaired = account.describe(shortcuts, study, balanced)
    outcome = RepairOutput(
        recommended=advise(
            comparison,
            columns,
            any(own["is_new"] for own in left),
            stays_mixed,
            bool(evened - {own["id"] for own in left}),
        ),
        stories=stories,
        left=left,
        edited_rows=edited_rows,
        repaired=repaired,
        comparison=comparison,
        baselines=None,
        _tables=tables,
    )
    return outcome, account.shortfalls(repaired, stories, comparison)


def _asked_for(
    study: Study, options: RepairOptions
) -> tuple[list[Finding], list[Shortcut], list[Notice]]:
    """The findings to repair, and the user's own words."""
    ids, lists = ids_and_words(options.finding)
    words = comma_list(as_list(options.words) + lists)
    if options.words is not None and not words:
        raise TellwordError("--words holds no word. Leave it out to repair the suspects.")
    suspects = [finding for finding in study.findings if finding.verdict == "suspect"]
    chosen = locate(study.findings, ids) if ids or words else suspects
    named, corpus = of_words(study, words), study.corpus
    places = positions(corpus.vocabulary, [own[0] for own in corpus.tokeniser.words_of(words)])
    absent = [w for w, at in zip(words, places, strict=True) if at < 0 or not corpus.frequency[at]]
    message = f"No text holds {listing(absent)}, of --words."
    return chosen, named, [Notice("words-absent", message)] if absent else []
