"""`tellword space`: look inside a space."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tellword.base.errors import Notice, TellwordError, check_at_least
from tellword.base.files import PathLike
from tellword.report.result import Result
from tellword.spaces.choosing import load_space
from tellword.spaces.model import Space

__all__ = ["show"]
_DIMS_OF_A_WORD = 5


class Dimensions(Result):
    _view = "space"

    def __init__(
        self,
        settings: dict[str, Any],
        warnings: Iterable[Notice],
        space: Space,
        dims: list[dict[str, Any]],
    ) -> None:
        super().__init__(settings, warnings)
        self._space, self.dims = space, dims

    def _summary(self) -> dict[str, Any]:
        space = self._space
        about = {"name": space.name, "words": len(space.words), "dims": space.dims}
        return {"space": space.about | about, "dims": self.dims}


def show(
    space: Space | PathLike | None = None, *, word: str | None = None, top: int = 10
) -> Dimensions:
    """The `top` words of every dimension, or of those most active for `word`."""
    check_at_least("top", top, 1)
    found = load_space(space)
    dims: list[dict[str, Any]] = [{"id": dim} for dim in range(found.dims)]
    if word is not None:
        rows = found.lookup([word, word.strip().lower()])
        if rows.max() < 0:
            raise TellwordError(f"The space {found.name!r} does not know {word!r}.")
        values = found.codes_of(rows[rows >= 0][:1]).toarray()[0]
        active = np.argsort(-values, kind="stable")[:_DIMS_OF_A_WORD]
        dims = [{"id": int(dim), "value": float(values[dim])} for dim in active if values[dim] > 0]
    dims = [dim | {"words": found.top_words(dim["id"], top)} for dim in dims]
    return Dimensions({"space": found.name, "word": word, "top": top}, [], found, dims)
