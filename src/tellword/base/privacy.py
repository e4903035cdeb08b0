"""What stays out of a report, which is sent to others: contact details and the home folder."""

import os
import re
from pathlib import Path
from typing import Any

HIDDEN = "•"
_EMAIL = re.compile(r"(?<![\w.%+'-])[\w.%+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}")
# Seven digits or more, with a phone number's signs between them.
_PHONE = re.compile(r"\d(?:[ \u00a0.()/‐‑–-]{0,3}\d){6,}")
_NO_PHONE = re.compile(
    r"\d{4}([./-])\d\d?\1\d\d?(?: \d\d?)?|\d\d?([./-])\d\d?\2\d{4}(?: \d\d?)?"  # A date.
    r"|(?:1\d|20)\d\d ?[/–-] ?(?:1\d|20)\d\d|\d\.\d+"  # A span of years, or a decimal.
)
_LONGEST_CONTACT = 150


def quoted(text: str, start: int = 0, end: int | None = None) -> str:
    """A stretch of a row's text for a report, with … where it is cut.

    >>> quoted("Write to ann@example.org or call 555 010 1234.", 0, 40)
    'Write to •••@•••••••.••• or call ••• •••…'
    """
    end = len(text) if end is None else end
    return "…" * (start > 0) + without_contacts(text, start, end) + "…" * (end < len(text))


def without_contacts(text: str, start: int, end: int) -> str:
    """A stretch of a text. It keeps its length, so that marks made on the text still fit it.

    What stands around the stretch is read too, or half of an address would show.
    """
    first = max(0, start - _LONGEST_CONTACT)
    around = text[first : end + _LONGEST_CONTACT]
    around = _EMAIL.sub(_hidden, around) if "@" in around else around
    around = _PHONE.sub(lambda m: m[0] if _NO_PHONE.fullmatch(m[0]) else _hidden(m), around)
    return around[start - first : end - first]


def _hidden(found: re.Match[str]) -> str:
    return re.sub(r"\w", HIDDEN, found[0])


def without_home(value: Any) -> Any:
    """A value of JSON, in which each path under the home folder starts from ~."""
    if isinstance(value, dict):
        return {key: without_home(own) for key, own in value.items()}
    if isinstance(value, list):
        return list(map(without_home, value))
    if isinstance(value, str) and os.sep in value:
        home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path raises where there is no home.)
        for folder in {home, home.resolve()} if home.is_absolute() and home.name else ():
            value = re.sub(rf"(?<![\w./\\-]){re.escape(str(folder))}(?=[/\\])", "~", value)
    return value
