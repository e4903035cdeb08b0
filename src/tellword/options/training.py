"""The settings of the neural models."""

import math
from dataclasses import dataclass, fields

from tellword.base.errors import TellwordError, check_at_least


@dataclass(frozen=True)
class Training:
    """None takes the model's own default. docs/neural.md describes each setting."""

    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    max_tokens: int | None = None
    topics: int | None = None
    lm_weight: float | None = None
    propensity_weight: float | None = None
    outcome_weight: float | None = None
    device: str | None = None

    def __post_init__(self) -> None:
        least = {"epochs": 1, "batch_size": 1, "max_tokens": 8, "topics": 2}
        for name, value in self.given().items():
            if name != "device":
                flag = name.replace("_", "-")
                if not math.isfinite(value):
                    raise TellwordError(f"--{flag} must be a number, not {value}.")
                check_at_least(flag, value, least.get(name, 0))
        if self.learning_rate == 0:
            raise TellwordError("--learning-rate must be above 0.")

    def given(self) -> dict:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value is not None}
