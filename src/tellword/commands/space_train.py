"""`space train`."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, check_at_least
from tellword.base.progress import step
from tellword.commands.running import command
from tellword.concepts import choosing, health
from tellword.concepts.results import SpaceOrigin, TrainedSpace
from tellword.concepts.storage import save_space
from tellword.concepts.training.run import check_sizes, configured, method_class, train_space
from tellword.concepts.training.source import (
    FEWEST_WORDS,
    TrainingSource,
    from_corpus,
    from_vectors,
)
from tellword.options.declaring import as_list
from tellword.options.reading import ReadOptions
from tellword.options.space import TrainOptions
from tellword.tables import guess
from tellword.tables.reading import read_table
from tellword.text.tokens import Tokeniser

_SHOWN = 10
_WIDEST_WINDOW = 50


@command(TrainOptions)
def train(options: TrainOptions) -> TrainedSpace:
    """Train a space from a corpus or from dense vectors, and write it. See docs/spaces.md."""
    if (options.corpus is None) == (options.vectors is None):
        raise TellwordError("Give either --corpus or --vectors.")
    check_sizes(options.dims, options.sparsity, options.rounds)
    check_at_least("words", options.words, FEWEST_WORDS)
    if not 1 <= options.window <= _WIDEST_WINDOW:
        raise TellwordError(f"--window must be from 1 to {_WIDEST_WINDOW}, not {options.window}.")
    kind, lang = method_class(options.method), choosing.language(options.lang) or "en"
    tokeniser = choosing.tokeniser_for(None, lang)
    step("Reading")
    if options.vectors is None:
        source = _count_corpus(options, tokeniser)
    elif kind.needs_counts:
        raise TellwordError(
            f"{options.method} is trained on counts of neighbouring words, which vectors lack. "
            "Give --corpus, or choose nnse, spowv or spine."
        )
    else:
        source = from_vectors(os.fspath(options.vectors), options.words)
        reason = "--vectors has no texts to read or count"
        source.notices += options.ignoring(reason, "text", "window")
        source.notices += (options.read or ReadOptions()).ignoring(reason)
    chosen = configured(kind, source, options.dims, options.sparsity, options.rounds)
    aim = 1 - chosen.active / chosen.dims
    origin: SpaceOrigin = {
        "method": options.method,
        "lang": lang,
        "sources": [Path(source.name).name],
        "seed": options.seed,
    }
    space, objective, resumed = train_space(
        chosen, Path(options.write).name, tokeniser, origin, options.seed
    )
    save_space(space, options.write)

    notices = source.notices + health.problems(space, None if kind.needs_counts else aim)
    if resumed:
        notices.append(Notice("resumed", f"Went on from round {resumed} of an earlier run."))
    drawn = np.sort(np.random.default_rng(options.seed).permutation(space.dims)[:_SHOWN]).tolist()
    settings = {
        "method": options.method,
        "corpus" if options.vectors is None else "vectors": source.name,
        "text": as_list(options.text),
        "dims": chosen.dims,
        "sparsity": aim,
        "words": options.words,
        "window": options.window,
        "rounds": chosen.rounds,
        "lang": lang,
        "seed": options.seed,
        "write": os.fspath(options.write),
    }
    return TrainedSpace(
        settings,
        notices,
        space={**space.facts(), **health.measure(space)},
        objective=[float(value) for value in objective],
        dims=[{"id": dim, "words": space.top_words(dim)} for dim in drawn],
    )


def _count_corpus(options: TrainOptions, tokeniser: Tokeniser) -> TrainingSource:
    corpus, text, read = options.corpus, as_list(options.text), options.read or ReadOptions()
    name = str(corpus).lower() if isinstance(corpus, str | os.PathLike) else ""
    if name.endswith((".txt", ".txt.gz")) and not text and not read.format:
        read, text = replace(read, format="text"), ["text"]
    table = read_table(corpus, text, read)
    fields = guess.text_columns(table, text, [])

    def texts() -> Iterator[pl.Series]:
        return (part for field in fields for part in table[field].parts())

    source = from_corpus(table.name, texts, tokeniser, options.words, options.window)
    source.notices += table.all_notices()
    return source
