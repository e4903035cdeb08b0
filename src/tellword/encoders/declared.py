"""How a model of sentence-transformers declares that its embeddings are made.

Its last step, which scales a vector to length 1, is left out, since all that use them rescale.
"""

import json
from dataclasses import dataclass, field
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from tellword.base.errors import TellwordError
from tellword.encoders.loading import quietly
from tellword.encoders.locating import Location, cannot_load, file_of, first_line, locate

# Each way to pool, with the flag that older models set for it, in the order of their vectors.
_MODES = {
    "cls": "cls_token",
    "max": "max_tokens",
    "mean": "mean_tokens",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean": "weightedmean_tokens",
    "lasttoken": "lasttoken",
}


@dataclass
class Pooling:
    """The defaults are for a model that declares nothing."""

    modes: tuple[str, ...] = ("mean",)
    prompt: str = ""
    pools_prompt: bool = True
    lower_case: bool = False
    max_tokens: int | None = None
    dense: Any = field(default_factory=torch.nn.Sequential)
    skipped: int = 0  # The pieces at the start of each text that take no part in the pooling.

    def prepared(self, texts: list[str]) -> list[str]:
        return [(self.prompt + t).lower() if self.lower_case else self.prompt + t for t in texts]

    def size(self, states: int) -> int:
        """The size of an embedding, given that of a state."""
        return int(self.dense[-2].out_features) if len(self.dense) else states * len(self.modes)

    def __call__(self, states: Any, is_real: Any) -> Any:
        """One vector for each text, from the states of its pieces. Padding comes last."""
        states, places = states.float(), torch.arange(states.shape[1], device=states.device)
        last = states[torch.arange(len(states)), is_real.sum(dim=1) - 1]
        counted = (is_real & (places >= self.skipped))[..., None]

        def mean(weights: Any, power: float = 1) -> Any:
            return (states * weights).sum(dim=1) / weights.sum(dim=1).clamp(min=1) ** power

        ways = {
            "cls": lambda: states[:, 0],
            "max": lambda: states.masked_fill(~counted, -1e9).amax(dim=1),
            "mean": lambda: mean(counted),
            "mean_sqrt_len_tokens": lambda: mean(counted, 0.5),
            "weightedmean": lambda: mean(counted * (places[:, None] + 1)),
            "lasttoken": lambda: last,
        }
        vectors = torch.cat([ways[mode]() for mode in self.modes], dim=1)
        return self.dense.to(vectors.device)(vectors).float()


def declared_pooling(name: str, tokenizer: Any) -> Pooling:
    try:
        with quietly(), torch.random.fork_rng([]):
            pooling = _read(name, locate(name))
    except TellwordError:
        raise
    except (OSError, ValueError, LookupError, TypeError, RuntimeError, SafetensorError) as error:
        why = f"its sentence-transformers files are damaged ({first_line(error)}). Save it again."
        raise cannot_load(name, why) from error
    if pooling.prompt and not pooling.pools_prompt:
        pooling.skipped = len(tokenizer(pooling.prompt)["input_ids"]) - 1
    return pooling


def _read(name: str, where: Location) -> Pooling:
    def settings(file: str) -> Any:
        return json.loads(path.read_bytes()) if (path := file_of(where, file)) else {}

    pooling = Pooling()
    if not (modules := settings("modules.json")):
        return pooling
    own, general = map(settings, ("sentence_bert_config.json", "config_sentence_transformers.json"))
    pooling.max_tokens, pooling.lower_case = (
        own.get("max_seq_length"),
        bool(own.get("do_lower_case")),
    )
    pooling.prompt = general.get("prompts", {}).get(general.get("default_prompt_name")) or ""
    for module in modules:
        kind, folder = module["type"].rpartition(".")[2], module["path"]
        if kind == "Pooling":
            config = settings(f"{folder}/config.json")
            named = config.get("pooling_mode", [])
            flagged = [m for m, flag in _MODES.items() if config.get(f"pooling_mode_{flag}")]
            pooling.modes = tuple([named] if isinstance(named, str) else named or flagged)
            pooling.pools_prompt = config.get("include_prompt", True)
            if not pooling.modes or not set(pooling.modes) <= set(_MODES):
                raise ValueError("its way of pooling is missing or unknown")
        elif kind == "Dense":
            pooling.dense.extend(_dense(where, folder, settings(f"{folder}/config.json")))
        elif kind not in ("Transformer", "Normalize", "Dropout"):
            raise cannot_load(
                name, f"it has a {kind} module, which Tellword lacks. Choose another."
            )
    return pooling


def _dense(where: Location, folder: str, config: Any) -> list[Any]:
    linear = torch.nn.Linear(
        config["in_features"], config["out_features"], config.get("bias", True)
    )
    if path := file_of(where, f"{folder}/model.safetensors"):
        weights = load_file(path)
    else:
        path = file_of(where, f"{folder}/pytorch_model.bin")
        weights = torch.load(path or f"{folder}/model.safetensors", "cpu", weights_only=True)
    linear.load_state_dict({key.removeprefix("linear."): value for key, value in weights.items()})
    activation = config.get("activation_function", "Tanh").rpartition(".")[2]
    return [linear.requires_grad_(False), vars(torch.nn)[activation]()]
