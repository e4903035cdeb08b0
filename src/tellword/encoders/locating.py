"""Where a model's files are: in a folder, in the Hub's cache, or still on the Hub."""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tellword.base.errors import TellwordError, require

_HUB_NAME = re.compile(r"(\w[\w.-]*(?:/\w[\w.-]*)?)(?:@(.+))?")


class Location(NamedTuple):
    """`folder` is None for a model of the Hub that is not in its cache yet."""

    folder: Path | None
    repository: str | None = None
    revision: str | None = None


def locate(name: str) -> Location:
    """`name` is a folder, or NAME or NAME@REVISION on the Hub. Nothing is sent anywhere."""
    if (folder := Path(name).expanduser()).is_dir():
        return Location(folder)
    if not (parts := _HUB_NAME.fullmatch(name)) or folder.is_file():
        raise cannot_load(name, "there is no such folder. Give a model's folder, or its name.")
    hub = require("huggingface_hub", "neural", f"The model {name!r}")
    try:
        config = hub.try_to_load_from_cache(parts[1], "config.json", revision=parts[2])
    except ValueError as error:
        raise cannot_load(name, f"that is not a name on the Hub ({error}).") from error
    return Location(Path(config).parent if isinstance(config, str) else None, parts[1], parts[2])


def cannot_load(name: str, why: str) -> TellwordError:
    return TellwordError(f"Could not load the model {name!r}: {why}")


def check_on_hub(name: str, where: Location) -> None:
    """Ask the Hub once. The libraries retry for minutes, and give one message for all causes."""
    import huggingface_hub as hub

    errors, wait = hub.errors, hub.constants.HF_HUB_ETAG_TIMEOUT
    address = hub.hf_hub_url(str(where.repository), "config.json", revision=where.revision)
    try:
        hub.get_hf_file_metadata(address, timeout=wait)
    except Exception as error:  # The client raises its HTTP library's errors as well as its own.
        causes = {
            errors.GatedRepoError: "it is gated. Accept its terms on its page of the Hugging Face "
            "Hub, and run `hf auth login`.",
            errors.RevisionNotFoundError: f"it has no revision {where.revision!r}. Give a branch, "
            "a tag or a commit after the @.",
            errors.RepositoryNotFoundError: "there is no such folder, and no such model on the "
            "Hugging Face Hub. Check the name or, for a private model, run `hf auth login`.",
            errors.EntryNotFoundError: "it has no config.json, so it is not a model of the "
            "transformers library. Choose another.",
            errors.HfHubHTTPError: f"the Hub refused it ({first_line(error)}). Try again later.",
            Exception: "it is not whole in the cache, and the Hugging Face Hub is out of reach. "
            "Run this once while online, or give a folder that holds the model.",
        }
        why = next(why for kind, why in causes.items() if isinstance(error, kind))
        raise cannot_load(name, why) from error


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)[:300]


@cache
def _is_reachable(where: Location) -> bool:
    try:
        check_on_hub("", where)
    except TellwordError:
        return False
    return True


def file_of(where: Location, name: str) -> Path | None:
    """One more file of a model, if it has that file. The Hub's cache remembers either answer."""
    if where.folder and (where.folder / name).is_file():
        return where.folder / name
    if where.repository is None:
        return None
    import huggingface_hub as hub

    commit = where.folder.name if where.folder else where.revision
    is_known = hub.try_to_load_from_cache(where.repository, name, revision=commit) is not None
    if is_known or not _is_reachable(where):
        return None
    try:
        return Path(hub.hf_hub_download(where.repository, name, revision=commit))
    except hub.errors.EntryNotFoundError:
        return None


def identity(name: str) -> str:
    """What changes when the model does: its commit on the Hub, or a hash of its folder's files."""
    where = locate(name)
    if where.repository is not None:
        if where.folder is None:
            import huggingface_hub as hub

            check_on_hub(name, where)
            hub.hf_hub_download(where.repository, "config.json", revision=where.revision)
        return Path(locate(name).folder or "").name
    assert where.folder is not None
    total = hashlib.sha256()
    # The numbered folders are those of sentence-transformers. Others may hold whole checkpoints.
    for path in sorted([*where.folder.glob("*"), *where.folder.glob("[0-9]_*/*")]):
        if path.is_file():
            with path.open("rb") as file:
                total.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()
