"""Work kept on disk under the hash of its inputs. Files appear whole, so runs can share them."""

import hashlib
import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from tellword.base.errors import TellwordError
from tellword.base.files import cache_folder, replacing
from tellword.base.plain import Json
from tellword.base.version import __version__

# An entry of the cache: its arrays, and the notes that its header holds.
Kept = tuple[dict[str, np.ndarray], Json]


def digest(*parts: Any) -> str:
    """A hash of arrays, and of anything that JSON can hold."""
    total = hashlib.sha256(__version__.encode())
    for part in parts:
        is_array = isinstance(part, np.ndarray)
        total.update(json.dumps([part.shape, part.dtype.str] if is_array else part).encode())
        if is_array:
            total.update(np.ascontiguousarray(part).data)
    return total.hexdigest()[:32]


def checksum(arrays: dict[str, np.ndarray], notes: str = "") -> str:
    """Shows damage to a stored file, which safetensors would load without a word."""
    total = zlib.crc32(notes.encode())
    for name in sorted(arrays):
        total = zlib.crc32(np.ascontiguousarray(arrays[name]).ravel().view(np.uint8).data, total)
    return f"{total:08x}"


def cache_path(*parts: str) -> Path:
    return cache_folder().joinpath(*parts[:-1], parts[-1] + ".safetensors")


def keep(path: Path, arrays: dict[str, np.ndarray], notes: Json | None = None) -> None:
    """A cache that cannot be written costs time later, which is no reason to stop now."""
    whole = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    with suppress(OSError, TellwordError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, None) as scratch:
            spelled = json.dumps(notes or {})
            scratch.write_bytes(save(whole, {"notes": spelled, "sum": checksum(whole, spelled)}))


def recall(path: Path) -> Kept | None:
    """None if the file is missing or damaged."""
    try:
        with safe_open(path, "numpy") as file:
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            header = file.metadata() or {}
        is_whole = header["sum"] == checksum(arrays, header["notes"])
        return (arrays, json.loads(header["notes"])) if is_whole else None
    except (SafetensorError, OSError, KeyError, ValueError):
        return None
