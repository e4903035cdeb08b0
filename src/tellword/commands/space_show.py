"""`space show`."""

from typing import Any

import numpy as np
import polars as pl

from tellword.base.errors import TellwordError
from tellword.commands.running import command
from tellword.concepts.choosing import load_space
from tellword.concepts.results import SpaceResult
from tellword.concepts.space import Space
from tellword.options.space import ShowOptions
from tellword.text.tokens import normalise

_DIMS_OF_A_WORD = 5


def about(space: Space) -> dict[str, Any]:
    return space.about | {"name": space.name, "words": len(space.words), "dims": space.dims}


@command(ShowOptions)
def show(options: ShowOptions) -> SpaceResult:
    """The `top` words of every dimension, or of those most active for `word`."""
    found = load_space(options.space)
    dims: list[dict[str, Any]] = [{"id": dim} for dim in range(found.dims)]
    if options.word is not None:
        rows = found.lookup([options.word, *normalise(pl.Series([options.word.strip()]))])
        if rows.max() < 0:
            raise TellwordError(f"The space {found.name!r} does not know {options.word!r}.")
        values = found.codes_of(rows[rows >= 0][:1]).toarray()[0]
        active = np.argsort(-values, kind="stable")[:_DIMS_OF_A_WORD]
        dims = [{"id": int(dim), "value": float(values[dim])} for dim in active if values[dim] > 0]
    dims = [dim | {"words": found.top_words(dim["id"], options.top)} for dim in dims]
    settings = {"space": found.name, "word": options.word, "top": options.top}
    return SpaceResult("shown", settings, [], space=about(found), dims=dims)
