"""Loading Hugging Face encoders and choosing their device, for the layers that can use one."""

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
        with torch.random.fork_rng([]):
            torch.manual_seed(0)  # For the parts that the checkpoint lacks.
            model = getattr(transformers, head).from_pretrained(name, dtype=torch.float32)
    except (OSError, ValueError) as error:
        raise TellwordError(
            f"Could not load the model {name!r}: {str(error).strip().splitlines()[0]} "
            "Give the name of an encoder on the Hugging Face Hub, or a folder that holds one."
        ) from error
    return tokenizer, model.eval()


def pick_device(asked: str = "auto") -> str:
    import torch

    present = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    present = ["cuda"] * bool(present) + present + ["mps"] * torch.backends.mps.is_available()
    present.append("cpu")
    if asked not in ("auto", *present):
        raise TellwordError(f"There is no device {asked!r} here. Choose from {', '.join(present)}.")
    return present[0] if asked == "auto" else asked


def has_bf16(device: str) -> bool:
    import torch

    if device.startswith("cuda"):
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    is_native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return device == "cpu" and bool(is_native())


def mixed_precision(device: str) -> Any:
    """A context in which products use bf16, where the hardware has it."""
    import torch

    return torch.autocast(device.partition(":")[0], torch.bfloat16, enabled=has_bf16(device))
