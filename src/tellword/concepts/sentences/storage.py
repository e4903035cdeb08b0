"""The file of a dictionary: safetensors, with a JSON header. See docs/spaces.md."""

import json
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from tellword.base import purposes
from tellword.base.cache import checksum
from tellword.base.errors import TellwordError
from tellword.base.files import PathLike, replacing
from tellword.concepts.sentences.dictionary import Dictionary
from tellword.encoders.sentences import Embedder, embedder_of

FORMAT = 1
_KEY = "tellword-sentences"


def save_dictionary(dictionary: Dictionary, path: PathLike) -> None:
    tensors = {
        "directions": np.ascontiguousarray(dictionary.directions),
        "sizes": dictionary.sizes.astype(np.int32),
    }
    header = {
        "format": FORMAT,
        "encoder": dictionary.embedder.name,
        "revision": dictionary.embedder.revision,
        "checksum": checksum(tensors),
    }
    with replacing(path, purposes.DICTIONARY) as scratch:
        scratch.write_bytes(save(tensors, {_KEY: json.dumps(header)}))


def read_dictionary(path: PathLike, given: Embedder | None = None) -> Dictionary:
    """`given` is what the user chose to embed with. It must be what the file was made with."""
    try:
        with safe_open(Path(path).expanduser(), "numpy") as file:
            header = json.loads((file.metadata() or {})[_KEY])
            if header["format"] > FORMAT:
                raise TellwordError(f"{path} is from a later Tellword. Upgrade to open it.")
            tensors = {name: file.get_tensor(name) for name in ("directions", "sizes")}
        if header["checksum"] != checksum(tensors):
            raise ValueError("its contents have changed since it was written")
        name, revision = header["encoder"], header["revision"]
    except TellwordError:
        raise
    except (SafetensorError, KeyError, ValueError, TypeError, OSError) as error:
        raise TellwordError(
            f"{path} is not a whole dictionary of sentence concepts ({error}). Write one with "
            "--save-dictionary."
        ) from error
    if given is not None and given.revision != revision:
        raise TellwordError(
            f"{path} was made with {name} ({revision[:12]}), and means nothing with "
            f"{given.name} ({given.revision[:12]}). Give the same, or leave --dictionary out."
        )
    return Dictionary(given or embedder_of(name, revision), **tensors)
