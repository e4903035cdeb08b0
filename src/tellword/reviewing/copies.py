"""Rows that repeat an earlier row or a test row, exactly or nearly."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from tellword.auditing.near_duplicates import signatures
from tellword.stats.folds import joint_keys, scramble
from tellword.stats.items import ItemRuns
from tellword.tables.choice_columns import OPTION, PROMPT
from tellword.text.corpus import Batch, Corpus, batch_of

_LIKENESS = 0.85  # The share of the longer text's different words that both have, in every field.
_PAIRS_AT_ONCE = 200_000


class Copies(NamedTuple):
    """Rows are numbered through the test set first, and then through the data. Items count once."""

    rows: np.ndarray
    twins: np.ndarray  # The first row that each was found to repeat.
    likeness: np.ndarray


@dataclass
class _Texts:
    batches: Iterable[Batch]
    keys: np.ndarray  # The same for rows with the same texts.
    counts: Callable[[np.ndarray], list[sparse.csr_array]]  # Of rows in rising order, by field.


def find_copies(corpora: Sequence[Corpus]) -> Copies:
    """Only rows whose MinHash signatures sort side by side are compared, so the time is n log n."""
    texts = _of_items(corpora) if corpora[0].data.items else _of_rows(corpora)
    _, first, inverse = np.unique(texts.keys, return_index=True, return_inverse=True)
    twins, likeness = first[inverse], np.ones(len(texts.keys))
    later, earlier = _candidates(texts.batches, np.sort(first))
    for start in reversed(range(0, len(later), _PAIRS_AT_ONCE)):
        pair = [own[start : start + _PAIRS_AT_ONCE] for own in (later, earlier)]
        alike = _likeness(texts, *pair)
        at = np.flatnonzero(alike >= _LIKENESS)
        at = at[np.unique(pair[0][at], return_index=True)[1]]
        twins[pair[0][at]], likeness[pair[0][at]] = pair[1][at], alike[at]
    rows = np.flatnonzero(twins != np.arange(len(twins)))
    return Copies(rows, twins[rows], likeness[rows])


def _of_rows(corpora: Sequence[Corpus]) -> _Texts:
    starts = np.cumsum([0, *(own.size for own in corpora)])

    def counts(rows: np.ndarray) -> list[sparse.csr_array]:
        parts = np.split(rows, np.searchsorted(rows, starts[1:-1]))
        each = list(zip(corpora, parts, starts, strict=False))
        return [
            sparse.vstack([own.counts(field, at - start) for own, at, start in each], format="csr")
            for field in corpora[0].fields
        ]

    keys = np.concatenate([own.data.joint_keys for own in corpora])
    return _Texts((batch for own in corpora for batch in own.batches()), keys, counts)


def _of_items(corpora: Sequence[Corpus]) -> _Texts:
    """An item is its prompt and its options, in any order."""
    frames = []
    for data in (own.data for own in corpora):
        assert data.items
        runs, options = ItemRuns(data.facts["item"]), data.text(OPTION, np.arange(len(data)))
        joined = options.to_frame().group_by(pl.Series("item", runs.owners), maintain_order=True)
        prompts = data.items.prompts.gather(runs.numbers[runs.starts]).alias(PROMPT)
        frames.append(joined.agg(pl.col(OPTION).sort().str.join("\n")).select(OPTION, prompts))
    frame = pl.concat(frames).fill_null("")
    _, batch = batch_of(frame.to_dict(), corpora[0].tokeniser)
    keys = joint_keys([own.hash(0).to_numpy() for own in frame])
    return _Texts([batch], keys, lambda rows: [own.counts[rows] for own in batch.tokens.values()])


def _sketch(batch: Batch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's signatures, its number of different words, and 64 bits that its words set."""
    sizes, bits = np.zeros(len(batch), np.int32), np.zeros(len(batch), np.uint64)
    for counts in (own.counts for own in batch.tokens.values()):
        own = np.uint64(1) << (scramble(counts.indices) & np.uint64(63))
        sizes += np.diff(counts.indptr)
        filled = np.diff(counts.indptr) > 0
        bits[filled] |= np.bitwise_or.reduceat(own, counts.indptr[:-1][filled])
    return signatures(batch), sizes, bits


def _candidates(batches: Iterable[Batch], rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of some `rows`, the later first, in rising order."""
    bands, sizes, bits = (np.hstack(own) for own in zip(*map(_sketch, batches), strict=True))
    rows, found = rows[sizes[rows] > 0], []
    for band, following in zip(bands, np.roll(bands, -1, axis=0), strict=True):
        # Among many rows with one signature, the next signature brings twins side by side.
        keys = band[rows].astype(np.uint64) << np.uint64(32) | following[rows]
        order = rows[np.argsort(keys, kind="stable")]
        for step in (1, 2):
            one, other = order[:-step], order[step:]
            most = (1 - _LIKENESS) * np.maximum(sizes[one], sizes[other])
            may_be = (band[one] == band[other]) & (np.abs(sizes[one] - sizes[other]) <= most)
            may_be &= np.bitwise_count(bits[one] ^ bits[other]) <= 2 * most
            one, other = one[may_be], other[may_be]
            found.append(np.maximum(one, other) * len(sizes) + np.minimum(one, other))
    return np.divmod(np.unique(np.concatenate(found)), len(sizes))


def _likeness(texts: _Texts, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    rows, inverse = np.unique([one, other], return_inverse=True)
    least = np.ones(len(one))
    for counts in texts.counts(rows):
        a, b = (counts[own] for own in inverse.reshape(2, -1))
        most = np.maximum(np.diff(a.indptr), np.diff(b.indptr))
        least = np.minimum(least, np.where(most, np.diff((a * b).indptr) / most.clip(1), 1))
    return least
