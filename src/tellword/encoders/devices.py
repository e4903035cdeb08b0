"""Which device a model runs on, and in which precision."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

from tellword.base.errors import TellwordError


def pick_device(asked: str = "auto") -> str:
    import torch

    # A card is counted even if its driver is too old for torch to use it.
    cards = torch.cuda.device_count() if torch.cuda.is_available() else 0
    present = [f"cuda:{number}" for number in range(cards)]
    present = ["cuda"] * bool(present) + present + ["mps"] * torch.backends.mps.is_available()
    present.append("cpu")
    if asked not in ("auto", *present):
        raise TellwordError(f"There is no device {asked!r} here. Choose from {', '.join(present)}.")
    return present[0] if asked == "auto" else asked


def has_bf16(device: str) -> bool:
    import torch

    if device.startswith("cuda"):
        return bool(torch.version.hip or torch.cuda.get_device_capability(device)[0] >= 8)
    is_native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return device == "cpu" and bool(is_native())


def mixed_precision(device: str, model: Any = None) -> Any:
    """A context in which products use bf16, where the hardware has it."""
    import torch

    # DeBERTa masks its attention with a number that bf16 cannot hold.
    if not has_bf16(device) or (model and model.config.model_type.startswith("deberta")):
        return nullcontext()
    stack = ExitStack()
    if device.startswith("cuda"):
        stack.enter_context(torch.cuda.device(device))  # autocast judges the current card.
    stack.enter_context(torch.autocast(device.partition(":")[0], torch.bfloat16))
    return stack


def is_apple(device: Any) -> bool:
    """Apple's GPU lacks some operations in the versions of torch that are supported."""
    return str(device).startswith("mps")


@contextmanager
def repeatable(device: str) -> Iterator[None]:
    """CUDA adds numbers up in no fixed order, unless it is asked to."""
    import torch

    if not device.startswith("cuda") or torch.are_deterministic_algorithms_enabled():
        yield
        return
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)


@contextmanager
def within_memory(device: str, cure: str) -> Iterator[None]:
    """Turn a device's lack of memory into a message that ends in `cure`."""
    try:
        yield
    except RuntimeError as error:
        if "out of memory" not in str(error) and "can't allocate memory" not in str(error):
            raise
        other = "" if device == "cpu" else " Or add --device cpu."
        raise TellwordError(f"The device {device} ran out of memory. {cure}{other}") from error
