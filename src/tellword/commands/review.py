"""`review`: which rows need a second look?"""

import os
from collections import Counter
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from tellword.auditing.accepted import read_accepted
from tellword.auditing.reading import read_data, settings_of
from tellword.auditing.steps import count_candidates, judged_studies, judging_settings
from tellword.base.progress import step
from tellword.base.workers import connected
from tellword.commands.resuming import check_is_audited, resumed
from tellword.commands.running import command
from tellword.cues.selection import Selection
from tellword.options.review import ReviewOptions
from tellword.reviewing.copies import Copies, find_copies
from tellword.reviewing.judge import LabelModel
from tellword.reviewing.labels import LabelCheck
from tellword.reviewing.predictions import read_given
from tellword.reviewing.result import Confusion, Judged, Review
from tellword.reviewing.rows import UsersRows, of_copies, shown, write_sheet
from tellword.stats.folds import codes, components
from tellword.tables.grouping import is_chain

_MOST_SUSPECTS, _MOST_CONFUSED = 300, 20
_SHOWN = {"label": 20, "conflict": 5, "duplicate": 5}


@command(ReviewOptions)
def review(options: ReviewOptions) -> Review:
    """Flag likely wrong labels and copies, and change nothing. See docs/audit.md."""
    options, saved = resumed(options)
    accepted = read_accepted(options.accepted)
    with threadpool_limits(1, "blas"), connected(options.scheduler):
        check_is_audited(data := read_data(options), saved)
        corpus, given, notices = data.corpus, None, data.notices
        if not data.columns.tags:
            data.only_task("review")
        if options.predictions:
            given, unscored = read_given(data, corpus.data.source.column(options.predictions))
            notices = notices + unscored
        rows = UsersRows(corpus, data.tasks)
        test = UsersRows(data.test, data.tasks) if data.test else None
        studies, judging = judged_studies(
            replace(data, test=None), count_candidates(data), options, accepted
        )
        step("Finding copies")
        copies = find_copies([own for own in (data.test, corpus) if own])
        step("Training")
        judge = LabelModel(
            data, _units(rows, copies, len(test.places) if test else 0), options.seed
        )
        suspects = [
            f for own in studies for f in own.findings if f.verdict == "suspect" and not f.accepted
        ]
        suspects = sorted(suspects, key=lambda finding: -finding.z)[:_MOST_SUSPECTS]
        cues = Selection.of([own.cue for own in suspects if own.cue], corpus.vocabulary)
        check = LabelCheck(corpus, judge, cues, given)
        doubted = [] if check.is_too_weak else list(map(rows.of_doubt, check.doubted()))
    flagged = [*doubted, *of_copies(copies, rows, test)]
    flagged.sort(key=lambda each: (-round(each["score"], 9), each["row"]))
    first = [[f for f in flagged if f["reason"] == name][:most] for name, most in _SHOWN.items()]
    confused = Counter((each["label"], each["suggested"] or "") for each in doubted)
    if options.write is not None:
        notices = notices + write_sheet(options.write, flagged, rows, test, data.columns.id)
    return Review(
        settings_of(options, data)
        | judging_settings(options)
        | {"write": options.write and os.fspath(options.write)},
        notices + [own for own in judging if own.code != "describe-classes"],
        task=judge.kind,
        rows=corpus.data.accounting,
        model=Judged(accuracy=check.accuracy, chance=check.chance, is_too_weak=check.is_too_weak),
        flagged=flagged,
        spared=corpus.data.source_rows[check.spared].tolist(),
        suspects=[own.id for own in suspects],
        confused=[
            Confusion(label=label, suggested=suggested, rows=count)
            for (label, suggested), count in confused.most_common(_MOST_CONFUSED)
        ],
        shown=shown([each for own in first for each in own], rows, test),
    )


def _units(rows: UsersRows, copies: Copies, first: int) -> np.ndarray:
    """Groups, joined by their copies: a twin in another fold would vouch for a wrong label."""
    units, is_within = rows.corpus.data.grouping.units, copies.twins >= first
    one, other = (units[rows.places[own[is_within] - first]] for own in (copies.rows, copies.twins))
    joined = codes(components(units.max() + 1, one, other)[units])
    sizes = (np.bincount(own).max() for own in (joined, units))
    return units if is_chain(next(sizes), next(sizes), len(units)) else joined
