"""Fold near-duplicate tells into the strongest of them. Every test was counted before this."""

from collections import defaultdict

import numpy as np
from scipy import sparse

from tellword.auditing.discovery import Leanings, Selection, Tell
from tellword.text.corpus import Corpus

SAMPLE_ROWS = 60_000
_CLEAR = 3.0  # The z from which what is left of a tell is evidence of its own.
# Of two tells that say the same, the one that explains more leads, even if a little weaker.
_PREFERENCE = {"phrase": 1.35, "negation": 1.3, "concept": 1.25, "format": 1.2, "length": 0.9}


def merge(
    tells: list[Tell], corpus: Corpus, leanings: Leanings
) -> tuple[list[Tell], sparse.csc_array]:
    """What is left, strongest first, and which rows of `corpus.sample(SAMPLE_ROWS)` have each."""

    def priority(tell: Tell) -> tuple[float, int, str]:
        is_one_word = tell.kind == "concept" and not _has_several_carriers(tell, leanings)
        weight = 0.8 if is_one_word else _PREFERENCE.get(tell.kind, 1.0)
        # Formats are listed from the specific to the general, as a web address before digits.
        return -round(tell.z * weight, 6), tell.index * (tell.kind == "format"), tell.key

    alike: dict[tuple[str, int], list[Tell]] = defaultdict(list)
    for tell in sorted(tells, key=priority):
        alike[tell.field, tell.label].append(tell)
    rivals = [_merge_by_words(group, leanings) for group in alike.values()]

    rows = corpus.sample(SAMPLE_ROWS)
    places = {tell: place for place, tell in enumerate(t for group in rivals for t in group)}
    present = Selection(list(places)).present(corpus, rows)
    columns = (
        _bits(present.indices[a:b], len(rows))
        for a, b in zip(present.indptr, present.indptr[1:], strict=False)
    )
    kept = []
    for group in rivals:
        in_class = _bits(np.flatnonzero(corpus.data.y[rows] == group[0].label), len(rows))
        kept += _merge_by_rows(group, np.array([next(columns) for _ in group]), in_class, len(rows))
    kept.sort(key=lambda tell: (-round(tell.z, 6), tell.key, tell.label))
    return kept, present[:, [places[tell] for tell in kept]]


def _stands(excess: np.ndarray, variance: np.ndarray, left: np.ndarray, share: float) -> bool:
    """Whether the words marked in `left` lean clearly, and hold `share` of a tell's excess."""
    rest = excess[left].sum()
    return bool(
        rest >= share * excess.sum() and rest >= _CLEAR * np.sqrt(variance[left].sum() + 0.25)
    )


def _has_several_carriers(tell: Tell, leanings: Leanings) -> bool:
    excess, variance = (part[tell.word_ids] for part in leanings.of(tell.field, tell.label))
    return _stands(excess, variance, np.arange(len(excess)) != excess.argmax(), 0.25)


def _merge_by_words(tells: list[Tell], leanings: Leanings) -> list[Tell]:
    """A tell goes when the words that carry it belong to stronger ones."""
    if tells[0].kind == "meta":
        return tells
    excess, variance = leanings.of(tells[0].field, tells[0].label)
    owner = np.full(len(excess), -1)
    kept: list[Tell] = []
    for tell in tells:
        ids = tell.word_ids
        taken = owner[ids] >= 0
        if taken.any() and tell.kind != "negation":
            leader = kept[owner[ids[taken][excess[ids[taken]].argmax()]]]
            if tell.kind == "phrase":
                # A phrase may only repeat one of its words. A template is far more one-sided.
                misses = 1 - tell.hits / tell.rows
                is_new = tell.z > 0.6 * leader.z and misses < 0.5 * (1 - leader.hits / leader.rows)
            else:
                is_new = excess[ids[taken]].sum() <= 0 or _stands(
                    excess[ids], variance[ids], ~taken, 0.5
                )
            if not is_new:
                leader.merged.append(tell)
                continue
        if tell.is_words:
            owner[ids[~taken]] = len(kept)
        kept.append(tell)
    return kept


def _bits(rows: np.ndarray, size: int) -> np.ndarray:
    flags = np.zeros(-(-size // 64) * 64, bool)
    flags[rows] = True
    return np.packbits(flags).view(np.uint64)


def _ones(bits: np.ndarray) -> np.ndarray:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)


def _merge_by_rows(
    tells: list[Tell], bits: np.ndarray, in_class: np.ndarray, size: int
) -> list[Tell]:
    """A tell goes when it holds most rows of a stronger one, and says little outside them."""
    rows, hits, class_size = _ones(bits), _ones(bits & in_class), _ones(in_class)
    kept = np.zeros(len(tells), bool)
    for i, tell in enumerate(tells):
        rivals = np.flatnonzero(kept & (rows > 0) & (0.7 * rows <= rows[i]))
        shared = _ones(bits[rivals] & bits[i])
        rivals, shared = rivals[shared >= 0.7 * rows[rivals]], shared[shared >= 0.7 * rows[rivals]]
        outside = rows[i] - shared
        rate = (class_size - hits[rivals]) / np.maximum(size - rows[rivals], 1)
        rest = hits[i] - _ones(bits[rivals] & bits[i] & in_class) - rate * outside
        share = rest / max(hits[i] - class_size / size * rows[i], 1e-9)
        is_faint = rest < _CLEAR * np.sqrt(outside * rate * (1 - rate) + 0.25)
        explained = rivals[(share < 0.25) | (is_faint & (share < 0.5))]
        if len(explained):
            tells[explained[0]].merged += [tell, *tell.merged]
        else:
            kept[i] = True
    return [tell for tell, keep in zip(tells, kept, strict=True) if keep]
