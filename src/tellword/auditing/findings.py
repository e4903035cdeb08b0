"""A tell as the user sees it: its name, words and example rows."""

import dataclasses
import hashlib
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from tellword.auditing.discovery import Leanings, Selection, Tell
from tellword.cues.phrase import Phrases
from tellword.stats.folds import scramble
from tellword.tables.labels import Classes
from tellword.text.corpus import Batch, Corpus

WORDS_SHOWN = 20
EXAMPLES = 5
_LIKELY_ROWS = 3_000


@dataclass
class Finding:
    """One cue that favours one class. docs/audit.md defines each attribute."""

    id: str
    kind: str
    field: str
    label: str
    title: str
    words: list[str]
    rows: int
    rate: float
    base_rate: float
    expected_rate: float
    z: float
    q: float
    examples: list[int]
    merged: list[str]
    verdict: str = "unclear"
    suspicion: float | None = None
    reason: str = "No verdict was reached."
    fields: list[str] = dataclasses.field(default_factory=list)
    accepted: bool = False
    left_after_adjustment: float | None = None
    test: dict[str, Any] | None = None
    within: dict[str, Any] = dataclasses.field(default_factory=dict)
    model: dict[str, Any] | None = None
    example_ids: list[str | None] | None = None
    excerpts: list[dict[str, Any]] = dataclasses.field(default_factory=list)


def finding_id(tell: Tell, classes: Classes) -> str:
    """Readable, safe in a shell, and the same whenever the cue, field and class are."""
    slug = "-".join(re.findall(r"[a-z0-9]+", tell.key.lower()))[:24].strip("-")
    names = [tell.kind, tell.key, *tell.cues.fields, classes.names[tell.label]]
    digest = hashlib.sha256("\0".join(name.strip().casefold() for name in names).encode())
    return "-".join(filter(None, [tell.kind, slug, digest.hexdigest()[:6]]))


def carriers(tell: Tell, leanings: Leanings) -> np.ndarray:
    """The words of a cue that lean towards its class, strongest first."""
    ids = tell.word_ids
    if tell.kind == "phrase" or len(ids) < 2:
        return ids
    z = leanings.z(tell.field, tell.label, ids)
    return ids[np.argsort(-z, kind="stable")][: max(1, (z > 0.8).sum(), min(3, (z > 0).sum()))]


def name_words(tells: list[Tell], corpus: Corpus, leanings: Leanings) -> list[np.ndarray]:
    """The words of each tell: its carriers, or a phrase grown to its full length."""
    words = [carriers(tell, leanings) for tell in tells]
    for cues, places in Selection(tells).parts:
        if isinstance(cues, Phrases):
            for place, run in zip(places, cues.extend(corpus), strict=True):
                words[place] = run
    return words


def describe(tells: list[Tell], words: list[np.ndarray], corpus: Corpus) -> list[Finding]:
    data, findings = corpus.data, []
    vocabulary, base_rates = corpus.vocabulary.to_numpy(), data.class_sizes / len(data)
    examples = _examples(tells, words, corpus)
    for tell, ids, rows in zip(tells, words, examples, strict=True):
        shown = vocabulary[ids[:WORDS_SHOWN]].tolist()
        title = tell.cues.title(tell.index) or ", ".join(shown[:5])
        if tell.kind == "phrase":
            title = f"“{' '.join(shown)}{' …' if len(ids) > WORDS_SHOWN else ''}”"
        findings.append(
            Finding(
                id=finding_id(tell, data.classes),
                kind=tell.kind,
                field=tell.field,
                fields=list(tell.cues.fields),
                label=data.classes.names[tell.label],
                title=f"negation: {title}" if tell.kind == "negation" else title,
                words=shown,
                rows=tell.rows,
                rate=tell.hits / tell.rows,
                base_rate=float(base_rates[tell.label]),
                expected_rate=float((tell.hits - tell.excess) / tell.rows),
                z=tell.z,
                q=float(tell.q),
                examples=data.rows[rows].tolist(),
                merged=[finding_id(other, data.classes) for other in tell.merged],
            )
        )
    return findings


def _examples(tells: list[Tell], words: list[np.ndarray], corpus: Corpus) -> list[np.ndarray]:
    """Rows of the tell's class that show one of its listed words, in the order of their hash."""
    # The rows that come first by hash are enough for most tells.
    found = _first_rows(tells, words, corpus, corpus.sample(_LIKELY_ROWS))
    for size in (_LIKELY_ROWS * 30, len(corpus.data)):
        short = [i for i, rows in enumerate(found) if len(rows) < min(EXAMPLES, tells[i].hits)]
        if not short:
            break
        again = [tells[i] for i in short], [words[i] for i in short]
        for i, rows in zip(short, _first_rows(*again, corpus, corpus.sample(size)), strict=True):
            found[i] = rows
        if size >= len(corpus.data):
            break
    return found


def _first_rows(
    tells: list[Tell], words: list[np.ndarray], corpus: Corpus, among: np.ndarray
) -> list[np.ndarray]:
    if not tells:
        return []
    shown = Selection(tells, [ids[:WORDS_SHOWN] for ids in words])
    labels = np.array([tell.label for tell in tells])

    def first(rows: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        order = np.lexsort((scramble(rows), owners))
        rows, owners = rows[order], owners[order]
        keep = np.arange(len(rows)) - np.searchsorted(owners, owners) < EXAMPLES
        return rows[keep], owners[keep]

    def in_batch(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        rows, owners = shown.in_batch(batch).tocoo().coords
        agrees = batch.y[rows] == labels[owners]
        return first(batch.rows[rows[agrees]], owners[agrees])

    rows, owners = first(*map(np.concatenate, zip(*corpus.map(in_batch, among), strict=True)))
    return np.split(rows, np.searchsorted(owners, np.arange(1, len(tells))))
