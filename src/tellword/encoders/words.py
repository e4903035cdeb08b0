"""Dense word vectors from a pretrained encoder."""

import re
from collections.abc import Sequence

import numpy as np

from tellword.base.progress import track
from tellword.encoders.devices import has_bf16
from tellword.encoders.loading import check_reads_text, load_encoder

_BATCH, _PIECES_OF_A_WORD = 512, 16


def encode_words(words: Sequence[str], model_name: str) -> np.ndarray:
    """Each word on its own through the model, pooled as the model declares. Covers any word."""
    tokenizer, model = load_encoder(model_name)
    import torch

    from tellword.encoders.declared import declared_pooling

    check_reads_text(model_name, model)
    pooling = declared_pooling(model_name, tokenizer)
    if has_bf16("cpu"):
        model = model.to(torch.bfloat16)
    most = _PIECES_OF_A_WORD + len(tokenizer.tokenize(pooling.prompt))
    ids = tokenizer(pooling.prepared(list(words)), truncation=True, max_length=most)["input_ids"]
    lengths = np.array([len(pieces) for pieces in ids])
    batches = [
        batch
        for rows in (np.flatnonzero(lengths == length) for length in np.unique(lengths))
        for batch in np.array_split(rows, 1 + len(rows) // _BATCH)
    ]
    vectors = np.zeros((len(words), pooling.size(model.config.hidden_size)), np.float32)
    with torch.inference_mode():
        for rows in track("Encoding words", batches):
            states = model(torch.tensor([ids[row] for row in rows])).last_hidden_state
            vectors[rows] = pooling(states, torch.ones(states.shape[:2], dtype=torch.bool)).numpy()
    return vectors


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
