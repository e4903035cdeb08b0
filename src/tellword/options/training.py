"""The settings of the neural models."""

import math
from dataclasses import dataclass
from typing import Annotated

from tellword.base.errors import TellwordError
from tellword.options.declaring import Option, Options, check_values, flag_of


@dataclass(frozen=True)
class Training(Options):
    """None takes the model's own default. docs/spaces.md describes each setting."""

    epochs: Annotated[int | None, Option("The most passes of a neural model.", least=1)] = None
    batch_size: Annotated[int | None, Option("The texts in one training step.", least=1)] = None
    learning_rate: Annotated[float | None, Option("The peak rate of Adam.", least=0)] = None
    max_tokens: Annotated[int | None, Option("Where an encoder cuts a text short.", least=8)] = None
    topics: Annotated[int | None, Option("The topics of catm, atm and nn.", least=2)] = None
    lm_weight: Annotated[
        float | None, Option("The weight of the language loss; 0 for supervision alone.", least=0)
    ] = None
    propensity_weight: Annotated[
        float | None, Option("The weight of the treatment's loss.", least=0)
    ] = None
    outcome_weight: Annotated[
        float | None, Option("The weight of the outcome's loss.", least=0)
    ] = None
    device: Annotated[str | None, Option("Where a neural model runs.", "auto|cpu|cuda|mps")] = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, float) and not math.isfinite(value):
                raise TellwordError(f"{flag_of(name)} must be a number, not {value}.")
        check_values(self)
        if self.learning_rate == 0:
            raise TellwordError("--learning-rate must be above 0.")
