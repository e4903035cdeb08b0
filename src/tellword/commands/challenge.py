"""`challenge`: does the user's own model rely on a cue?"""

import os
from collections.abc import Sized
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from tellword.asking.answers import AnswerReader
from tellword.asking.model import (
    CHECKED_ROWS,
    Texts,
    UserModel,
    name_of,
    reached,
    reader_for,
    texts_of,
)
from tellword.auditing.accepted import read_accepted
from tellword.auditing.reading import read_data, settings_of
from tellword.auditing.steps import count_candidates, judged_studies, judging_settings
from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.progress import track
from tellword.base.workers import connected
from tellword.challenging import exchange
from tellword.challenging.answering import Answered, Answering
from tellword.challenging.editing import WholeRows, editors_of
from tellword.challenging.pairs import FEWEST_PAIRS, ChallengeRows, EditTrial
from tellword.challenging.result import ChallengeResult, Untested
from tellword.challenging.shifts import reliances
from tellword.challenging.subjects import Subject, subjects_of
from tellword.commands.resuming import check_is_audited, resumed
from tellword.commands.running import command
from tellword.options.auditing import ids_and_words
from tellword.options.challenge import ChallengeOptions
from tellword.options.declaring import as_list, flag_of

_WAYS = ("predict", "model", "write", "scored")
_WHOLE_ROWS, _WHOLE_SHARE = 400, 0.08  # For the accuracy: the most rows, and share of --max-texts.
_FIELDS_OF_CHOICES = ["prompt", "answer"]


@command(ChallengeOptions)
def challenge(options: ChallengeOptions) -> ChallengeResult:
    """Edit real texts, and measure how far each cue moves your model. See docs/models.md."""
    _check(options)
    options, saved = resumed(options)
    model = reached(options.predict, options.model, options.device)
    name = (
        None
        if model is None
        else name_of(options.predict if options.model is None else options.model)
    )
    accepted, (ids, lists) = read_accepted(options.accepted), ids_and_words(options.finding)
    whole_rows = min(_WHOLE_ROWS, max(2, int(_WHOLE_SHARE * options.max_texts)))
    with threadpool_limits(1, "blas"), connected(options.scheduler):
        check_is_audited(data := read_data(options), saved)
        task, train = data.only_task("challenge"), data.corpus.data
        speaker = f"The model {name}" if name else "The scored file"
        reader = reader_for(train, [task], speaker, options.rename)
        (study,), notices = judged_studies(data, count_candidates(data), options, accepted)
        subjects = subjects_of(study, ids, _word_lists(options) + lists, as_list(options.phrase))
        rows = ChallengeRows(study, data.test or data.corpus, options.pairs, options.seed)
        editors = editors_of(rows, subjects)
        trials = [trial for each in track("Editing texts", editors) for trial in each.trials()]
        whole = WholeRows.of(rows, editors, whole_rows, options.seed)
        # A model may be right and yet fail on a shifted test set, so it is matched on DATA.
        some = data.corpus.sample(
            min(CHECKED_ROWS, whole_rows) if data.test else whole_rows, options.seed
        )
        checked = [] if train.items else texts_of(train, some)

    unedited = {*checked, *(text for own in whole.versions.values() for text in own)}
    trials, capped = _within(trials, options.max_texts, len(unedited))
    texts = sorted(unedited.union(*(trial.texts for trial in trials)), key=_by_length)
    fields = _FIELDS_OF_CHOICES if train.items else rows.fields
    result = ChallengeResult(
        settings_of(options, data)
        | judging_settings(options)
        | {
            "finding": as_list(options.finding),
            "words": _word_lists(options),
            "phrase": as_list(options.phrase),
            "model": name,
            "write": options.write and os.fspath(options.write),
            "min_shift": options.min_shift,
            "pairs": options.pairs,
        },
        data.notices + notices + capped,
        rows=rows.corpus.data.accounting,
        texts=len(texts),
        results=[],
        untested=_without_edits(subjects, trials),
        failures=[],
    )
    if options.write is not None:
        if not trials:
            raise TellwordError("There is nothing to edit. Name cues with --words or --finding.")
        result.warnings += exchange.write_edits(options.write, texts, fields)
    else:
        asked = _asked(result, model, reader, texts, fields, options)
        result.warnings += asked.match(checked, task.targets(train)[some]) if checked else []
        _judge(result, asked, trials, whole, rows, options)
    if untested := result.untested:
        message = f"Not tested: {listing((each['title'] for each in untested), 4)}."
        result.warnings.append(Notice("not-challenged", f"{message} {untested[0]['reason']}"))
    return result


def _asked(
    result: ChallengeResult,
    model: Any,
    reader: AnswerReader,
    texts: list[Texts],
    fields: list[str],
    options: ChallengeOptions,
) -> UserModel:
    if options.scored is None:
        return UserModel.of(model, reader, fields, options.batch_size)
    known, notices = exchange.read_scores(options.scored, texts, fields, reader)
    result.warnings += notices
    return UserModel(list, reader, options.batch_size, known=known)  # It is never called.


def _judge(
    result: ChallengeResult,
    model: UserModel,
    trials: list[EditTrial],
    whole: WholeRows,
    rows: ChallengeRows,
    options: ChallengeOptions,
) -> None:
    """Sets the accuracy, the results and the failures."""
    everything = model.scores([*whole.versions["as_is"], *(t for own in trials for t in own.texts)])
    scores = {name: model.scores(texts) for name, texts in whole.versions.items()}
    names, is_coarse = rows.study.task.names, model.reader.gives_classes_only
    spare = options.max_texts - len(model.known) if options.scored is None else 0
    answering = Answering(model.scores, scores["as_is"], rows.fields, is_coarse, spare)
    # A cue cannot be cleared by the probability of a class that the model never gives.
    absent = [] if whole.items else np.flatnonzero(~everything.any(axis=0)).tolist()
    answers, lost = _usable(list(map(answering.of, trials)), {at: names[at] for at in absent})
    result.accuracy, result.texts = whole.accuracy(scores), len(model.known)
    result.results = reliances(answers, names, rows.fields, options.min_shift, not is_coarse)
    result.untested += lost
    result.warnings += (doubts := _doubts(everything))
    if options.fail_on:
        if relied := [each["title"] for each in result.results if each["relies"]]:
            result.failures = [f"The model relies on {listing(relied, 4)}."]
        else:
            _check_all_tested(result.results, result.untested, doubts)


def _check(options: ChallengeOptions) -> None:
    if len(ways := options.given(*_WAYS)) != 1:
        given = f", not {' and '.join(map(flag_of, ways))}" if ways else ""
        raise TellwordError(f"Give one of --predict, --model, --write and --scored{given}.")
    if not 0 < options.min_shift <= 1:
        raise TellwordError("--min-shift is a probability above 0, such as 0.05 for 5 points.")
    if options.write is not None and (late := options.given("fail_on", "min_shift", "rename")):
        raise TellwordError(f"--write tests nothing yet. Give {flag_of(late[0])} with --scored.")
    if options.given("device") and options.model is None:
        raise TellwordError("--device is for --model.")
    if ways[0] in ("write", "scored") and options.given("batch_size"):
        raise TellwordError(
            f"--batch-size has no meaning with {flag_of(ways[0])}, which calls no model."
        )


def _word_lists(options: ChallengeOptions) -> list[str]:
    """Each string is a list. In Python, several single words are one list too."""
    if isinstance(options.words, str) or not options.words:
        return [options.words] if isinstance(options.words, str) else []
    if all(isinstance(entry, str) and "," not in entry for entry in options.words):
        return [",".join(map(str, options.words))]
    return [",".join(as_list(entry)) for entry in options.words]


def _by_length(texts: Texts) -> tuple[int, Texts]:
    """Texts of like length in one batch spare a neural model its padding."""
    return sum(map(len, texts)), texts


def _within(
    trials: list[EditTrial], limit: int, others: int
) -> tuple[list[EditTrial], list[Notice]]:
    """`others` are the texts that belong to no trial."""
    each, most_texts = 2 + any(trial.pairs[0].rival for trial in trials), limit - others
    sizes = np.array([len(trial.pairs) for trial in trials], int)
    if not trials or each * sizes.sum() <= most_texts:
        return trials, []
    fitting = (n for n in range(sizes.max(), 0, -1) if each * sizes.clip(max=n).sum() <= most_texts)
    if (most := next(fitting, 0)) < FEWEST_PAIRS:
        raise TellwordError(
            f"These cues need at least {others + each * FEWEST_PAIRS * len(trials):,} texts. "
            "Raise --max-texts, or name fewer cues with --finding or --words."
        )
    message = f"Each edit was made in at most {most} rows, to stay within --max-texts {limit}."
    cut = [replace(trial, pairs=trial.pairs[:most]) for trial in trials]
    return cut, [Notice("edits-capped", message)]


def _without_edits(subjects: list[Subject], trials: list[EditTrial]) -> list[Untested]:
    tried = {trial.subject.id for trial in trials}
    return [
        Untested(
            id=each.id,
            title=each.title,
            reason=f"Fewer than {FEWEST_PAIRS} rows could be edited."
            if each.terms or each.cues or each.trace or each.form
            else "No edit of a text changes only this cue. Score on repair's hard split.",
        )
        for each in subjects
        if each.id not in tried
    ]


def _usable(
    answers: list[Answered], absent: dict[int, str]
) -> tuple[list[Answered], list[Untested]]:
    """`absent` are the classes that the model never gives."""
    usable, lost = [], {}
    for own in answers:
        subject = own.trial.subject
        if subject.label in absent:
            reason = f"The model never gives “{absent[subject.label]}”."
        elif len(own.trial.pairs) < FEWEST_PAIRS:
            reason = f"In {own.unseen:,} rows, the model seems to stop reading before the edit."
        else:
            usable.append(own)
            continue
        lost[subject.id] = Untested(id=subject.id, title=subject.title, reason=reason)
    tested = {own.trial.subject.id for own in usable}
    return usable, [own for name, own in lost.items() if name not in tested]


def _check_all_tested(results: Sized, untested: list[Untested], doubts: list[Notice]) -> None:
    """A gate never passes on something that it did not test."""
    if doubts:
        raise TellwordError(f"--fail-on could test nothing. {doubts[0].message}")
    if untested:
        raise TellwordError(
            f"--fail-on could not test {listing((each['title'] for each in untested), 4)}. "
            f"{untested[0]['reason']} Name the cues to gate with --finding or --words."
        )
    if not len(results):
        raise TellwordError(
            "--fail-on could test nothing, since no story is suspect. Name the cues to gate with "
            "--finding or --words."
        )


def _doubts(chances: np.ndarray) -> list[Notice]:
    if len(chances) and (chances == chances[0]).all():
        message = "The model gave every text the same answer. Check that it reads its input."
        return [Notice("constant-model", message)]
    return []
