"""Loading Hugging Face encoders, for the layers that can use one."""

from typing import Any

from tellword.base.errors import TellwordError, require


def load_encoder(name: str, head: str = "AutoModel") -> tuple[Any, Any]:
    """The tokenizer and the model, in 32-bit floats, for a name on the Hub or a folder."""
    torch = require("torch", "neural", f"The model {name!r}")
    transformers = require("transformers", "neural", f"The model {name!r}")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        model = getattr(transformers, head).from_pretrained(name, dtype=torch.float32)
    except (OSError, ValueError) as error:
        raise TellwordError(
            f"Could not load the model {name!r}: {str(error).strip().splitlines()[0]} "
            "Give the name of an encoder on the Hugging Face Hub, or a folder that holds one."
        ) from error
    return tokenizer, model.eval()


def has_bf16(device: str) -> bool:
    import torch

    if device.startswith("cuda"):
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    is_native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return device == "cpu" and bool(is_native())
