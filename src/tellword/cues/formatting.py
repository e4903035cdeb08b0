"""How a text is written and stored, apart from its words."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from tellword.cues.base import Context, Cue, CueSet, Origin, Removal, Traits
from tellword.tables.messages import TOOL_CALL
from tellword.text import traces
from tellword.text.corpus import Batch
from tellword.text.spans import CutText, Marked
from tellword.text.tokens import MARKUP


class Pattern(NamedTuple):
    name: str
    pattern: str
    trace: str | None = None  # Its key in `traces.TRACES`, unless it is a matter of style.


# Both tables go from the specific to the general, as from a web address to any digits.
# These are tested only in data that is seen to hold them, since each costs a pass over the texts.
_RARE = {
    "tool-call": Pattern("calls a tool", TOOL_CALL),
    "agency-tag": Pattern("a news agency's tag", traces.AGENCY_TAG, "agency"),
    "leading-tag": Pattern("a tag in brackets at the start", traces.LEADING_TAG, "tag"),
    "headers": Pattern("message headers", traces.HEADERS, "headers"),
    "signature": Pattern("a signature under a rule", traces.SIGNATURE, "signature"),
    "escaped-html": Pattern("escaped HTML", traces.ESCAPED_HTML, "markup"),
    "lost-apostrophe": Pattern("a lost apostrophe", traces.LOST_APOSTROPHE, "apostrophes"),
    "curly-apostrophe": Pattern("a curly apostrophe", "’", "apostrophes"),
    "bad-encoding": Pattern("broken or escaped characters", traces.BAD_ENCODING, "encoding"),
    "spaced-stop": Pattern("a space before the last full stop", r" \.\s*$", "spacing"),
    "spaced-mark": Pattern("a space before punctuation", r" [.,;:!?](?: |$)", "spacing"),
    "unspaced-mark": Pattern("no space after a full stop", r"[a-z]\.[A-Z][a-z]", "spacing"),
    "space-at-start": Pattern("a space at the start", r"^\s", "spacing"),
    "space-at-end": Pattern("a space at the end", r"\s$", "spacing"),
    "odd-space": Pattern("a tab or an unusual space", "[\t\u00a0\u200b\u3000]", "spacing"),
    "no-capitals": Pattern("no capital letters", r"^\P{L}*\p{Ll}\P{Lu}*$", "casing"),
    "only-capitals": Pattern("only capital letters", r"^\P{L}*\p{Lu}\P{Ll}*$", "casing"),
    "trailing-off": Pattern("an ellipsis at the end", r"(?:\.{3}|…)\]?\s*$", "cut-off"),
}
_USUAL = {
    "url": Pattern("a web address", traces.URL),
    "email": Pattern("an e-mail address", traces.EMAIL),
    "mention": Pattern("an @mention", r"(?-u:\B)@[A-Za-z_]\w*"),
    "hashtag": Pattern("a #hashtag", r"(?-u:\B)#\p{L}\w*"),
    "markup": Pattern("HTML markup", MARKUP, "markup"),
    "capitals": Pattern("a word in CAPITALS", r"\p{Lu}{3,}"),
    "lower-start": Pattern("a lower-case first letter", r"^\s*\p{Ll}", "casing"),
    "digits": Pattern("digits", r"[0-9]+"),
    "money": Pattern("a currency sign", r"[$€£¥₹]"),
    "emoji": Pattern("an emoji", r"[\p{Emoji_Presentation}☀-➿]"),
    "emoticon": Pattern("an emoticon such as :)", r"[:;]-?[()DPp](?:\s|$)"),
    "exclamation": Pattern("an exclamation mark", r"[!！]+"),
    "question": Pattern("a question mark", r"[?？]+"),
    "repeats": Pattern("repeated ! or ?", r"[!?！？]{2,}"),
    "ellipsis": Pattern("an ellipsis", r"\.{3,}|…"),
    "quotes": Pattern("quotation marks", r"[\"“”«»]|``|''"),
    "brackets": Pattern("brackets", r"[()\[\]（）]"),
    "asterisk": Pattern("an asterisk", r"\*+"),
    "full-stop": Pattern("a full stop at the end", r"[.。]\s*$"),
    "open-end": Pattern("no punctuation at the end", r"[\p{L}\p{N}]\s*$"),
    "line-break": Pattern("a line break inside the text", r"\S[ \t]*[\r\n]\s*\S", "spacing"),
    "double-space": Pattern("a double space", r"  +", "spacing"),
}
# These patterns match letters or spaces that are not themselves the cue, so they are not deleted.
_NOT_DELETED = {"capitals", "lower-start", "open-end", "line-break", "lost-apostrophe"}
_NOT_DELETED |= {"spaced-stop", "spaced-mark", "unspaced-mark", "no-capitals", "only-capitals"}
_NOT_DELETED |= {"curly-apostrophe", "odd-space", "cut-short", "tool-call"}
# Signs that ordinary writing seldom needs. Each that the data holds is a cue of its own.
_UNUSUAL_SIGN = (
    r"[|\\~^_{}]|[[\p{P}\p{S}]--[\x00-\x7f’…\p{Extended_Pictographic}\p{Sc}☀-➿！？。，（）]]"
)
_SAMPLE_ROWS, _SAMPLE_BYTES, _MOST_SIGNS = 4_000, 2**20, 12


@dataclass(frozen=True, kw_only=True)
class Format(Cue):
    kind = "format"
    traits = Traits(lead=1.2, is_ranked=True)

    name: str
    pattern: str  # A regular expression for the stretch of text that is the cue.
    trace: str | None = None
    characters: int | None = None  # If given, the cue is a text of just this length.

    @classmethod
    def candidates(cls, context: Context) -> Iterator[CueSet]:
        corpus = context.corpus
        size = np.clip(_SAMPLE_BYTES / (corpus.census.bytes / corpus.size), 300, _SAMPLE_ROWS)
        for field in corpus.fields:
            sample = corpus.data.text(field, corpus.sample(int(size)))
            seen = {key: p for key, p in _RARE.items() if sample.str.contains(p.pattern).any()}
            cues = [
                cls(key=key, fields=(field,), name=name, pattern=pattern, trace=trace)
                for key, (name, pattern, trace) in (seen | _USUAL | _signs(sample)).items()
            ]
            yield cls.together(cues + cls._cut_short(sample))

    @classmethod
    def _cut_short(cls, sample: pl.Series) -> list["Format"]:
        """Texts that were cut to a limit pile up at one length, where others would thin out."""
        sizes = sample.str.len_chars().to_numpy()
        at = np.bincount(np.minimum(sizes, 100_000))
        around = np.convolve(at, np.ones(41), "full")[20:-20] - at
        if not len(piles := np.flatnonzero((at >= max(10, len(sizes) / 100)) & (at > around))):
            return []
        limit = int(piles[at[piles].argmax()])
        name = f"a text of exactly {limit:,} characters"
        cue = cls(
            key="cut-short",
            fields=(sample.name,),
            name=name,
            pattern=r"\S*\s*$",
            trace="cut-off",
            characters=limit,
        )
        return [cue] if limit >= 40 else []

    def flags(self, batch: Batch) -> np.ndarray:
        texts = batch.texts[self.fields[0]]
        if self.characters is not None:
            return (texts.str.len_chars() == self.characters).to_numpy()
        return texts.str.contains(self.pattern).to_numpy()

    def title(self, shown: Sequence[str]) -> str:
        return self.name

    def marked(self, texts: Mapping[str, CutText], field: str, shown: Sequence[str]) -> Marked:
        return texts[field].mark_pattern(self.pattern)

    @property
    def removal(self) -> Removal:
        return Removal() if self.key in _NOT_DELETED else Removal(patterns=(self.pattern,))

    @property
    def origin(self) -> Origin:
        if self.trace:
            return Origin("source", self.trace)
        if self.pattern == TOOL_CALL:
            return Origin("style", self.key, "The text calls a tool")
        return Origin("numbers" if self.key == "digits" else "style", "signs")


def _signs(sample: pl.Series) -> dict[str, Pattern]:
    found = sample.str.extract_all(_UNUSUAL_SIGN).list.unique().explode(empty_as_null=False)
    counts = found.alias("sign").value_counts().filter(pl.col("count") >= 5)
    return {
        f"sign-{ord(sign):x}": Pattern(
            f"the sign {sign} ({unicodedata.name(sign, 'unnamed').lower()})",
            pl.escape_regex(sign) + "+",
            "encoding" if sign == "\\" else "characters",
        )
        for sign in counts.sort("count", "sign", descending=True)["sign"][:_MOST_SIGNS]
    }
