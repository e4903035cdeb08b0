"""Short stretches of example rows, with the cue marked."""

from collections import defaultdict
from typing import Any

import numpy as np
import polars as pl

from tellword.auditing.discovery import Tell
from tellword.auditing.findings import Finding
from tellword.text.corpus import Corpus

FINDINGS_WITH_EXCERPTS = 150
_EACH = 3
_BEFORE, _LENGTH = 90, 240


def add_excerpts(findings: list[Finding], tells: list[Tell], corpus: Corpus) -> None:
    """An excerpt's `parts` alternate between plain and marked text, starting with plain."""
    data, tokeniser = corpus.data, corpus.tokeniser
    pairs = list(zip(findings, tells, strict=True))[:FINDINGS_WITH_EXCERPTS]
    jobs = [
        (finding, tell, row, int(np.searchsorted(data.rows, row)))
        for finding, tell in pairs
        for row in finding.examples[:_EACH]
    ]
    fields = corpus.fields[:3]
    shown = [
        list(dict.fromkeys([*fields, *(f for f in t.cues.fields if f in data.texts)]))
        for _, t, _, _ in jobs
    ]
    cells = {f: data.text(f, np.array([job[3] for job in jobs], int)) for f in corpus.fields}
    texts = [cells[field][number] for number, names in enumerate(shown) for field in names]
    pieces = tokeniser.pieces(pl.Series(texts, dtype=pl.String))
    spellings = pieces.explode(empty_as_null=False).unique()
    words_in = dict(zip(spellings.to_list(), tokeniser.split(spellings).to_list(), strict=True))
    spelled = defaultdict(set)
    for spelling, held in words_in.items():
        for word in held:
            spelled[word].add(spelling)
    supply = iter(pieces.to_list())
    for (finding, tell, row, _), names in zip(jobs, shown, strict=True):
        cut = {name: next(supply) for name in names}
        words = set(finding.words)
        if tell.kind == "overlap":
            a, b = ({w for piece in cut[f] for w in words_in[piece]} for f in tell.cues.fields)
            words = a & b
        hits = {spelling for word in words for spelling in spelled[word]}
        excerpt: dict[str, Any] = {"row": row, "texts": []}
        for name, parts in cut.items():
            is_marked = name in tell.cues.fields
            marks = list(map(hits.__contains__, parts)) if is_marked else [False] * len(parts)
            if is_marked and tell.kind == "phrase":
                marks = _only_runs(marks, [bool(words_in[part]) for part in parts])
            if is_marked and (pattern := tell.cues.pattern(tell.index)):
                parts, marks = _by_pattern("".join(parts), pattern)
            excerpt["texts"].append({"field": name, "parts": window(parts, marks)})
        finding.excerpts.append(excerpt)


def _only_runs(marks: list[bool], is_word: list[bool]) -> list[bool]:
    """Keep the longest unbroken run of marked words, with what lies between them."""
    best, start = (0, 0), None
    for i in np.flatnonzero(is_word).tolist():
        start = (i if start is None else start) if marks[i] else None
        if start is not None and i + 1 - start > best[1] - best[0]:
            best = (start, i + 1)
    return [best[0] <= i < best[1] for i in range(len(marks))]


def _by_pattern(text: str, pattern: str) -> tuple[list[str], list[bool]]:
    plain = text.replace("\0", "")
    parts = pl.Series([plain]).str.replace_all(pattern, "\0${0}\0")[0].split("\0")
    return parts, [i % 2 == 1 for i in range(len(parts))]


def window(pieces: list[str], marks: list[bool]) -> list[str]:
    """Alternating plain and marked text around the first mark.

    >>> window(["a ", "red", " hat"], [False, True, False])
    ['a ', 'red', ' hat']
    """
    ends = np.cumsum([0, *map(len, pieces)]).tolist()
    first = ends[marks.index(True)] if True in marks else 0
    start = max(0, min(first - _BEFORE, ends[-1] - _LENGTH))
    parts = ["…" if start else ""]
    for piece, mark, at in zip(pieces, marks, ends, strict=False):
        if at >= start + _LENGTH:
            break
        if at >= start or len(piece) > 30:
            if mark != (len(parts) % 2 == 0):
                parts.append("")
            parts[-1] += piece[max(0, start - at) : start + _LENGTH + 20 - at]
    if ends[-1] > start + _LENGTH:
        parts = [*parts, "…"] if len(parts) % 2 == 0 else [*parts[:-1], parts[-1] + "…"]
    return parts
