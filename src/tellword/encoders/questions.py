"""Yes-or-no questions to a language model, local or behind a server. Answers are cached."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from tellword.base.cache import cache_path, digest, keep, recall
from tellword.base.progress import step
from tellword.options.auditing import LOCAL_JUDGE

_BATCH = 16


class Judge(Protocol):
    is_server: bool

    @property
    def name(self) -> str: ...

    @property
    def identity(self) -> str:
        """Changes whenever the answers might."""
        ...

    def log_odds(self, questions: Sequence[str]) -> Iterator[float | None]:
        """Of yes against no for each question, or None where the model said neither."""
        ...


def judge_of(asked: Any, model: str | None) -> Judge:
    """`asked` is True for the usual model, a model's name or folder, or a server's address."""
    name = LOCAL_JUDGE if asked is True else str(asked)
    if name.startswith(("http://", "https://")):
        from tellword.encoders.server import ServerJudge

        return ServerJudge(name, model)
    return LocalJudge(name)


def answer(judge: Judge, questions: Sequence[str]) -> list[float | None]:
    """What was answered before an error or an interruption is kept for the next run."""
    path = cache_path("judge", digest(judge.identity))
    known: dict[str, float] = kept[1] if (kept := recall(path)) else {}
    keys = {question: digest(question) for question in questions}
    missing = sorted((q for q, key in keys.items() if key not in known), key=len)
    try:
        for done, (question, value) in enumerate(
            zip(missing, judge.log_odds(missing), strict=True)
        ):
            step("Asking the judge", done, len(missing))
            if value is not None:
                known[keys[question]] = value
    finally:
        if missing:
            keep(path, {}, known)
    return [known.get(keys[question]) for question in questions]


class LocalJudge:
    """A model that follows instructions. The odds of its first token are the answer."""

    is_server = False

    def __init__(self, name: str) -> None:
        self.name = name

    @cached_property
    def identity(self) -> str:
        folder = Path(self.name).expanduser()
        files = sorted(folder.iterdir()) if folder.is_dir() else []
        return " ".join([self.name, *(f"{f.name} {f.stat().st_mtime_ns}" for f in files)])

    def log_odds(self, questions: Sequence[str]) -> Iterator[float | None]:
        if not questions:
            return
        from tellword.encoders.devices import mixed_precision, pick_device
        from tellword.encoders.loading import load_encoder

        tokenizer, model = load_encoder(self.name, "AutoModelForSeq2SeqLM")
        import torch

        device, start = pick_device(), model.config.decoder_start_token_id
        yes, no = (
            sorted({tokenizer.encode(w, add_special_tokens=False)[0] for w in (word, word.title())})
            for word in ("yes", "no")
        )
        model.to(device)
        for batch in np.array_split(np.array(questions, object), -(-len(questions) // _BATCH)):
            inputs = tokenizer(
                batch.tolist(), padding=True, truncation=True, return_tensors="pt"
            ).to(device)
            first = torch.full((len(batch), 1), start, device=device)
            with torch.inference_mode(), mixed_precision(device, model):
                scores = model(**inputs, decoder_input_ids=first).logits[:, 0].float()
            odds = scores[:, yes].logsumexp(1) - scores[:, no].logsumexp(1)
            yield from (value if np.isfinite(value) else None for value in odds.tolist())
