"""Short and long texts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tellword.cues.among_options import with_most
from tellword.cues.base import Context, Cue, CueSet, Origin, Traits
from tellword.text.corpus import Batch

_QUANTILES = [0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98]
_AMONG_OPTIONS = {"longest": 1, "shortest": -1}


@dataclass(frozen=True, kw_only=True)
class Length(Cue):
    """With the key `short`, a text has at most `cut` words. With `long`, it has more.

    With `longest` and `shortest`, an option has the most or the fewest characters of its item.
    """

    kind = "length"
    traits = Traits(lead=0.9)

    cut: int

    @classmethod
    def candidates(cls, context: Context) -> Iterator[CueSet]:
        for field in context.corpus.fields:
            if context.corpus.data.items:
                yield cls.together([cls(key=key, fields=(field,), cut=0) for key in _AMONG_OPTIONS])
                continue
            lengths = context.corpus.census.lengths[field]
            cuts = np.unique(lengths.quantiles(_QUANTILES, lower=True)).tolist()
            sides = [("short", cut) for cut in cuts if lengths.share_up_to(cut) <= 0.8]
            sides += [("long", cut) for cut in cuts if 0.2 <= lengths.share_up_to(cut) < 1]
            if sides:
                yield cls.together([cls(key=key, fields=(field,), cut=cut) for key, cut in sides])

    def flags(self, batch: Batch) -> np.ndarray:
        if self.aspect:
            return with_most(batch, "characters", _AMONG_OPTIONS[self.key])
        lengths = batch.tokens[self.fields[0]].lengths
        return lengths <= self.cut if self.key == "short" else lengths > self.cut

    @classmethod
    def strata(cls, cues: CueSet, batch: Batch) -> np.ndarray:
        return np.zeros(len(batch), np.int32)

    @property
    def aspect(self) -> str:
        return "length" if self.key in _AMONG_OPTIONS else ""

    @property
    def origin(self) -> Origin:
        return Origin("style", "length", f"The length of the {'option' if self.aspect else 'text'}")

    def title(self, shown: Sequence[str]) -> str:
        if self.aspect:
            return f"length: the {self.key} option"
        words = "1 word" if self.cut == 1 else f"{self.cut:,} words"
        return f"{self.key} text: {'at most' if self.key == 'short' else 'over'} {words}"
