"""How many of its words the shorter of two fields shares with the other."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from tellword.cues.base import Context, Rules, length_strata
from tellword.text.corpus import Batch

_HIGH = (1.0, 0.8, 0.6, 0.4, 0.2)
_LOW = (0.0, 0.2, 0.4, 0.6, 0.8)


class Overlaps(Rules):
    def flags(self, batch: Batch) -> list[np.ndarray]:
        first, second = (batch.tokens[field].counts for field in self.fields)
        fewer = np.minimum(np.diff(first.indptr), np.diff(second.indptr))
        share = np.diff((first * second).indptr) / np.maximum(fewer, 1)
        return [(share >= least) & (share <= most) for least, most in self.rules]

    def strata(self, batch: Batch) -> np.ndarray:
        """Nine bands for the length of each field."""
        edges = [8, 10, 12, 14, 16, 19, 23, 28]
        first, second = (
            np.digitize(length_strata(batch.tokens[field].lengths), edges) for field in self.fields
        )
        return 9 * first + second


def build(context: Context) -> Iterator[Overlaps]:
    for a, b in combinations(context.corpus.fields, 2):
        high = ["all" if cut == 1 else f"at least {cut:.0%}" for cut in _HIGH]
        low = ["none" if cut == 0 else f"at most {cut:.0%}" for cut in _LOW]
        yield Overlaps(
            "overlap",
            (a, b),
            np.array(["high"] * len(high) + ["low"] * len(low)),
            [(cut, 1.0) for cut in _HIGH] + [(0.0, cut) for cut in _LOW],
            [f"high word overlap: {amount} of the shorter text" for amount in high]
            + [f"low word overlap: {amount} of the shorter text" for amount in low],
        )
