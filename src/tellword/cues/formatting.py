"""How a text is written, apart from its words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tellword.cues.base import Context, Cue, CueSet, Removal, Traits
from tellword.text.corpus import Batch
from tellword.text.spans import CutText, Marked
from tellword.text.tokens import MARKUP

FORMATS = {
    "url": ("a web address", r"(?:https?://|www\.)[^\s<>]+"),
    "email": ("an e-mail address", r"[\w.+-]+@[A-Za-z0-9-]+\.[A-Za-z0-9.-]*[A-Za-z]"),
    "mention": ("an @mention", r"(?-u:\B)@[A-Za-z_]\w*"),
    "hashtag": ("a #hashtag", r"(?-u:\B)#\p{L}\w*"),
    "markup": ("HTML markup", MARKUP),
    "capitals": ("a word in CAPITALS", r"\p{Lu}{3,}"),
    "lower-start": ("a lower-case first letter", r"^\s*\p{Ll}"),
    "digits": ("digits", r"[0-9]+"),
    "money": ("a currency sign", r"[$€£¥₹]"),
    "emoji": ("an emoji", r"[\p{Emoji_Presentation}☀-➿]"),
    "emoticon": ("an emoticon such as :)", r"[:;]-?[()DPp](?:\s|$)"),
    "exclamation": ("an exclamation mark", r"[!！]+"),
    "question": ("a question mark", r"[?？]+"),
    "repeats": ("repeated ! or ?", r"[!?！？]{2,}"),
    "ellipsis": ("an ellipsis", r"\.{3,}|…"),
    "quotes": ("quotation marks", r"[\"“”«»]|``|''"),
    "brackets": ("brackets", r"[()\[\]（）]"),
    "asterisk": ("an asterisk", r"\*+"),
    "full-stop": ("a full stop at the end", r"[.。]\s*$"),
    "open-end": ("no punctuation at the end", r"[\p{L}\p{N}]\s*$"),
    "line-break": ("a line break inside the text", r"\S[ \t]*[\r\n]\s*\S"),
    "double-space": ("a double space", r"  +"),
}
# These patterns match letters that are not themselves the cue, so deleting them repairs nothing.
_NOT_MASKABLE = {"capitals", "lower-start", "open-end", "line-break"}


@dataclass(frozen=True, kw_only=True)
class Format(Cue):
    kind = "format"
    traits = Traits(
        lead=1.2,
        is_ranked=True,
        doubt=(0.2, "It is a matter of how the text is written, not of what it says"),
    )

    name: str
    pattern: str  # A regular expression for the stretch of text that is the cue.

    @classmethod
    def candidates(cls, context: Context) -> Iterator[CueSet]:
        for field in context.corpus.fields:
            yield cls.together(
                [
                    cls(key=key, fields=(field,), name=name, pattern=pattern)
                    for key, (name, pattern) in FORMATS.items()
                ]
            )

    def flags(self, batch: Batch) -> np.ndarray:
        return batch.texts[self.fields[0]].str.contains(self.pattern).to_numpy()

    def title(self, shown: Sequence[str]) -> str:
        return self.name

    def marked(self, texts: Mapping[str, CutText], field: str, shown: Sequence[str]) -> Marked:
        return texts[field].mark_pattern(self.pattern)

    @property
    def removal(self) -> Removal:
        return Removal() if self.key in _NOT_MASKABLE else Removal(patterns=(self.pattern,))
