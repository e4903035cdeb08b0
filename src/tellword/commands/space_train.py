"""`space train`."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, check_at_least
from tellword.base.files import PathLike, check_writable
from tellword.base.progress import step
from tellword.commands.space_show import about
from tellword.concepts import choosing, health
from tellword.concepts.results import SpaceResult
from tellword.concepts.storage import save_space
from tellword.concepts.training.run import check_sizes, configured, method_class, train_space
from tellword.concepts.training.source import FEWEST_WORDS, Source, from_corpus, from_vectors
from tellword.options.declaring import Names, as_list
from tellword.options.reading import ReadOptions
from tellword.tables import guess
from tellword.tables.reading import read_table
from tellword.text.tokens import Tokeniser

_SHOWN = 10
_WIDEST_WINDOW = 50


def train(
    *,
    method: str,
    write: PathLike,
    corpus: Any = None,
    vectors: PathLike | None = None,
    text: Names = None,
    dims: int | None = None,
    sparsity: float | None = None,
    words: int = 30_000,
    window: int = 5,
    rounds: int | None = None,
    lang: str | None = None,
    read: ReadOptions | None = None,
    seed: int = 0,
) -> SpaceResult:
    """Train a space from a corpus or from dense vectors, and write it. See docs/training.md."""
    if (corpus is None) == (vectors is None):
        raise TellwordError("Give either --corpus or --vectors.")
    check_sizes(dims, sparsity, rounds)
    check_at_least("words", words, FEWEST_WORDS)
    check_at_least("seed", seed, 0)
    if not 1 <= window <= _WIDEST_WINDOW:
        raise TellwordError(f"--window must be from 1 to {_WIDEST_WINDOW}, not {window}.")
    check_writable(write, [corpus, vectors])
    kind, lang = method_class(method), choosing.language(lang) or "en"
    tokeniser = choosing.tokeniser_for(None, lang)
    step("Reading")
    if vectors is None:
        source = _count(corpus, as_list(text), read, tokeniser, words, window)
    elif kind.needs_counts:
        raise TellwordError(
            f"{method} is trained on counts of neighbouring words, which vectors lack. Give "
            "--corpus, or choose nnse, spowv or spine."
        )
    else:
        source = from_vectors(os.fspath(vectors), words)
    chosen = configured(kind, source, dims, sparsity, rounds)
    aim = 1 - chosen.active / chosen.dims
    facts = {"method": method, "lang": lang, "sources": [Path(source.name).name], "seed": seed}
    space, objective, resumed = train_space(chosen, Path(write).name, tokeniser, facts, seed)
    save_space(space, write)

    notices = source.notices + health.problems(space, None if kind.needs_counts else aim)
    if resumed:
        notices.append(Notice("resumed", f"Went on from round {resumed} of an earlier run."))
    drawn = np.sort(np.random.default_rng(seed).permutation(space.dims)[:_SHOWN]).tolist()
    settings: dict[str, Any] = {
        "method": method,
        "corpus" if vectors is None else "vectors": source.name,
    }
    settings |= {"text": as_list(text), "dims": chosen.dims, "sparsity": aim, "words": words}
    settings |= {"window": window, "rounds": chosen.rounds, "lang": lang, "seed": seed}
    return SpaceResult(
        "trained",
        settings | {"write": os.fspath(write)},
        notices,
        space=about(space) | health.measure(space),
        objective=objective,
        dims=[{"id": dim, "words": space.top_words(dim)} for dim in drawn],
    )


def _count(
    corpus: Any,
    text: list[str],
    read: ReadOptions | None,
    tokeniser: Tokeniser,
    words: int,
    window: int,
) -> Source:
    read = read or ReadOptions()
    name = str(corpus).lower() if isinstance(corpus, str | os.PathLike) else ""
    if name.endswith((".txt", ".txt.gz")) and not text and not read.format:
        read, text = replace(read, format="text"), ["text"]
    table = read_table(corpus, text, read)
    fields = guess.text_columns(table, text, [])

    def texts() -> Iterator[pl.Series]:
        return (part for field in fields for part in table[field].parts())

    source = from_corpus(table.name, texts, tokeniser, words, window)
    source.notices += table.notices
    return source
