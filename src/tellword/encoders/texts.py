"""A pretrained encoder's view of some texts: their pieces, and their frozen embeddings."""

import hashlib
from functools import cached_property

import numpy as np

from tellword.base.cache import digest
from tellword.base.errors import TellwordError
from tellword.encoders.cache import cached_embeddings
from tellword.encoders.devices import has_bf16
from tellword.encoders.loading import load_encoder
from tellword.encoders.pooling import Pieces, embed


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
        """A hash of the weights, since a name or a folder may come to hold others."""
        weights = (tensor.cpu().numpy() for tensor in self.model.state_dict().values())
        return digest(self.model.config.model_type, has_bf16(self.device), *weights)

    @cached_property
    def keys(self) -> np.ndarray:
        """A hash of what the model reads of each text."""
        hashes = b"".join(hashlib.sha256(ids.data).digest()[:16] for ids in self.pieces.ids)
        return np.frombuffer(hashes, np.uint8).reshape(-1, 16)

    @cached_property
    def frozen(self) -> np.ndarray:
        """Each text's embedding by the encoder as it was pretrained."""
        size = self.model.config.hidden_size
        self.model.to(self.device)
        vectors = cached_embeddings(self.fingerprint, self.keys, size, self._encode)
        self.model.to("cpu")
        return vectors

    def _encode(self, rows: np.ndarray) -> np.ndarray:
        vectors = embed(self.model, self.pieces, rows, self.device)
        if not np.isfinite(vectors).all():
            raise TellwordError(f"The encoder {self.name!r} gives NaN. Try another.")
        return vectors
