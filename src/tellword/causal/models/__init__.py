"""What turns text into q0, q1 and g."""

from typing import Any

from tellword.base.errors import TellwordError, check_choice, require
from tellword.base.plain import Json
from tellword.causal.models import generic
from tellword.causal.models.neural import model as neural
from tellword.causal.models.protocol import TextModel
from tellword.causal.models.stack import Stack
from tellword.encoders.devices import pick_device
from tellword.options.training import Training

_FEATURES = {"bow": generic.bag_of_words, "concepts": generic.concepts, "lda": generic.topics}
CORE_MODELS = ("default", "none", *_FEATURES)
MODELS = (*CORE_MODELS, "encoder", *neural.DEFAULTS)


def make_model(
    name: str,
    learners: tuple[Any, Any] | None = None,
    encoder: str | None = None,
    training: Training | None = None,
) -> TextModel:
    """Settings that this model has no use for are ignored; `check_used` refuses them."""
    check_choice("model", name, MODELS)
    if settings := _defaults(name, encoder):
        require("torch", "neural", f"--model {name}" if name != "default" else "--encoder")
        if learners is not None:
            raise TellwordError(f"learners= works only with {', '.join(CORE_MODELS)}, no encoder.")
        settings |= {
            key: value for key, value in _given(encoder, training).items() if key in settings
        }
        settings |= neural.FIXED.get(name, {}) | {"device": pick_device(settings["device"])}
        if name in neural.DEFAULTS:
            return _trained(name, settings)
        return Stack(name, reads_words=name == "default", settings=settings)
    if learners is not None:
        return generic.Learned(
            name, {**_FEATURES, "default": generic.bag_of_words}.get(name), learners
        )
    if name in _FEATURES:
        return generic.Learned(name, _FEATURES[name])
    return Stack(name, reads_words=name != "none")


def _trained(name: str, settings: Json) -> TextModel:
    if name != "atm" and not (settings["propensity_weight"] or settings["outcome_weight"]):
        other = "encoder" if name == "cbert" else "atm"
        raise TellwordError(f"Both supervised weights are 0. For that, use --model {other}.")
    return neural.Neural(name, settings)


def _defaults(name: str, encoder: str | None) -> Json:
    if name == "encoder" or (name == "default" and encoder is not None):
        return neural.FROZEN | {"encoder": neural.QUICK_ENCODER}
    own = {"encoder": neural.DEFAULT_ENCODER} if name == "cbert" else {}
    return neural.DEFAULTS.get(name, {}) | own


def _given(encoder: str | None, training: Training | None) -> Json:
    given = vars(training or Training()) | {"encoder": encoder and str(encoder)}
    return {name: value for name, value in given.items() if value is not None}


def check_used(models: list[Any], encoder: str | None, training: Training | None) -> None:
    """`models` are names, or a user's own models."""
    names = [model for model in models if isinstance(model, str)]
    for key in _given(encoder, training):
        if not any(key in _defaults(name, encoder) for name in names):
            takers = ", ".join(name for name in MODELS if key in _defaults(name, encoder))
            raise TellwordError(
                f"--{key.replace('_', '-')} needs a text, and one of these models: {takers}."
            )


def usual_folds(model: TextModel) -> int:
    return neural.FOLDS if isinstance(model, neural.Neural) else 5
