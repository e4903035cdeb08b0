"""The user's own embeddings: a function of texts, or a vector for each row."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tellword.base.errors import TellwordError
from tellword.base.progress import track
from tellword.encoders.sentences import OWN, Embedder, Encode, compact
from tellword.text.sentences import as_read

_TEXTS_IN_STEP = 1_024
_MOST_NUMBERS = 8_192  # Up to this size, the products of `compact` vectors are exact.
_latest: list[Embedder] = []  # It is held here, so that a finding works when its result is gone.


class OwnFunction(Embedder):
    """Nothing tells whether a function has changed, so its vectors are not kept on disk."""

    def __init__(self, function: Encode) -> None:
        self._model = function
        # Where one text's vector peaks tells two models of one size apart, and outlasts rounding.
        first = self._called(["A first text."])
        super().__init__(OWN, f"{_revision(first)}, peaks {first.argmax()} and {first.argmin()}")
        _latest[:] = [self]

    def _called(self, texts: list[str]) -> np.ndarray:
        vectors = _checked(self._model(texts))
        if len(vectors) != len(texts):
            raise TellwordError(
                f"The function in embeddings= gave {len(vectors):,} vectors for {len(texts):,} "
                "texts. It must give one for each."
            )
        return vectors

    def _encode(self, sentences: pl.Series) -> np.ndarray:
        read = as_read(sentences)
        starts = track("Encoding texts", range(0, len(read), _TEXTS_IN_STEP))
        return np.vstack([self._called(read.slice(a, _TEXTS_IN_STEP).to_list()) for a in starts])


class OwnVectors(Embedder):
    """One vector for each text, however long. Rows with the same text share the first one's."""

    reads_new_texts = False

    def __init__(self, given: Any, texts: pl.Series) -> None:
        vectors = _checked(
            _read(Path(given).expanduser()) if isinstance(given, str | os.PathLike) else given
        )
        if len(vectors) != len(texts):
            raise TellwordError(
                f"--embeddings has {len(vectors):,} vectors, but there are {len(texts):,} rows. "
                "Give one for each row of the data, and then one for each row of any --test."
            )
        super().__init__(OWN, _revision(vectors))
        is_first = texts.is_first_distinct()
        self._add(
            texts.filter(is_first), np.ones(int(is_first.sum())), vectors[is_first.to_numpy()]
        )

    def cut(self, texts: pl.Series) -> pl.Series:
        return texts.reshape((-1, 1)).arr.to_list()

    def _encode(self, sentences: pl.Series) -> np.ndarray:
        raise TellwordError(
            "--embeddings has no vector for some texts that this needs, such as edited ones. "
            "Name the model with --encoder or, in Python, give embeddings= a function of texts."
        )


def _revision(vectors: np.ndarray) -> str:
    """All that can be known of the model that made them."""
    return f"{vectors.shape[1]} numbers"


def _read(path: Path) -> np.ndarray:
    try:
        return np.asarray(np.load(path.expanduser(), allow_pickle=False))
    except (OSError, ValueError, EOFError) as error:
        cause = getattr(error, "strerror", None) or "it is not an array of numbers"
        raise TellwordError(
            f"Could not read --embeddings {path}: {cause}. Write it with numpy.save."
        ) from error


def _checked(given: Any) -> np.ndarray:
    try:
        vectors = np.asarray(given.toarray() if hasattr(given, "toarray") else given)
        vectors = np.array(vectors.tolist() if vectors.dtype == object else vectors, np.float32)
    except (ValueError, TypeError, RuntimeError) as error:
        raise TellwordError(f"--embeddings must be a table of numbers ({error}).") from error
    if vectors.ndim != 2 or not 2 <= vectors.shape[1] <= _MOST_NUMBERS:
        raise TellwordError(
            f"--embeddings must have a row of 2 to {_MOST_NUMBERS:,} numbers for each text, but "
            f"its shape is {vectors.shape}."
        )
    if len(wrong := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
        raise TellwordError(f"--embeddings holds NaN or infinity, first in row {wrong[0]:,}.")
    return compact(vectors)
