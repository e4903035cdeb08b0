"""C-BERT's reader: an encoder that is fine-tuned, with masked words as its language loss."""

from typing import Any

import numpy as np
import torch
from torch import nn

from tellword.base.errors import TellwordError
from tellword.base.plain import Json
from tellword.causal.models.neural.reader import NeuralReader, ParameterGroup
from tellword.encoders.devices import has_bf16, mixed_precision
from tellword.encoders.loading import load_encoder, quietly
from tellword.encoders.pooling import embed, pooled
from tellword.encoders.texts import Encoder

_MASKED = 0.15
_BATCHES_IN_POOL = 32


class BertReader(NeuralReader):
    """Dropout stays off, since masking is noise enough and dropout is slow on a CPU. The table of
    input vectors stays frozen, so words that training never saw keep their place."""

    deep, head_rate, held_one_in, patience = True, 2e-4, 8, 1

    def __init__(
        self, encoder: Encoder, rows: np.ndarray, settings: Json, rng: np.random.Generator
    ) -> None:
        super().__init__()
        self.encoder, self.settings, self.rng = encoder, settings, rng
        if encoder.tokenizer.mask_token_id is None:
            raise TellwordError(f"{encoder.name!r} has no mask token. Give a BERT-like --encoder.")
        self.model = load_encoder(encoder.name, "AutoModelForMaskedLM")[1]
        # The fused attention's gradient is slow on a CPU with bf16, and does not repeat on CUDA.
        if settings["device"].startswith("cuda") or has_bf16(settings["device"]):
            with quietly():
                self.model.set_attn_implementation("eager")
        self.size = self.model.config.hidden_size
        counts = np.bincount(np.concatenate([encoder.pieces.ids[row] for row in rows]))
        self.special = np.array(encoder.tokenizer.all_special_ids)
        self.used = np.flatnonzero(counts)
        try:
            self._narrow_head(counts[self.used])
        except (AttributeError, IndexError, RuntimeError, TypeError) as error:
            raise TellwordError(
                f"{encoder.name!r} has a head for masked words that cbert cannot train. Give "
                "another --encoder, or use its frozen embeddings with --model encoder."
            ) from error
        self.model.get_input_embeddings().requires_grad_(False)

    @torch.no_grad()
    def _narrow_head(self, counts: np.ndarray) -> None:
        """The head chooses among the pieces that the training texts use."""
        whole = self.model.get_output_embeddings()
        head = nn.Linear(whole.in_features, len(self.used))
        head.weight.copy_(whole.weight[self.used])
        self.is_new_head = whole.bias is None or not whole.bias.any()
        frequency = torch.tensor(np.log(counts / counts.sum()))
        head.bias.copy_(frequency if self.is_new_head else whole.bias[self.used])
        self.model.set_output_embeddings(head)
        # Some models keep a second copy of the head's size, which shows only when they run.
        logits = self.model(input_ids=torch.from_numpy(self.used[None, :4])).logits
        if logits.shape[-1] != len(self.used):
            raise RuntimeError("The narrowed head is not the one that the model uses.")

    def forward(self, rows: np.ndarray, with_language: bool) -> tuple[Any, Any]:
        device = self.settings["device"]
        ids, is_real = self.encoder.pieces.padded(rows)
        is_hidden = (self.rng.random(ids.shape) < _MASKED * with_language) & is_real
        is_hidden &= ~np.isin(ids, self.special)
        truth = ids[is_hidden]
        # BERT's recipe: eight in ten are masked, one is replaced and one is left.
        options = [self.encoder.tokenizer.mask_token_id, self.rng.choice(self.used, len(truth))]
        ids[is_hidden] = np.choose(
            self.rng.choice(3, len(truth), p=[0.8, 0.1, 0.1]), [*options, truth]
        )
        arrays = (ids, is_real, is_hidden, np.searchsorted(self.used, truth))
        tokens, real, hidden, answers = (torch.from_numpy(x).to(device) for x in arrays)
        embeddings = []

        def keep_hidden(module: Any, given: Any, output: Any) -> None:
            """The head, whatever its layout, then runs at the masked places only."""
            embeddings.append(pooled(output.last_hidden_state, real))
            output.last_hidden_state = output.last_hidden_state[hidden][None]

        hook = self.model.base_model.register_forward_hook(keep_hidden)
        with mixed_precision(device, self.model), hook:
            logits = self.model(input_ids=tokens, attention_mask=real.long()).logits[0]
        loss = nn.functional.cross_entropy(logits.float(), answers, reduction="sum")
        return embeddings[0], loss / max(len(truth), 1)

    def warm_up(self, rows: np.ndarray) -> np.ndarray:
        return self.encoder.frozen[rows]

    def embed(self, rows: np.ndarray) -> np.ndarray:
        return embed(self.model.base_model, self.encoder.pieces, rows, self.settings["device"])

    def batches(self, rows: np.ndarray) -> list[np.ndarray]:
        """Random pools are sorted by length, so that a batch needs little padding."""
        size, lengths = self.settings["batch_size"], self.encoder.pieces.lengths[rows]
        order = self.rng.permutation(len(rows))
        order = order[
            np.lexsort((lengths[order], np.arange(len(rows)) // (size * _BATCHES_IN_POOL)))
        ]
        return [
            order[start : start + size] for start in self.rng.permutation(range(0, len(rows), size))
        ]

    def groups(self) -> list[ParameterGroup]:
        rate = self.settings["learning_rate"]
        body = {id(p): p for p in self.model.base_model.parameters() if p.requires_grad}
        head = [p for p in self.model.parameters() if p.requires_grad and id(p) not in body]
        return [
            {"params": list(body.values()), "lr": rate},
            {"params": head, "lr": rate * (10 if self.is_new_head else 1)},
        ]
