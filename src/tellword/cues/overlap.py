"""How many of its words the shorter of two fields shares with the other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from tellword.cues.among_options import with_most
from tellword.cues.base import Context, Cue, CueSet, Origin, length_strata
from tellword.text.corpus import Batch
from tellword.text.spans import CutText, Marked

_CUTS = {"high": (1.0, 0.8, 0.6, 0.4, 0.2), "low": (0.0, 0.2, 0.4, 0.6, 0.8)}
_AMONG_OPTIONS = {"most": 1, "least": -1}


@dataclass(frozen=True, kw_only=True)
class WordOverlap(Cue):
    """With the key `high`, the share is at least `cut`. With `low`, it is at most that.

    With `most` and `least`, an option has its item's highest or lowest share of words that are also
    in the prompt.
    """

    kind = "overlap"

    cut: float

    @classmethod
    def candidates(cls, context: Context) -> Iterator[CueSet]:
        corpus = context.corpus
        if corpus.data.items and corpus.distinct(lambda own: own.facts["overlap"] > 0).any():
            fields = tuple(corpus.fields)
            yield cls.together([cls(key=key, fields=fields, cut=0.0) for key in _AMONG_OPTIONS])
        for pair in combinations(context.corpus.fields, 2):
            yield cls.together(
                [cls(key=key, fields=pair, cut=cut) for key, cuts in _CUTS.items() for cut in cuts]
            )

    def flags(self, batch: Batch) -> np.ndarray:
        if self.aspect:
            return with_most(batch, "overlap", _AMONG_OPTIONS[self.key])
        if (name := (self.kind, self.fields)) not in batch.memo:
            first, second = (batch.tokens[field].counts for field in self.fields)
            fewer = np.minimum(np.diff(first.indptr), np.diff(second.indptr))
            batch.memo[name] = np.diff((first * second).indptr) / np.maximum(fewer, 1)
        share: np.ndarray = batch.memo[name]
        return share >= self.cut if self.key == "high" else share <= self.cut

    @classmethod
    def strata(cls, cues: CueSet, batch: Batch) -> np.ndarray:
        """Nine bands for the length of each field."""
        if cues.aspect:
            return np.zeros(len(batch), np.int32)
        edges = [8, 10, 12, 14, 16, 19, 23, 28]
        first, second = (
            np.digitize(length_strata(batch.tokens[field].lengths), edges) for field in cues.fields
        )
        return 9 * first + second

    @property
    def aspect(self) -> str:
        return "overlap" if self.key in _AMONG_OPTIONS else ""

    @property
    def origin(self) -> Origin:
        if self.aspect:
            return Origin("style", "overlap", "Words that the option shares with the prompt")
        return Origin("style", "overlap", "Words that the texts share")

    def title(self, shown: Sequence[str]) -> str:
        if self.aspect:
            return f"overlap: the option that repeats the prompt {self.key}"
        bound = f"at {'least' if self.key == 'high' else 'most'} {self.cut:.0%}"
        amount = {0.0: "none", 1.0: "all"}.get(self.cut, bound)
        return f"{self.key} word overlap: {amount} of the shorter text"

    def marked(self, texts: Mapping[str, CutText], field: str, shown: Sequence[str]) -> Marked:
        if self.aspect:
            return texts[field].mark_words(())
        first, second = (texts[name].words for name in self.fields)
        return texts[field].mark_words(first & second)
