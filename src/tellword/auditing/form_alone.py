"""How well the classes can be told apart with every word blanked.

Where that works about as well as reading the words, the classes were written or processed
differently, and a model need not read at all.
"""

from typing import TypedDict

import numpy as np
import polars as pl
from scipy import sparse

from tellword.cues.base import length_strata
from tellword.stats.folds import assign_folds
from tellword.stats.matrices import indicator, ones_like, unit_tfidf
from tellword.stats.ridge import ridge_scores
from tellword.tasks.base import Task
from tellword.text.corpus import Corpus

_ROWS, _FEWEST_IN_CLASS = 2_400, 10
_START, _END = 300, 150  # The characters of a long text that are read.
_FEATURES = 2**13
_AS_WELL = 0.8  # The share of the word model's gain over chance from which form does as well.
_MATERIAL = 0.3  # The share of the way from chance to no errors that form must also get.
_CLEAR = 1.0  # The standard errors by which the evidence must pass those bars, or fall short.


class FormAlone(TypedDict):
    """Accuracies are balanced. `share` is the gain over chance, as a share of the word model's."""

    accuracy: float
    words_accuracy: float
    chance: float
    share: float | None
    mixed_sources: bool | None  # None where the evidence is too weak.


def form_alone(corpus: Corpus, task: Task, seed: int) -> FormAlone | None:
    """Both models are ridge regressions, fitted in turn on each half of a sample of the rows."""
    if task.kind != "classes":
        return None
    rows = corpus.sample(_ROWS, seed)
    y = task.targets(corpus.data)[rows]
    is_common = np.bincount(y)[y] >= _FEWEST_IN_CLASS
    rows, (classes, y) = rows[is_common], np.unique(y[is_common], return_inverse=True)
    halves = assign_folds(corpus.data.grouping.units[rows], y, 2, seed)
    if len(classes) < 2 or not halves.any():
        return None
    forms = [_form(corpus.data.text(f, rows), corpus.lengths(f)[rows]) for f in corpus.fields]
    words = [corpus.counts(field, rows) for field in corpus.fields]
    form, read = (_is_right(parts, y, halves) for parts in (forms, words))
    weights, chance = 1 / (len(classes) * np.bincount(y)[y]), 1 / len(classes)

    def z(gains: np.ndarray) -> float:
        errors = weights * (gains - (np.bincount(y, gains) / np.bincount(y))[y])
        return float(weights @ gains / np.sqrt(errors @ errors + weights.max() ** 2))

    bars = (
        z(form - chance - _AS_WELL * (read - chance)),
        z(form - chance - _MATERIAL * (1 - chance)),
    )
    gain, words_gain = weights @ form - chance, weights @ read - chance
    return FormAlone(
        accuracy=float(gain + chance),
        words_accuracy=float(words_gain + chance),
        chance=chance,
        share=float(max(gain, 0) / words_gain) if z(read - chance) > 2 else None,
        mixed_sources=None if abs(min(bars)) < _CLEAR else min(bars) > 0,
    )


def blanked(texts: pl.Series) -> pl.Series:
    """Only the case of each word is left, and where there are digits.

    >>> blanked(pl.Series(["Paris (AFP) - It's 20 now."]))[0]
    "Aa (A) - Aa'a 0 a."
    """
    texts = texts.str.replace_all(r"[\p{Lu}]+", "A").str.replace_all(r"\p{N}+", "0")
    return texts.str.replace_all(r"[[\p{L}\p{M}]--A]+", "a")


def _form(texts: pl.Series, lengths: np.ndarray) -> sparse.csr_array:
    """Rows by hashed runs of one to three characters of the blanked text, and bands of length."""
    ends = texts.str.head(_START) + " " + texts.str.tail(_END)
    shown = "\x02" + blanked(texts.zip_with(texts.str.len_chars() <= _START + _END, ends)) + "\x03"
    signs = np.frombuffer("".join(shown).encode("utf-32-le"), np.uint32)
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), shown.str.len_chars().to_numpy())
    keys, owners, columns = np.zeros(len(signs), np.uint32), [], []
    for size in (1, 2, 3):
        keys = (keys[: len(signs) - size + 1] + signs[size - 1 :]) * np.uint32(0x9E3779B1)
        is_inside = rows[: len(keys)] == rows[size - 1 :]
        owners.append(rows[: len(keys)][is_inside])
        columns.append((keys[is_inside] >> np.uint32(19)).astype(np.int32))
    where = np.concatenate(owners), np.concatenate(columns)
    runs = sparse.csr_array((np.ones(len(where[0]), np.float32), where), (len(texts), _FEATURES))
    bands = length_strata(lengths)
    return sparse.hstack([runs, bands[:, None] > np.unique(bands)], format="csr")


def _is_right(fields: list[sparse.csr_array], y: np.ndarray, halves: np.ndarray) -> np.ndarray:
    """For each row, by a model of the other half in which every class weighs the same."""
    x = sparse.hstack(list(map(_tfidf, fields)), format="csr")
    targets, guesses = indicator(y, y.max() + 1).T.toarray(), np.zeros(len(y), int)
    for half in (0, 1):
        known = halves != half
        weights = known.mean() * len(y) / (y.max() + 1) / np.bincount(y[known])[y[known]]
        guesses[~known] = ridge_scores(x[known], targets[known], weights, x[~known]).argmax(axis=1)
    return (guesses == y) * 1.0


def _tfidf(counts: sparse.csr_array) -> sparse.csr_array:
    x = ones_like(counts)
    rows_with = np.bincount(x.indices, minlength=x.shape[1])
    rarity = 1 + np.log(x.shape[0] / rows_with[rows_with > 1])
    return unit_tfidf(x[:, rows_with > 1], rarity, damped=False)
