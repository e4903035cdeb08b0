"""A space for a data set's own vocabulary, in any language, kept in the cache."""

import hashlib
import json

import numpy as np
import polars as pl

from tellword.base.errors import TellwordError
from tellword.base.files import cache_folder
from tellword.data.tokens import Tokeniser
from tellword.spaces.clustering import centred, cluster_codes, principal_components
from tellword.spaces.encoding import encode_words
from tellword.spaces.model import Space
from tellword.spaces.storage import read_space, save_space

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_MOST_WORDS = 60_000
_WORDS_PER_CONCEPT = 20
_RECIPE = 1  # Part of the cache key: raise it when the result would change.


def adapted_space(
    vocabulary: pl.Series,
    frequency: np.ndarray,
    lang: str,
    tokeniser: Tokeniser,
    encoder: str | None = None,
) -> Space:
    """Labels play no part, so findings in this space need no further correction."""
    commonest = np.sort(np.argsort(-frequency, kind="stable")[:_MOST_WORDS])
    words, encoder = vocabulary.gather(commonest), encoder or MULTILINGUAL
    if len(words) < 2 * _WORDS_PER_CONCEPT:
        raise TellwordError(f"{len(words)} different words are too few to build a space from.")
    recipe = json.dumps([_RECIPE, encoder, lang, tokeniser.name, words.to_list()])
    path = cache_folder() / "spaces" / f"{hashlib.sha256(recipe.encode()).hexdigest()[:24]}.space"
    if not path.exists():
        vectors = centred(encode_words(words.to_list(), encoder))
        dims = int(np.clip(len(words) // _WORDS_PER_CONCEPT, 16, 1024))
        codes = cluster_codes(vectors, np.ones(len(words)), dims, active=20)
        about = {"method": "kmeans", "lang": lang, "sources": [encoder]}
        dense = principal_components(vectors, 128)
        path.parent.mkdir(parents=True, exist_ok=True)
        save_space(Space(f"{lang} (from the data)", words, codes, dense, tokeniser, about), path)
    return read_space(path)
