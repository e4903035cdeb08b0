"""A short mark of a data set, by which a saved audit knows whether it is of these rows."""

import zlib

import numpy as np

from tellword.stats.folds import scramble
from tellword.text.corpus import Corpus


def fingerprint(corpus: Corpus) -> str:
    """It goes by each row's place, classes and lengths, and by how often each word is used.

    So it is the same for any format of file, and however the rows are shared among workers.
    """

    def of_rows(part: Corpus) -> int:
        marks = part.data.places.astype(np.int64)
        for values in [*part.data.labels.values(), *map(part.lengths, part.fields)]:
            marks = (scramble(marks + values) % 2**32).astype(np.int64)
        return int(marks.sum())

    words = np.fromiter((zlib.crc32(word.encode()) for word in corpus.vocabulary), np.uint64)
    of_words = int(words @ corpus.frequency.astype(np.uint64))
    return f"{(corpus.parts.total(of_rows) + of_words + corpus.census.bytes) % 2**48:012x}"
