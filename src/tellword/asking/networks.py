"""Hugging Face models, scored as the library's own pipeline scores them, or as TRL trains them."""

from collections.abc import Callable, Sequence
from typing import Any

from tellword.asking.prompts import Prompt
from tellword.base.errors import TellwordError
from tellword.base.plain import Json
from tellword.encoders.devices import pick_device, within_memory
from tellword.encoders.loading import load_encoder, quietly

_BATCH = 32
_USUAL_LIMIT = 512  # Tokens, for a model that states none.
_LESS_MEMORY = "Give a smaller --batch-size, or a smaller model."


def is_pipeline(model: Any) -> bool:
    return type(model).__module__.startswith("transformers.pipelines.text_classification")


def load_pipeline(name: str, device: str) -> Any:
    """In the model's own number type."""
    tokenizer, model = load_encoder(name, "AutoModelForSequenceClassification", dtype="auto")
    from transformers import pipeline

    with quietly(), within_memory(device := pick_device(device), "Give a smaller model."):
        return pipeline("text-classification", model, tokenizer=tokenizer, device=device)


def of_pipeline(pipeline: Any) -> Callable[[list[Any]], Any]:
    """Whatever it was set up to do, it gives every class's score, and cuts what is too long."""
    settings: Json = {"top_k": None, "truncation": True}
    settings |= {"max_length": _limit(pipeline.tokenizer, pipeline.model)}
    settings |= {"batch_size": _batch_size(pipeline.tokenizer, pipeline.model)}
    settings |= {k: v for k, v in pipeline._preprocess_params.items() if k == "max_length"}

    def predict(texts: list[Any]) -> Any:
        if not isinstance(texts[0], str):
            if len(texts[0]) > 2:
                raise TellwordError("It reads one text or a pair. Write a function for more.")
            texts = [{"text": first, "text_pair": second} for first, second in texts]
        with quietly(), within_memory(str(pipeline.device), _LESS_MEMORY):
            return pipeline(texts, **settings)

    return predict


def of_reward_network(tokenizer: Any, model: Any) -> Callable[[list[Any]], Any]:
    import torch

    if model.config.num_labels != 1:
        raise TellwordError(
            f"{model.name_or_path!r} gives several classes, where a reward model gives one score. "
            "Wrap it in a --predict function."
        )
    limit, size = _limit(tokenizer, model), _batch_size(tokenizer, model)

    def scores(batch: Sequence[tuple[str, str]]) -> list[Any]:
        each = [_encoded(tokenizer, prompt, answer, limit) for prompt, answer in batch]
        inputs = tokenizer.pad(each, padding=size > 1, return_tensors="pt").to(model.device)
        with torch.inference_mode(), within_memory(str(model.device), _LESS_MEMORY):
            return list(model(**inputs).logits.tolist())

    def predict(pairs: list[Any]) -> Any:
        with quietly():
            return [s for at in range(0, len(pairs), size) for s in scores(pairs[at : at + size])]

    return predict


def _encoded(tokenizer: Any, prompt: str, answer: str, limit: int) -> Any:
    """The tokens that TRL's RewardTrainer makes, except that a cross-encoder reads a pair."""
    start = prompt.as_given if isinstance(prompt, Prompt) else prompt
    cut = {"truncation": True, "max_length": limit}
    if tokenizer.chat_template and not isinstance(start, str):
        turns = [*start, {"role": "assistant", "content": answer}]
        return tokenizer.apply_chat_template(turns, tokenize=True, return_dict=True, **cut)
    if not tokenizer.eos_token or tokenizer.cls_token:
        return tokenizer(str(prompt), answer, **cut)
    text = (start if isinstance(start, str) else f"{prompt}\n") + answer
    return tokenizer(text.removesuffix(tokenizer.eos_token) + tokenizer.eos_token, **cut)


def _limit(tokenizer: Any, model: Any) -> int:
    """RoBERTa numbers its positions from after its padding token, and XLNet states -1."""
    positions = getattr(model.config, "max_position_embeddings", 0)
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    if (skipped := getattr(table, "padding_idx", None)) is not None:
        positions -= skipped + 1
    return int(min(tokenizer.model_max_length, positions if positions > 0 else _USUAL_LIMIT))


def _batch_size(tokenizer: Any, model: Any) -> int:
    """Padding on the left would move a text's positions, and so let its batch change its score."""
    has_padding = tokenizer.pad_token and model.config.pad_token_id == tokenizer.pad_token_id
    return _BATCH if has_padding and tokenizer.padding_side == "right" else 1
