"""From a source to its parts, and from those to tables on the workers."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
import polars as pl

from tellword.base import workers
from tellword.base.parts import Parts
from tellword.base.shelf import Shelf
from tellword.base.worker_parts import WorkerParts
from tellword.tables.formats import parquet
from tellword.tables.reading import one_table, read_file
from tellword.tables.shards import File, files_of
from tellword.tables.table import Request, Table
from tellword.tables.undeclared_codes import empty_declared_codes

PART_ROWS, PART_BYTES = 500_000, 64 * 2**20  # A larger Parquet file is read in several parts.
_PREVIEW_ROWS = 2_000


class CannotSplit(Exception):
    """The command must read all rows itself. The message says why, as a clause after "since"."""


@dataclass(frozen=True)
class TableInParts:
    # The first rows, and a few from every part. Columns are chosen on it, and it keeps the notes.
    preview: Table
    parts: Parts[Table]
    starts: list[int]  # The number of each part's first row in the whole table.


def split(source: object) -> list[File]:
    """Nothing for a frame, a stream or a folder of classes."""
    files = files_of(str(source)) if isinstance(source, str | os.PathLike) else []
    if not all(file.path.is_file() and str(file.path) != "-" for file in files):
        return []
    return [part for file in files for part in _row_ranges(file)]


def _row_ranges(file: File) -> Iterator[File]:
    if not isinstance(file.path, Path):  # A file at an address is fetched whole.
        yield file
        return
    file = replace(file, path=file.path.absolute())
    rows = parquet.count_rows(file.path) or 0
    count = min(rows, max(-(-rows // PART_ROWS), -(-file.path.stat().st_size // PART_BYTES)))
    if count < 2:
        yield file
        return
    for start, end in pairwise(rows * part // count for part in range(count + 1)):
        yield replace(file, rows=range(start, end))


def check_reach(files: list[File]) -> None:
    """Every worker must see the same files, and hash texts as the others do."""
    paths = list(dict.fromkeys(file.path for file in files))
    version, sizes = _seen(paths)
    for worker, (its_version, its_sizes) in workers.client().run(_seen, paths).items():
        if its_version != version:
            raise CannotSplit(f"the worker at {worker} has polars {its_version}, not {version}")
        for path, size, its_size in zip(paths, sizes, its_sizes, strict=True):
            if its_size != size:
                problem = "cannot read" if its_size is None else "sees another file at"
                raise CannotSplit(f"the worker at {worker} {problem} {path}")


def _seen(paths: list[Path]) -> tuple[str, list[int | None]]:
    def size(path: Path) -> int | None:
        with suppress(OSError, ImportError), path.open("rb"):
            return path.stat().st_size
        return None

    return pl.__version__, list(map(size, paths))


def read_in_parts(files: list[File], source: str, request: Request) -> TableInParts:
    options, wanted, keep_values = request.options, request.wanted, request.keep_values

    def read(file: File) -> Table:
        table = read_file(file, Request(file.name, options, wanted, keep_values, Shelf()))
        table.options = options
        empty_declared_codes(table)
        return table

    tables = WorkerParts.of(read, files)
    heads = [_PREVIEW_ROWS, *[0] * (len(files) - 1)]
    sizes, samples = zip(
        *tables.map(_sample, heads, [-(-_PREVIEW_ROWS // len(files))]).values("Reading"),
        strict=True,
    )
    by_file = [
        replace(own[0], pages=[page for table in own for page in table.pages])
        for _, group in groupby(samples, lambda table: table.name)
        for own in [list(group)]
    ]
    filled, starts = np.flatnonzero(sizes), np.cumsum([0, *sizes])
    preview = one_table(by_file, source, options)
    return TableInParts(preview, tables.only(filled.tolist()), starts[filled].tolist())


def _sample(table: Table, first: int, spaced: int) -> tuple[int, Table]:
    if not (size := len(table)):
        return 0, table
    rows = np.union1d(np.arange(min(first, size)), np.arange(spaced) * size // spaced)
    return size, table.take(rows)
