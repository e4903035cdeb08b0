"""Bringing the rows that share a key together, wherever they are. Only numbers travel."""

from collections.abc import Callable, Mapping

import numpy as np
import polars as pl

from tellword.base.parts import Parts
from tellword.tables.labelled import Labelled

_MOST_BUCKETS = 256


def row_frame(data: Labelled, part: int, **columns: np.ndarray) -> pl.DataFrame:
    """With each row's `place` in the data set, and the number of the `part` that holds it."""
    return pl.DataFrame({"place": data.places, **columns}).with_columns(
        part=pl.lit(part, pl.UInt32)
    )


def keyed(parts: Parts[Labelled], key_of: Callable[[Labelled], np.ndarray]) -> Parts[pl.DataFrame]:
    return parts.map(lambda data, part: row_frame(data, part, key=key_of(data)), range(len(parts)))


def by_key(frames: Parts[pl.DataFrame], buckets: int | None = None) -> Parts[pl.DataFrame]:
    """Buckets, each of which holds all rows of its keys, in the order of the parts."""
    return sent_to(frames, "key", min(buckets or len(frames), _MOST_BUCKETS))


def first_matches(asking: Parts[pl.DataFrame], among: Parts[pl.DataFrame]) -> Parts[pl.DataFrame]:
    """The asking rows whose key is `among` others, with the first of those as their `match`."""

    def in_bucket(own: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
        wanted = others.join(own, on="key", how="semi", maintain_order="left")
        firsts = wanted.unique("key", keep="first").rename({"place": "match", "part": "match part"})
        return own.join(firsts, on="key").drop("key")

    return by_key(asking, len(among)).map(in_bucket, by_key(among))


def sent_to(frames: Parts[pl.DataFrame], column: str, count: int) -> Parts[pl.DataFrame]:
    """`count` frames. A row goes to the remainder of its value in `column`."""
    if count == len(frames) == 1:
        return frames

    def deal(frame: pl.DataFrame, part: int) -> Mapping[int, pl.DataFrame]:
        groups = frame.with_columns(to=pl.col(column) % count).partition_by(
            "to", as_dict=True, include_key=False
        )
        # The first part writes to every place, so that an empty one still has the columns.
        empty = dict.fromkeys(range(count * (part == 0)), frame.clear())
        return empty | {int(place): own for (place,), own in groups.items()}

    return frames.map(deal, range(len(frames))).shuffled(count).map(pl.concat)
