"""Emoji, and faces that are typed as punctuation."""

from collections.abc import Iterator

import numpy as np

from tellword.cues.base import Context, Traits
from tellword.cues.word_sets import AnyWord, WordSets, membership
from tellword.text.symbols import is_symbol

_FEWEST_ROWS = 3


class Symbol(AnyWord):
    kind = "symbol"
    # A symbol is counted among the words too. Of those two equal cues, this one leads.
    traits = Traits(lead=1.2)

    @classmethod
    def candidates(cls, context: Context) -> Iterator[WordSets]:
        corpus = context.corpus
        symbols = is_symbol(corpus.vocabulary).to_numpy()
        for field, rows in corpus.rows_with.items():
            if len(ids := np.flatnonzero(symbols & (rows >= _FEWEST_ROWS))):
                members = membership(list(ids[:, None]), len(rows))
                yield WordSets(cls, (field,), corpus.vocabulary.gather(ids).to_numpy(), members)
