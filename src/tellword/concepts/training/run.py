"""From a source to a space, by the method asked for."""

from importlib import import_module

import numpy as np

from tellword.base.errors import TellwordError, check_at_least, check_choice
from tellword.concepts.kmeans import principal_components
from tellword.concepts.results import SpaceOrigin
from tellword.concepts.space import Space
from tellword.concepts.training.method import Method, run
from tellword.concepts.training.source import TrainingSource
from tellword.text.tokens import Tokeniser

METHODS = {
    "nmf": ("nmf", "NMF"),
    "nnse": ("coding", "NNSE"),
    "spowv": ("coding", "SPOWV"),
    "spine": ("spine", "SPINE"),
    "word2sense": ("word2sense", "Word2Sense"),
}
MOST_DIMS = 5_000


def method_class(name: str) -> type[Method]:
    check_choice("method", name, METHODS)
    module, title = METHODS[name]
    return getattr(import_module(f"tellword.concepts.training.{module}"), title)


def check_sizes(dims: int | None, sparsity: float | None, rounds: int | None) -> None:
    if dims is not None and not 2 <= dims <= MOST_DIMS:
        raise TellwordError(f"--dims must be from 2 to {MOST_DIMS:,}, not {dims:,}.")
    if sparsity is not None and not 0 < sparsity < 1:
        raise TellwordError(f"--sparsity is the share of zeros, such as 0.9, not {sparsity}.")
    if rounds is not None:
        check_at_least("rounds", rounds, 2)


def configured(
    kind: type[Method],
    source: TrainingSource,
    dims: int | None,
    sparsity: float | None,
    rounds: int | None,
) -> Method:
    dims = dims or max(4, kind.usual_dims(source))
    if dims > len(source.words):
        raise TellwordError(
            f"--dims {dims:,} is more than the {len(source.words):,} words of {source.name}."
        )
    if sparsity is None:
        sparsity = 1 - max(kind.usual_active * dims, min(2, dims / 4)) / dims
    return kind(source, dims, sparsity, rounds or kind.usual_rounds)


def train_space(
    method: Method, name: str, tokeniser: Tokeniser, about: SpaceOrigin, seed: int
) -> tuple[Space, list[float], int]:
    """The space, the objective after each round, and the rounds that an earlier run had done."""
    state, objective, resumed = run(method, seed)
    codes, source = method.codes(state).astype(np.float32), method.source
    if not codes.nnz:
        raise TellwordError(f"{method.name} collapsed: every code is zero. Try a lower --sparsity.")
    dense = principal_components(source.vectors, 128)
    return Space(name, source.words, codes, dense, tokeniser, about), objective, resumed
