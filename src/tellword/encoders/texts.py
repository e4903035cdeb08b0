"""A pretrained encoder's view of some texts: their pieces, and their frozen embeddings."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch

from tellword.base.cache import cache_path, digest, keep, recall
from tellword.base.errors import TellwordError
from tellword.base.progress import step
from tellword.encoders.devices import has_bf16, mixed_precision
from tellword.encoders.loading import load_encoder

_BATCH_TOKENS = 2_048
_TEXTS_IN_SHARD = 1_024


@dataclass
class Pieces:
    """Texts as token ids, special tokens included."""

    ids: list[np.ndarray]
    padding: int
    cut_short: int

    @classmethod
    def of(cls, texts: list[str], tokenizer: Any, padding: int) -> "Pieces":
        """`tokenizer` is one of the tokenizers library, with its truncation set."""
        ids, cut = [], 0
        for start in range(0, len(texts), _TEXTS_IN_SHARD):
            for found in tokenizer.encode_batch(texts[start : start + _TEXTS_IN_SHARD]):
                ids.append(np.array(found.ids, np.int32))
                cut += bool(found.overflowing)
        return cls(ids, padding, cut)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.array([len(ids) for ids in self.ids])

    def padded(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Ids as wide as the longest text, and which of them are real."""
        is_real = np.arange(self.lengths[rows].max()) < self.lengths[rows, None]
        ids = np.full(is_real.shape, self.padding, np.int64)
        ids[is_real] = np.concatenate([self.ids[row] for row in rows])
        return ids, is_real


def pooled(states: Any, is_real: Any) -> Any:
    return (states.float() * is_real[..., None]).sum(dim=1) / is_real.sum(dim=1, keepdim=True)


def embed(model: Any, pieces: Pieces, rows: np.ndarray, device: str) -> np.ndarray:
    """The mean of each text's last states. Texts of like length go together."""
    vectors = np.zeros((len(rows), model.config.hidden_size), np.float32)
    order = np.argsort(-pieces.lengths[rows], kind="stable")
    budget = _BATCH_TOKENS * (1 if device == "cpu" else 8)
    with torch.inference_mode(), mixed_precision(device):
        while len(order):
            at, order = np.split(order, [max(1, budget // pieces.lengths[rows[order[0]]])])
            ids, is_real = (torch.from_numpy(x).to(device) for x in pieces.padded(rows[at]))
            states = model(input_ids=ids, attention_mask=is_real.long()).last_hidden_state
            vectors[at] = pooled(states, is_real).cpu().numpy()
    return vectors


class Encoder:
    def __init__(self, name: str, texts: list[str], max_tokens: int, device: str) -> None:
        self.name, self.device = name, device
        self.tokenizer, self.model = load_encoder(name)
        if self.model.config.is_encoder_decoder or self.tokenizer.pad_token_id is None:
            raise TellwordError(f"{name!r} is not a BERT-like encoder. Give another --encoder.")
        positions = getattr(self.model.config, "max_position_embeddings", max_tokens + 2) - 2
        self.max_tokens = min(max_tokens, self.tokenizer.model_max_length, positions)
        self.cutter = self.tokenizer.backend_tokenizer
        self.cutter.no_padding()
        self.cutter.enable_truncation(self.max_tokens)
        self.cutter.encode_special_tokens = True  # A text's own "[MASK]" stays text.
        self.pieces = Pieces.of(texts, self.cutter, self.tokenizer.pad_token_id)

    @cached_property
    def fingerprint(self) -> str:
        """Of the weights, since a name or a folder may come to hold others."""
        weights = (tensor.cpu().numpy() for tensor in self.model.state_dict().values())
        return digest(self.model.config.model_type, has_bf16(self.device), *weights)

    @cached_property
    def keys(self) -> np.ndarray:
        """A hash of what the model reads of each text."""
        hashes = b"".join(hashlib.sha256(ids.data).digest()[:16] for ids in self.pieces.ids)
        return np.frombuffer(hashes, np.uint8).reshape(-1, 16)

    @cached_property
    def frozen(self) -> np.ndarray:
        """A text that the cache has seen, in any data set, is not encoded again."""
        keys = self.keys.view("V16")[:, 0]
        distinct, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        vectors = np.full((len(first), self.model.config.hidden_size), np.nan, np.float32)
        folder = cache_path("embeddings", self.fingerprint, "any").parent
        for path in sorted(folder.glob("*.safetensors")):
            if kept := recall(path):
                known = kept[0]["keys"].view("V16")[:, 0]
                _, here, there = np.intersect1d(distinct, known, True, return_indices=True)
                vectors[here] = kept[0]["vectors"][there]
        missing = np.flatnonzero(np.isnan(vectors[:, 0]))
        self.model.to(self.device)
        for start in range(0, len(missing), _TEXTS_IN_SHARD):
            shard = missing[start : start + _TEXTS_IN_SHARD]
            for done in range(0, len(shard), 256):
                step("Encoding texts", start + done, len(missing))
                at = shard[done : done + 256]
                vectors[at] = embed(self.model, self.pieces, first[at], self.device)
            if not np.isfinite(vectors[shard]).all():
                raise TellwordError(f"The encoder {self.name!r} gives NaN. Try another.")
            arrays = {"keys": self.keys[first[shard]], "vectors": vectors[shard]}
            keep(cache_path("embeddings", self.fingerprint, digest(arrays["keys"])), arrays)
        self.model.to("cpu")
        return vectors[inverse]
