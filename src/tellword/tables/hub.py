"""Files on the Hugging Face Hub, named as hf://datasets/OWNER/NAME[@REVISION]/FILE_OR_PATTERN."""

import glob
import json
import re
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from tellword.base.errors import TellwordError, require
from tellword.base.files import cache_folder, write_text

# As in the Hub's own client, two kinds of revision may hold slashes that are not escaped.
_ADDRESS = re.compile(
    r"hf://datasets/([^/@]+/[^/@]+)(?:@(refs/convert/[\w.-]+|refs/pr/\d+|[^/]+))?/(.+)"
)


def download(address: str) -> list[Path]:
    if not (parts := _ADDRESS.fullmatch(address)):
        raise TellwordError(f"Write {address} as hf://datasets/OWNER/NAME/FILE_OR_PATTERN.")
    hub = require("huggingface_hub", "hub", "Reading from the Hugging Face Hub")
    name, revision, pattern = parts[1], unquote(parts[2] or "main"), parts[3]
    revision = "refs/convert/parquet" if revision == "~parquet" else revision
    where = {"repo_id": name, "repo_type": "dataset", "revision": revision}
    try:
        files, is_offline = _listed(hub, where) if glob.has_magic(pattern) else ([pattern], False)
        chosen = sorted(f for f in files if f == pattern or _fits(f.split("/"), pattern.split("/")))
        paths = [_fetched(hub, where, file, is_offline) for file in chosen]
    except Exception as error:  # The client raises its HTTP library's errors as well as its own.
        raise TellwordError(f"Could not fetch {address}: {str(error).strip()}") from error
    if not paths:
        raise TellwordError(f"No file matches {address}. Check the pattern.")
    return paths


def _listed(hub: Any, where: dict[str, str]) -> tuple[list[str], bool]:
    """A data set's files, and whether the Hub was out of reach.

    The list is kept, because the cached files alone cannot show that one of them is missing.
    """
    key = re.sub(r"[^\w.-]", "--", f"{where['repo_id']}@{where['revision']}")
    kept = cache_folder() / "hub" / "listings" / f"{key}.json"
    try:
        files = list(hub.list_repo_files(**where))
    except (hub.errors.RepositoryNotFoundError, hub.errors.RevisionNotFoundError):
        raise
    except Exception:
        if not kept.is_file():
            raise
        return json.loads(kept.read_bytes()), True
    with suppress(OSError, TellwordError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        write_text(kept, json.dumps(files), None)
    return files, False


def _fetched(hub: Any, where: dict[str, str], file: str, is_offline: bool) -> Path:
    options = where | {"filename": file, "local_files_only": is_offline}
    try:
        return Path(hub.hf_hub_download(cache_dir=cache_folder() / "hub", **options))
    except hub.errors.LocalEntryNotFoundError:
        # The Hub is out of reach, but another program may have put the file in the usual cache.
        if isinstance(cached := hub.try_to_load_from_cache(filename=file, **where), str):
            return Path(cached)
        raise


def _fits(path: list[str], pattern: list[str]) -> bool:
    """As for a local pattern, `*` stays inside one folder and `**` stands for any folders.

    >>> _fits(["a", "b", "c.csv"], ["a", "*.csv"]), _fits(["c.csv"], ["**", "*.csv"])
    (False, True)
    """
    if not path or not pattern:
        return not path and not pattern
    is_hidden = path[0].startswith(".") and not pattern[0].startswith(".")
    if pattern[0] == "**":
        inside = not is_hidden and (_fits(path[1:], pattern) or len(path) == len(pattern) == 1)
        return inside or _fits(path, pattern[1:])
    return not is_hidden and fnmatchcase(path[0], pattern[0]) and _fits(path[1:], pattern[1:])
