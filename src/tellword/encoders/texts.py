"""A pretrained encoder's view of some texts: their pieces, and their frozen embeddings."""

from functools import cached_property

import numpy as np

from tellword.base.cache import digest
from tellword.base.errors import TellwordError
from tellword.encoders.cache import cached_embeddings, keys_of
from tellword.encoders.declared import Pooling, declared_pooling
from tellword.encoders.devices import has_bf16, within_memory
from tellword.encoders.loading import check_reads_text, load_encoder
from tellword.encoders.locating import cannot_load
from tellword.encoders.pooling import Pieces, embed

_USUAL_TOKENS = 250


class Encoder:
    """With `as_declared`, embeddings are made as the model's own files say.

    Without it they are the mean of the last states, as fine-tuning needs. If `max_tokens` is None,
    it is the length that the model declares.
    """

    def __init__(
        self,
        name: str,
        texts: list[str],
        max_tokens: int | None,
        device: str,
        as_declared: bool = True,
    ) -> None:
        self.name, self.device = name, device
        self.tokenizer, self.model = load_encoder(name)
        check_reads_text(name, self.model)
        if self.tokenizer.pad_token_id is None:
            raise TellwordError(f"{name!r} is not a BERT-like encoder. Give another --encoder.")
        self.pooling = declared_pooling(name, self.tokenizer) if as_declared else Pooling()
        self.max_tokens = min(max_tokens or self.pooling.max_tokens or _USUAL_TOKENS, self._limit())
        self.cutter = getattr(self.tokenizer, "backend_tokenizer", None)
        self.pieces = self._pieces_of(texts)

    def _pieces_of(self, texts: list[str]) -> Pieces:
        pieces = self._cut(self.pooling.prepared(texts))
        known = self.model.get_input_embeddings().num_embeddings
        if any(ids.max(initial=0) >= known for ids in pieces.ids):
            why = "its tokeniser is that of another model. Save the right one."
            raise cannot_load(self.name, why)
        return pieces

    def _limit(self) -> int:
        """RoBERTa keeps two positions for itself, and XLNet declares -1 for no limit."""
        positions = getattr(self.model.config, "max_position_embeddings", None) or -1
        own = int(self.tokenizer.model_max_length)
        return min(own, positions - 2) if positions > 2 else own

    def _cut(self, texts: list[str]) -> Pieces:
        if not texts:
            return Pieces([], self.tokenizer.pad_token_id, 0)
        if self.cutter is None:
            return Pieces.by_python(texts, self.tokenizer, self.max_tokens)
        self.cutter.no_padding()
        self.cutter.enable_truncation(self.max_tokens)
        self.cutter.encode_special_tokens = True  # A text's own "[MASK]" stays text.
        return Pieces.of(texts, self.cutter, self.tokenizer.pad_token_id)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the weights and the pooling, since a name may come to stand for others."""
        pooling = self.pooling
        tensors = [*self.model.state_dict().values(), *pooling.steps.state_dict().values()]
        kind = (
            self.model.config.model_type,
            pooling.prompt_pieces,
            pooling.size,
            repr(pooling.steps),
        )
        return digest(kind, has_bf16(self.device), *(tensor.cpu().numpy() for tensor in tensors))

    @cached_property
    def keys(self) -> np.ndarray:
        """A hash of what the model reads of each text."""
        return keys_of(ids.data for ids in self.pieces.ids)

    @cached_property
    def frozen(self) -> np.ndarray:
        """Each text's embedding by the encoder as it was pretrained."""
        self._to_device()
        vectors = cached_embeddings(
            self.fingerprint, self.keys, lambda rows: self._encode(self.pieces, rows)
        )
        self.model.to("cpu")
        return vectors

    def __call__(self, texts: list[str]) -> np.ndarray:
        """The embeddings of other texts. They are not cached."""
        self._to_device()
        return self._encode(self._pieces_of(texts), np.arange(len(texts)))

    def _to_device(self) -> None:
        with within_memory(self.device, "Give a smaller --encoder."):
            self.model.to(self.device)

    def _encode(self, pieces: Pieces, rows: np.ndarray) -> np.ndarray:
        vectors = embed(self.model, pieces, rows, self.device, self.pooling)
        if not np.isfinite(vectors).all():
            raise TellwordError(f"The encoder {self.name!r} gives NaN. Try another.")
        return vectors
