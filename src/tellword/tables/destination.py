"""Where a repair writes a table back: one file, or a folder with a file for each that it read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tellword.base import workers
from tellword.base.errors import Notice
from tellword.base.files import PathLike, names_folder, new_folder
from tellword.base.parts import Parts
from tellword.base.purposes import REPAIRED
from tellword.tables.writing import Extended


@dataclass(frozen=True)
class Destination:
    name: str
    scratch: Path | None = None  # A folder's files go here, until all of them are whole.

    def obstacle(self) -> str | None:
        """Why Dask's workers cannot write it, as a clause after "since"."""
        if self.scratch is None:
            return f"{self.name} is one file. Name a folder, and each worker writes its own"
        for worker, is_there in workers.client().run(os.access, self.scratch, os.W_OK).items():
            if not is_there:
                return f"the worker at {worker} cannot write in {self.scratch.parent}"
        return None

    def write(self, parts: Parts[Extended]) -> list[Notice]:
        if self.scratch is None:
            return parts.values()[0].write(self.name, REPAIRED)
        return parts.total(self._write_shards, what="Writing")

    def _write_shards(self, part: Extended) -> list[Notice]:
        assert self.scratch
        notices = []
        for name, shard in part.shards():
            (path := self.scratch / name).parent.mkdir(parents=True, exist_ok=True)
            notices += shard.write(path)
        final = str(self.scratch), str(Path(self.name))
        return [replace(notice, message=notice.message.replace(*final)) for notice in notices]


@contextmanager
def destination(path: PathLike) -> Iterator[Destination]:
    """A folder is checked now, before the work. It appears when the block ends, if it has files."""
    if names_folder(path):
        with new_folder(path) as scratch:
            yield Destination(os.fspath(path), scratch)
    else:
        yield Destination(os.fspath(path))
