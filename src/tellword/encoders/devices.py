"""Which device a model runs on, and in which precision."""

from typing import Any

from tellword.base.errors import TellwordError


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
