"""Short and long texts."""

from collections.abc import Iterator

import numpy as np

from tellword.cues.base import Context, Rules
from tellword.text.corpus import Batch


class Lengths(Rules):
    def flags(self, batch: Batch) -> list[np.ndarray]:
        lengths = batch.tokens[self.fields[0]].lengths
        return [(lengths >= least) & (lengths <= most) for least, most in self.rules]

    def strata(self, batch: Batch) -> np.ndarray:
        return np.zeros(len(batch), np.int32)


def build(context: Context) -> Iterator[Lengths]:
    for field in context.corpus.fields:
        lengths = context.corpus.lengths(field)
        shares = [0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98]
        cuts = np.unique(np.quantile(lengths, shares, method="lower")).tolist()
        short = [cut for cut in cuts if (lengths <= cut).mean() <= 0.8]
        long = [cut for cut in cuts if 0 < (lengths > cut).mean() <= 0.8]
        yield Lengths(
            "length",
            (field,),
            np.array(["short"] * len(short) + ["long"] * len(long)),
            [(0, cut) for cut in short] + [(cut + 1, np.inf) for cut in long],
            [f"short text: at most {_words(cut)}" for cut in short]
            + [f"long text: over {_words(cut)}" for cut in long],
        )


def _words(count: int) -> str:
    return "1 word" if count == 1 else f"{count:,} words"
