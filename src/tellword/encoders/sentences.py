"""Vectors for the sentences of any texts, from a pretrained encoder or from the user.

A text is embedded once in a run, and a model is loaded only for texts that the cache lacks. So a
second run does not even import torch.
"""

import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tellword.base.cache import digest
from tellword.base.errors import TellwordError, require
from tellword.encoders.cache import cached_embeddings, keys_of
from tellword.encoders.locating import identity, locate
from tellword.encoders.static import is_static, static_encoder
from tellword.text.interning import gather_runs
from tellword.text.sentences import as_read, sentences_of

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
OWN = "your own embeddings"
LENGTH = 1_024
Encode = Callable[[list[str]], Any]

# Embedders that are still in use, oldest first. A cue that travels finds its own here.
_in_use: weakref.WeakKeyDictionary["Embedder", None] = weakref.WeakKeyDictionary()


class Embedded(NamedTuple):
    """The sentences of text i have the vectors `vectors[offsets[i]:offsets[i + 1]]`."""

    vectors: np.ndarray  # Whole numbers, with a length of about `LENGTH`.
    offsets: np.ndarray


def _hashes_of(texts: pl.Series) -> np.ndarray:
    """The hashes of polars differ between its versions, and a worker may have another."""
    return keys_of(texts.cast(pl.Binary).to_list()).view(np.uint64)[:, 0]


class Embedder(ABC):
    reads_new_texts = True

    def __init__(self, name: str, revision: str) -> None:
        self.name, self.revision = name, revision
        self._lock = threading.Lock()
        # The texts seen so far: their hashes in rising order, and where their sentences are.
        self._hashes = np.zeros(0, np.uint64)
        self._starts = self._lengths = self._places = np.zeros(0, np.int32)
        self._vectors = np.zeros((0, 0), np.int16)
        _in_use[self] = None

    def __getstate__(self) -> dict[str, object]:
        """A worker gets the vectors, and neither the model nor the lock."""
        return {key: value for key, value in vars(self).items() if key not in ("_lock", "_model")}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def cut(self, texts: pl.Series) -> pl.Series:
        """For each text, the list of its pieces that have a vector each."""
        return sentences_of(texts)

    @abstractmethod
    def _encode(self, sentences: pl.Series) -> np.ndarray: ...

    def prepare(self, texts: pl.Series) -> None:
        """Embed those of the texts that are new."""
        texts = texts.fill_null("")
        with self._lock:
            if (is_new := ~np.isin(_hashes_of(texts), self._hashes, kind="sort")).any():
                new = texts.filter(is_new).unique(maintain_order=True)
                lists = self.cut(new)
                self._add(new, lists.list.len().to_numpy(), self._encode(lists.explode()))

    def __call__(self, texts: pl.Series) -> Embedded:
        self.prepare(texts)
        with self._lock:
            at = np.searchsorted(self._hashes, _hashes_of(texts.fill_null("")))
            places, offsets = gather_runs(self._places, self._starts[at], self._lengths[at])
            return Embedded(self._vectors[places], offsets)

    def _add(self, texts: pl.Series, lengths: np.ndarray, vectors: np.ndarray) -> None:
        lengths = lengths.astype(np.int32)
        starts = len(self._vectors) + np.cumsum(lengths, dtype=np.int32) - lengths
        hashes = np.concatenate([self._hashes, _hashes_of(texts)])
        order = np.argsort(hashes)
        self._hashes = hashes[order]
        self._starts = np.concatenate([self._starts, starts])[order]
        self._lengths = np.concatenate([self._lengths, lengths])[order]
        self._vectors = np.vstack([self._vectors, vectors]) if len(self._vectors) else vectors
        self._places = np.arange(len(self._vectors), dtype=np.int32)


class Pretrained(Embedder):
    def __init__(self, name: str) -> None:
        super().__init__(name, identity(name))

    @cached_property
    def _model(self) -> Encode:
        if is_static(self.name):
            return static_encoder(self.name)
        require("torch", "neural", "--sentences")
        from tellword.encoders.devices import pick_device
        from tellword.encoders.texts import Encoder

        return Encoder(self.name, [], None, pick_device())

    def _encode(self, sentences: pl.Series) -> np.ndarray:
        read = as_read(sentences)
        return cached_embeddings(
            digest("sentences", self.revision),
            keys_of(read.cast(pl.Binary).to_list()),
            lambda rows: compact(self._model(read.gather(rows).to_list())),
            read.str.len_bytes().to_numpy(),
        )


def usual_encoder(lang: str) -> str:
    return ENGLISH if lang == "en" else MULTILINGUAL


def compact(vectors: np.ndarray) -> np.ndarray:
    """Only a vector's direction is used. As whole numbers its products are exact, so a row has a
    concept or not whatever the machine, and whatever rows stand beside it."""
    vectors = vectors / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-30)
    lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    return np.rint(vectors * (LENGTH / lengths)).astype(np.int16)


def embedder_of(name: str, revision: str) -> Embedder:
    """The embedder that a stored concept was made with. Another would find other rows."""
    for known in reversed(list(_in_use)):
        if (known.name, known.revision) == (name, revision):
            return known
    if name == OWN:
        raise TellwordError(
            f"These sentence concepts were made from your own embeddings ({revision}). Give "
            "--embeddings from the same model, and in the same form."
        )
    if (embedder := Pretrained(name)).revision == revision:
        return embedder
    if locate(name).repository is None:
        raise TellwordError(
            f"The model in {name} has changed since these sentence concepts were made with it. "
            "Put the earlier model back, or run the audit again."
        )
    return Pretrained(f"{name.partition('@')[0]}@{revision}")
