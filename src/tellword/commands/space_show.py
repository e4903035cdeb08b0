"""`space show`."""

from typing import Any

import numpy as np
import polars as pl

from tellword.base.errors import TellwordError, check_at_least
from tellword.base.files import PathLike
from tellword.concepts.choosing import load_space
from tellword.concepts.results import SpaceResult
from tellword.concepts.space import Space
from tellword.text.tokens import normalise

_DIMS_OF_A_WORD = 5


def about(space: Space) -> dict[str, Any]:
    return space.about | {"name": space.name, "words": len(space.words), "dims": space.dims}


def show(
    space: Space | PathLike | None = None, *, word: str | None = None, top: int = 10
) -> SpaceResult:
    """The `top` words of every dimension, or of those most active for `word`."""
    check_at_least("top", top, 1)
    found = load_space(space)
    dims: list[dict[str, Any]] = [{"id": dim} for dim in range(found.dims)]
    if word is not None:
        rows = found.lookup([word, *normalise(pl.Series([word.strip()]))])
        if rows.max() < 0:
            raise TellwordError(f"The space {found.name!r} does not know {word!r}.")
        values = found.codes_of(rows[rows >= 0][:1]).toarray()[0]
        active = np.argsort(-values, kind="stable")[:_DIMS_OF_A_WORD]
        dims = [{"id": int(dim), "value": float(values[dim])} for dim in active if values[dim] > 0]
    dims = [dim | {"words": found.top_words(dim["id"], top)} for dim in dims]
    settings = {"space": found.name, "word": word, "top": top}
    return SpaceResult("shown", settings, [], space=about(found), dims=dims)
