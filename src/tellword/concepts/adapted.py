"""A space for a data set's own vocabulary, in any language, kept in the cache."""

import hashlib
import json
from contextlib import suppress

import numpy as np
import polars as pl
from scipy import sparse

from tellword.base.errors import Notice, TellwordError
from tellword.base.files import cache_folder
from tellword.concepts.kmeans import (
    centred,
    closeness_codes,
    cluster_codes,
    principal_components,
    projection,
)
from tellword.concepts.results import SpaceOrigin
from tellword.concepts.space import Space, unit_rows
from tellword.concepts.storage import built_in, read_space, save_space
from tellword.encoders.locating import identity
from tellword.encoders.sentences import MULTILINGUAL
from tellword.encoders.words import WordEncoder
from tellword.text.symbols import is_symbol
from tellword.text.tokens import Tokeniser

# The small multilingual model reads a rare word by its spelling, unless that word is English.
LABSE = "sentence-transformers/LaBSE"
_MOST_WORDS = 60_000
_WORDS_PER_CONCEPT = 40
_ANCHORS, _COMMON_WORDS = 8, 22_000  # The built-in space lists its common words first.
_ARTICLES = {"fr": "le "}  # An article tells an encoder the language. LaBSE does better without.
_CACHE_VERSION = 2  # Raise it when the same words would give another space.


def usual_word_encoder(lang: str, keeps_old_ids: bool = False) -> tuple[str, list[Notice]]:
    """Accepted findings in format 1 name the concepts of the smaller model, so they keep it."""
    if lang == "en":
        return MULTILINGUAL, []
    why = "the accepted findings were made with it"
    if not keeps_old_ids:
        try:
            identity(LABSE)
            return LABSE, []
        except TellwordError:
            why = f"{LABSE} is not at hand"
    message = f"Built the space with {MULTILINGUAL}, since {why}. It finds fewer themes."
    return MULTILINGUAL, [Notice("smaller-encoder", message)]


def adapted_space(
    vocabulary: pl.Series,
    frequency: np.ndarray,
    lang: str,
    tokeniser: Tokeniser,
    encoder: str,
) -> Space:
    """Labels play no part, so findings in this space need no further correction."""
    is_word = ~is_symbol(vocabulary)
    vocabulary, frequency = vocabulary.filter(is_word), frequency[is_word.to_numpy()]
    commonest = np.sort(np.argsort(-frequency, kind="stable")[:_MOST_WORDS])
    words, encoder = vocabulary.gather(commonest), str(encoder)
    if len(words) < _WORDS_PER_CONCEPT:
        raise TellwordError(f"{len(words)} different words are too few to build a space from.")
    key = json.dumps(
        [_CACHE_VERSION, encoder, identity(encoder), lang, tokeniser.name, words.to_list()]
    )
    path = cache_folder() / "spaces" / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.space"
    with suppress(TellwordError):  # It is missing, or was damaged.
        return read_space(path)
    model, article = WordEncoder(encoder), "" if encoder == LABSE else _ARTICLES.get(lang, "")
    vectors = centred(model.cached([article + word for word in words]))
    dims = int(np.clip(len(words) // _WORDS_PER_CONCEPT, 8, 400))
    own = cluster_codes(vectors, np.ones(len(words)), dims, active=10)
    codes = sparse.hstack([_english_concepts(vectors, model), own], format="csr")
    about: SpaceOrigin = {"method": "kmeans", "lang": lang, "sources": [encoder]}
    dense = principal_components(vectors, 128)
    path.parent.mkdir(parents=True, exist_ok=True)
    save_space(Space(f"{lang} (from the data)", words, codes, dense, tokeniser, about), path)
    return read_space(path)


def _english_concepts(vectors: np.ndarray, model: WordEncoder) -> sparse.csr_array:
    """Closeness to the built-in concepts, whose top words go through the same encoder.

    A multilingual encoder knows English best, so these centres are cleaner themes than clusters
    of the data's own rare words. They also keep their numbers from one data set to the next.
    """
    english = built_in()
    is_common = np.arange(len(english.words)) < _COMMON_WORDS
    tops = [english.top_rows(dim, _ANCHORS, is_common) for dim in range(english.dims)]
    rows = np.unique(np.concatenate(tops))
    anchors = centred(model.cached(english.words.gather(rows).to_list()))
    centres = np.array([anchors[np.searchsorted(rows, top)].sum(axis=0) for top in tops])
    # A small vocabulary cannot show the shape of the encoder's space by itself.
    whiten = projection(
        vectors if len(vectors) > 5_000 else np.vstack([vectors, anchors]), 384, 0.5
    )
    return closeness_codes(unit_rows(vectors @ whiten), unit_rows(centres @ whiten), 20, 0.06)
