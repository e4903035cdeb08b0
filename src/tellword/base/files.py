"""Where files go, and writing them so that a failure leaves the old file whole."""

import os
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import platformdirs

from tellword.base.errors import TellwordError
from tellword.base.purposes import Purpose

PathLike = str | os.PathLike[str]
_NAME_BYTES = 255
_START_BYTES = 16 * 2**20
_LOCKS_OPEN_FILES = sys.platform == "win32"


def cache_folder() -> Path:
    return Path(os.environ.get("TELLWORD_CACHE") or platformdirs.user_cache_dir("tellword"))


def check_writable(path: PathLike) -> None:
    """Refuse a destination before the work starts, not after it."""
    target = Path(path)
    if any(len(os.fsencode(part)) > _NAME_BYTES for part in target.parts):
        raise TellwordError(
            f"The name {str(path)[:40]}… is too long. The limit is {_NAME_BYTES} bytes."
        )
    if target.is_dir():
        raise TellwordError(f"{target} is a folder. Give the name of a file.")
    if not target.parent.is_dir():
        raise TellwordError(f"The folder {target.parent} does not exist. Create it first.")
    if not target.exists() and not os.access(target.parent, os.W_OK):
        raise TellwordError(f"The folder {target.parent} is read-only. Choose another.")
    if _LOCKS_OPEN_FILES and target.is_file():
        try:
            target.open("r+b").close()
        except PermissionError:
            raise TellwordError(
                f"{target} is read-only, or open in another program such as Excel. Close it, or "
                "choose another name."
            ) from None


def _start_of(path: Path) -> str:
    with path.open("rb") as file:
        return file.read(_START_BYTES).decode("utf-8", "replace").removeprefix("\ufeff")


def check_replaceable(
    path: PathLike, purpose: Purpose, start_of: Callable[[Path], str] = _start_of
) -> None:
    """An empty file, a pipe or a device holds nothing that could be lost."""
    target = Path(path)
    try:
        if not target.is_file() or not target.stat().st_size or purpose.fits(start_of(target)):
            return
    except OSError as error:
        raise TellwordError(f"Could not use {path}: {error.strerror or error}.") from error
    raise TellwordError(
        f"{path} is left as it is, since it is not {purpose.name}. Choose another name, or delete "
        "that file first."
    )


@contextmanager
def replacing(path: PathLike, purpose: Purpose | None) -> Iterator[Path]:
    """Yield a scratch path beside `path`, and rename it over `path` if all goes well.

    `purpose` is None for the cache, and where the caller has checked what is replaced.
    """
    check_writable(path)
    if purpose:
        check_replaceable(path, purpose)
    if Path(path).exists() and not Path(path).is_file():  # A pipe or a device cannot be replaced.
        yield Path(path)
        return
    target = Path(path).resolve()
    scratch = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise TellwordError(f"Could not write {path}: {error.strerror or error}.") from error
    finally:
        scratch.unlink(missing_ok=True)


def names_folder(path: PathLike) -> bool:
    """Whether a destination is a folder, or a new name that has no ending."""
    target = Path(path)
    is_new = not (os.path.lexists(target) or target.suffix or str(path) == "-")
    return is_new or os.path.isdir(target) or str(path).endswith(("/", os.sep))  # noqa: PTH112


@contextmanager
def new_folder(path: PathLike) -> Iterator[Path]:
    """Yield a scratch folder beside `path`, and rename it to `path` if all goes well."""
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{uuid.uuid4().hex}.part")
    if not os.path.isdir(target):  # noqa: PTH112 (Path raises for a very long name.)
        check_writable(path)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise TellwordError(f"{path} is a folder that is not empty, or a file. Give a new name.")
    try:
        scratch.mkdir()
        yield scratch
        for unfinished in scratch.rglob(".*.part"):  # A worker that was killed leaves its own.
            unfinished.unlink()
        if any(scratch.iterdir()):
            if target.exists():
                shutil.copymode(target, scratch)
                target.rmdir()
            scratch.rename(target)
    except OSError as error:
        raise TellwordError(f"Could not write {path}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_text(path: PathLike, text: str, purpose: Purpose | None) -> None:
    with replacing(path, purpose) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_texts(folder: PathLike, texts: Mapping[str, str], purpose: Purpose) -> None:
    """All of them or none, into a folder that is made if need be. `texts` go by file name."""
    new = [own for own in (Path(folder), *Path(folder).parents) if not own.exists()]
    with ExitStack() as undo:
        for own in reversed(new):
            try:
                own.mkdir()
            except OSError as error:
                raise TellwordError(
                    f"Could not make the folder {own}: {error.strerror}."
                ) from error
            undo.callback(shutil.rmtree, own, ignore_errors=True)
        with ExitStack() as renames:  # No file takes its place before the last one is whole.
            for name, text in texts.items():
                scratch = renames.enter_context(replacing(Path(folder, name), purpose))
                scratch.write_text(text, encoding="utf-8")
        undo.pop_all()
