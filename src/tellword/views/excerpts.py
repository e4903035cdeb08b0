"""Rows of the data, as a report quotes them."""

from collections.abc import Sequence

from tellword.auditing.findings import Excerpt, MarkedText
from tellword.views.blocks import Quote


def quote(excerpt: Excerpt, name: str = "row", key: object = None) -> Quote:
    """`name` says where the row is from, and a `key` takes the place of its number."""
    label = f", “{excerpt['label']}”" if "label" in excerpt else ""
    return quote_texts(excerpt["texts"], f"{name} {key or excerpt['row']}{label}")


def quote_texts(texts: Sequence[MarkedText], source: str) -> Quote:
    return Quote({text["field"]: text["parts"] for text in texts}, source)
