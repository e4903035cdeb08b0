"""From a path, a pattern or standard input to bytes, and from bytes to lines."""

import glob
import gzip
import io
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO

from tellword.base.errors import TellwordError, require
from tellword.base.files import cache_folder
from tellword.tables import limits

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]
_PREFIX_BYTES = 4 * 2**20
_SPOOL_BYTES = 64 * 2**20


def resolve(source: str) -> list[Path]:
    """The files that a path, a pattern or an hf:// address names, in a fixed order."""
    if source.startswith("hf://"):
        return _download(source)
    path = Path(source).expanduser()
    if source == "-" or path.exists():
        return [path]
    if matches := sorted(glob.glob(str(path), recursive=True)):  # noqa: PTH207
        return [Path(match) for match in matches]
    raise TellwordError(f"There is no file {source}. Check the path.")


def _download(address: str) -> list[Path]:
    parts = address.removeprefix("hf://").split("/", 3)
    if len(parts) < 4 or parts[0] != "datasets":
        raise TellwordError(f"Write {address} as hf://datasets/OWNER/NAME/FILE_OR_PATTERN.")
    hub = require("huggingface_hub", "hub", "Reading from the Hugging Face Hub")
    name, _, revision = parts[2].partition("@")
    where = {"repo_id": f"{parts[1]}/{name}", "repo_type": "dataset", "revision": revision or None}
    try:
        files = [parts[3]]
        if glob.has_magic(parts[3]):
            files = sorted(f for f in hub.list_repo_files(**where) if fnmatchcase(f, parts[3]))
        folder = cache_folder() / "hub"
        paths = [Path(hub.hf_hub_download(filename=f, cache_dir=folder, **where)) for f in files]
    except Exception as error:  # The client raises its HTTP library's errors as well as its own.
        raise TellwordError(f"Could not fetch {address}: {str(error).strip()}") from error
    if not paths:
        raise TellwordError(f"No file matches {address}. Check the pattern.")
    return paths


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A seekable stream of a file's bytes, unpacked if it is gzipped."""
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
            if peek(stream, 2) == b"\x1f\x8b":
                _gunzip(str(path), stream, unpacked)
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


def _gunzip(name: str, packed: IO[bytes], into: IO[bytes]) -> None:
    archive = gzip.GzipFile(fileobj=packed)
    try:
        while block := archive.read1(2**20):
            into.write(block)
            check_expansion(name, packed.tell(), into.tell())
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        into.seek(0)
        raise TellwordError(
            f"{name} is cut off or damaged at line {max(1, sum(1 for _ in into)):,} ({error}). "
            "Copy or download it again."
        ) from error


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(limits.FREE_BYTES, limits.EXPANSION * packed):
        raise TellwordError(
            f"{name} unpacks to over {limits.FREE_BYTES // 2**20} MB and over {limits.EXPANSION} "
            "times its size, which is past the limit. If that is right, give it uncompressed."
        )


def choose_encoding(name: str, stream: IO[bytes], given: str | None) -> str:
    if given:
        try:
            "".encode(given)
        except LookupError:
            raise TellwordError(f"--encoding {given!r} is unknown. Try utf-8 or cp1252.") from None
        return given
    from charset_normalizer import from_bytes

    prefix = peek(stream, _PREFIX_BYTES)
    if len(prefix) == _PREFIX_BYTES and (end := prefix.rfind(b"\n")) > 0:
        prefix = prefix[: end + end % 2]  # A line's end, in one- and two-byte encodings alike.
    matches = from_bytes(prefix, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    match = min(
        matches, key=lambda m: m.encoding != "utf_8", default=None
    )  # Best first, UTF-8 ahead.
    if match is None:
        raise TellwordError(
            f"{name} does not look like text in UTF-8, UTF-16, Windows-1252 or GB18030. "
            "If it is text, give its --encoding."
        )
    return match.encoding


def start_of(stream: IO[bytes], encoding: str) -> list[str]:
    """The first lines that are not blank, the last perhaps cut short."""
    text = peek(stream, _PREFIX_BYTES).decode(encoding, "ignore").removeprefix("\ufeff")
    return [line.strip() for line in re.split(r"[\r\n]\s*", text.strip(), maxsplit=2)[:2]]


def lines(
    name: str, stream: IO[bytes], encoding: str, longest: int = limits.LINE_CHARACTERS
) -> Iterator[str]:
    """A stream's lines from its start, with their endings. Only CR and LF end a line."""
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding, newline="")
    number = 0
    try:
        while line := text.readline(longest):
            number += 1
            if len(line) == longest:
                raise TellwordError(
                    f"Line {number:,} of {name} is past the limit of {longest:,} characters. "
                    "Split the long text, or remove it."
                )
            yield line.removeprefix("\ufeff") if number == 1 else line
    except UnicodeError as error:
        raise TellwordError(
            f"{name} is not valid {encoding} after line {number:,}. Give its --encoding."
        ) from error
    finally:
        if not stream.closed:
            text.detach()  # Or the wrapper closes the stream, which has more readers.
