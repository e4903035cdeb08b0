"""From texts to an encoder's pieces, and from its states to one vector for each text."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch

from tellword.encoders.devices import mixed_precision, within_memory

_BATCH_TOKENS = 2_048
_TEXTS_AT_ONCE = 1_024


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
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            for found in tokenizer.encode_batch(texts[start : start + _TEXTS_AT_ONCE]):
                ids.append(np.array(found.ids, np.int32))
                cut += bool(found.overflowing)
        return cls(ids, padding, cut)

    @classmethod
    def by_python(cls, texts: list[str], tokenizer: Any, most: int) -> "Pieces":
        """For the few tokenizers, such as BERTweet's, that are not of the tokenizers library."""
        longer = tokenizer(texts, truncation=True, max_length=most + 1)["input_ids"]
        ids = [
            tokenizer(text, truncation=True, max_length=most)["input_ids"] if row[most:] else row
            for text, row in zip(texts, longer, strict=True)
        ]
        cut = sum(len(row) > most for row in longer)
        return cls([np.array(row, np.int32) for row in ids], tokenizer.pad_token_id, cut)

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
    """The mean of each text's states, without those of its padding."""
    return (states.float() * is_real[..., None]).sum(dim=1) / is_real.sum(dim=1, keepdim=True)


def embed(
    model: Any, pieces: Pieces, rows: np.ndarray, device: str, pool: Callable[..., Any] = pooled
) -> np.ndarray:
    """Each text's last states, pooled. Texts of like length go together."""
    if not len(rows):
        return np.zeros((0, model.config.hidden_size), np.float32)
    order, parts = np.argsort(-pieces.lengths[rows], kind="stable"), []
    budget, left = _BATCH_TOKENS * (1 if device == "cpu" else 8), rows[order]
    with torch.inference_mode(), within_memory(device, "Lower --max-tokens."):
        while len(left):
            at, left = np.split(left, [max(1, budget // pieces.lengths[left[0]])])
            ids, is_real = (torch.from_numpy(x).to(device) for x in pieces.padded(at))
            with mixed_precision(device, model):
                states = model(input_ids=ids, attention_mask=is_real.long()).last_hidden_state
            parts.append(pool(states, is_real).cpu().numpy())
    return np.concatenate(parts)[np.argsort(order)]
