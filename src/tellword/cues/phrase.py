"""Runs of words that many rows repeat: set phrases, signatures, templates and quoted headers.

A cue is a run of four words. A longer template is a chain of such runs, which is followed
to both of its ends once the cue is a finding.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
from scipy import sparse

from tellword.cues.base import Context, Cue, CueSet, Removal, Traits
from tellword.stats.matrices import ones_like
from tellword.text.corpus import Batch, Corpus
from tellword.text.masking import part_of_template, phrase_pattern
from tellword.text.spans import CutText, Marked
from tellword.text.symbols import is_symbol
from tellword.text.tokens import Tokens, positions

SIZE = 4
_FEWEST_ROWS = 8
_LONGEST = 200
_LONGEST_MATCHED = 40  # Words. A pattern of more is slow to build.
_WINDOWS = 50  # The occurrences from which a run is grown.
_SAMPLE_TOKENS = 1_000_000
_SLOTS = 19  # Bits of the table that rules out most runs before any search.


def run_keys(columns: Iterable[np.ndarray]) -> np.ndarray:
    """A 64-bit hash of each run, given the runs' first words, their second words and so on."""
    keys: Any = np.uint64(0)
    for ids in columns:
        keys = (keys + ids.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray(keys)


def _slots(ids: np.ndarray) -> np.ndarray:
    """A quick, short hash of the run that starts at each position."""
    narrow = ids.astype(np.uint32)
    pairs = narrow[:-1] * np.uint32(0x85EBCA77)
    pairs += narrow[1:]
    slots = pairs[:-2] * np.uint32(0xC2B2AE3D)
    slots += pairs[2:]
    slots *= np.uint32(0x9E3779B1)
    slots >>= np.uint32(32 - _SLOTS)
    return slots


def _rows_of(tokens: Tokens, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row of each start, and whether its run ends inside that row."""
    rows = np.searchsorted(tokens.offsets, starts, side="right") - 1
    return rows, starts + SIZE <= tokens.offsets[rows + 1]


@dataclass
class Phrases(CueSet):
    runs: np.ndarray  # Cues by SIZE word ids.
    symbols: np.ndarray  # Marks the emoji and faces of the vocabulary, which a run passes over.
    candidates: "Phrases | None" = None  # All of them, where this holds only some.

    def __post_init__(self) -> None:
        keys = run_keys(self.runs.T)
        # A run that favours two classes is here twice.
        self._sorted, self._place = np.unique(keys, return_inverse=True)
        self._maybe = np.zeros(2**_SLOTS, bool)
        self._maybe[_slots(self.runs.ravel())[::SIZE]] = True

    def words_in(self, batch: Batch) -> Tokens:
        return batch.tokens[self.fields[0]].without(self.symbols)

    def matches(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The position, row and place in `_sorted` of each occurrence."""
        starts = np.flatnonzero(self._maybe.take(_slots(tokens.ids)))
        keys = run_keys([tokens.ids.take(starts + step) for step in range(SIZE)])
        place = np.minimum(np.searchsorted(self._sorted, keys), len(self._sorted) - 1)
        rows, inside = _rows_of(tokens, starts)
        found = inside & (self._sorted[place] == keys)
        return starts[found], rows[found], place[found]

    def _found(self, batch: Batch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """`matches`, searched for once a batch among all the candidates."""
        everything = self.candidates or self
        if id(everything) not in batch.memo:
            batch.memo[id(everything)] = everything.matches(self.words_in(batch))
        return batch.memo[id(everything)]

    def present(self, batch: Batch) -> sparse.csr_array:
        _, rows, cues = (
            self.matches(self.words_in(batch)) if self.candidates else self._found(batch)
        )
        where = (rows.astype(np.int32), cues.astype(np.int32))
        shape = (len(batch), len(self._sorted))
        return ones_like(
            sparse.csr_array((np.ones(len(rows), np.float32), where), shape)[:, self._place]
        )

    def take(self, cues: np.ndarray) -> Self:
        return replace(
            self, keys=self.keys[cues], runs=self.runs[cues], candidates=self.candidates or self
        )

    def lengths(self, batch: Batch) -> np.ndarray:
        """Without templates, or a long signature would be explained by its own length."""
        tokens = batch.tokens[self.fields[0]]
        starts, rows, _ = self._found(batch)
        first = np.flatnonzero(np.diff(starts, prepend=-2) > 1)
        words = np.diff(first, append=len(starts)) + SIZE - 1
        templated = np.bincount(rows[first], words * (words > SIZE + 1), len(batch))
        return np.maximum(tokens.lengths - templated, 0)

    def word_ids(self, cue: int) -> np.ndarray:
        return self.runs[cue]

    def spelled_out(self, corpus: Corpus) -> list[Cue]:
        return [
            Phrase(
                key=key,
                fields=self.fields,
                words=tuple(corpus.vocabulary.gather(whole)),
                run=tuple(corpus.vocabulary.gather(run)),
                tokeniser=corpus.tokeniser.name,
            )
            for key, run, whole in zip(self.keys, self.runs, self._extend(corpus), strict=True)
        ]

    def _extend(self, corpus: Corpus) -> list[np.ndarray]:
        """Grow each run both ways while four in five of its rows go on with the same word."""
        windows = corpus.parts.map(self._windows).joined(
            lambda first, later: [(a + b)[:_WINDOWS] for a, b in zip(first, later, strict=True)]
        )
        (grown,) = windows.map(lambda each: list(map(_grown, each))).values()
        return [grown[place] for place in self._place]

    def _windows(self, part: Corpus) -> list[list[np.ndarray]]:
        """The words around each run's first occurrences, with -1 beyond the row."""
        windows: list[list[np.ndarray]] = [[] for _ in self._sorted]
        for batch in part.batches():
            if (is_full := np.array([len(own) == _WINDOWS for own in windows])).all():
                break
            tokens = self.words_in(batch)
            found = np.array(self.matches(tokens))
            for start, row, cue in found[:, ~is_full[found[2]]].T.tolist():
                if len(windows[cue]) < _WINDOWS:
                    where = np.arange(start - _LONGEST, start + SIZE + _LONGEST)
                    inside = (where >= tokens.offsets[row]) & (where < tokens.offsets[row + 1])
                    windows[cue].append(np.where(inside, tokens.ids.take(where, mode="clip"), -1))
        return windows


def _grown(windows: list[np.ndarray]) -> np.ndarray:
    words = np.array(windows)
    usual = np.sort(words, axis=0)[len(words) // 2]
    breaks = np.flatnonzero((usual < 0) | ((words == usual).mean(axis=0) < 0.8))
    first = breaks[breaks < _LONGEST].max(initial=-1) + 1
    return usual[first : breaks[breaks > _LONGEST].min(initial=len(usual))]


@dataclass(frozen=True, kw_only=True)
class Phrase(Cue):
    """A row has it if it holds the words of `run`. `words` are the whole template around them."""

    kind = "phrase"
    traits = Traits(lead=1.35, is_ordered=True)

    run: tuple[str, ...]

    @classmethod
    def candidates(cls, context: Context) -> Iterator[Phrases]:
        """Candidates come from evenly spaced rows; all rows are then counted."""
        corpus = context.corpus
        symbols = is_symbol(corpus.vocabulary).to_numpy()
        for field in corpus.fields:
            step = 1 + corpus.census.lengths[field].words // _SAMPLE_TOKENS
            sample = corpus.holding(spaced := np.arange(0, corpus.size, step))
            ids, rows = [], []
            for batch in sample.batches(sample.at(spaced)):
                tokens = batch.tokens[field].without(symbols)
                ids.append(tokens.ids)
                rows.append(np.repeat(batch.rows, tokens.lengths))
            words, row = np.concatenate(ids), np.concatenate(rows)
            starts = np.flatnonzero(row[: max(0, len(row) - SIZE + 1)] == row[SIZE - 1 :])
            hashes = run_keys(words.take(starts + place) for place in range(SIZE))
            rising, least = np.sort(hashes), max(4, math.ceil(_FEWEST_ROWS / step))
            common = np.unique(rising[least - 1 :][rising[least - 1 :] == rising[: 1 - least]])
            at = np.flatnonzero(pl.Series(hashes).is_in(pl.Series(common).implode()).to_numpy())
            starts = starts[at[np.unique(hashes[at], return_index=True)[1]]]
            if len(starts):
                runs = words[starts[:, None] + np.arange(SIZE)]
                parts = pl.DataFrame(
                    {str(i): corpus.vocabulary.gather(runs[:, i]) for i in range(SIZE)}
                )
                keys = parts.select(pl.concat_str(pl.all(), separator=" ")).to_series().to_numpy()
                yield Phrases(cls, (field,), keys, runs, symbols)

    @classmethod
    def together(cls, cues: Sequence[Self], vocabulary: pl.Series | None = None) -> Phrases:
        assert vocabulary is not None
        runs = positions(vocabulary, [word for cue in cues for word in cue.run]).reshape(-1, SIZE)
        keys = np.array([cue.key for cue in cues])
        return Phrases(cls, cues[0].fields, keys, runs, is_symbol(vocabulary).to_numpy())

    @classmethod
    def of_words(cls, words: Sequence[str], field: str) -> Self:
        # The ends of a template vary from row to row more than its middle does.
        run = tuple(words[(len(words) - SIZE) // 2 :][:SIZE])
        return cls(key=" ".join(run), fields=(field,), words=tuple(words), run=run)

    def title(self, shown: Sequence[str]) -> str:
        return f"“{' '.join(shown)}{' …' if len(self.words) > len(shown) else ''}”"

    def marked(self, texts: Mapping[str, CutText], field: str, shown: Sequence[str]) -> Marked:
        return texts[field].mark_run(shown)

    @property
    def removal(self) -> Removal:
        return Removal(
            patterns=(
                phrase_pattern(self.words),
                part_of_template(self.run, self.words[:_LONGEST_MATCHED]),
            )
        )

    @property
    def edits(self) -> tuple[str, ...]:
        return "delete", "insert"
