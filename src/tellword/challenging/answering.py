"""A model's answers to the pairs of a trial, as probabilities and on a scale that models share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from tellword.asking.model import Texts
from tellword.challenging.pairs import EditedPair, EditTrial
from tellword.text.edits import first_difference

Scores = Callable[[Sequence[Texts]], np.ndarray]

_SUREST = 1e-9
_SHORT_TEXT = 120  # Characters.
_FEW_SCORES = 5  # With this many rows to each score, ties say nothing of what a model reads.
_TIE = 1e-4  # In standard deviations of the model's scores.


@dataclass
class Answered:
    """Arrays are pairs, by with the cue and without it, by labels."""

    trial: EditTrial
    chances: np.ndarray
    standard: np.ndarray
    unseen: int = 0  # Pairs that were left out, since the model does not read as far as the edit.


@dataclass
class Answering:
    scores: Scores
    unedited: np.ndarray  # The scores of some rows as they are.
    fields: list[str]
    gives_classes_only: bool
    spare_texts: int  # How many more the model may be asked about.

    def of(self, trial: EditTrial) -> Answered:
        pairs = trial.pairs
        sides = [pair.with_cue for pair in pairs], [pair.without for pair in pairs]
        both = np.stack(list(map(self.scores, sides)), axis=1)
        is_seen = ~self._unseen(trial, both)
        if pairs[0].rival:
            # Bradley and Terry's chance of winning, in units of the mean gap between options.
            gaps = both - self.scores([pair.rival or () for pair in pairs])[:, None]
            gaps = np.concatenate([gaps, -gaps], axis=2)
            chances = standard = special.expit(gaps / (np.abs(gaps).mean() or 1))
        elif self.gives_classes_only:
            chances = standard = both
        else:
            odds, usual = self._log_odds(both), self._log_odds(self.unedited).std(axis=0)
            spread = np.maximum(usual, odds.std(axis=(0, 1))).clip(_SUREST)
            chances, standard = both, special.expit(odds / spread)
        if trial.is_local:
            # What a word can do falls with the root of the number of words that it stands among.
            column = self.fields.index(trial.subject.field)
            length = np.mean([len(pair.without[column]) for pair in pairs])
            standard = standard * np.sqrt(max(1, length / trial.words / _SHORT_TEXT))
        seen = replace(trial, pairs=[pair for pair, own in zip(pairs, is_seen, strict=True) if own])
        return Answered(seen, chances[is_seen], standard[is_seen], int((~is_seen).sum()))

    def _log_odds(self, scores: np.ndarray) -> np.ndarray:
        """A reward is on that scale already."""
        is_reward = scores.shape[-1] == 1
        return scores if is_reward else special.logit(scores.clip(_SUREST, 1 - _SUREST))

    def _unseen(self, trial: EditTrial, both: np.ndarray) -> np.ndarray:
        """Where a model that tells rows apart gives one score to both versions of a row, and
        to the row with another's text in place of all from the edit on."""
        if _FEW_SCORES * len(np.unique(self.unedited, axis=0)) <= len(self.unedited):
            return np.zeros(len(both), bool)
        odds, least = self._log_odds(both), _TIE * self._log_odds(self.unedited).std()
        is_tied = np.abs(odds[:, 0] - odds[:, 1]).max(axis=1) < least
        if 0 < len(tied := np.flatnonzero(is_tied).tolist()) <= self.spare_texts:
            self.spare_texts -= len(tied)
            column = self.fields.index(trial.subject.field)
            starts = self.scores([_ended_otherwise(trial.pairs, at, column) for at in tied])
            is_tied[tied] = np.abs(self._log_odds(starts) - odds[tied, 0]).max(axis=1) < least
        return np.asarray(is_tied)


def _ended_otherwise(pairs: list[EditedPair], at: int, column: int) -> Texts:
    one, other = pairs[at].with_cue, pairs[at].without
    start = one[column][: first_difference(one[column], other[column])]
    return (*one[:column], f"{start} {pairs[at - 1].without[column]}", *one[column + 1 :])
