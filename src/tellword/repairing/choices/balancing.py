"""Weights and a subset of items under which some cues no longer pick the winner.

An item's *lead* for a cue is whether its winner has the cue, less the share of its options that do.
The cue picks no winner when the leads add up to zero.
"""

import numpy as np
from scipy import optimize, sparse

from tellword.auditing.option_facts import graded_lengths
from tellword.repairing.balancing import HEAVIEST, LIGHTEST, sampled_evenly
from tellword.stats.items import ItemRuns
from tellword.tables.choice_columns import OPTION
from tellword.text.corpus import Corpus

_RIDGE = 0.1  # In items. It keeps the answer finite for a cue that never loses.
_SORTED_BY = 20


def leads_of(cues: sparse.csc_array, items: ItemRuns, is_chosen: np.ndarray) -> sparse.csc_array:
    """`cues` is options by cues, and the result is items by cues."""
    leads = (items.summing(items.centred(is_chosen)) @ cues.astype(float)).tocsc()
    leads.data[np.abs(leads.data) < 1e-6] = 0
    leads.eliminate_zeros()
    return leads


def ways_of_length(corpus: Corpus) -> sparse.csc_array:
    """Options by measures of length. With only "the longest" balanced, a wide margin would win."""
    rows, facts = np.arange(len(corpus.data)), corpus.data.facts
    items, sizes = ItemRuns(facts["item"]), (facts["characters"], corpus.lengths(OPTION))
    ranks = [items.pick(sign * size) for sign in (1.0, -1.0) for size in sizes]
    return sparse.csc_array(np.column_stack([*ranks, graded_lengths(corpus, rows)]))


def item_weights(leads: sparse.csc_array) -> np.ndarray:
    """They have a mean of 1."""
    weights = _tilted(leads, LIGHTEST, HEAVIEST)
    return np.asarray(weights / weights.mean())


def item_subset(leads: sparse.csc_array, seed: int) -> np.ndarray:
    chance, signs = _tilted(leads, 1e-6, 1.0), np.sign(leads[:, :_SORTED_BY].toarray().T)
    return sampled_evenly(chance, [chance.round(2), *signs[::-1]], seed)


def _tilted(leads: sparse.csc_array, low: float, high: float) -> np.ndarray:
    """Entropy balancing (Hainmueller 2012) within bounds: exp(leads @ tilt), clipped.

    These are the weights nearest to 1 under which every column of `leads` adds up to zero.
    """
    sizes = np.sqrt((leads * leads).sum(axis=0) + _RIDGE)
    scaled = leads @ sparse.diags_array(1 / sizes)

    def weights(tilt: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logs = scaled @ tilt
        clipped = logs.clip(np.log(low), np.log(high))
        return np.exp(clipped), logs - clipped

    def dual(tilt: np.ndarray) -> tuple[float, np.ndarray]:
        (own, beyond), pull = weights(tilt), _RIDGE * tilt / sizes**2
        return float(own @ (1 + beyond) + pull @ tilt / 2), scaled.T @ own + pull

    if not len(sizes):
        return np.ones(leads.shape[0])
    found = optimize.minimize(dual, 0 * sizes, jac=True, method="L-BFGS-B", tol=1e-12)
    return weights(found.x)[0]
