"""Numbers and users' text as they are shown, in every kind of output."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def visible(text: object) -> str:
    """Control characters as escapes, so that a text cannot steer a terminal.

    >>> print(visible("a\\x1b[31mb"))
    a\\x1b[31mb
    """
    shown = str(text)
    return shown if shown.isprintable() else _CONTROLS.sub(lambda m: ascii(m[0])[1:-1], shown)


def one_line(text: object) -> str:
    return visible(re.sub(r"[\t\r\n]+", " ", str(text)))


def percent(share: float | None, digits: int = 0) -> str:
    """Never rounds a share to all or nothing.

    >>> percent(0.5), percent(0.002), percent(0.9985)
    ('50%', '0.2%', '99.9%')
    """
    if share is None:
        return "–"
    while digits < 3 and 0 < round(share, 9) < 1 and round(100 * share, digits) in (0, 100):
        digits += 1
    return f"{share:.{digits}%}"


def count(number: float, noun: str = "", plural: str = "") -> str:
    noun = noun if round(number) == 1 or not noun else plural or noun + "s"
    return f"{number:,.0f} {noun}".strip()


def amount(value: float | None, precision: float | None = None, sign: str = "") -> str:
    """A number, down to the second significant digit of `precision` (its standard error).

    >>> amount(1794.3, 671), amount(0.05712, 0.0097, "+")
    ('1,794', '+0.0571')
    """
    if value is None:
        return "–"
    scale = abs(precision or value / 10) or 1.0
    digits = min(12, max(0, 1 - math.floor(math.log10(scale))))
    return f"{value:{sign}z,.{digits}f}".replace("-", "−")


def p_value(value: float) -> str:
    return "< 1e-15" if value < 1e-15 else f"= {value:.2g}"


def short_name(path: str) -> str:
    """A file and its folder. A page is sent to others, who need no more of the path."""
    return "/".join(PurePath(path).parts[-2:])


def points(share: float | None, sign: str = "") -> str:
    """A difference between two shares.

    >>> points(0.1234), points(-0.0001, "+"), points(-0.02)
    ('12.3', '+0.0', '−2.0')
    """
    return "–" if share is None else f"{100 * share:{sign}z.1f}".replace("-", "−")


def point_span(interval: Iterable[float], sign: str = "") -> str:
    return " to ".join(points(end, sign) for end in interval)


def quoted(title: str, longest: int = 80) -> str:
    """A title that brings its own quotation marks gets no second pair."""
    return shortened(title, longest) if "“" in title else f"“{shortened(title, longest)}”"


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def series(items: Iterable[object]) -> str:
    words = [str(item) for item in items]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def sentences(*parts: object) -> str:
    """Those that are not empty, so that one can be written as `condition and "…"`."""
    return " ".join(str(part) for part in parts if part)


def with_words(title: str, words: Sequence[str]) -> str:
    """A story's title, followed by its first words unless it is made of them."""
    is_named = all(word in title.lower() for word in words[:2])
    return title if is_named else f"{title}: {', '.join(words[:4])}"
