"""Test rows that have nearly the same words as a training row, in every field."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from scipy import sparse

from tellword.base.parts import Parts
from tellword.stats.folds import scramble
from tellword.tables.shuffling import by_key, first_matches, row_frame, sent_to
from tellword.text.corpus import Batch, Corpus

_BANDS = 8
_LIKENESS = 0.8
_FEWEST_WORDS = 6
_PAIRS_AT_ONCE = 50_000

# Pairs of a test row's `place` and its `match`, and each field's words in those test rows.
_Asked = tuple[pl.DataFrame, list[sparse.csr_array]]


def near_matches(
    train: Parts[Corpus], test: Parts[Corpus], exact: Parts[pl.DataFrame]
) -> Parts[pl.DataFrame]:
    """The `place` and the `match` of each such row that is not among the `exact` copies.

    Only rows whose signatures agree in a band are compared.
    """
    theirs, ours = _bands(test, _FEWEST_WORDS), _bands(train, 0)
    first, *others = (
        first_matches(*(own.map(_in_band, [band]) for own in (theirs, ours)))
        for band in range(_BANDS)
    )
    alike = sent_to(first.map(lambda *each: pl.concat(each), *others), "part", len(test))
    asked = test.map(_with_words, alike, sent_to(exact, "part", len(test))).shuffled(len(train))
    near = by_key(train.map(_compared, asked))
    return near.map(lambda pairs: pairs.group_by("place").agg(pl.max("match")))


def _bands(parts: Parts[Corpus], fewest_words: int) -> Parts[pl.DataFrame]:
    def in_part(part: Corpus, number: int) -> pl.DataFrame:
        bands = np.hstack(list(part.map(signatures)))
        frame = row_frame(part.data, number, **{str(n): own for n, own in enumerate(bands)})
        return frame.filter(sum(part.sizes.values()) >= fewest_words)

    return parts.map(in_part, range(len(parts)))


def _in_band(bands: pl.DataFrame, band: int) -> pl.DataFrame:
    return bands.select("place", "part", key=str(band))


def signatures(batch: Batch) -> np.ndarray:
    """MinHash over each row's pairs of neighbouring words: two hashes to a band."""
    factors = scramble(np.arange(2 * _BANDS)).astype(np.uint32) | np.uint32(1)
    least = np.full((len(factors), len(batch)), 2**32 - 1, np.uint32)
    for tokens in batch.tokens.values():
        filled = tokens.lengths > 0
        if not filled.any():
            continue
        ids = tokens.ids.view(np.uint32) + np.uint32(1)
        following = np.roll(ids, -1)
        following[tokens.offsets[1:][filled] - 1] = 0
        pairs = ids * np.uint32(0x9E3779B1) + following * np.uint32(0x85EBCA77)
        pairs ^= pairs >> np.uint32(15)
        for row, factor in zip(least, factors, strict=True):
            smallest = np.minimum.reduceat(pairs * factor, tokens.offsets[:-1][filled])
            row[filled] = np.minimum(row[filled], smallest)
    return least[::2] * np.uint32(0xC2B2AE3D) + least[1::2]


def _with_words(test: Corpus, alike: pl.DataFrame, exact: pl.DataFrame) -> Mapping[int, _Asked]:
    """What each part of the training set is to compare its rows with."""
    pairs = alike.join(exact, on="place", how="anti").unique()
    return {
        int(part): (own, [test.counts(field, rows) for field in test.fields])
        for (part,), own in pairs.partition_by("match part", as_dict=True).items()
        for rows in [test.at(np.unique(own["place"]))]
    }


def _compared(train: Corpus, asked: list[_Asked]) -> pl.DataFrame:
    near = [pl.DataFrame(schema={"place": pl.Int64, "match": pl.Int64})]
    for pairs, words in asked:
        places = np.unique(pairs["place"])
        for some in pairs.select("place", "match").iter_slices(_PAIRS_AT_ONCE):
            matches, inverse = np.unique(some["match"], return_inverse=True)
            is_near = np.ones(len(some), bool)
            for field, theirs in zip(train.fields, words, strict=True):
                a = theirs[np.searchsorted(places, some["place"])]
                b = train.counts(field, train.at(matches))[inverse]
                shared = np.diff((a * b).indptr)
                is_near &= shared >= _LIKENESS * (np.diff(a.indptr) + np.diff(b.indptr) - shared)
            near.append(some.filter(is_near))
    return pl.concat(near).with_columns(key="place")
