"""Charts as SVG documents whose text stays text.

A page draws forests and histograms in HTML instead, so that their labels wrap on a phone.
"""

import math
from collections.abc import Iterable, Mapping
from html import escape

from tellword.base.wording import one_line, shortened
from tellword.views.blocks import Chart, Colour, Curve, Forest, Histograms

_HUES = {"blue": "#3b74cf", "grey": "#8b94a3", "red": "#d1553f"}
_WIDTH, _LEFT, _RIGHT, _ROW, _LONGEST = 860, 290, 690, 28, 48
_FAINT = 'opacity=".7"'


class Axis:
    """Puts some values, with a margin, between the places `start` and `end`."""

    def __init__(self, values: Iterable[float], start: float, end: float) -> None:
        low, *_, high = sorted([*values] * 2)
        margin = (high - low) / 20 or 1.0
        self._low, self._high, self._start, self._end = low - margin, high + margin, start, end

    @classmethod
    def of(cls, forest: Forest, start: float, end: float) -> "Axis":
        marks = [mark for row in forest.rows for mark in row.marks]
        return cls([0, *(v for m in marks for v in [m.value, *(m.interval or [])])], start, end)

    def __call__(self, value: float) -> float:
        share = (value - self._low) / (self._high - self._low)
        return round(self._start + share * (self._end - self._start), 2)

    @property
    def ticks(self) -> dict[float, str]:
        """By their places.

        >>> list(Axis([-0.3, 2.2], 0, 100).ticks.values())
        ['0', '0.5', '1', '1.5', '2']
        """
        span = self._high - self._low
        unit = 10.0 ** math.floor(math.log10(span / 6))
        step = next(unit * size for size in (1, 2, 5, 10) if span / (unit * size) <= 6)
        steps = range(math.ceil(self._low / step), math.floor(self._high / step) + 1)
        return {self(at * step): f"{at * step:,.7g}".replace("-", "−") for at in steps}


def draw(chart: Chart) -> str:
    if isinstance(chart, Forest):
        return _forest(chart)
    if isinstance(chart, Histograms):
        return _histograms(chart)
    assert isinstance(chart, Curve)
    return _curve(chart)


def _forest(chart: Forest) -> str:
    x, top = Axis.of(chart, _LEFT, _RIGHT), 34 if chart.legend else 8
    bottom = top + _ROW * len(chart.rows)
    parts = [*_legend(chart.legend), _text(490, bottom + 38, chart.axis, "middle", _FAINT)]
    for at, tick in x.ticks.items():
        parts.append(_grid_line([(at, top), (at, bottom)], 0.6 if tick == "0" else 0.12))
        parts.append(_text(at, bottom + 17, tick, "middle", _FAINT))
    for number, row in enumerate(chart.rows):
        y, weight = top + _ROW * (number + 0.5), 'font-weight="700"' * row.is_strong
        parts.append(_text(_LEFT - 12, y + 4, row.label, "end", weight))
        parts.append(_text(_RIGHT + 10, y + 4, row.note, "start", weight))
        for place, mark in enumerate(row.marks):
            level = y + 9 * (place - (len(row.marks) - 1) / 2) * bool(mark.interval)
            if mark.interval:
                parts.append(_stroke([(x(end), level) for end in mark.interval], mark.colour))
            parts.append(_dot(x(mark.value), level, mark.colour))
    return _document(chart.axis, _WIDTH, bottom + 48, parts)


def _histograms(chart: Histograms) -> str:
    shares = [[count / max(1, sum(side)) for count in side] for side in chart.counts.values()]
    left, middle, reach = 110, 116, 80 / max(max(side) for side in shares)
    width = (_WIDTH - 2 * left) / len(shares[0])
    colours: list[Colour] = ["blue", "grey"]
    parts = [*_legend(dict(zip(chart.counts, colours, strict=True)))]
    parts.append(_text(_WIDTH / 2, 238, chart.axis, "middle", _FAINT))
    for side, colour in zip(shares, colours, strict=True):
        for at, share in enumerate(side):
            height = max(share * reach, 1) if share else 0
            y = middle - height if colour == "blue" else middle + 1
            parts.append(
                f'<rect x="{left + at * width:.1f}" y="{y:.1f}" width="{width - 2:.1f}" '
                f'height="{height:.1f}" fill="{_HUES[colour]}"/>'
            )
    for share in (0, 0.25, 0.5, 0.75, 1):
        parts.append(_text(left + share * (_WIDTH - 2 * left), 216, f"{share:.0%}", "middle"))
    return _document(chart.axis, _WIDTH, 248, parts)


def _curve(chart: Curve) -> str:
    """It is narrow, so that its text can still be read when it is scaled to a phone."""
    left, top, right, bottom = 58, 26, 384, 240
    x = Axis(chart.places, left, right)
    y = Axis([*chart.line, *(end for m in chart.marks for end in m.interval or [])], bottom, top)
    parts = [_text(2, 13, chart.upright), _text((left + right) / 2, 282, chart.axis, "middle")]
    for at, tick in y.ticks.items():
        parts += [_grid_line([(left, at), (right, at)], 0.15), _text(left - 6, at + 4, tick, "end")]
    parts += [_text(at, bottom + 18, tick, "middle") for at, tick in x.ticks.items()]
    line = [(x(place), y(value)) for place, value in zip(chart.places, chart.line, strict=True)]
    parts.append(_stroke(line, "grey", 'stroke-dasharray="6 4"'))
    for place, mark in zip(chart.places, chart.marks, strict=True):
        parts.append(_stroke([(x(place), y(end)) for end in mark.interval or []], mark.colour))
        parts.append(_dot(x(place), y(mark.value), mark.colour))
    return _document(f"{chart.upright} by {chart.axis}", 400, 290, parts)


def _escaped(words: str) -> str:
    """XML cannot hold these two characters in any spelling."""
    return escape(shortened(one_line(words).replace("\ufffe", "").replace("\uffff", ""), _LONGEST))


def _text(x: float, y: float, words: str, anchor: str = "start", extra: str = "") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="currentColor" {extra}>{_escaped(words)}</text>'


def _path(points: list[tuple[float, float]], style: str) -> str:
    return f'<path d="M{"L".join(f"{x:.1f} {y:.1f}" for x, y in points)}" fill="none" {style}/>'


def _grid_line(points: list[tuple[float, float]], opacity: float) -> str:
    return _path(points, f'stroke="currentColor" opacity="{opacity}"')


def _stroke(points: list[tuple[float, float]], colour: Colour, extra: str = "") -> str:
    return _path(points, f'stroke="{_HUES[colour]}" stroke-width="2.5" {extra}')


def _dot(x: float, y: float, colour: Colour) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4.5" fill="{_HUES[colour]}"/>'


def _legend(names: Mapping[str, Colour]) -> Iterable[str]:
    x = _LEFT
    for name, colour in names.items():
        yield _dot(x, 14, colour) + _text(x + 10, 18, name)
        x += 40 + 7 * min(len(name), _LONGEST)


def _document(title: str, width: int, height: float, parts: list[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height:.0f}" role="img" '
        f'font-family="system-ui, sans-serif" font-size="13"><title>{_escaped(title)}</title>'
        f"{''.join(parts)}</svg>"
    )
