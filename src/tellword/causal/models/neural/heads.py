"""From an embedding to q0, q1 and g."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

from tellword.stats.regression import glm

_WIDTH = 200
_PENALTIES = (10_000.0, 1_000.0, 100.0, 10.0)


@dataclass
class Known:
    """Some training rows, and what is known of them."""

    rows: np.ndarray
    t: np.ndarray
    y: np.ndarray
    w: np.ndarray

    def __getitem__(self, at: np.ndarray) -> "Known":
        return Known(self.rows[at], self.t[at], self.y[at], self.w[at])


def misfit(scores: Any, target: Any, binary: bool) -> Any:
    """Each row's cross-entropy from a logit, or its squared error."""
    if binary:
        return nn.functional.binary_cross_entropy_with_logits(scores, target, reduction="none")
    return (scores - target) ** 2


class Heads(nn.Module):
    """g is linear. Each Q is a linear term that the arms share, plus a head of its own.

    The shared term lets the smaller arm learn the confounders from the larger one.
    """

    def __init__(self, size: int, covariates: np.ndarray, binary: bool, deep: bool) -> None:
        super().__init__()
        self.binary = binary
        self.register_buffer("covariates", torch.tensor(covariates, dtype=torch.float32), False)
        self.register_buffer("centre", torch.zeros(size))
        self.register_buffer("spread", torch.ones(()))
        width = size + covariates.shape[1]
        self.g, self.shared = nn.Linear(width, 1), nn.Linear(width, 1, bias=False)

        def own() -> Any:
            hidden = [nn.Linear(width, _WIDTH), nn.ELU(), nn.Linear(_WIDTH, _WIDTH), nn.ELU()]
            return nn.Sequential(*hidden * deep, nn.Linear(_WIDTH if deep else width, 1))

        self.q0, self.q1 = own(), own()

    def forward(self, embedding: Any, rows: np.ndarray) -> Any:
        """Rows by three scores: q0, q1 and g, as logits where they are chances."""
        x = torch.cat([(embedding - self.centre) / self.spread, self.covariates[rows]], dim=1)
        shared = self.shared(x)
        return torch.cat([shared + self.q0(x), shared + self.q1(x), self.g(x)], dim=1)

    def losses(self, scores: Any, known: Known) -> tuple[Any, Any]:
        """The loss of the propensity, and that of the observed arm's outcome."""
        t, y, w = (scores.new_tensor(values) for values in (known.t, known.y, known.w))
        observed = torch.where(t == 1, scores[:, 1], scores[:, 0])
        return (
            (w * misfit(scores[:, 2], t, True)).mean(),
            (w * misfit(observed, y, self.binary)).mean(),
        )

    @torch.no_grad()
    def start(self, embedding: np.ndarray, known: Known, held: np.ndarray) -> None:
        """Begin at the best linear fit, so that the first steps do not wreck the encoder
        (Kumar et al. 2022). The `held` rows choose the penalty."""
        centre = embedding.mean(axis=0)
        spread = max(np.sqrt(embedding.var(axis=0).mean()), 1 / len(centre))
        self.centre.copy_(torch.tensor(centre).float())
        self.spread.fill_(float(spread))
        x = np.hstack([(embedding - centre) / spread, self.covariates[known.rows].cpu().numpy()])
        arms = np.column_stack([1 - known.t, known.t])
        slopes, levels = _ridge(x, len(centre), arms, known.y, known.w, held, self.binary)
        self.shared.weight.copy_(torch.tensor(slopes).float())
        for head, level in zip((self.q0, self.q1), levels, strict=True):
            head[-1].weight.mul_(0.01)
            head[-1].bias.fill_(level)
        ones = np.ones((len(x), 1))
        slopes, levels = _ridge(x, len(centre), ones, known.t, known.w, held, True)
        self.g.weight.copy_(torch.tensor(slopes).float())
        self.g.bias.fill_(levels[0])


def _ridge(
    x: np.ndarray,
    size: int,
    free: np.ndarray,
    y: np.ndarray,
    w: np.ndarray,
    held: np.ndarray,
    binary: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Slopes of `x`, whose first `size` columns are shrunk, and of the `free` columns."""
    design, best, least = np.hstack([x, free]), np.zeros(0), np.inf
    light = [1.0] * (x.shape[1] - size) + [1e-3] * free.shape[1]
    for penalty in _PENALTIES:
        slopes = glm(design[~held], y[~held], w[~held], np.array([penalty] * size + light), binary)
        errors = misfit(torch.tensor(design[held] @ slopes), torch.tensor(y[held]), binary)
        if (loss := w[held] @ errors.numpy()) > least:
            break
        best, least = slopes, loss
    return best[: x.shape[1]], best[x.shape[1] :]
