"""What a space is trained from: a corpus's co-occurrence counts, or dense vectors."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from tellword.base.cache import cache_path, digest, keep, recall
from tellword.base.errors import Notice, TellwordError
from tellword.base.progress import step
from tellword.base.threads import thread_map
from tellword.concepts.choosing import load_space
from tellword.concepts.kmeans import centred
from tellword.concepts.storage import BUILT_IN
from tellword.encoders.words import input_embeddings
from tellword.text.tokens import Tokeniser, positions

Texts = Callable[[], Iterator[pl.Series]]
FEWEST_WORDS = 20
_AXES = 300


@dataclass
class TrainingSource:
    name: str
    words: pl.Series
    counts: sparse.csr_array | None = None  # Words by their neighbours; symmetric.
    given: np.ndarray | None = None
    tokens: int = 0
    notices: list[Notice] = field(default_factory=list)

    @cached_property
    def key(self) -> str:
        counts = self.counts
        return digest(self.given) if counts is None else digest(counts.indices, counts.data)

    @cached_property
    def ppmi(self) -> sparse.csr_array:
        """Positive pointwise mutual information, with neighbours' frequencies to the power 0.75
        (Levy et al. 2015). In a large corpus, a pair seen once is noise and is left out."""
        assert self.counts is not None
        values, totals = self.counts.copy(), self.counts.sum(axis=1, dtype=np.float64)
        chance = (totals**0.75 / (totals**0.75).sum()).astype(np.float32)
        expected = np.repeat(totals.astype(np.float32), np.diff(values.indptr))
        is_seen = values.data > (self.tokens > 1_000_000)
        values.data = np.maximum(np.log(values.data / (expected * chance[values.indices])), 0)
        values.data *= is_seen
        values.eliminate_zeros()
        return values

    @cached_property
    def vectors(self) -> np.ndarray:
        """Centred and of unit length, so that one setting suits vectors of any scale."""
        if self.given is not None:
            return centred(self.given)
        step("Factorising the counts")
        return centred(_leading_axes(self.ppmi, min(_AXES, len(self.words) // 4)))


def _leading_axes(matrix: sparse.csr_array, size: int) -> np.ndarray:
    """U √Σ of the truncated SVD, by subspace iteration."""

    def times(left: sparse.csr_array, right: np.ndarray) -> np.ndarray:
        parts = np.array_split(right, 1 + right.shape[1] // 64, axis=1)  # Each fits in the cache.
        return np.hstack(list(thread_map(lambda part: left @ np.ascontiguousarray(part), parts)))

    turned = matrix.T.tocsr()
    basis = np.random.default_rng(0).standard_normal((matrix.shape[0], size + 10), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(times(matrix, times(turned, basis)))[0]
    projected = times(turned, basis).astype(np.float64)
    squares, axes = np.linalg.eigh(projected.T @ projected)
    return np.asarray(basis @ (axes * np.abs(squares) ** 0.25)[:, ::-1][:, :size], np.float32)


def from_vectors(name: str, most: int) -> TrainingSource:
    """A file of vectors, or a Hugging Face model's table of input vectors."""
    path = Path(name).expanduser()
    if path.is_file() or name == BUILT_IN:
        space = load_space(name)
        words, vectors = space.words, space.codes[:most].toarray()
        vectors = vectors if space.dense is None else space.dense[:most]
    elif not path.is_dir() and path.suffix in (".txt", ".vec", ".bin", ".gz", ".zip", ".tsv"):
        raise TellwordError(f"There is no file {name}. Check the path.")
    else:
        found, vectors = input_embeddings(name)
        words = pl.Series(found, dtype=pl.String)
    if len(words) < FEWEST_WORDS or not np.ptp(vectors, axis=0).any():
        raise TellwordError(f"{name} needs at least {FEWEST_WORDS} words with different vectors.")
    notices = _capped(len(words), most, "first")
    return TrainingSource(
        name, words[:most], given=vectors[:most].astype(np.float32), notices=notices
    )


def from_corpus(
    name: str, texts: Texts, tokeniser: Tokeniser, most: int, window: int
) -> TrainingSource:
    """Two passes over batches of texts. The counts are cached for the next run."""
    hashes = [digest(batch.hash(0).to_numpy()) for batch in texts()]
    path = cache_path("counts", digest(hashes, pl.__version__, tokeniser.name, most, window))
    if (kept := recall(path)) is None:
        words, tokens, common = _vocabulary(texts, tokeniser, most, len(hashes))
        if len(words) < FEWEST_WORDS:
            raise TellwordError(
                f"{name} repeats only {len(words)} words, and a space needs {FEWEST_WORDS}. "
                "Give a larger corpus, or check --text."
            )
        counts = _pairs(texts, tokeniser, words, window, len(hashes))
        arrays = {"data": counts.data, "indices": counts.indices, "indptr": counts.indptr}
        kept = arrays, {"words": words.to_list(), "tokens": tokens, "common": common}
        keep(path, *kept)
    arrays, notes = kept
    words = pl.Series(notes["words"], dtype=pl.String)
    parts = (arrays["data"], arrays["indices"], arrays["indptr"])
    forward = sparse.csr_array(parts, shape=(len(words), len(words)))
    if not forward.nnz:
        raise TellwordError(f"No two words of {name} stand side by side. Check --text.")
    notices = _capped(notes["common"], most, "commonest")
    return TrainingSource(
        name, words, (forward + forward.T).tocsr(), None, notes["tokens"], notices
    )


def _vocabulary(
    texts: Texts, tokeniser: Tokeniser, most: int, batches: int
) -> tuple[pl.Series, int, int]:
    """The commonest words, the number of tokens, and the number of words that are common enough."""
    total = pl.DataFrame(schema={"word": pl.String, "n": pl.Int64})
    for done, (words, tokens) in enumerate(thread_map(tokeniser.interned, texts())):
        step("Counting words", done, batches)
        part = pl.DataFrame({"word": words, "n": np.bincount(tokens.ids, None, len(words))})
        total = pl.concat([total, part]).group_by("word").sum()
    size = int(total["n"].sum())
    # A word with few neighbours has a noisy vector, and such words gather in junk dimensions.
    common = total.filter(pl.col("n") >= max(2, size**0.5 / 80))
    return common.sort("n", "word", descending=[True, False])["word"][:most], size, len(common)


def _pairs(
    texts: Texts, tokeniser: Tokeniser, words: pl.Series, window: int, batches: int
) -> sparse.csr_array:
    """How often each word has each other within `window` words after it, inside one text."""
    shape = (len(words), len(words))

    def in_batch(batch: pl.Series) -> sparse.csr_array:
        vocabulary, tokens = tokeniser.interned(batch)
        ids = positions(words, vocabulary)[tokens.ids]
        rows = np.repeat(np.arange(len(batch)), tokens.lengths)
        first, second = [], []
        for gap in range(1, window + 1):
            is_pair = (rows[:-gap] == rows[gap:]) & (ids[:-gap] >= 0) & (ids[gap:] >= 0)
            first.append(ids[:-gap][is_pair])
            second.append(ids[gap:][is_pair])
        where = np.concatenate(first), np.concatenate(second)
        return sparse.csr_array((np.ones(len(where[0]), np.float64), where), shape=shape)

    total = sparse.csr_array(shape, dtype=np.float64)
    for done, part in enumerate(thread_map(in_batch, texts())):
        step("Counting pairs", done, batches)
        total += part
    return total.astype(np.float32)


def _capped(size: int, most: int, which: str) -> list[Notice]:
    message = f"Took the {which} {most:,} of {size:,} words. --words sets that."
    return [Notice("words-capped", message)] if size > most else []
