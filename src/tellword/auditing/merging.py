"""Fold cues into the strongest one that the same remedy would remove with them.

Every test was counted before this.
"""

from collections import defaultdict

import numpy as np
from scipy import sparse

from tellword.auditing.discovery import Association, selection_of
from tellword.auditing.word_leans import WordLeans
from tellword.tasks.base import Task
from tellword.text.corpus import Corpus

SAMPLE_ROWS = 60_000
_CLEAR = 3.0  # The z from which what is left of a cue is evidence of its own.
_TOGETHER, _SAME_ROWS = 0.5, 0.95  # A correlation within the class, and a share of their rows.


def merge(
    found: list[Association], corpus: Corpus, task: Task, leans: WordLeans
) -> tuple[list[Association], sparse.csc_array]:
    """What is left, strongest first, and which rows of `corpus.sample(SAMPLE_ROWS)` have each."""

    def priority(each: Association) -> tuple[float, int, str]:
        is_one_word = each.traits.is_theme and not _rests_on_several_words(each, leans)
        weight = 0.8 if is_one_word else each.traits.lead
        return -round(each.z * weight, 6), each.index * each.traits.is_ranked, each.key

    alike: dict[tuple[str, int], list[Association]] = defaultdict(list)
    for each in sorted(found, key=priority):
        alike[each.field, each.label].append(each)
    rivals = [
        _merge_by_words(group, leans) if field in corpus.fields else group
        for (field, _), group in alike.items()
    ]

    rows = corpus.sample(SAMPLE_ROWS)
    places = {each: place for place, each in enumerate(t for group in rivals for t in group)}
    present = selection_of(list(places)).present(corpus, rows)
    columns = (
        _bits(present.indices[a:b], len(rows))
        for a, b in zip(present.indptr, present.indptr[1:], strict=False)
    )
    kept = []
    for group in rivals:
        agrees = task.agrees(task.targets(corpus.data)[rows], group[0].label)
        in_class = _bits(np.flatnonzero(agrees), len(rows))
        kept += _merge_by_rows(group, np.array([next(columns) for _ in group]), in_class, len(rows))
    kept.sort(key=lambda each: (-round(each.z, 6), each.key, each.label))
    return kept, present[:, [places[each] for each in kept]]


def _stands(excess: np.ndarray, variance: np.ndarray, left: np.ndarray, share: float) -> bool:
    """Whether the words marked in `left` lean clearly, and hold `share` of a cue's excess."""
    rest = excess[left].sum()
    return bool(
        rest >= share * excess.sum() and rest >= _CLEAR * np.sqrt(variance[left].sum() + 0.25)
    )


def _rests_on_several_words(each: Association, leans: WordLeans) -> bool:
    excess, variance = (part[each.word_ids] for part in leans.of(each.field, each.label))
    return _stands(excess, variance, np.arange(len(excess)) != excess.argmax(), 0.25)


def _merge_by_words(found: list[Association], leans: WordLeans) -> list[Association]:
    """A cue goes when the words that carry it belong to stronger ones."""
    excess, variance = leans.of(found[0].field, found[0].label)
    owner = np.full(len(excess), -1)
    kept: list[Association] = []
    for each in found:
        ids = each.word_ids
        taken = owner[ids] >= 0
        if taken.any() and not each.traits.is_negation:
            leader = kept[owner[ids[taken][excess[ids[taken]].argmax()]]]
            if each.traits.is_ordered:
                # A phrase may only repeat one of its words. A template is far more one-sided.
                misses = 1 - each.hits / each.rows
                is_new = each.z > 0.6 * leader.z and misses < 0.5 * (1 - leader.hits / leader.rows)
            else:
                is_new = excess[ids[taken]].sum() <= 0 or _stands(
                    excess[ids], variance[ids], ~taken, 0.5
                )
            if not is_new:
                leader.merged.append(each)
                continue
        if each.is_words:
            owner[ids[~taken]] = len(kept)
        kept.append(each)
    return kept


def _bits(rows: np.ndarray, size: int) -> np.ndarray:
    flags = np.zeros(-(-size // 64) * 64, bool)
    flags[rows] = True
    return np.packbits(flags).view(np.uint64)


def _ones(bits: np.ndarray) -> np.ndarray:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)


def _merge_by_rows(
    found: list[Association], bits: np.ndarray, in_class: np.ndarray, size: int
) -> list[Association]:
    """A cue goes when it holds most rows of a stronger one, and says little outside them."""
    rows, hits, class_size = _ones(bits), _ones(bits & in_class), _ones(in_class)
    kept = np.zeros(len(found), bool)
    is_blurred = np.array([each.traits.is_blurred for each in found])
    for i, each in enumerate(found):
        may_lead = kept & (each.traits.is_blurred | ~is_blurred)
        rivals = np.flatnonzero(may_lead & (rows > 0) & (0.7 * rows <= rows[i]))
        shared = _ones(bits[rivals] & bits[i])
        rivals, shared = rivals[shared >= 0.7 * rows[rivals]], shared[shared >= 0.7 * rows[rivals]]
        outside = rows[i] - shared
        rate = (class_size - hits[rivals]) / np.maximum(size - rows[rivals], 1)
        rest = hits[i] - _ones(bits[rivals] & bits[i] & in_class) - rate * outside
        share = rest / max(hits[i] - class_size / size * rows[i], 1e-9)
        is_faint = rest < _CLEAR * np.sqrt(outside * rate * (1 - rate) + 0.25)
        explained = rivals[(share < 0.25) | (is_faint & (share < 0.5))]
        if len(explained) and not each.traits.is_blurred:
            each.goes_with = found[explained[0]]
            alike = [_may_share_a_remedy(each, found[at]) for at in explained]
            explained = explained[alike & _coincide(bits[i], bits[explained], in_class)]
        if each.traits.is_blurred and not len(explained):
            others = np.flatnonzero(kept & is_blurred)
            explained = others[_covering(bits[i], bits[others], in_class, size)]
        if len(explained):
            found[explained[0]].merged += [each, *each.merged]
        else:
            kept[i] = True
    return [each for each, keep in zip(found, kept, strict=True) if keep]


def _may_share_a_remedy(one: Association, other: Association) -> bool:
    """Words and signs can stand inside a trace, but no two traces, or length, are one thing."""
    origins = {own.origin for own in (one, other) if own.origin}
    has_length = any(origin.key == "length" for origin in origins)
    traces = sum(origin.family == "source" for origin in origins)
    return one.origin == other.origin or not (has_length or traces > 1)


def _coincide(own: np.ndarray, stronger: np.ndarray, in_class: np.ndarray) -> np.ndarray:
    """Whether cues are one stretch of text. Any two that most of a class has share most rows, so
    they must also go together within that class, or have the very same rows."""
    size, rows, others = _ones(in_class), _ones(own & in_class), _ones(stronger & in_class)
    together = size * _ones(stronger & own & in_class) - rows * others
    spread = np.sqrt(1.0 * rows * (size - rows) * others * (size - others))
    is_same = _ones(stronger & own) >= _SAME_ROWS * _ones(stronger | own)
    return np.asarray(is_same | (together > _TOGETHER * spread))


def _covering(own: np.ndarray, stronger: np.ndarray, in_class: np.ndarray, size: int) -> list[int]:
    """Blurred cues overlap in many ways, so one also goes when stronger ones hold it between them.

    Gives the one that shares most rows with it, or none if it stands.
    """
    if not len(stronger):
        return []
    shared = _ones(stronger & own)
    covered = np.bitwise_or.reduce(stronger[shared >= 0.1 * _ones(own)], axis=0)
    outside, class_size = _ones(own & ~covered), _ones(in_class)
    rate = _ones(in_class & ~covered) / max(size - _ones(covered), 1)
    rest = _ones(own & ~covered & in_class) - rate * outside
    is_clear = rest >= _CLEAR * np.sqrt(outside * rate * (1 - rate) + 0.25)
    holds_half = rest >= 0.5 * (_ones(own & in_class) - class_size / size * _ones(own))
    return [] if not covered.any() or (is_clear and holds_half) else [int(shared.argmax())]
