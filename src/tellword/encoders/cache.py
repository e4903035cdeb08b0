"""The embedding cache: a text that an encoder has seen, in any data set, is not encoded again."""

from collections.abc import Callable

import numpy as np

from tellword.base.cache import cache_path, digest, keep, recall
from tellword.base.progress import step

_TEXTS_IN_FILE = 1_024
_TEXTS_IN_STEP = 256


def cached_embeddings(
    fingerprint: str, keys: np.ndarray, size: int, encode: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """A vector of `size` numbers for each text.

    `fingerprint` stands for the encoder, and each row of `keys` holds the 16 bytes that stand for
    a text. `encode` gives the vectors of some rows, and is called only for those not yet kept.
    """
    distinct, first, inverse = np.unique(
        keys.view("V16")[:, 0], return_index=True, return_inverse=True
    )
    vectors = np.full((len(first), size), np.nan, np.float32)
    folder = cache_path("embeddings", fingerprint, "any").parent
    for path in sorted(folder.glob("*.safetensors")):
        if kept := recall(path):
            known = kept[0]["keys"].view("V16")[:, 0]
            _, here, there = np.intersect1d(distinct, known, True, return_indices=True)
            vectors[here] = kept[0]["vectors"][there]
    missing = np.flatnonzero(np.isnan(vectors[:, 0]))
    for start in range(0, len(missing), _TEXTS_IN_FILE):
        in_file = missing[start : start + _TEXTS_IN_FILE]
        for done in range(0, len(in_file), _TEXTS_IN_STEP):
            step("Encoding texts", start + done, len(missing))
            at = in_file[done : done + _TEXTS_IN_STEP]
            vectors[at] = encode(first[at])
        arrays = {"keys": keys[first[in_file]], "vectors": vectors[in_file]}
        keep(cache_path("embeddings", fingerprint, digest(arrays["keys"])), arrays)
    return vectors[inverse]
