"""A treatment that is part of the text: some words, or a finding of an audit."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.plain import Json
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
    fields: list[str]

    def separate(
        self, texts: Texts, tokeniser: Tokeniser
    ) -> tuple[np.ndarray, Texts, list[Notice]]:
        runs = tokeniser.words_of(self.words)
        words = {run[0] for run in runs if len(run) == 1}
        patterns = [phrase_pattern(run) for run in runs if len(run) > 1]
        wanted = pl.Series([sorted(words)], dtype=pl.List(pl.String))
        treated, seen = np.zeros(len(next(iter(texts.values()))), bool), set()
        for column in [texts[name] for name in self.fields if name in texts] or texts.values():
            hits = tokeniser.split(column).list.set_intersection(wanted)
            seen |= set(hits.explode(empty_as_null=False).unique())
            treated |= (hits.list.len() > 0).to_numpy()
            for pattern in patterns:
                treated |= column.str.contains(pattern).to_numpy()
        rest = {name: mask(column, words, tokeniser, patterns) for name, column in texts.items()}
        absent = Notice("unknown-words", f"No text holds {listing(sorted(words - seen))}.")
        return treated, rest, [absent] if words - seen else []


def wording_of(finding: Json) -> Wording:
    """The treatment that a finding's JSON stands for."""
    if not (words := finding.get("words")):
        raise TellwordError(
            f"A {finding.get('kind')} finding has no words to hide, so it cannot be the "
            "treatment. Make a column of it, and give that with --role treatment."
        )
    return GivenWords(
        [" ".join(words)] if finding["kind"] == "phrase" else words, [finding["field"]]
    )
