"""Single words."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from tellword.cues.base import Context
from tellword.cues.word_sets import AnyWord, WordSets

_FEWEST_ROWS = 3


class Word(AnyWord):
    kind = "word"

    @classmethod
    def candidates(cls, context: Context) -> Iterator[WordSets]:
        """Rarer words are counted too if the space knows them, since they can carry a concept."""
        corpus = context.corpus
        for field, rows in corpus.rows_with.items():
            counted = (rows >= _FEWEST_ROWS) | ((rows > 0) & (context.space_rows >= 0))
            size = int(counted.sum())
            ends = np.concatenate([[0], np.cumsum(counted)]).astype(np.int32)
            parts = (np.ones(size, np.float32), np.arange(size, dtype=np.int32), ends)
            members = sparse.csr_array(parts, shape=(len(rows), size))
            words = corpus.vocabulary.filter(counted).to_numpy()
            yield WordSets(cls, (field,), words, members, is_vocabulary=True)
