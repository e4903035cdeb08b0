"""Scenarios from papers: those of Veitch et al. (2020), and Keith et al.'s rejection sampling."""

import numpy as np
from scipy import special

from tellword.base.errors import TellwordError
from tellword.causal.simulating.world import Draw, World, flip, with_normal_noise


def peerread(world: World, rng: np.random.Generator, slides: bool = False) -> Draw:
    """Veitch et al.'s binary outcome, as in their code or as printed in their slides."""
    t, g = world.treatment(rng)
    logit = world.strength_or(5) * (g - 0.2 if slides else 3 * (g - 0.25))
    q0, q1 = special.expit(logit), special.expit(logit + 0.25)
    return Draw(t, flip(np.where(t == 1, q1, q0), rng), q0, q1, g, float((q1 - q0)[t == 1].mean()))


def linear(
    world: World, rng: np.random.Generator, effect: float = 1, varying: bool = False
) -> Draw:
    """Veitch et al.'s Reddit design: Y = T + b₁(π − 0.5) + noise."""
    t, g = world.treatment(rng)
    size = effect + (g - g.mean()) / max(g.std(), 1e-9) * varying
    return with_normal_noise(t, world.strength_or(10) * (g - 0.5), size, g, rng)


def rejection(world: World, rng: np.random.Generator) -> Draw:
    """Confound a real experiment by dropping rows (Keith et al. 2023), which keeps its ATE."""
    t, y, z = world.t, world.y, world.confounder
    if t is None or y is None:
        raise TellwordError(
            "The scenario 'rejection' needs an experiment's --treatment and --outcome."
        )
    g = np.linspace(0.85, 0.15, z.max() + 1)[z]
    ratio = np.where(t == 1, g / t.mean(), (1 - g) / (1 - t.mean()))
    rows = np.flatnonzero(flip(ratio / ratio.max(), rng))
    q0, q1 = (world.mean_by_confounder(y, t == arm)[rows] for arm in (0, 1))
    return Draw(
        t[rows], y[rows], q0, q1, g[rows], float(y[t == 1].mean() - y[t == 0].mean()), "ate", rows
    )
