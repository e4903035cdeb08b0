"""The two kinds of model that can be challenged: what each is asked, and how its answers count."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tellword.auditing.reading import AuditData
from tellword.auditing.study import Study
from tellword.base.errors import TellwordError
from tellword.challenging import models, rewards
from tellword.challenging.answers import AnswerReader, Reader
from tellword.challenging.pairs import Editor, Texts, Trial
from tellword.challenging.subjects import Subject, subjects_of
from tellword.options.challenge import ChallengeOptions
from tellword.tables.choices.columns import OPTION, PROMPT

_MOST_STORIES = 12


class Classifier:
    texts_in_pair = 2

    def __init__(self, data: AuditData, options: ChallengeOptions, speaker: str) -> None:
        """`speaker` is what a message calls the model."""
        task = data.only_task("challenge")
        self._classes = AnswerReader(
            data.corpus.data.classes[task.column], options.rename or {}, speaker
        )
        self.reader: Reader = self._classes
        self.fields = self.parts = data.corpus.fields  # Of what it is asked, and of a pair's side.

    def function(self, model: Any) -> models.Predict:
        return models.as_function(model, self.fields)

    def hugging_face(self, name: str) -> models.Predict:
        return models.hugging_face(name, self._classes, self.fields)

    def subjects(self, study: Study, ids: list[str], word_lists: list[str]) -> list[Subject]:
        return subjects_of(study, ids, word_lists)

    def trials(self, editor: Editor, subject: Subject) -> list[Trial]:
        return editor.trials(subject)

    def questions(self, side: Texts) -> Sequence[Texts]:
        """What the model must answer, for one side of a pair."""
        return [side]

    def chances(
        self, trials: list[Trial], answers: dict[Texts, np.ndarray]
    ) -> dict[Texts, np.ndarray]:
        """For each side of each pair, the probability of each label."""
        return answers


class RewardModel(Classifier):
    texts_in_pair = 3

    def __init__(self, data: AuditData, options: ChallengeOptions, speaker: str) -> None:
        if options.rename:
            raise TellwordError("--rename has no meaning for choices, where a model gives scores.")
        self._data, self.reader = data, rewards.ScoreReader(speaker)
        self.fields, self.parts = rewards.FIELDS, [PROMPT, OPTION, "rival"]

    def function(self, model: Any) -> models.Predict:
        return rewards.as_scorer(model)

    def hugging_face(self, name: str) -> models.Predict:
        return models.hugging_face_reward(name)

    def subjects(self, study: Study, ids: list[str], word_lists: list[str]) -> list[Subject]:
        """Unless some are named: padding, and the leading stories whatever their verdict."""
        if not (ids or word_lists):
            ids = [rewards.PADDING.id, *rewards.story_ids(study)[:_MOST_STORIES]]
        of_length = {rewards.PADDING.id}.union(
            *(f.names for f in study.findings if study.evidence[f.id].cue.aspect == "length")
        )
        others = [name for name in ids if name not in of_length]
        named = subjects_of(study, others, word_lists) if others or word_lists else []
        return [rewards.PADDING] * (others != ids) + named

    def trials(self, editor: Editor, subject: Subject) -> list[Trial]:
        if subject is rewards.PADDING:
            trials = rewards.padded(editor.some_texts(OPTION), self._data.context.lang)
        else:
            trials = editor.trials(subject)
        data = (self._data.test or self._data.corpus).data
        return [rewards.with_rivals(trial, data) for trial in trials]

    def questions(self, side: Texts) -> Sequence[Texts]:
        return rewards.scored_texts(side)

    def chances(
        self, trials: list[Trial], answers: dict[Texts, np.ndarray]
    ) -> dict[Texts, np.ndarray]:
        return rewards.chances_of_winning(trials, {text: own[0] for text, own in answers.items()})
