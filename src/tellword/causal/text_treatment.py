"""A treatment that is part of the text: some words, or a finding of an audit."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.plain import Json
from tellword.cues import cue_of, delete
from tellword.cues.base import Cue
from tellword.text.masking import mask, phrase_pattern
from tellword.text.tokens import Tokeniser

Texts = dict[str, pl.Series]


class Wording(Protocol):
    words: list[str]
    fields: list[str]  # The text columns to read if the user names none.

    def separate(
        self, texts: Texts, tokeniser: Tokeniser
    ) -> tuple[np.ndarray, Texts, list[Notice]]:
        """Which rows are treated, and the texts with no trace of the treatment."""
        ...


@dataclass
class GivenWords:
    words: list[str]
    fields: list[str] = field(default_factory=list)

    def separate(
        self, texts: Texts, tokeniser: Tokeniser
    ) -> tuple[np.ndarray, Texts, list[Notice]]:
        runs = tokeniser.words_of(self.words)
        words = {run[0] for run in runs if len(run) == 1}
        patterns = [phrase_pattern(run) for run in runs if len(run) > 1]
        wanted = pl.Series([sorted(words)], dtype=pl.List(pl.String))
        treated, seen = np.zeros(len(next(iter(texts.values()))), bool), set()
        for column in texts.values():
            hits = tokeniser.split(column).list.set_intersection(wanted)
            seen |= set(hits.explode(empty_as_null=False).unique())
            treated |= (hits.list.len() > 0).to_numpy()
            for pattern in patterns:
                treated |= column.str.contains(pattern).to_numpy()
        rest = {name: mask(column, words, tokeniser, patterns) for name, column in texts.items()}
        absent = Notice("unknown-words", f"No text holds {listing(sorted(words - seen))}.")
        return treated, rest, [absent] if words - seen else []


@dataclass
class FoundCue:
    words: list[str]
    fields: list[str]
    cue: Cue
    notices: list[Notice]

    def separate(
        self, texts: Texts, tokeniser: Tokeniser
    ) -> tuple[np.ndarray, Texts, list[Notice]]:
        if set(self.fields) <= set(texts):
            treated = self.cue.find(texts)
        else:  # The column has another name than in the audit, so any text may hold the cue.
            found = [self.cue.find(dict.fromkeys(self.fields, c)) for c in texts.values()]
            treated = np.any(found, axis=0)
        rest = {name: delete(column, [self.cue]) for name, column in texts.items()}
        return treated, rest, self.notices


def wording_of(finding: Json) -> FoundCue:
    """The treatment that a finding's JSON stands for."""
    cue = cue_of(finding) if finding.get("words") else None
    if cue is None or "delete" not in cue.edits:
        raise TellwordError(
            f"A {finding.get('kind')} finding has no words to hide, so it cannot be the "
            "treatment. Make a column of it, and give that with --role treatment."
        )
    # The words that a report shows come first.
    shown = [word for word in finding["words"] if word in cue.terms]
    notices = []
    if not finding.get("cue"):
        message = (
            "This audit holds only the words that it showed, so rows with the finding's other "
            "words count as controls. Run the audit again to test the whole finding."
        )
        notices.append(Notice("shown-words-only", message))
    return FoundCue(list(dict.fromkeys([*shown, *cue.terms])), list(cue.fields), cue, notices)
