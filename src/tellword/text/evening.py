"""Evening out a source's traces. Every text gets the same treatment, whatever its class.

Where a trace is a way of writing something, all texts are brought to one way. Deleting only the
form that one class has would leave its absence as a new tell.
"""

from collections.abc import Callable, Collection

import polars as pl

from tellword.text import traces
from tellword.text.masking import mask
from tellword.text.tokens import Tokeniser

_ENTITIES = {"amp": "&", "quot": '"', "#39": "'", "#36": "$", "#146": "'", "#8217": "'"}
_PLAIN_SIGNS = {"“": '"', "”": '"', "„": '"', "«": '"', "»": '"', "‘": "'", "–": "-", "—": "-"}


def _without(pattern: str | None) -> Callable[[pl.Series], pl.Series]:
    return lambda texts: mask(texts, (), Tokeniser(), [pattern or ""])


def _markup(texts: pl.Series) -> pl.Series:
    for name, sign in _ENTITIES.items():
        texts = texts.str.replace_all(f"[& ]{name};", sign.replace("$", "$$"))
    return _without(traces.TRACES["markup"].zone)(texts)


def _apostrophes(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_all("[’‘´ʼ]", "'").str.replace_all(traces.LOST_NEGATION, "${1}'${2}")
    texts = texts.str.replace_all(r"([\p{L}\p{N}.]) (s|re|ve|ll)([ .,;:!?]|$)", "${1}'${2}${3}")
    return texts.str.replace_all(r"\b(I|(?i:s?he|we|they|you)) ([md]) ", "${1}'${2} ")


def _encoding(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_all(r"=\r?\n", "").str.replace_many({"=3D": "=", "\\$": "$"})
    return _without(traces.BAD_ENCODING)(texts)


def _spacing(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_all(r"[\s\u200b]+", " ").str.replace_all(" ([.,;:!?])", "$1")
    return texts.str.replace_all(r"([a-z]\.)([A-Z][a-z])", "$1 $2").str.strip_chars()


def _characters(texts: pl.Series) -> pl.Series:
    return texts.str.replace_many(_PLAIN_SIGNS)


# In the order of their use: what needs line breaks or capitals goes before those are evened out.
_EVENERS: dict[str, Callable[[pl.Series], pl.Series]] = {
    **{key: _without(traces.TRACES[key].zone) for key in ("headers", "signature", "agency", "tag")},
    "markup": _markup,
    "encoding": _encoding,
    "addresses": _without(traces.TRACES["addresses"].zone),
    "characters": _characters,
    "apostrophes": _apostrophes,
    "cut-off": _without(r"\[?(?:\.{3}|…)\]?\s*$"),
    "spacing": _spacing,
    "casing": lambda texts: texts.str.to_lowercase(),
}


def evened(texts: pl.Series, keys: Collection[str]) -> pl.Series:
    """`keys` are those of `traces.TRACES`.

    >>> evened(pl.Series(["ROME (Reuters) - It isn t Bo’s  ."]), traces.TRACES)[0]
    "it isn't bo's."
    """
    for key, even in _EVENERS.items():
        texts = even(texts) if key in keys else texts
    return texts
