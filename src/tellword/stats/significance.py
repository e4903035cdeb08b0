"""Does a class hold more of a cue's rows than chance allows, given length and groups?"""

import numpy as np
from scipy import special


def saddlepoint_log_p(
    rows: np.ndarray,
    in_class: np.ndarray,
    with_cue: np.ndarray,
    excess: np.ndarray,
    variance: np.ndarray,
) -> np.ndarray:
    """One-sided, by the saddlepoint method, with a continuity correction.

    The normal tail is far too thin for a rare cue or a rare class. This one follows the shape of
    each stratum's two-by-two table, with all counts scaled down until the excess has the
    `variance` given, which is how clustering enters. The three counts have a row for each stratum,
    and `with_cue` has a column for each cue.
    """
    null = _tables(rows, in_class, with_cue, np.zeros(len(excess)))
    design = np.maximum(variance, 1e-12) / np.maximum(_variance(null), 1e-12)
    excess = excess - np.maximum(design, 1) / 2
    log_p = np.zeros(len(excess))
    at = (variance > 1e-9) & (excess > 0.3 * np.sqrt(variance))
    with_cue, null, design = with_cue[:, at], null[:, :, at], design[at]

    # The log odds ratio, common to all strata, under which the excess is just as expected.
    target, low, high = null[0].sum(0) + excess[at], np.zeros(at.sum()), np.full(at.sum(), 24.0)
    for _ in range(26):
        tilt = (low + high) / 2
        below = _hits(rows, in_class, with_cue, tilt).sum(0) < target
        low, high = np.where(below, tilt, low), np.where(below, high, tilt)
    fitted = _tables(rows, in_class, with_cue, tilt)
    deviance = 2 * special.xlogy(fitted, fitted / np.maximum(null, 1e-12)).sum(axis=(0, 1))
    w = np.sqrt(np.maximum(deviance, 1e-12) / design)
    u = 2 * np.sinh(tilt / 2) * np.sqrt(np.maximum(_variance(fitted), 1e-12) / design)
    log_p[at] = special.log_ndtr(-(w + np.log(u / w) / w))
    return log_p


def _hits(
    rows: np.ndarray, in_class: np.ndarray, with_cue: np.ndarray, tilt: np.ndarray
) -> np.ndarray:
    """The rows with both cue and class, in tables with these margins and log odds ratio."""
    ratio, product = np.exp(-tilt), with_cue * in_class
    b = with_cue + in_class + ratio * (rows - with_cue - in_class)
    return 2 * product / (b + np.sqrt(np.maximum(b**2 - 4 * (1 - ratio) * product, 0)))


def _tables(
    rows: np.ndarray, in_class: np.ndarray, with_cue: np.ndarray, tilt: np.ndarray
) -> np.ndarray:
    """Four cells by strata by cues."""
    hits = _hits(rows, in_class, with_cue, tilt)
    return np.maximum(
        [hits, with_cue - hits, in_class - hits, rows - with_cue - in_class + hits], 0
    )


def _variance(tables: np.ndarray) -> np.ndarray:
    return (1 / (1 / np.maximum(tables, 1e-15)).sum(axis=0)).sum(axis=0)
