"""The check that every command passes before any work: no output may destroy another file."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tellword.base.errors import TellwordError
from tellword.base.files import check_replaceable, check_writable
from tellword.options.declaring import Options, declarations, flag_of, several
from tellword.tables import sources
from tellword.tables.formats import folders
from tellword.tables.writing import check_destination

Identity = tuple[int, int] | Path


def guard_outputs(options: Options) -> None:
    """Compare each output with what is there, with every input, and with the other outputs."""
    try:
        _compare(options)
    except OSError as error:
        is_long = error.errno == errno.ENAMETOOLONG
        cause = "its name is too long, past 255 bytes" if is_long else error.strerror
        raise TellwordError(f"Could not use {str(error.filename)[:80]}: {cause}.") from error


def _compare(options: Options) -> None:
    declared = list(declarations(type(options)))
    outputs = [
        (name, option, Path(path))
        for name, _, _, option in declared
        for value in several(getattr(options, name) if option.writes else None)
        for path in (option.files(value) if option.files else [value])
    ]
    if not outputs:
        return
    inputs = {
        name: set(_identities_read(getattr(options, name), option.role == "table"))
        for name, _, _, option in declared
        if option.role
    }
    written: dict[Identity, str] = {}
    for name, option, path in outputs:
        check_writable(path)
        if path.exists() and not path.is_file():
            continue  # A pipe or a device holds nothing that could be lost.
        identity = _identity(path)
        if any(identity in files for read, files in inputs.items() if read != option.updates):
            raise TellwordError(f"{path} is an input, which is never overwritten. Choose another.")
        if (other := written.setdefault(identity, name)) != name:
            raise TellwordError(
                f"{flag_of(other)} and {flag_of(name)} name the same file. Give each its own."
            )
        if option.writes and option.writes.is_table:
            check_destination(path, option.writes)
        elif option.writes and identity not in inputs.get(option.updates or "", ()):
            check_replaceable(path, option.writes)


def _identity(path: Path) -> Identity:
    """The same for all names of one file, links included."""
    if not path.exists():
        return path.resolve()
    status = path.stat()
    return status.st_dev, status.st_ino


def _identities_read(value: Any, is_table: bool) -> Iterator[Identity]:
    for source in several(value):
        if not isinstance(source, str | os.PathLike) or sources.is_address(str(source)):
            continue
        if is_table and str(source) == "-":
            with suppress(OSError, ValueError, AttributeError):  # It may be closed, or no file.
                status = os.fstat(sys.stdin.fileno())
                yield status.st_dev, status.st_ino
            continue
        for path in sources.resolve(str(source)) if is_table else [Path(source).expanduser()]:
            if path.is_dir():
                yield from map(
                    _identity, folders.files_in(path)[0] if is_table else path.rglob("*")
                )
            elif path.exists():
                yield _identity(path)
