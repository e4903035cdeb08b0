"""A model fitted on all rows, in one file: safetensors with a JSON header. See docs/spaces.md."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from scipy import sparse

from tellword.base import purposes
from tellword.base.errors import TellwordError, require
from tellword.base.files import PathLike, replacing
from tellword.base.plain import Json
from tellword.causal.models.neural.topics import Posterior, TopicReader
from tellword.encoders.devices import pick_device
from tellword.encoders.pooling import Pieces, embed
from tellword.text.tokens import TOKENISERS, Tokeniser, count_words, positions

FORMAT = 1


def save_reader(reader: Any, name: str, tokeniser: Tokeniser, path: PathLike) -> None:
    header = {"format": FORMAT, "model": name, "settings": reader.settings}
    if isinstance(reader, TopicReader):
        module = reader.posterior
        header |= {"words": reader.bags.words.to_list(), "tokeniser": tokeniser.name}
    else:
        module, encoder = reader.model.base_model, reader.encoder
        header |= {
            "config": json.loads(module.config.to_json_string()),
            "tokenizer": encoder.cutter.to_str(),
            "padding": encoder.pieces.padding,
        }
    tensors = {key: value.cpu().contiguous() for key, value in module.state_dict().items()}
    with replacing(path, purposes.MODEL) as scratch:
        scratch.write_bytes(save(tensors, {"tellword-model": json.dumps(header)}))


class SavedModel:
    def __init__(self, path: PathLike, device: str) -> None:
        self._device = pick_device(device)
        try:
            with safe_open(Path(path), "pt") as file:
                self._header = header = json.loads((file.metadata() or {})["tellword-model"])
                if header["format"] > FORMAT:
                    raise TellwordError(f"{path} is from a later Tellword. Upgrade to open it.")
                tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
            self.name, self.settings = header["model"], header["settings"]
            with torch.random.fork_rng([]):
                self._module = _rebuild(header, tensors).eval().to(self._device)
        except TellwordError:
            raise
        except (SafetensorError, KeyError, ValueError, OSError, RuntimeError) as error:
            raise TellwordError(f"{path} is not a whole Tellword model ({error}).") from error

    def __repr__(self) -> str:
        return f"SavedModel({self.name!r})"

    def embed(self, texts: Iterable[str]) -> np.ndarray:
        """One row for each text."""
        given = [texts] if isinstance(texts, str) else list(texts)
        if not given or not all(isinstance(text, str) for text in given):
            raise TellwordError("embed takes a list of one or more texts, none of them missing.")
        header = self._header
        if "words" in header:
            words, counts = count_words(pl.Series(given), TOKENISERS[header["tokeniser"]]())
            padded = sparse.hstack([counts, sparse.csr_array((len(given), 1))], format="csr")
            columns = positions(words, header["words"])  # -1 is the empty column.
            return self._module.embed(padded[:, columns].astype(np.float32))
        cutter = require("tokenizers", "neural", "This model").Tokenizer.from_str(
            header["tokenizer"]
        )
        cutter.encode_special_tokens = True
        pieces = Pieces.of(given, cutter, header["padding"])
        return embed(self._module, pieces, np.arange(len(given)), self._device)


def _rebuild(header: Json, tensors: dict[str, torch.Tensor]) -> Any:
    if "words" in header:
        module = Posterior(len(header["words"]), header["settings"]["topics"])
        module.load_state_dict(tensors)
        return module
    transformers = require("transformers", "neural", "This model")
    module = transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model(**header["config"])
    )
    missing, unknown = module.load_state_dict(tensors, strict=False)
    if odd := [key for key in missing + unknown if not key.startswith("pooler.")]:
        raise KeyError(odd[0])
    return module
