"""How far each single word leans to each label. This ranks the words of a cue that has many."""

import numpy as np

from tellword.auditing.counting import Counted
from tellword.auditing.discovery import Association
from tellword.cues.word_sets import WordSets


class WordLeans:
    def __init__(self, counted: Counted) -> None:
        self._words = {
            cues.fields[0]: (cues.members, totals)
            for cues, totals in counted
            if isinstance(cues, WordSets) and cues.is_vocabulary
        }
        self._known: dict[tuple[str, int], tuple[np.ndarray, np.ndarray]] = {}

    def of(self, field: str, label: int) -> tuple[np.ndarray, np.ndarray]:
        """The excess of each word of the vocabulary, and its variance."""
        if (field, label) not in self._known:
            members, totals = self._words[field]
            excess, variance = members @ totals.excess(label), members @ totals.variance(label)
            self._known[field, label] = excess.astype(np.float32), variance.astype(np.float32)
        return self._known[field, label]

    def z(self, field: str, label: int, ids: np.ndarray | slice = slice(None)) -> np.ndarray:
        excess, variance = self.of(field, label)
        return excess[ids] / np.sqrt(variance[ids] + 0.25)

    def leaning_words(self, association: Association) -> np.ndarray:
        """Those of a cue's words that lean to its label, strongest first."""
        if len(ids := association.word_ids) < 2:
            return ids
        z = self.z(association.field, association.label, ids)
        return ids[np.argsort(-z, kind="stable")][: max(1, (z > 0.8).sum(), min(3, (z > 0).sum()))]
