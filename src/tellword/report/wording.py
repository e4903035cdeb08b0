"""Numbers and users' text as they are shown, in every kind of output."""

import math
import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from pathlib import PurePath

from tellword.base.plain import Json

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_MARKDOWN = re.compile(r"[\\`*_{}\[\]<>|#!~&$@]|(?<=\w):(?=//)|(?<=www)\.")


def visible(text: object) -> str:
    """Control characters as escapes, so that a text cannot steer a terminal.

    >>> print(visible("a\\x1b[31mb"))
    a\\x1b[31mb
    """
    shown = str(text)
    return shown if shown.isprintable() else _CONTROLS.sub(lambda m: ascii(m[0])[1:-1], shown)


def one_line(text: object) -> str:
    return visible(re.sub(r"[\t\r\n]+", " ", str(text)))


def markdown(text: object) -> str:
    return _MARKDOWN.sub(lambda match: "\\" + match[0], one_line(text))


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


def change_of(own: Json | None) -> str:
    """A change in accuracy, with its interval."""
    if not own or own["change"] is None:
        return "–"
    change, low, high = (f"{round(100 * x, 1) + 0:+.1f}" for x in (own["change"], *own["interval"]))
    return f"{change} points ({low} to {high})"


def series(items: Iterable[object]) -> str:
    words = [str(item) for item in items]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def with_words(story: Json) -> str:
    """A story's title, followed by its first words unless it is made of them."""
    words = story["words"][:4]
    is_named = not words or all(word in story["title"] for word in words[:2])
    return story["title"] if is_named else f"{story['title']}: {', '.join(words)}"


def differences(one: str, other: str) -> tuple[list[str], list[str]]:
    """Each text in pieces that are in turn shared and its own.

    >>> differences("We met in Paris.", "We met in Rome.")
    (['We met in ', 'Paris', '.'], ['We met in ', 'Rome', '.'])
    """
    a, b = (re.findall(r"[^\W\u2e80-\uffff]+|.", text, re.S) for text in (one, other))
    steps = SequenceMatcher(None, a, b, autojunk=False).get_opcodes()
    # Texts that were cut short end in different places, which is no edit.
    is_cut = "…" in (one[-1:], other[-1:])
    shared = [
        at for at, (how, start, end, *_) in enumerate(steps) if how == "equal" and end - start > 2
    ]
    last = max(shared, default=len(steps)) if is_cut else len(steps)
    pieces: tuple[list[str], list[str]] = [""], [""]
    for at, (how, i, j, k, m) in enumerate(steps):
        for own, text in zip(pieces, ("".join(a[i:j]), "".join(b[k:m])), strict=True):
            if how == "equal" or at > last or not text:
                own[-1] += text
            else:
                own += [text, ""]
    return pieces


def span(low: float | None, high: float | None, precision: float | None) -> str:
    return "" if low is None else f"{amount(low, precision)} to {amount(high, precision)}"


def latex_text(text: str) -> str:
    """
    >>> print(latex_text("a_b & −5%"))
    a\\_b \\& $-$5\\%
    """
    special = {sign: "\\" + sign for sign in "&%$#_{}"} | {"−": "$-$", "[": "{[}", "*": "{*}"}
    named = {
        "\\": "backslash",
        "~": "asciitilde",
        "^": "asciicircum",
        "<": "less",
        ">": "greater",
        "|": "bar",
    }
    special |= {sign: f"\\text{name}{{}}" for sign, name in named.items()}
    return "".join(special.get(sign, sign) for sign in one_line(text))
