"""`challenge`: does the user's own model rely on a cue?"""

import os
from collections.abc import Sequence, Sized
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from tellword.auditing.accepted import read_accepted
from tellword.auditing.reading import read_data, settings_of
from tellword.auditing.steps import count_candidates, judged_studies, judging_settings
from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.progress import track
from tellword.base.workers import connected
from tellword.challenging import exchange, models
from tellword.challenging.contestants import Classifier, RewardModel
from tellword.challenging.pairs import FEWEST_PAIRS, Editor, Texts, Trial
from tellword.challenging.result import ChallengeResult, Untested
from tellword.challenging.rewards import PADDING
from tellword.challenging.shifts import reliances
from tellword.challenging.subjects import Subject
from tellword.commands.running import command
from tellword.options.challenge import ChallengeOptions
from tellword.options.declaring import as_list, flag_of

_WAYS = ("predict", "model", "write", "scored")


@command(ChallengeOptions)
def challenge(options: ChallengeOptions) -> ChallengeResult:
    """Edit real texts, and measure how far each cue moves your model. See docs/challenge.md."""
    _check(options)
    model = options.model if options.predict is None else options.predict
    is_named = isinstance(model, str | os.PathLike)
    name = str(model) if is_named else getattr(model, "__name__", type(model).__name__)
    if is_named and options.predict is not None:
        model, is_named = models.imported(name), False
    accepted = read_accepted(options.accepted)
    with threadpool_limits(1, "blas"), connected(options.scheduler):
        data = read_data(options)
        speaker = "The scored file" if model is None else f"The model {name}"
        tested = (RewardModel if data.columns.choice else Classifier)(data, options, speaker)
        names, fields, reader = data.tasks[0].names, tested.fields, tested.reader
        if model is not None:
            predict = tested.hugging_face(name) if is_named else tested.function(model)
        (study,), notices = judged_studies(data, count_candidates(data), options, accepted)
        subjects = tested.subjects(study, as_list(options.finding), _word_lists(options))
        subjects = list({subject.id: subject for subject in subjects}.values())
        edited = data.test or data.corpus
        editor = Editor(study, edited, options.pairs, options.seed)
        trials = [
            trial
            for each in track("Editing texts", subjects)
            for trial in tested.trials(editor, each)
        ]

    trials, capped = _within(trials, options.max_texts, tested.texts_in_pair)
    texts, notices = _texts_of(trials, tested), data.notices + notices + capped
    untested, results = _without_edits(subjects, trials), []
    if options.write is not None:
        if not texts:
            raise TellwordError("There is nothing to edit. Name cues with --words or --finding.")
        notices += exchange.write_edits(options.write, texts, fields)
    else:
        if options.scored is not None:
            chances, found = exchange.read_scores(options.scored, texts, fields, reader)
            notices += found
        else:
            chances = models.ask(predict, texts, reader, options.batch_size)
        answers = tested.chances(trials, dict(zip(texts, chances, strict=True)))
        trials, unanswered = _answered(trials, answers, names)
        untested += unanswered
        results = reliances(trials, answers, names, tested.parts, options.min_shift)
        notices += (doubts := _doubts(chances))
        if options.fail_on and not any(result["relies"] for result in results):
            _check_all_tested(results, untested, doubts)
    if untested:
        message = f"Not tested: {listing((each['title'] for each in untested), 4)}."
        notices.append(Notice("not-challenged", f"{message} {untested[0]['reason']}"))
    relied = [result["title"] for result in results if result["relies"] and options.fail_on]
    return ChallengeResult(
        settings_of(options, data)
        | judging_settings(options)
        | {
            "finding": as_list(options.finding),
            "words": _word_lists(options),
            "model": None if model is None else name,
            "write": options.write and os.fspath(options.write),
            "min_shift": options.min_shift,
            "pairs": options.pairs,
        },
        notices,
        rows=edited.data.accounting,
        texts=len(texts),
        results=results,
        untested=untested,
        failures=[f"The model relies on {listing(relied, 4)}."] if relied else [],
    )


def _check(options: ChallengeOptions) -> None:
    if len(ways := options.given(*_WAYS)) != 1:
        given = f", not {' and '.join(map(flag_of, ways))}" if ways else ""
        raise TellwordError(f"Give one of --predict, --model, --write and --scored{given}.")
    if not 0 < options.min_shift <= 1:
        raise TellwordError("--min-shift is a probability above 0, such as 0.05 for 5 points.")
    if options.write is not None and (late := options.given("fail_on", "min_shift", "rename")):
        raise TellwordError(f"--write tests nothing yet. Give {flag_of(late[0])} with --scored.")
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


def _texts_of(trials: Sequence[Trial], tested: Classifier) -> list[Texts]:
    """Each text once, shortest first, which spares a neural model its padding."""
    sides = (side for trial in trials for _, *both in trial.pairs for side in both)
    texts = {text for side in sides for text in tested.questions(side)}
    return sorted(texts, key=lambda each: (sum(map(len, each)), each))


def _within(trials: list[Trial], most_texts: int, each: int) -> tuple[list[Trial], list[Notice]]:
    """A pair costs at most `each` texts."""
    sizes = np.array([len(trial.pairs) for trial in trials], int)
    if each * sizes.sum() <= most_texts:
        return trials, []
    fitting = (n for n in range(sizes.max(), 0, -1) if each * sizes.clip(max=n).sum() <= most_texts)
    if (most := next(fitting, 0)) < FEWEST_PAIRS:
        raise TellwordError(
            f"These cues need at least {each * FEWEST_PAIRS * len(trials):,} edited texts. Raise "
            "--max-texts, or name fewer cues with --finding or --words."
        )
    message = f"Each edit was made in at most {most} rows, to stay within --max-texts {most_texts}."
    cut = [replace(trial, pairs=trial.pairs[:most]) for trial in trials]
    return cut, [Notice("edits-capped", message)]


def _without_edits(subjects: list[Subject], trials: list[Trial]) -> list[Untested]:
    tried = {trial.subject.id for trial in trials}
    return [
        Untested(
            id=each.id,
            title=each.title,
            reason=f"Fewer than {FEWEST_PAIRS} rows could be edited."
            if each.terms or each.cues or each.trace or each is PADDING
            else "No edit of a text changes only this cue. Score on repair's hard split.",
        )
        for each in subjects
        if each.id not in tried
    ]


def _answered(
    trials: list[Trial], answers: dict[Texts, np.ndarray], names: list[str]
) -> tuple[list[Trial], list[Untested]]:
    """A cue cannot be cleared by the probability of a class that the model never gives."""
    absent = {at for at in range(len(names)) if not any(own[at] for own in answers.values())}
    lost = {t.subject.id: t.subject for t in trials if t.subject.label in absent}
    return [trial for trial in trials if trial.subject.id not in lost], [
        Untested(id=s.id, title=s.title, reason=f"The model never gives “{names[s.label or 0]}”.")
        for s in lost.values()
    ]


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
