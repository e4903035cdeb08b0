"""The paper's own way to train the probe: Adam with no penalty, tuned by Optuna's TPE."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse, special

from tellword.base.errors import require
from tellword.base.progress import step
from tellword.stats.adam import adam_step
from tellword.stats.blocks import Block
from tellword.stats.softmax import Softmax

TRIALS, EPOCHS = 50, 200
_PATIENCE, _CUTS = 3, 2  # Epochs without a gain before the rate is cut, and cuts before the end.


def train_as_paper(
    blocks: Sequence[Block], y: np.ndarray, classes: int, is_held: np.ndarray, seed: int
) -> tuple[Softmax, dict[str, float]]:
    """The best trial's model on the `is_held` rows, and its settings."""
    optuna = require("optuna", "train", "--probe paper")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    parts = (block.matrix() for block in blocks)
    dense = [part.toarray() if sparse.issparse(part) else part for part in parts]  # type: ignore[union-attr]
    x = np.hstack([*dense, np.ones((len(y), 1), np.float32)], dtype=np.float32)
    data = x[~is_held], y[~is_held], x[is_held], y[is_held]
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    best, least = np.zeros(0), np.inf
    for number in range(TRIALS):
        step("Tuning the probe", number, TRIALS)
        trial = study.ask()
        rate = trial.suggest_float("learning_rate", 0.01, 0.1, log=True)
        size = trial.suggest_int("batch_size", 64, 256, log=True)
        loss, weights = _descend(*data, classes, rate, size, np.random.default_rng([seed, number]))
        study.tell(trial, loss)
        if loss < least:
            best, least = weights, loss
    scale = Softmax.untrained(blocks, classes).scale
    return Softmax(0 * scale, scale, best * np.append(scale, 1)[:, None]), study.best_params


def _descend(
    x: np.ndarray,
    y: np.ndarray,
    held: np.ndarray,
    held_y: np.ndarray,
    classes: int,
    rate: float,
    size: int,
    rng: np.random.Generator,
) -> tuple[float, np.ndarray]:
    """The least held-out loss, and its weights. The rate falls tenfold on each plateau."""
    weights = np.zeros((x.shape[1], classes), np.float32)
    moments, truth = np.zeros((2, *weights.shape), np.float32), np.eye(classes, dtype=np.float32)
    best, least, waited, cuts, steps = weights, np.inf, 0, 0, 0
    for _ in range(EPOCHS):
        for rows in np.array_split(rng.permutation(len(y)), -(-len(y) // size)):
            batch, steps = x[rows], steps + 1
            errors = special.softmax(batch @ weights, axis=1) - truth[y[rows]]
            adam_step(weights, batch.T @ errors / len(rows), moments, steps, rate / 10**cuts)
        loss = -float(
            special.log_softmax(held @ weights, axis=1)[np.arange(len(held)), held_y].mean()
        )
        waited = 0 if loss < least * (1 - 1e-4) else waited + 1
        if loss < least:
            best, least = weights.copy(), loss
        if waited > _PATIENCE:
            waited, cuts = 0, cuts + 1
            if cuts > _CUTS:
                break
    return least, best
