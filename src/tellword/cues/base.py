"""What a kind of cue must give.

A `Cue` is one cue, spelled out in words and numbers. It travels: written to JSON and read back, it
finds itself in any row of any data set. A `CueSet` holds many cues of one kind for one vocabulary,
so that they can be counted together quickly.

A simple kind subclasses `Cue`, and writes `candidates`, `flags` and `title`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np
import polars as pl
from scipy import sparse

from tellword.base.errors import TellwordError
from tellword.base.plain import Json, known_fields, public_fields
from tellword.concepts.sentences.dictionary import Dictionary
from tellword.concepts.space import Space
from tellword.tables.levels import Levels
from tellword.text.corpus import Batch, Corpus, batch_of
from tellword.text.masking import mask
from tellword.text.spans import CutText, Marked
from tellword.text.tokens import TOKENISERS

KINDS: dict[str, type["Cue"]] = {}
STRATA = 81


def length_strata(lengths: np.ndarray) -> np.ndarray:
    """Four fixed bands to each doubling of length, so that counts add up over batches."""
    return np.minimum(4 * np.log2(lengths + 1), STRATA - 1).astype(np.int32)


@dataclass
class Context:
    """What candidates are built from."""

    corpus: Corpus
    space: Space
    space_rows: np.ndarray  # The space's row for each word of the vocabulary, or -1.
    lang: str = "en"
    meta: dict[str, Levels] = field(default_factory=dict)
    sentences: Dictionary | None = None  # With --sentences.


@dataclass(frozen=True)
class Traits:
    """What a kind tells the steps that merge, judge and repair its findings."""

    # Of two cues that say the same, the one with the larger z times this number leads.
    lead: float = 1.0
    # Equally strong cues lead in the order of their set, which goes from specific to general.
    is_ranked: bool = False
    # Its words are one theme, so that close words may join it in a repair.
    is_theme: bool = False
    # Its words stand in order, as a phrase's do.
    is_ordered: bool = False
    # It negates. It stays a finding where others hold all of its words, and is never deleted.
    is_negation: bool = False
    # It has no sharp edge, and many like it overlap. It never stands for a cue of another kind.
    is_blurred: bool = False


class Origin(NamedTuple):
    """Where a cue comes from, for a cue whose kind alone tells that."""

    family: str  # source, metadata, style or numbers
    key: str  # Findings with the same origin form one story. For a source, a key of `TRACES`.
    title: str = ""  # With none, the story takes the title of its strongest finding.


class Removal(NamedTuple):
    """What to delete from a text, so that it no longer has a cue."""

    words: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Cue:
    """A subclass names its `kind`, and adds the fields that define it, in JSON's own types."""

    kind: ClassVar[str]
    traits: ClassVar[Traits] = Traits()

    key: str  # Cues that share a key are versions of one idea. A finding's id comes from it.
    fields: tuple[str, ...]  # The columns that it reads. It is said to be in the last.
    words: tuple[str, ...] = ()
    tokeniser: str = "words"

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            KINDS[cls.kind] = cls

    @classmethod
    def candidates(cls, context: Context) -> Iterator["CueSet"]:
        """The cues of this kind that are worth testing, chosen without a look at the labels."""
        raise NotImplementedError

    @classmethod
    def together(cls, cues: Sequence[Self], vocabulary: pl.Series | None = None) -> "CueSet":
        """Some cues of the same fields, ready to be found in batches that have this vocabulary."""
        return ListedCues(cls, cues[0].fields, np.array([cue.key for cue in cues]), list(cues))

    def flags(self, batch: Batch) -> np.ndarray:
        """Which rows have the cue. A kind with a set of its own need not say."""
        raise NotImplementedError

    @classmethod
    def strata(cls, cues: "CueSet", batch: Batch) -> np.ndarray:
        """Only rows of one stratum are compared. By default, those are rows of like length."""
        return length_strata(cues.lengths(batch) * cues.given_length)

    def title(self, shown: Sequence[str]) -> str:
        """The cue in plain words. `shown` are those of its words that lean most."""
        return ", ".join(shown[:5])

    def marked(self, texts: Mapping[str, CutText], field: str, shown: Sequence[str]) -> Marked:
        """Where the cue stands in one field of a row."""
        return texts[field].mark_words(shown)

    @property
    def origin(self) -> Origin | None:
        """None for a cue that is judged by what its words mean."""
        return None if self.words else Origin("style", self.kind)

    @property
    def aspect(self) -> str:
        """What it measures, for a cue that compares an item's options: their length, say.

        The cues of one aspect tell of one effect.
        """
        return ""

    @property
    def subset(self) -> str:
        """The items to which a cue with an aspect is confined, if it is not about all of them."""
        return ""

    @property
    def removal(self) -> Removal:
        return Removal()

    @property
    def edits(self) -> tuple[str, ...]:
        """Which of delete, swap and insert can be done with it."""
        return ("delete",) if any(self.removal) else ()

    @property
    def terms(self) -> list[str]:
        """Its words as a user would list them: a phrase is one term."""
        return [" ".join(self.words)] if self.traits.is_ordered else list(self.words)

    @classmethod
    def of_words(cls, words: Sequence[str], field: str) -> Self:
        return cls(key=" ".join(words), fields=(field,), words=tuple(words))

    def find(self, columns: Mapping[str, pl.Series]) -> np.ndarray:
        """Which rows have the cue, given the columns named in `fields`."""
        own = {name: columns[name].cast(pl.String) for name in self.fields}
        vocabulary, batch = batch_of(own, TOKENISERS[self.tokeniser]())
        return np.asarray(self.together([self], vocabulary).present(batch).toarray()[:, 0] > 0)

    def to_dict(self) -> Json:
        return {"kind": self.kind} | public_fields(self) | {"edits": list(self.edits)}

    @staticmethod
    def from_dict(saved: Json) -> "Cue":
        if saved["kind"] not in KINDS or saved["tokeniser"] not in TOKENISERS:
            raise TellwordError(
                f"A {saved['kind']!r} cue is from a later Tellword. Upgrade to open it."
            )
        values = {key: tuple(v) if isinstance(v, list) else v for key, v in saved.items()}
        return KINDS[saved["kind"]](**known_fields(KINDS[saved["kind"]], values))


def delete(texts: pl.Series, cues: Sequence[Cue]) -> pl.Series:
    """The texts without these cues, and with no sign of where they stood."""
    words = {word for cue in cues for word in cue.removal.words}
    patterns = [pattern for cue in cues for pattern in cue.removal.patterns]
    tokeniser = next((cue.tokeniser for cue in cues if cue.removal.words), "words")
    return mask(texts, words, TOKENISERS[tokeniser](), patterns)


@dataclass
class CueSet(ABC):
    kind: type[Cue]
    fields: tuple[str, ...]
    keys: np.ndarray
    given_length: bool = field(default=True, kw_only=True)

    def __len__(self) -> int:
        return len(self.keys)

    @abstractmethod
    def present(self, batch: Batch) -> sparse.csr_array:
        """Rows by cues, with a one where the row has the cue."""

    @abstractmethod
    def take(self, places: np.ndarray) -> Self:
        """Some of these cues."""

    @abstractmethod
    def spelled_out(self, corpus: Corpus) -> list[Cue]:
        """Each cue in the form that travels. `corpus` is the one that the set was built for."""

    @property
    def aspect(self) -> str:
        return ""

    @property
    def subset(self) -> str:
        return ""

    def strata(self, batch: Batch) -> np.ndarray:
        return self.kind.strata(self, batch)

    def lengths(self, batch: Batch) -> np.ndarray:
        return batch.tokens[self.fields[-1]].lengths

    def word_ids(self, place: int) -> np.ndarray:
        """The words that make up a cue, where words do."""
        return np.zeros(0, np.int32)

    def origin(self, place: int) -> Origin | None:
        return None

    def title(self, place: int) -> str:
        """A short name for a cue that is not spelled out."""
        return str(self.keys[place])


@dataclass
class ListedCues(CueSet):
    """A few cues, each of which finds its own rows."""

    cues: list[Cue]

    @property
    def aspect(self) -> str:
        return self.cues[0].aspect if self.cues else ""

    @property
    def subset(self) -> str:
        return self.cues[0].subset if self.cues else ""

    def present(self, batch: Batch) -> sparse.csr_array:
        flags = np.array([cue.flags(batch) for cue in self.cues], bool)
        return sparse.csr_array(flags.reshape(len(self), len(batch)).T, dtype=np.float32)

    def origin(self, place: int) -> Origin | None:
        return self.cues[place].origin

    def title(self, place: int) -> str:
        return self.cues[place].title(())

    def take(self, places: np.ndarray) -> Self:
        return replace(self, keys=self.keys[places], cues=[self.cues[place] for place in places])

    def spelled_out(self, corpus: Corpus) -> list[Cue]:
        return [replace(cue, tokeniser=corpus.tokeniser.name) for cue in self.cues]
