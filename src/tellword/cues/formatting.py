"""How a text is written, apart from its words."""

from collections.abc import Iterator

import numpy as np

from tellword.cues.base import Context, Rules
from tellword.text.corpus import Batch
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
NOT_MASKABLE = {"capitals", "lower-start", "open-end", "line-break"}


class Formats(Rules):
    def flags(self, batch: Batch) -> list[np.ndarray]:
        texts = batch.texts[self.fields[0]]
        return [texts.str.contains(pattern).to_numpy() for pattern in self.rules]

    def pattern(self, cue: int) -> str:
        return str(self.rules[cue])


def build(context: Context) -> Iterator[Formats]:
    titles, patterns = zip(*FORMATS.values(), strict=True)
    for field in context.corpus.fields:
        yield Formats("format", (field,), np.array(list(FORMATS)), list(patterns), list(titles))
