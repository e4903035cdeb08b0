"""`repair`: masked text, weights, a balanced subset and a bias-only model."""

import os

import numpy as np
from threadpoolctl import threadpool_limits

from tellword.auditing import gate, hygiene
from tellword.auditing.accepted import read_accepted
from tellword.auditing.reading import read_data, settings_of
from tellword.auditing.steps import count_candidates, judged_studies, judging_settings
from tellword.auditing.study import locate
from tellword.base.errors import TellwordError
from tellword.base.progress import step
from tellword.base.workers import connected
from tellword.commands.running import command
from tellword.options.auditing import RepairOptions
from tellword.options.declaring import as_list
from tellword.repairing.balancing import balanced_subset, independence_weights
from tellword.repairing.before_after import retrain
from tellword.repairing.bias_only import class_chances, out_of_fold
from tellword.repairing.columns import EASY, KEEP, SPLIT, WEIGHT, AddedColumns
from tellword.repairing.result import RepairResult, describe, shortfalls
from tellword.repairing.shortcuts import fit_shortcuts, presence
from tellword.tables.writing import Extended, check_destination, check_new_columns


@command(RepairOptions)
def repair(options: RepairOptions) -> RepairResult:
    """Take the suspects, or the findings named, out of the data. See docs/repair.md."""
    if options.write_test is not None and options.test is None:
        raise TellwordError("--write-test needs --test.")
    paths = [os.fspath(path) if path else None for path in (options.write, options.write_test)]
    for given in filter(None, paths):
        check_destination(given)
    accepted, seed, ids = read_accepted(options.accepted), options.seed, as_list(options.finding)
    with threadpool_limits(1, "blas"), connected(options.scheduler):
        data = read_data(options, keep_values=True)
        if len(data.tasks) > 1:
            raise TellwordError("repair takes one --label. Repair for each label on its own.")
        train = data.corpus.data
        check_new_columns(train.table, [*(f"{f}_masked" for f in train.texts), WEIGHT, KEEP, EASY])
        (study,), notices = judged_studies(data, count_candidates(data), options, accepted)
        suspects = [finding for finding in study.findings if finding.verdict == "suspect"]
        shortcuts = fit_shortcuts(study, locate(study.findings, ids) if ids else suspects)

        step("Repairing")
        present, cues = presence(shortcuts, data.corpus), [each.cue for each in shortcuts]
        y, classes = study.targets, len(study.task.names)
        weights, keep = independence_weights(present, y), balanced_subset(present, y, seed)
        comparison = retrain(study, data.test, shortcuts, present, weights, keep, seed)
        easy = out_of_fold(present.tocsr(), y, train.grouping.units, classes, seed)
        added = AddedColumns.of(train, cues, {WEIGHT: weights, KEEP: keep, EASY: easy})
        tables = [Extended(train.table, added)]
        if test := data.test:
            chances = class_chances(present.tocsr(), y, presence(shortcuts, test).tocsr(), classes)
            truth = study.task.targets(test.data)
            values = {
                EASY: chances[np.arange(len(truth)), truth],
                SPLIT: np.where(chances.argmax(axis=1) == truth, "easy", "hard"),
            }
            tables.append(Extended(test.data.table, AddedColumns.of(test.data, cues, values)))

    notices = data.notices + notices
    for table, path in zip(tables, paths, strict=False):
        notices += table.write(path) if path else []
    repaired = [
        describe(each, present[:, [j]].indices, study, weights, keep)
        for j, each in enumerate(shortcuts)
    ]
    overlap = hygiene.overlap_rows(hygiene.check(data.corpus, data.test)) if options.fail_on else 0
    return RepairResult(
        settings_of(options, data)
        | judging_settings(options)
        | {"finding": ids, "write": paths[0], "write_test": paths[1]},
        notices + shortfalls(repaired, comparison),
        rows=train.accounting,
        repaired=repaired,
        comparison=comparison,
        failures=gate.failures(options, study.findings, overlap, notices, accepted),
        _tables=tables,
    )
