"""A page as one offline HTML file. Whatever enters a template is escaped."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache, partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from tellword.base import wording
from tellword.views.blocks import Interactive, Page
from tellword.views.drawing import svg

_FOLDER = Path(__file__).with_name("templates")
_MOST_BYTES = 1_950_000
_FILES = ("data", "old", "new", "test", "accepted", "audit", "labels", "write", "write_test")


def draw(page: Page) -> str:
    lively = [block for block in page.blocks if isinstance(block, Interactive)]
    scripts = [name for block in lively for name in block.scripts]
    settings = {
        name.replace("_", " "): wording.short_name(text) if name in _FILES else text
        for name, value in page.result.settings.items()
        if (text := _setting(value))
    }
    whole = partial(document, "page.html", scripts, settings=settings)
    if lively:
        rest = replace(page, blocks=[block for block in page.blocks if block not in lively])
        room = _MOST_BYTES - len(whole(page=rest).encode())
        blocks = [_filled(block, room) if block in lively else block for block in page.blocks]
        page = replace(page, blocks=blocks)
    return whole(page=page)


def _filled(block: Any, room: int) -> Any:
    return Markup(_environment().get_template(block.template).render(block.values(room)))


def document(template: str, scripts: Sequence[str], **values: Any) -> str:
    """Its policy lets only its own script run, and lets nothing be fetched."""
    code = "".join((_FOLDER / name).read_text("utf-8") for name in ["page.js", *scripts])
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    style = (_FOLDER / "style.css").read_text("utf-8")
    values |= {"script": code, "script_hash": digest, "style": style}
    return _environment().get_template(template).render(values)


def macros(template: str, **values: Any) -> Any:
    """A template's macros, as functions that see these values."""
    return _environment().get_template(template).make_module(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else wording.visible(value),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    for name in ("percent", "count", "p_value", "series"):
        environment.filters[name] = getattr(wording, name)
    environment.filters |= {"kind": lambda block: type(block).__name__, "svg": svg.draw}
    environment.globals |= {"differences": differences, "Axis": svg.Axis}
    return environment


def _setting(value: object) -> str:
    """
    >>> _setting({"format": "csv", "columns": {"y": "yes or no"}, "quoting": True, "sheet": None})
    'format: csv; columns: (y: yes or no); quoting: yes'
    """
    if isinstance(value, Mapping):
        parts = (
            f"{key}: ({text})" if isinstance(own, Mapping) else f"{key}: {text}"
            for key, own in value.items()
            if (text := _setting(own))
        )
        return "; ".join(parts)
    if isinstance(value, list):
        return ", ".join(map(_setting, value))
    return "yes" if value is True else "" if value is None or value is False else str(value)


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
