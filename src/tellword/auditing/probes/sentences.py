"""What the probe also reads with --sentences: each field's concepts, and how two fields match."""

from itertools import combinations, pairwise

import numpy as np
from scipy import sparse

from tellword.concepts.sentences.dictionary import Dictionary
from tellword.concepts.space import unit_rows
from tellword.cues.base import Context
from tellword.encoders.sentences import Embedded
from tellword.stats.blocks import Block
from tellword.stats.matrices import cells_where, indicator
from tellword.text.corpus import Corpus

# The standard deviations from which a text has a concept, and from which two texts share one.
_ACTIVE, _SHARED = 1.5, 1.0
_STEPS = np.linspace(0, 1, 64)  # A cosine goes in as steps, so that its effect may bend.
_SCALE_ROWS, _ROWS_AT_ONCE = 2_000, 4_096
_MOST_COMPARED = 200  # Sentences of one text, in the search for the closest pair.


class SentenceBlock(Block):
    """It comes after the blocks of the paper's features, and its columns are not theirs."""


def sentence_blocks(context: Context, corpus: Corpus, rows: np.ndarray) -> list[Block]:
    """`corpus` may be a test set. Concepts are scaled on the training set, which `context` has."""
    if (dictionary := context.sentences) is None:
        return []
    embedded = {f: dictionary.embedder(corpus.data.text(f, rows)) for f in corpus.fields}
    concepts = {f: _Concepts(dictionary, context.corpus, f) for f in corpus.fields}
    blocks = list[Block]()
    for field, own in embedded.items():
        means = mean_embeddings(own)
        blocks += [
            SentenceBlock(
                f"sentence concepts of {field}", (field,), concepts[field](means, _ACTIVE)
            ),
            SentenceBlock(f"embedding of {field}", (field,), means),
        ]
    codes = context.space.probe_codes(context.space_rows) if len(embedded) > 1 else None
    for pair in combinations(corpus.fields, 2):
        # The field with the shorter texts is taken for the one that asks or claims something.
        a, b = sorted(pair, key=lambda field: context.corpus.lengths(field).sum())
        u, v = _closest_sentences(embedded[a], embedded[b])
        in_a, in_b = (corpus.counts(field, rows) for field in (a, b))
        shared = concepts[a](u, _SHARED) * concepts[b](v, _SHARED)
        cosines = [
            (u * v).sum(axis=1),
            (mean_embeddings(embedded[a]) * mean_embeddings(embedded[b])).sum(axis=1),
        ]
        steps = np.hstack([cosine[:, None] > _STEPS for cosine in cosines]).astype(np.float32)
        blocks += [
            SentenceBlock(f"sentence of {b} closest to {a}", pair, v),
            SentenceBlock(f"sentence concepts that {a} and {b} share", pair, shared.tocsr()),
            SentenceBlock(f"closeness of {a} and {b}", pair, steps),
            SentenceBlock(f"words of {a} that {b} lacks", pair, in_a - in_a * (in_b > 0), codes),
        ]
    return blocks


class _Concepts:
    """Each concept in standard deviations of one field of the training set."""

    def __init__(self, dictionary: Dictionary, corpus: Corpus, field: str) -> None:
        sample = mean_embeddings(
            dictionary.embedder(corpus.data.text(field, corpus.sample(_SCALE_ROWS)))
        )
        directions = dictionary.directions.T.astype(np.float32)
        self._mean = sample.mean(axis=0)
        self._directions = directions / np.maximum((sample @ directions).std(axis=0), 1e-3)

    def __call__(self, vectors: np.ndarray, floor: float) -> sparse.csr_array:
        """Rows by concepts: how far each row is above `floor`."""
        parts = []
        for part in np.array_split(vectors, 1 + len(vectors) // _ROWS_AT_ONCE):
            above = (part - self._mean) @ self._directions - np.float32(floor)
            parts.append(cells_where(above, above > 0))
        return sparse.vstack(parts, format="csr")


def mean_embeddings(embedded: Embedded) -> np.ndarray:
    vectors, offsets = embedded
    text = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    return unit_rows(indicator(text, len(offsets) - 1) @ vectors.astype(np.float32))


def _closest_sentences(first: Embedded, second: Embedded) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the sentence of each field that is closest to one of the other's."""
    u, v = (unit_rows(each.vectors.astype(np.float32)) for each in (first, second))
    at_u, at_v = first.offsets[:-1].copy(), second.offsets[:-1].copy()
    spans = zip(pairwise(first.offsets.tolist()), pairwise(second.offsets.tolist()), strict=True)
    for row, ((a, b), (c, d)) in enumerate(spans):
        if b - a + d - c > 2:
            cosines = u[a:b][:_MOST_COMPARED] @ v[c:d].T
            i, j = divmod(int(cosines.argmax()), d - c)
            at_u[row], at_v[row] = a + i, c + j
    return u[at_u], v[at_v]
