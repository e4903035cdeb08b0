"""What turns text into q0, q1 and g."""

from typing import Any

from tellword.base.errors import check_choice
from tellword.causal.models import generic
from tellword.causal.models.protocol import TextModel
from tellword.causal.models.stack import Stack

_FEATURES = {"bow": generic.bag_of_words, "concepts": generic.concepts, "lda": generic.topics}
MODELS = ("default", "none", *_FEATURES)


def make_model(name: str, learners: tuple[Any, Any] | None = None) -> TextModel:
    check_choice("model", name, MODELS)
    if learners is not None:
        return generic.Learned(
            name, {**_FEATURES, "default": generic.bag_of_words}.get(name), learners
        )
    if name in _FEATURES:
        return generic.Learned(name, _FEATURES[name])
    return Stack(name, reads_text=name != "none")
