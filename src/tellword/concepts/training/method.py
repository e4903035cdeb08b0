"""What a training method is, and the loop that runs one and lets it resume."""

import time
from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from scipy import sparse

from tellword.base.cache import cache_path, digest, keep, recall
from tellword.base.errors import TellwordError
from tellword.base.progress import step
from tellword.concepts.training.source import TrainingSource

State = dict[str, np.ndarray]
_CACHE_VERSION = 1  # Raise it with any change to a method, so that no older run is resumed.
_SAVE_EVERY = 20.0


class Method(ABC):
    """A round depends only on the state and its own random numbers, so a resumed run ends where
    an unbroken one does."""

    name: ClassVar[str]
    needs_counts: ClassVar[bool] = False
    usual_rounds: ClassVar[int]
    usual_active: ClassVar[float]  # The share of dimensions in which a word is active.

    def __init__(self, source: TrainingSource, dims: int, sparsity: float, rounds: int) -> None:
        self.source, self.dims, self.rounds = source, dims, rounds
        self.active = (1 - sparsity) * dims  # For an average word.

    @staticmethod
    @abstractmethod
    def usual_dims(source: TrainingSource) -> int: ...

    @abstractmethod
    def start(self, rng: np.random.Generator) -> State: ...

    @abstractmethod
    def advance(self, state: State, number: int, rng: np.random.Generator) -> float:
        """Change the state by one round, and return the method's own objective."""

    @abstractmethod
    def codes(self, state: State) -> sparse.csr_array: ...


def run(method: Method, seed: int) -> tuple[State, list[float], int]:
    """The last state, the objective after each round, and the rounds that were done before."""
    settings = method.name, method.dims, method.active, method.rounds, seed
    path = cache_path("training", digest(_CACHE_VERSION, settings, method.source.key))
    state, notes = recall(path) or (method.start(np.random.default_rng(seed)), {"objective": []})
    objective, saved = notes["objective"], time.monotonic()
    resumed = len(objective)
    for number in range(resumed, method.rounds):
        step(f"Training {method.name}", number, method.rounds)
        objective.append(method.advance(state, number, np.random.default_rng([seed, number + 1])))
        if not np.isfinite(objective[-1]):
            raise TellwordError(f"Training {method.name} diverged. Try fewer --dims.")
        if time.monotonic() - saved > _SAVE_EVERY:
            keep(path, state, {"objective": objective})
            saved = time.monotonic()
    if path.exists():
        path.unlink(missing_ok=True)
    return state, objective, resumed


def largest(values: np.ndarray, count: float) -> sparse.csr_array:
    """Each row's `count` largest values, where they are above zero."""
    kept = int(np.clip(round(count), 1, values.shape[1]))
    blocks = []
    for part in np.array_split(values, 1 + len(values) // 4_000):
        least = np.partition(part, -kept, axis=1)[:, [-kept]]
        blocks.append(sparse.csr_array(np.where(part >= least, np.maximum(part, 0), 0)))
    return sparse.vstack(blocks, format="csr").astype(np.float32)
