"""From a path, a pattern or standard input to bytes, and from bytes to lines."""

import bz2
import glob
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from tellword.base.errors import TellwordError, require
from tellword.tables import hub, limits

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]
_SPOOL_BYTES = 64 * 2**20
_PACKERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d1AY&SY": bz2, rb"\xfd7zXZ\x00": lzma}


def resolve(source: str) -> list[Path]:
    """The files that a path, a pattern or an address names, in a fixed order.

    A folder of Parquet files stands for those files. Any other folder is returned as it is.
    """
    if source.startswith("hf://"):
        return hub.download(source)
    if is_address(source):
        return _remote_files(source)
    path = Path(source).expanduser()
    if source == "-" or os.path.exists(path):  # noqa: PTH110 (Path raises for a very long name.)
        return (path.is_dir() and _parquet_files(path)) or [path]
    matches = [Path(match) for match in sorted(glob.glob(str(path), recursive=True))]  # noqa: PTH207
    if not matches:
        raise TellwordError(f"There is no file {source}. Check the path.")
    return [match for match in matches if not match.is_dir()] if "**" in source else matches


def is_address(source: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9]+://", source))


def root_of(source: str) -> Path:
    """The part of a pattern that the user spelled out."""
    is_remote = is_address(source) and not source.startswith("hf://")
    path = _remote_path(source) if is_remote else Path(source).expanduser()
    return next(own for own in (path, *path.parents) if not glob.has_magic(str(own)))


def _remote_path(address: str) -> Path:
    """It is on one of fsspec's file systems, and has the methods of a Path."""
    return require("upath", "remote", f"Reading {address}").UPath(address)


def _remote_files(address: str) -> list[Path]:
    try:
        root, whole = root_of(address), _remote_path(address)
        if root != whole:
            pattern = "/".join(whole.parts[len(root.parts) :])
            files = sorted(path for path in root.glob(pattern) if path.is_file())
        else:
            files = [root] if root.is_file() else _parquet_files(root)
    except TellwordError:
        raise
    except Exception as error:  # Each file system has its own errors, and may need a package.
        raise TellwordError(f"Could not read {address}: {error}") from error
    if not files:
        raise TellwordError(f"There is no file {address}. Check the address.")
    return files


def _parquet_files(folder: Path) -> list[Path]:
    """Spark's own files and folders, such as _temporary, start with a dot or an underscore."""
    files = sorted(folder.rglob("*.parquet"))
    if files and any(folder.glob("*/*.txt")):
        return []
    return [
        file
        for file in files
        if file.is_file() and not any(part[0] in "._" for part in file.relative_to(folder).parts)
    ]


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A seekable stream of a file's bytes, unpacked if it is compressed."""
    if str(path) == "-" and sys.stdin is None:
        raise TellwordError("Standard input is closed, so there is nothing to read.")
    try:
        with (
            sys.stdin.buffer if str(path) == "-" else path.open("rb") as given,
            tempfile.SpooledTemporaryFile(_SPOOL_BYTES) as piped,
            tempfile.SpooledTemporaryFile(_SPOOL_BYTES) as unpacked,
        ):
            stream: IO[bytes] = given
            if not given.seekable():
                shutil.copyfileobj(given, piped)
                stream = piped
            start = peek(stream, 10)
            for packer in (p for magic, p in _PACKERS.items() if re.match(magic, start)):
                _unpack(str(path), packer, stream, unpacked)
                stream = unpacked
            stream.seek(0)
            yield stream
    except OSError as error:
        raise TellwordError(f"Could not read {path}: {error.strerror or error}.") from error


def peek(stream: IO[bytes], size: int) -> bytes:
    stream.seek(0)
    start = stream.read(size)
    stream.seek(0)
    return start


def _unpack(name: str, packer: Any, packed: IO[bytes], into: IO[bytes]) -> None:
    archive = packer.open(packed)
    try:
        while block := archive.read1(2**20):
            into.write(block)
            check_expansion(name, packed.tell(), into.tell())
    except (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError) as error:
        into.seek(0)
        raise TellwordError(
            f"{name} is cut off or damaged at line {max(1, sum(1 for _ in into)):,} ({error}). "
            "Copy or download it again."
        ) from error


def check_expansion(
    name: str, packed: int, unpacked: int, cure: str = "give it uncompressed"
) -> None:
    if unpacked > max(limits.FREE_BYTES, limits.EXPANSION * packed):
        raise TellwordError(
            f"{name} unpacks to over {limits.FREE_BYTES // 2**20} MB and over {limits.EXPANSION} "
            f"times its size, which is past the limit. If that is right, {cure}."
        )


def choose_encoding(name: str, stream: IO[bytes], given: str | None) -> str:
    if given:
        try:
            "".encode(given)
        except LookupError:
            raise TellwordError(f"--encoding {given!r} is unknown. Try utf-8 or cp1252.") from None
        return given
    if stream.seek(0, io.SEEK_END) > limits.DETECTED_BYTES:
        return "utf_8"
    from charset_normalizer import from_bytes

    matches = from_bytes(
        peek(stream, -1), cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False
    )
    if not matches:
        raise TellwordError(
            f"{name} does not look like text in UTF-8, UTF-16, Windows-1252 or GB18030. "
            "If it is text, give its --encoding."
        )
    # The matches come best first, but bytes that are valid UTF-8 are hardly ever anything else.
    return min(matches, key=lambda match: match.encoding != "utf_8").encoding


def lines(
    name: str, stream: IO[bytes], encoding: str, longest: int = limits.LINE_CHARACTERS
) -> Generator[str, None, None]:
    """A stream's lines from its start, with their endings. Only CR and LF end a line."""
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding, newline="")
    number = blank = 0
    try:
        while line := text.readline(longest):
            number += 1
            if len(line) == longest:
                raise TellwordError(
                    f"Line {number:,} of {name} is past the limit of {longest:,} characters. "
                    "Split the long text, or remove it."
                )
            if line.isspace() and (blank := blank + 1) > max(limits.BLANK_LINES, 0.9 * number):
                raise TellwordError(
                    f"{name} has {blank:,} blank lines among its first {number:,}, past the limit "
                    f"of {limits.BLANK_LINES:,}. Remove them."
                )
            yield line.removeprefix("\ufeff") if number == 1 else line
    except UnicodeError as error:
        raise TellwordError(
            f"{name} is not valid {encoding} after line {number:,}. Give its --encoding."
        ) from error
    finally:
        if not stream.closed:
            text.detach()  # Or the wrapper closes the stream, which has more readers.
