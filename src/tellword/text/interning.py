"""Giving each distinct string a number. It is written for speed, since it reads every word.

A "stretch" is a run of bytes between ASCII's spaces and punctuation. It is cheap to find, and
usually holds one word.
"""

from collections.abc import Callable

import numpy as np
import polars as pl

Runs = tuple[np.ndarray, np.ndarray]  # Values end to end, and the offsets where each run starts.
# For each byte, whether it is part of a stretch.
_IN_STRETCH = bytes(code > 127 or chr(code).isalnum() or chr(code) in "'_" for code in range(256))
# Entry n keeps the first n of eight bytes.
_FIRST_BYTES = np.array([2 ** (8 * size) - 1 for size in range(9)], np.uint64)
_AT_ONCE = 20_000  # Arrays of this length stay in the processor's cache.
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # Multiplying by this odd number spreads a value's bits.


def gather_runs(values: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> Runs:
    """The runs of `values` with these starts and lengths, laid end to end."""
    offsets = np.zeros(len(starts) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:])
    places = np.repeat(starts - offsets[:-1], lengths)
    places += np.arange(offsets[-1], dtype=np.int32)
    return values.take(places), offsets


def intern(lists: pl.Series) -> tuple[pl.Series, Runs]:
    """The distinct strings of some lists in any order, and the lists as places among them."""
    offsets = np.zeros(len(lists) + 1, np.int32)
    np.cumsum(lists.list.len().to_numpy(), out=offsets[1:])
    flat = lists.explode(empty_as_null=False).alias("word")
    ids, seen_at = _number_hashes(flat.hash(0).to_numpy())
    return flat.gather(seen_at) + "", (ids, offsets)  # A copy, which lets the texts go.


def expanded(outer: Runs, inner: Runs) -> Runs:
    """Each value of `outer` gives way to the run of `inner` that has its number.

    Nearly all of those runs have one value, so that is looked up, and the few others are mended.

    >>> outer, inner = ([2, 0, 1, 0], [0, 1, 4]), ([7, 8, 9], [0, 1, 1, 3])
    >>> [own.tolist() for own in expanded(*(tuple(map(np.array, r)) for r in (outer, inner)))]
    [[8, 9, 7, 7], [0, 2, 4]]
    """
    (places, offsets), (values, edges) = outer, inner
    lengths = np.diff(edges)
    firsts = np.where(lengths == 1, np.append(values, 0).take(edges[:-1]), -1).astype(np.int32)
    result = firsts.take(places)
    odd = np.flatnonzero(result < 0)
    their_values, ends = gather_runs(values, edges[places[odd]], lengths[places[odd]])
    is_plain = np.ones(len(places) - len(odd) + len(their_values), bool)
    at = np.repeat(odd - np.arange(len(odd)), np.diff(ends)) + np.arange(len(their_values))
    is_plain[at] = False
    whole = np.empty(len(is_plain), np.int32)
    whole[is_plain], whole[at] = result[result >= 0], their_values
    before = np.searchsorted(odd, offsets)
    return whole, (offsets - before + ends[before]).astype(np.int32)


def stretches(texts: pl.Series) -> tuple[pl.Series, Runs]:
    """Cut at ASCII's spaces and punctuation, but for `'` and `_`. A long stretch may come twice.

    >>> found, (ids, offsets) = stretches(pl.Series(["it's, it's", "", "é!"]))
    >>> found.gather(ids).to_list(), offsets.tolist()
    (["it's", "it's", 'é'], [0, 2, 2, 3])
    """
    content = b"".join([b" ", texts.str.join(" ").cast(pl.Binary)[0], b" " * 16])
    is_inside = np.frombuffer(content.translate(_IN_STRETCH), bool)
    edges = np.flatnonzero(is_inside[1:] != is_inside[:-1]).reshape(-1, 2)
    eights = np.ndarray(len(content) - 8, "<u8", content, 1, (1,))  # What follows each byte.
    hashes = np.empty(len(edges), np.uint64)
    for first in range(0, len(edges), _AT_ONCE):
        hashes[first : first + _AT_ONCE] = _hashes(eights, *edges[first : first + _AT_ONCE].T)
    ids, seen_at = _number_hashes(hashes)
    before, last = edges[seen_at].T
    letters, ends = gather_runs(np.frombuffer(content, np.uint8), before + 1, last - before + 1)
    letters[ends[1:] - 1] = ord(" ")
    found = pl.Series([letters.tobytes().decode()]).str.split(" ")[0][:-1]
    firsts = np.cumsum(np.append(0, texts.str.len_bytes().to_numpy() + 1))
    return found, (ids, (np.searchsorted(edges.ravel(), firsts) // 2).astype(np.int32))


def _hashes(eights: np.ndarray, before: np.ndarray, last: np.ndarray) -> np.ndarray:
    """A hash of each stretch's bytes. One of over 16 bytes gets a hash that no other shares."""
    lengths = last - before
    hashes = (eights[before] & _FIRST_BYTES.take(lengths, mode="clip")) * _MIXER
    long = np.flatnonzero(lengths > 8)
    rest = eights[before[long] + 8] & _FIRST_BYTES.take(lengths[long] - 8, mode="clip")
    rest = np.where(lengths[long] > 16, before[long].astype(np.uint64) << np.uint64(8), rest)
    hashes[long] = _mixed(hashes[long]) + _mixed(_mixed(rest * _MIXER))
    return hashes


def _mixed(values: np.ndarray) -> np.ndarray:
    return (values ^ values >> np.uint64(29)) * _MIXER


def finder(known: pl.Series) -> Callable[[pl.Series], np.ndarray]:
    """A function that gives the places of words, all of which are among the `known`."""
    order = np.argsort(hashes := known.hash(0).to_numpy()).astype(np.int32)
    rising = hashes[order]
    return lambda words: order.take(np.searchsorted(rising, words.hash(0).to_numpy()))


def _number_hashes(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A number for each distinct hash, and a place where each number stands.

    Each slot of a table goes to one of the hashes that want it, and the losers try again with
    their next bits. That is several times as fast as polars's categories, or a sort.
    """
    if len(hashes) < 2_000:
        _, seen_at, ids = np.unique(hashes, return_index=True, return_inverse=True)
        return ids.astype(np.int32), seen_at
    bits = min(int(np.log2(len(hashes))) - 1, 17)
    slots, table = (hashes >> np.uint64(64 - bits)).view(np.int64), np.full(2**bits, -1, np.int32)
    table[slots] = np.arange(len(hashes), dtype=np.int32)
    seen_at = table[is_taken := table >= 0]
    table[is_taken] = np.arange(len(seen_at), dtype=np.int32)
    ids = table.take(slots)
    losers = np.flatnonzero(hashes.take(seen_at).take(ids) != hashes)
    again = hashes.take(losers)
    more_ids, more_seen = _number_hashes(again << np.uint64(bits) | again >> np.uint64(64 - bits))
    ids[losers] = more_ids + len(seen_at)
    return ids, np.concatenate([seen_at, losers.take(more_seen)])
