"""How sparse a space is, and the ways in which training goes wrong."""

import numpy as np

from tellword.base.errors import Notice
from tellword.concepts.results import Health
from tellword.concepts.space import Space


def measure(space: Space) -> Health:
    codes = space.codes
    words, users = codes.shape[0], np.bincount(codes.indices, minlength=space.dims)
    return {
        "words": words,
        "dims": space.dims,
        "sparsity": 1 - codes.nnz / (words * space.dims),
        "active": codes.nnz / words,
        "dead_dims": int((users == 0).sum()),
        "empty_words": int((np.diff(codes.indptr) == 0).sum()),
    }


def problems(space: Space, sparsity: float | None = None) -> list[Notice]:
    """Warnings about a space. `sparsity` is the share of zeros that training aimed for."""
    if not space.readable:
        return []
    seen, found = measure(space), []
    users = np.bincount(space.codes.indices, minlength=space.dims)
    tops = {frozenset(space.top_rows(dim, 10).tolist()) for dim in users.nonzero()[0].tolist()}
    signs = {
        f"{seen['empty_words']:,} words have no active dimension": seen["empty_words"]
        > 0.2 * seen["words"],
        "the same dimensions are active for nearly all words": seen["sparsity"] > 0.5
        and users[users > 0.8 * seen["words"]].sum() > 0.3 * users.sum(),
        f"only {len(tops):,} dimensions differ": len(tops) < 0.5 * space.dims,
    }
    if any(signs.values()):
        causes = ", and ".join(sign for sign, holds in signs.items() if holds)
        message = f"{space.name} has collapsed: {causes}. Try fewer --dims or another --sparsity."
        found.append(Notice("collapsed", message))
    if seen["dead_dims"]:
        message = (
            f"In {space.name}, {seen['dead_dims']:,} of {space.dims:,} dimensions are active for "
            "no word. They do no harm; fewer --dims would do as well."
        )
        found.append(Notice("dead-dimensions", message))
    if sparsity is not None and not 0.67 < (1 - seen["sparsity"]) / (1 - sparsity) < 1.5:
        message = (
            f"A word has {seen['active']:.1f} active dimensions, "
            f"not {(1 - sparsity) * space.dims:.1f}: "
            f"the sparsity is {seen['sparsity']:.3f}, where {sparsity:.3f} was the aim."
        )
        found.append(Notice("sparsity-missed", message))
    return found
