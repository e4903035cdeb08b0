"""The training loop that all neural models share, with early stopping."""

import copy
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from tellword.base.errors import TellwordError
from tellword.base.plain import Json
from tellword.base.progress import step
from tellword.causal.models.neural.heads import Heads, Known
from tellword.causal.models.neural.reader import NeuralReader, ParameterGroup
from tellword.causal.models.protocol import Fold
from tellword.encoders import devices
from tellword.stats.folds import assign_folds, codes

TRAINING = "Training steps"
_ONE_AT_A_TIME = threading.Lock()


@contextmanager
def seeded(seed: int) -> Iterator[np.random.Generator]:
    """Seed torch for a block, and give the caller's random state back after it.

    torch has one random state for all threads, so only one thread enters at a time. Gradients
    are on inside the block, even if the caller has turned them off.
    """
    with (
        _ONE_AT_A_TIME,
        torch.random.fork_rng([]),
        torch.inference_mode(False),
        torch.enable_grad(),
    ):
        torch.default_generator.manual_seed(seed)
        yield np.random.default_rng(seed)


class Descent:
    """Adam, with a rate that rises over the first tenth of the steps and then falls to zero."""

    def __init__(self, groups: list[ParameterGroup], steps: int, what: str) -> None:
        self.parameters = [parameter for group in groups for parameter in group["params"]]
        self.optimiser = torch.optim.Adam(
            groups, fused=not devices.is_apple(self.parameters[0].device)
        )
        self.schedule = torch.optim.lr_scheduler.LambdaLR(
            self.optimiser, lambda done: min((done + 1) / (1 + steps // 10), 1 - done / steps)
        )
        self.steps, self.what = steps, what
        step(what, 0, steps)

    def take(self, loss: Any) -> None:
        check_finite(loss)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.parameters, 1.0)
        self.optimiser.step()
        self.optimiser.zero_grad()
        self.schedule.step()
        step(self.what, self.schedule.last_epoch, self.steps)


def check_finite(values: Any) -> None:
    if not torch.isfinite(torch.as_tensor(values)).all():
        raise TellwordError(
            "The training loss turned NaN, so there is no estimate. Lower --learning-rate."
        )


@dataclass
class Network:
    reader: NeuralReader
    heads: Heads
    weights: tuple[float, float, float]  # Of the language, propensity and outcome losses.

    def loss(self, batch: Known) -> Any:
        embedding, language = self.reader(batch.rows, self.weights[0] > 0)
        terms = (language, *self.heads.losses(self.heads(embedding, batch.rows), batch))
        return sum(
            weight * term for weight, term in zip(self.weights, terms, strict=True) if weight
        )

    @torch.no_grad()
    def scores(self, embedding: np.ndarray, rows: np.ndarray) -> Any:
        scores = self.heads(self.heads.centre.new_tensor(embedding), rows)
        check_finite(scores)
        return scores


@dataclass
class Trained:
    network: Network
    is_held: np.ndarray  # Which training rows took no part in the descent.
    epochs: int  # Of supervised training, at the point that was kept.


def train(reader: NeuralReader, fold: Fold, settings: Json) -> Trained:
    """Never touches the fold's test rows."""
    known = Known(fold.train, fold.t, fold.y, fold.w)
    is_held = assign_folds(fold.units, codes(fold.t), reader.held_one_in, fold.seed) == 0
    if is_held.all() or not is_held.any():
        raise TellwordError("A fold has too few groups to train on. Try --model default.")
    fitted, held = known[~is_held], known[is_held]
    heads = Heads(reader.size, fold.inputs.covariates, fold.binary, reader.deep)
    weights = tuple(settings[f"{term}_weight"] for term in ("lm", "propensity", "outcome"))
    network = Network(reader.to(settings["device"]), heads.to(settings["device"]), weights)
    embedding = reader.warm_up(known.rows)
    check_finite(embedding)
    heads.start(embedding, known, is_held)
    epochs = _descend(network, fitted, held, settings["epochs"]) if any(weights[1:]) else 0
    if not all(weights[1:]):  # A head that no loss trained is fitted to the final embedding.
        heads.start(reader.embed(known.rows), known, is_held)
    return Trained(network, is_held, epochs)


def _descend(network: Network, fitted: Known, held: Known, epochs: int) -> int:
    """Ends at the epoch whose supervised loss on the held rows is lowest, and returns it."""
    reader, heads = network.reader, network.heads
    plan = [reader.batches(fitted.rows) for _ in range(epochs)]
    groups = [*reader.groups(), ParameterGroup(params=[*heads.parameters()], lr=reader.head_rate)]
    descent = Descent(groups, sum(map(len, plan)), TRAINING)
    best, least, state = 0, np.inf, list[Any]()
    for epoch, batches in enumerate(plan, start=1):
        for at in batches:
            descent.take(network.loss(fitted[at]))
        if epochs == 1:
            return 1
        losses = heads.losses(network.scores(reader.embed(held.rows), held.rows), held)
        loss = sum(w * float(term) for w, term in zip(network.weights[1:], losses, strict=True))
        if loss < least:
            best, least = epoch, loss
            state = copy.deepcopy([reader.state_dict(), heads.state_dict()])
        elif epoch - best >= reader.patience:
            break
    reader.load_state_dict(state[0])
    heads.load_state_dict(state[1])
    return best
