"""Loading a Hugging Face model by its name or from its folder, or saying why it cannot be used.

The library gives a missing tokeniser an empty vocabulary, and missing weights random values.
Either would run on to an answer that means nothing, so both are refused here.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from tellword.base.errors import TellwordError, require
from tellword.encoders.locating import cannot_load, check_on_hub, first_line, locate

_FEWEST_PIECES = 5


def load_encoder(name: str, head: str = "AutoModel", dtype: str = "float32") -> tuple[Any, Any]:
    """The tokenizer and the model. `head` names a class of transformers.

    A model that is in the Hub's cache is loaded from there, with no use of the network.
    """
    name = str(name)
    require("torch", "neural", f"The model {name!r}")
    require("transformers", "neural", f"The model {name!r}")
    where = locate(name)
    if where.repository is None:
        return _load(name, head, dtype, where.folder)
    if where.folder is not None:
        with suppress(TellwordError):  # Only some of its files may be there.
            return _load(name, head, dtype, where.folder)
    check_on_hub(name, where)
    return _load(name, head, dtype, where.repository, revision=where.revision)


def _load(name: str, head: str, dtype: str, source: Any, **options: Any) -> tuple[Any, Any]:
    import torch
    import transformers

    options["trust_remote_code"] = False
    try:
        with quietly(), torch.random.fork_rng([]), torch.inference_mode(False):
            torch.default_generator.manual_seed(0)  # For a head that the checkpoint may lack.
            model, report = getattr(transformers, head).from_pretrained(
                source, dtype=dtype, output_loading_info=True, **options
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
    except MemoryError:
        raise
    except Exception as error:  # Each model and each kind of file fails in its own way.
        raise cannot_load(name, _cause(error)) from error
    _check_weights(name, head, model, report["missing_keys"])
    _check_vocabulary(name, tokenizer, model)
    return tokenizer, model.eval()


def _cause(error: Exception) -> str:
    said = first_line(error).rstrip(".")
    if "trust_remote_code" in str(error):
        return "it needs code of its own, which Tellword never runs. Choose another model."
    if isinstance(error, ImportError):
        return f"it needs a package that is not installed ({said}). Install it."
    if "Unrecognized configuration class" in said:
        return f"it is not the kind of model that this needs ({said}). Choose another."
    if type(error).__name__ in ("SafetensorError", "UnpicklingError", "EOFError"):
        return f"its weights are cut off or damaged ({said}). Copy or download it again."
    return f"{said}. Give a whole model: its config, its weights and its tokeniser's files."


def _check_weights(name: str, head: str, model: Any, missing: list[str]) -> None:
    if head in ("AutoModel", "AutoModelForMaskedLM"):
        # The pooler is never used, and a head for masked words is trained before it is.
        prefix = "" if model.base_model is model else f"{model.base_model_prefix}."
        missing = [key for key in missing if key.startswith(prefix) and "pooler." not in key]
    if missing:
        raise cannot_load(
            name,
            f"its files lack {len(missing):,} of the weights that this needs, such as "
            f"{min(missing)!r}, which would be left random. Give a model that was trained for "
            "this, as its own save_pretrained wrote it.",
        )


def _check_vocabulary(name: str, tokenizer: Any, model: Any) -> None:
    if len(tokenizer) - len(set(tokenizer.all_special_ids)) < _FEWEST_PIECES:
        raise cannot_load(
            name,
            "it has no tokeniser files, so every word would be unknown. Save them beside the "
            "model, with tokenizer.save_pretrained.",
        )
    if tokenizer.vocab_size > getattr(model.config, "vocab_size", tokenizer.vocab_size) + 1_000:
        raise cannot_load(name, "its tokeniser is that of another model. Save the right one.")


@contextmanager
def quietly() -> Iterator[None]:
    """Hide the libraries' reports and progress bars, and put the caller's settings back after."""
    from huggingface_hub import utils as hub
    from transformers import logging

    level, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    has_download_bars = not hub.are_progress_bars_disabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()
        (hub.enable_progress_bars if has_download_bars else hub.disable_progress_bars)()


def check_reads_text(name: str, model: Any) -> None:
    """Refuse a model that does not turn pieces of text alone into a state for each piece."""
    import torch

    cure = "Give a BERT-like --encoder."
    if model.config.is_encoder_decoder:
        raise TellwordError(f"{name!r} is an encoder with a decoder. {cure}")
    try:
        with torch.inference_mode():
            ids = torch.full((1, 8), 3)
            _ = model(input_ids=ids, attention_mask=torch.ones_like(ids)).last_hidden_state[0, 7]
    except Exception as error:  # Each model misses another input in its own way.
        raise TellwordError(
            f"{name!r} cannot encode a text ({first_line(error)}). {cure}"
        ) from error
