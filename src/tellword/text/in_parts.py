"""Tokenising the parts of some data sets, each where it is, into one vocabulary."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from tellword.base.parts import Parts
from tellword.base.shelf import Shelf
from tellword.tables.labelled import Labelled
from tellword.text.corpus import Corpus, build_corpora, bytes_of
from tellword.text.interning import finder
from tellword.text.tokens import Tokeniser


def tokenised(
    sets: Sequence[Parts[Labelled]], tokeniser: Tokeniser, meta: Sequence[str] = ()
) -> tuple[pl.Series, list[Parts[Corpus]]]:
    """The vocabulary, and the parts. A part keeps no counts of words: `word_totals` makes them."""
    cut = [parts.map(lambda data: build_corpora([data], tokeniser, meta)[0]) for parts in sets]
    first, *others = (own.map(lambda part: part.vocabulary).joined(_union) for own in cut)
    first.wait("Counting words")
    words = first.map(lambda *each: _union(*each).sort(), *others)
    return words.values()[0], [parts.map(_renumbered, words) for parts in cut]


def _union(*words: pl.Series) -> pl.Series:
    return pl.concat(words).unique() + ""  # A copy, which lets the parts' own words go.


def _renumbered(part: Corpus, vocabulary: pl.Series) -> Corpus:
    places, shelf, shards = finder(vocabulary)(part.vocabulary), Shelf(), []
    for shard in part.shards:
        own = {name: t.renumbered(places, len(vocabulary)) for name, t in shard.get().items()}
        shards.append(shelf.put(own, bytes_of(own.values())))
    return replace(part, vocabulary=vocabulary, shards=shards, rows_with={}, frequency=np.zeros(0))
