"""`space show`."""

import numpy as np
import polars as pl

from tellword.base.errors import TellwordError
from tellword.commands.running import command
from tellword.concepts.choosing import load_space
from tellword.concepts.results import Dimension, ShownSpace
from tellword.options.space import ShowOptions
from tellword.text.tokens import normalise

_DIMS_OF_A_WORD = 5


@command(ShowOptions)
def show(options: ShowOptions) -> ShownSpace:
    """The `top` words of every dimension, or of those most active for `word`."""
    found = load_space(options.space)
    if options.word is None:
        dims = [Dimension(id=d, words=found.top_words(d, options.top)) for d in range(found.dims)]
    else:
        rows = found.lookup([options.word, *normalise(pl.Series([options.word.strip()]))])
        if rows.max() < 0:
            raise TellwordError(f"The space {found.name!r} does not know {options.word!r}.")
        values = found.codes_of(rows[rows >= 0][:1]).toarray()[0]
        active = np.argsort(-values, kind="stable")[:_DIMS_OF_A_WORD]
        dims = [
            Dimension(id=dim, value=float(values[dim]), words=found.top_words(dim, options.top))
            for dim in active.tolist()
            if values[dim] > 0
        ]
    settings = {"space": found.name, "word": options.word, "top": options.top}
    return ShownSpace(settings, [], space=found.facts(), dims=dims)
