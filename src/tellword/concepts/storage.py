"""Tellword's own file for a space: safetensors, with a JSON header. See docs/spaces.md."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from scipy import sparse

from tellword.base import purposes
from tellword.base.cache import checksum
from tellword.base.errors import TellwordError
from tellword.base.files import PathLike, replacing
from tellword.concepts.space import Space
from tellword.text.tokens import TOKENISERS

FORMAT = 1
BUILT_IN = "english"
BUILT_IN_PATH = Path(__file__).with_name("english.safetensors")


def save_space(space: Space, path: PathLike, compact: bool = False) -> None:
    """`compact` rounds non-negative codes to 255 levels."""
    scale = float(space.codes.data.max()) / 255 if compact else 1.0
    values = np.ceil(space.codes.data / scale - 1e-3) if compact else space.codes.data
    words = json.dumps(space.words.to_list(), ensure_ascii=False, separators=(",", ":"))
    tensors = {
        "words": np.frombuffer(words.encode(), np.uint8),
        "values": values.astype(np.uint8 if compact else np.float32),
        "dims": space.codes.indices.astype(np.min_scalar_type(space.dims)),
        "ends": space.codes.indptr.astype(np.min_scalar_type(space.codes.nnz)),
    }
    if space.dense is not None:
        largest = np.maximum(np.abs(space.dense).max(axis=1, keepdims=True), 1e-12)
        tensors["dense"] = np.ascontiguousarray(np.rint(space.dense / largest * 127), np.int8)
    header = {
        "format": FORMAT,
        "name": space.name,
        "dims": space.dims,
        "scale": scale,
        "tokeniser": space.tokeniser.name,
        "about": space.about,
        "checksum": checksum(tensors),
    }
    with replacing(path, purposes.SPACE) as scratch:
        scratch.write_bytes(save(tensors, {"tellword-space": json.dumps(header)}))


def read_space(path: Path) -> Space:
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})["tellword-space"])
            if header["format"] > FORMAT:
                raise TellwordError(f"{path} is from a later Tellword. Upgrade to open it.")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if "checksum" in header and header["checksum"] != checksum(tensors):
            raise ValueError("its contents have changed since it was written")
        words = pl.Series(json.loads(tensors["words"].tobytes()), dtype=pl.String)
        parts = (
            tensors["values"].astype(np.float32) * header["scale"],
            tensors["dims"].astype(np.int32),
            tensors["ends"].astype(np.int32),
        )
        codes = sparse.csr_array(parts, shape=(len(words), header["dims"]))
        codes.check_format(full_check=True)
        tokeniser = TOKENISERS[header["tokeniser"]]()
        dense = tensors.get("dense")
        return checked(Space(header["name"], words, codes, dense, tokeniser, header["about"]))
    except TellwordError:
        raise
    except (SafetensorError, KeyError, ValueError, OSError) as error:
        raise TellwordError(f"{path} is not a whole Tellword space ({error}).") from error


def checked(space: Space) -> Space:
    parts = [space.codes.data] if space.dense is None else [space.codes.data, space.dense]
    if not all(np.isfinite(part).all() for part in parts if part.dtype.kind == "f"):
        raise TellwordError(
            f"The space {space.name!r} holds NaN or infinity. Train or convert it again."
        )
    return space


@cache
def built_in() -> Space:
    return read_space(BUILT_IN_PATH)
