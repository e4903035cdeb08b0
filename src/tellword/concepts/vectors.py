"""Published vector files: a word and its values on each line, or word2vec's binary layout."""

import re
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl
from scipy import sparse

from tellword.base.errors import TellwordError, listing
from tellword.concepts.results import SpaceOrigin
from tellword.concepts.space import Space
from tellword.tables import sources
from tellword.tables.table import check_width

Entry = tuple[str, np.ndarray]
_COUNT_LINE = re.compile(r"(\d{1,12})\s+(\d{1,12})\s*")
_DECIMAL = re.compile(r"\s-?\d+\.\d+(?:[eE][+-]?\d+)?$")
_CHUNK = 5_000


def read_vectors(path: Path) -> Space:
    """A word that is repeated keeps its first vector."""
    with sources.open_bytes(path) as stream, tempfile.TemporaryDirectory() as folder:
        if sources.peek(stream, 4) == b"PK\x03\x04":
            return read_vectors(_unzip(stream, path, folder))
        start = sources.peek(stream, 2**16)
        counts = _COUNT_LINE.fullmatch(start.partition(b"\n")[0].decode("latin-1"))
        if counts and re.search(b"[\0-\x08]", start):
            entries = _binary_entries(stream, path.name, int(counts[1]), int(counts[2]))
        else:
            encoding = sources.choose_encoding(path.name, stream, None)
            entries = _text_entries(sources.lines(path.name, stream, encoding), path.name)
        words, blocks = [], []
        while chunk := list(islice(entries, _CHUNK)):
            words += [word for word, _ in chunk]
            blocks.append(sparse.csr_array(np.array([values for _, values in chunk])))
    if not words:
        raise TellwordError(f"{path.name} holds no vectors.")
    first = pl.Series(words).is_first_distinct()
    codes = sparse.vstack(blocks, format="csr")[first.arg_true().to_numpy()]
    about: SpaceOrigin = {"repeated_words": len(words) - codes.shape[0]}
    return Space(path.name, pl.Series(words).filter(first), codes, about=about)


def _unzip(stream: IO[bytes], path: Path, folder: str) -> Path:
    try:
        with zipfile.ZipFile(stream) as archive:
            extras = re.compile(r"(?i)^__MACOSX|(?:^|/)(?:\.|readme|licen[cs]e)|/$")
            parts = [part for part in archive.infolist() if not extras.search(part.filename)]
            if len(parts) != 1 or parts[0].filename.lower().endswith(".zip"):
                names = listing(part.filename for part in parts) or "nothing"
                raise TellwordError(f"{path} holds {names}. Unpack it, and give one vector file.")
            sources.check_expansion(str(path), parts[0].compress_size, parts[0].file_size)
            return Path(archive.extract(parts[0], folder))
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise TellwordError(f"{path} is not a whole ZIP archive ({error}).") from error


def _text_entries(lines: Iterable[str], name: str) -> Iterator[Entry]:
    numbered = ((number, line) for number, line in enumerate(lines, 1) if not line.isspace())
    sample = list(islice(numbered, 200))
    while sample and sample[0][1].startswith("#") and not _DECIMAL.search(sample[0][1].rstrip()):
        del sample[0]
    counts = _COUNT_LINE.fullmatch(sample[0][1]) if sample else None
    sample = sample[1:] if counts else sample
    widths = Counter(len(line.split()) - 1 for _, line in sample)
    dims = int(counts[2]) if counts else max(widths, key=widths.__getitem__, default=0)
    check_width(name, dims)
    seen = 0
    for number, line in chain(sample, numbered):
        yield _parse_line(line, dims, f"Line {number:,} of {name}")
        seen += 1
    if counts and seen != int(counts[1]):
        raise TellwordError(f"{name} has {seen:,} vectors, but its first line says {counts[1]}.")


def _parse_line(line: str, dims: int, where: str) -> Entry:
    """The values are counted from the right, since a word may hold a space, or be one."""
    parts = line.rsplit(None, dims)
    word, *cells = [line[0], *parts] if len(parts) == dims and line[0].isspace() else parts
    try:
        values = np.array(cells, np.float32)
    except ValueError:
        values = np.zeros(0, np.float32)
    if not dims or len(values) != dims or _DECIMAL.search(word) or not np.isfinite(values).all():
        raise TellwordError(
            f"{where} is not a word followed by {dims or 'its'} numbers. Mend it, or give another "
            "file as the space."
        )
    return word, values


def _binary_entries(stream: IO[bytes], name: str, count: int, dims: int) -> Iterator[Entry]:
    check_width(name, dims)
    stream.readline()
    for number in range(1, count + 1):
        word = bytearray()
        while (letter := stream.read(1)) not in (b" ", b"") and len(word) < 10_000:
            word += letter
        values = stream.read(4 * dims)
        if len(values) < 4 * dims or not np.isfinite(vector := np.frombuffer(values, "<f4")).all():
            raise TellwordError(f"{name} is cut off or damaged at word {number:,} of {count:,}.")
        yield word.lstrip(b"\n").decode("utf-8", "replace"), vector
