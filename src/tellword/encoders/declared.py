"""How a model of sentence-transformers turns its states into an embedding, by that library.

A last step that scales a vector to length 1 is left out, since all that use them rescale.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import torch

from tellword.base.errors import TellwordError, require
from tellword.encoders.loading import quietly
from tellword.encoders.locating import cannot_load, file_of, first_line, locate
from tellword.encoders.pooling import pooled


@dataclass
class Pooling:
    """The defaults are for a model that declares nothing, which gets the mean of its states."""

    steps: Any = field(default_factory=torch.nn.Sequential)  # The modules after the transformer.
    prompt: str = ""
    prompt_pieces: int = 0
    lower_case: bool = False
    max_tokens: int | None = None
    size: int | None = None  # Of an embedding.

    def prepared(self, texts: list[str]) -> list[str]:
        return [(self.prompt + t).lower() if self.lower_case else self.prompt + t for t in texts]

    def __call__(self, states: Any, is_real: Any) -> Any:
        """One vector for each text, from the states of its pieces. Padding comes last."""
        if not len(self.steps):
            return pooled(states, is_real)
        features = {"token_embeddings": states.float(), "attention_mask": is_real.long()}
        features |= {"prompt_length": self.prompt_pieces} if self.prompt else {}
        return self.steps.to(states.device)(features)["sentence_embedding"][:, : self.size].float()


def declared_pooling(name: str, tokenizer: Any) -> Pooling:
    where = locate(name)
    if not file_of(where, "modules.json"):
        return Pooling()
    if where.folder and where.repository:
        with suppress(TellwordError):  # Only some of its files may be in the cache.
            return _read(name, str(where.folder), None, tokenizer)
    return _read(name, where.repository or str(where.folder), where.revision, tokenizer)


def _read(name: str, source: str, revision: str | None, tokenizer: Any) -> Pooling:
    library = require("sentence_transformers", "neural", f"The model {name!r}")
    try:
        with quietly(), torch.random.fork_rng([]):
            model = library.SentenceTransformer(
                source, device="cpu", revision=revision, trust_remote_code=False
            )
    except Exception as error:  # Each module and each kind of file fails in its own way.
        why = f"its sentence-transformers files are damaged ({first_line(error)}). Save it again."
        raise cannot_load(name, why) from error
    first, *steps = model.eval().requires_grad_(False).children()
    steps = steps[:-1] if steps and type(steps[-1]).__name__ == "Normalize" else steps
    prompt = model.prompts.get(model.default_prompt_name) or ""
    return Pooling(
        torch.nn.Sequential(*steps).float(),
        prompt,
        len(tokenizer(prompt)["input_ids"]) - 1,
        bool(getattr(first, "do_lower_case", False)),
        model.max_seq_length,
        model.get_embedding_dimension(),
    )
