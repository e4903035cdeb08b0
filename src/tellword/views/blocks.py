"""What a result is laid out in. A view makes these once, and every renderer draws them.

All text in them is plain: each renderer escapes it for its own format.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, NamedTuple

from tellword.base.plain import Json
from tellword.base.result import Result

Tone = Literal["good", "bad", "unsure"]
Colour = Literal["blue", "grey", "red"]


@dataclass
class Paragraph:
    text: str
    is_aside: bool = False


@dataclass
class Terms:
    """What the terms just above mean. The terminal leaves them out."""

    meanings: Mapping[str, str]


class Linked(str):
    """A table's cell that, on a page, leads to an address within it."""

    address: str

    @classmethod
    def to(cls, address: str, text: str) -> "Linked":
        cell = cls(text)
        cell.address = address
        return cell


class Toned(NamedTuple):
    """A table's cell in the colour of its tone."""

    text: str
    tone: Tone


@dataclass
class TableBlock:
    """A header that starts with '>' stands over numbers."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str | Toned]]
    _: KW_ONLY
    brief: int = 20  # The most rows in the terminal and in Markdown.
    wide: Sequence[str] = ()  # The headers of the columns that the terminal has no room for.


@dataclass
class Quote:
    """A row of the data. Markdown, which is often posted in public, quotes none."""

    texts: Mapping[str, Sequence[str]]  # For each field, plain and marked pieces in turn.
    source: str


@dataclass
class Versions:
    """Two versions of a text, each under its name and with a remark. What differs is marked."""

    texts: Mapping[str, str]
    remarks: Sequence[str] = ("", "")


class Mark(NamedTuple):
    value: float
    interval: Sequence[float] | None = None
    colour: Colour = "blue"


class Row(NamedTuple):
    label: str
    marks: list[Mark]
    note: str = ""
    is_strong: bool = False


@dataclass
class Chart:
    """Only HTML draws charts, so a table should hold their figures too."""

    axis: str
    _: KW_ONLY
    name: str = ""  # Its file in an export.


@dataclass
class Forest(Chart):
    """Points, with their intervals, on one axis that holds zero."""

    rows: Sequence[Row]
    legend: Mapping[str, Colour] = field(default_factory=dict)


@dataclass
class Histograms(Chart):
    """Two distributions over 0 to 1, by name. One is drawn above the axis, and one below."""

    counts: Mapping[str, Sequence[int]]


@dataclass
class Curve(Chart):
    """Points with their intervals at the `places` on the axis, beside a fitted `line`."""

    upright: str  # The title of the other axis.
    places: Sequence[float]
    marks: Sequence[Mark]
    line: Sequence[float]


@dataclass
class Card:
    title: str
    blocks: Sequence["Block"]
    _: KW_ONLY
    badge: str = ""
    tone: Tone | None = None
    id: str = ""
    brief: int | None = None  # How many of its blocks the terminal and Markdown show, if not all.


@dataclass
class Section:
    """A section that folds away on a page. The address #id opens it."""

    id: str
    title: str
    blocks: Sequence["Block"]
    _: KW_ONLY
    hint: str = ""
    is_open: bool = False
    brief: int = 0  # How many of its first blocks the terminal and Markdown show.
    is_for_documents: bool = False  # Markdown then shows all of it.


@dataclass
class Interactive:
    """A part of a page with its own template and scripts. Other renderers draw `otherwise`."""

    template: str
    scripts: Sequence[str]
    values: Callable[[int], Json]  # For the template, given the bytes that the page has left.
    otherwise: Sequence["Block"]


Block = Paragraph | Terms | TableBlock | Quote | Versions | Chart | Card | Section | Interactive


class Step(NamedTuple):
    sentence: str
    command: str = ""


@dataclass
class Page:
    """All but `blocks` is the first screen, which answers the user's question in plain words."""

    result: Result
    headline: str
    blocks: Sequence[Block] = ()
    _: KW_ONLY
    subject: str = ""  # The data that it is about.
    tone: Tone = "unsure"
    alerts: Sequence[str] = ()
    size: str = ""
    trust: str = ""
    steps: Sequence[Step] = ()


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    """Every block, and those inside it."""
    for block in blocks:
        yield block
        if isinstance(block, Card | Section):
            yield from walk(block.blocks)


def aside(text: str) -> Paragraph:
    return Paragraph(text, is_aside=True)


def in_points(share: float, interval: Sequence[float] = (), colour: Colour = "blue") -> Mark:
    """The mark of a difference between two shares, in percentage points."""
    return Mark(100 * share, sorted(100 * end for end in interval) or None, colour)
