"""One data set and its audit, to set beside audits of it in many batches or on many workers."""

import json

import numpy as np
import polars as pl
import pytest
from helpers import coin_frame, mostly, with_suffix

import tellword
from tellword.base import shelf
from tellword.tables import pages
from tellword.text import tokens

AUDIT = {"text": "text", "label": "label", "group": "g", "meta": "source", "id": "id"}


@pytest.fixture(scope="module")
def frame():
    frame = coin_frame(1500, 0)
    frame = with_suffix(
        frame, mostly(frame, "a", 0.2), "kind regards from the whole support team here"
    )
    frame = with_suffix(frame, mostly(frame, "b", 0.2, 1), "zebra")
    rows = pl.int_range(1500)
    source = pl.Series(np.where(mostly(frame, "a", 0.3, 2), "mail", "chat"))
    frame = frame.with_columns(g=rows % 400, id=rows + 7, source=source)
    return frame.with_columns(text=pl.when(rows % 97 > 0).then("text"))


@pytest.fixture(scope="module")
def whole(frame):
    return tellword.audit(frame, **AUDIT, test=frame[:300]).to_dict()


@pytest.fixture
def small_pieces(monkeypatch):
    """Many pages and batches, all of them on disk."""
    monkeypatch.setattr(tokens, "BATCH_BYTES", 9_000)
    monkeypatch.setattr(pages, "PAGE_ROWS", 130)
    monkeypatch.setattr(shelf, "MEMORY_BYTES", 0)


def assert_same(result, whole, exact=True):
    found = result.to_dict()
    for key in ("rows", "classes", "findings", "hygiene", "probes", "coverage"):
        a, b = (json.dumps(summary[key]) for summary in (found, whole))
        rounded = (json.loads(text, parse_float=lambda x: f"{float(x):.6e}") for text in (a, b))
        assert a == b if exact else next(rounded) == next(rounded)
