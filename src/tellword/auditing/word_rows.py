"""A short stretch of one row for each word of a finding, so that a search can show it in use."""

import re
from collections import defaultdict

import numpy as np

from tellword.auditing.findings import WORDS_SHOWN, WordRow
from tellword.auditing.study import Study
from tellword.base.privacy import quoted
from tellword.text.corpus import Batch

_MOST_WORDS, _MOST_ROWS = 6_000, 60_000
_AROUND = 32  # Characters on each side.
_LETTER = re.compile(r"[^\W\u2e80-\uffff]")  # Chinese and Japanese put no gap between words.


def word_rows(study: Study) -> dict[str, list[WordRow]]:
    """By finding: for the words that it shows, and the single words that were merged into it."""
    wanted = []
    for place, finding in enumerate(study.findings):
        found, _, own = study.evidence[finding.id]
        joined = [each.word_ids[0] for each in found.merged if len(each.word_ids) == 1]
        shown = own[:WORDS_SHOWN].tolist() if found.is_words and len(own) > 1 else []
        if found.field in study.corpus.fields:
            ranks = dict(zip(shown, range(WORDS_SHOWN), strict=False)) | dict.fromkeys(joined, 0)
            wanted += [(rank, place, int(word), found.label) for word, rank in ranks.items()]
    by_field = defaultdict(list)
    for _, place, word, label in sorted(wanted)[:_MOST_WORDS]:
        by_field[study.findings[place].field].append((place, word, label))
    made, data = defaultdict(list), study.corpus.data
    for field, entries in by_field.items():
        places, words, labels = np.array(entries).T
        rows = _first_rows(study, field, words, labels)
        at = np.flatnonzero(rows < len(data))
        spelled, texts = study.corpus.vocabulary.gather(words[at]), data.text(field, rows[at])
        for place, word, row, text in zip(places[at], spelled, rows[at], texts, strict=True):
            own_row = WordRow(word=word, row=int(data.rows[row]), parts=around(word, text))
            made[study.findings[place].id].append(own_row)
    return made


def _first_rows(study: Study, field: str, words: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each word, the first row that holds it and agrees with its label, or the row count."""
    corpus, task = study.corpus, study.task

    def in_batch(batch: Batch) -> np.ndarray:
        rows, owners = batch.tokens[field].counts[:, words].tocoo().coords
        agrees = task.agrees(task.targets(batch)[rows], labels[owners])
        first = np.full(len(words), len(corpus.data))
        np.minimum.at(first, owners[agrees], batch.rows[rows[agrees]])
        return first

    return np.asarray(np.min(list(corpus.map(in_batch, corpus.sample(_MOST_ROWS))), axis=0))


def around(word: str, text: str) -> list[str]:
    """Nothing where the text spells the word otherwise, as with "do n't".

    >>> around("art", "A part of the Art world"), around("don't", "I do n't")
    (['A part of the ', 'Art', ' world'], [])
    """
    folded, start = text.lower().replace("’", "'"), -1
    while len(folded) == len(text) and (start := folded.find(word, start + 1)) >= 0:
        end = start + len(word)
        if not _LETTER.search(text[max(start - 1, 0) : start] + text[end : end + 1]):
            shown = quoted(text, max(0, start - _AROUND), end + _AROUND)
            at = min(start, _AROUND + 1)  # The sign for a cut takes one place.
            return [shown[:at], shown[at : at + len(word)], shown[at + len(word) :]]
    return []
