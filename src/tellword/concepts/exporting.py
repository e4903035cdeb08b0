"""Writing a space in the layouts that other tools read."""

import gzip
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from tellword.base import purposes
from tellword.base.errors import TellwordError, listing
from tellword.base.files import PathLike, replacing
from tellword.base.progress import track
from tellword.concepts.space import Space

LAYOUTS = {".txt": "glove", ".tsv": "tsv", ".vec": "word2vec", ".bin": "word2vec-binary"}
_CHUNK = 2_000


def layout_of(path: PathLike) -> str:
    return LAYOUTS.get(Path(str(path).lower().removesuffix(".gz")).suffix, "tellword")


def write_vectors(space: Space, path: PathLike, layout: str) -> None:
    unfit = r"[ \n]" if layout == "word2vec-binary" else r"[\r\n]|^$|\S\s+$"
    if len(odd := space.words.filter(space.words.str.contains(unfit))):
        raise TellwordError(
            f"The layout {layout} cannot hold {listing(odd, 3)}. Choose another --to."
        )
    opener = gzip.open if str(path).lower().endswith(".gz") else open
    with replacing(path, purposes.SPACE) as scratch, opener(scratch, "wb") as file:
        file.writelines(_blocks(space, layout))


def _blocks(space: Space, layout: str) -> Iterator[bytes]:
    if layout.startswith("word2vec"):
        yield f"{len(space.words)} {space.dims}\n".encode()
    gap = "\t" if layout == "tsv" else " "
    for start in track("Writing", range(0, len(space.words), _CHUNK)):
        words, values = space.words[start : start + _CHUNK], space.codes[start : start + _CHUNK]
        values = values.toarray().astype("<f4")
        if layout == "word2vec-binary":
            lines = [
                word.encode() + b" " + row.tobytes()
                for word, row in zip(words, values, strict=True)
            ]
        else:
            numbers = pl.from_numpy(np.ascontiguousarray(values), orient="row")
            cells = numbers.write_csv(include_header=False, separator=gap).splitlines()
            lines = [f"{word}{gap}{row}".encode() for word, row in zip(words, cells, strict=True)]
        yield b"\n".join(lines) + b"\n"
