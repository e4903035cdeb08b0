"""The dimensions of a space, each as the set of words that are active in it."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from tellword.cues.base import Context, Traits
from tellword.cues.word_sets import AnyWord, WordSets

# Each concept is tested in several versions: (a member's least share of the dimension's top
# value, the largest share of rows that a member may be in). A theme can be narrower or broader
# than its dimension, and one common member would drown the evidence of many rare ones.
VERSIONS = [(0.5, 0.25), (0.3, 0.02), (0.5, 0.002), (0.35, 0.002), (0.2, 0.002)]
_ALWAYS_RARE = 20  # A word in this few rows is never too common.


class Concept(AnyWord):
    """The key is the number of the dimension."""

    kind = "concept"
    traits = Traits(lead=1.25, is_theme=True)

    @classmethod
    def candidates(cls, context: Context) -> Iterator[WordSets]:
        space, corpus = context.space, context.corpus
        if not space.readable:
            return
        codes = space.codes_of(context.space_rows).tocoo()
        words, dims = codes.coords
        level = codes.data / np.maximum(space.peaks[dims], 1e-12)
        # Versions with the same words have the same sum of these numbers, and are tested once.
        signature = np.random.default_rng(0).random(len(corpus.vocabulary))
        for field, rows_with in corpus.rows_with.items():
            rows = rows_with[words]
            versions = []
            for least, commonest in VERSIONS:
                most = max(_ALWAYS_RARE, commonest * corpus.size)
                keep = (level >= least) & (rows > 0) & (rows <= most)
                ones = np.ones(keep.sum(), np.float32)
                versions.append(
                    sparse.csc_array((ones, (words[keep], dims[keep])), shape=codes.shape)
                )
            members = sparse.hstack(versions, format="csc")
            _, distinct = np.unique(members.T @ signature, return_index=True)
            distinct = np.sort(distinct[np.diff(members.indptr)[distinct] > 1])
            yield WordSets(cls, (field,), distinct % space.dims, members[:, distinct].tocsr())
