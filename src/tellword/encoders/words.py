"""Dense word vectors from a pretrained encoder."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from tellword.base.cache import digest
from tellword.base.progress import track
from tellword.encoders.cache import cached_embeddings, keys_of
from tellword.encoders.devices import has_bf16
from tellword.encoders.loading import check_reads_text, load_encoder
from tellword.encoders.locating import identity
from tellword.encoders.static import is_static, static_encoder

_BATCH, _PIECES_OF_A_WORD = 512, 16
_WORDS_IN_STEP = 4_096


class WordEncoder:
    """Each word on its own through a model, pooled as the model declares. Covers any word."""

    def __init__(self, model_name: str) -> None:
        self.name = model_name

    def cached(self, words: Sequence[str]) -> np.ndarray:
        """Words that any data set had before are not encoded again, so a run can also resume."""
        return cached_embeddings(
            digest("words", identity(self.name)),
            keys_of(word.encode() for word in words),
            lambda rows: self([words[row] for row in rows]),
            np.array([len(word) for word in words]),
            "Encoding words",
        )

    def __call__(self, words: Sequence[str]) -> np.ndarray:
        return np.asarray(self._encode(list(words)), np.float32)

    @cached_property
    def _encode(self) -> Callable[[list[str]], np.ndarray]:
        return static_encoder(self.name) if is_static(self.name) else _neural(self.name)


def encode_words(words: Sequence[str], model_name: str) -> np.ndarray:
    encoder, starts = WordEncoder(model_name), range(0, len(words), _WORDS_IN_STEP)
    return np.vstack(
        [encoder(words[a : a + _WORDS_IN_STEP]) for a in track("Encoding words", starts)]
    )


def _neural(model_name: str) -> Callable[[list[str]], np.ndarray]:
    tokenizer, model = load_encoder(model_name)
    import torch

    from tellword.encoders.declared import declared_pooling

    check_reads_text(model_name, model)
    pooling = declared_pooling(model_name, tokenizer)
    if has_bf16("cpu"):
        model = model.to(torch.bfloat16)
    most = _PIECES_OF_A_WORD + len(tokenizer.tokenize(pooling.prompt))

    def encode(words: list[str]) -> np.ndarray:
        """Only words with equally many pieces share a batch, so there is no padding."""
        ids = tokenizer(pooling.prepared(words), truncation=True, max_length=most)["input_ids"]
        lengths = np.array([len(pieces) for pieces in ids])
        vectors = np.zeros((len(words), pooling.size or model.config.hidden_size), np.float32)
        for alike in (np.flatnonzero(lengths == length) for length in np.unique(lengths)):
            for rows in np.array_split(alike, 1 + len(alike) // _BATCH):
                with torch.inference_mode():
                    states = model(torch.tensor([ids[row] for row in rows])).last_hidden_state
                    is_real = torch.ones(states.shape[:2], dtype=torch.bool)
                    vectors[rows] = pooling(states, is_real).numpy()
        return vectors

    return encode


def input_embeddings(model_name: str) -> tuple[list[str], np.ndarray]:
    """The lower-case whole words of a model's vocabulary, in its order, and their input vectors."""
    tokenizer, model = load_encoder(model_name)
    pieces = sorted(tokenizer.get_vocab().items(), key=lambda item: item[1])
    mark = next((m for m in "▁Ġ" if sum(p.startswith(m) for p, _ in pieces) > len(pieces) / 10), "")
    whole = re.compile(mark + r"([^\W_]{2,}|[a-z0-9])")
    found = {
        m[1]: row for piece, row in pieces if (m := whole.fullmatch(piece)) and m[1] == m[1].lower()
    }
    table = model.get_input_embeddings().weight.detach().numpy()
    return list(found), table[list(found.values())]
