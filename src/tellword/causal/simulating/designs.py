"""Scenarios that differ in how the data were gathered. In each, a keyword confounds."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import special

from tellword.causal.simulating.confounders import confounded_by
from tellword.causal.simulating.world import Draw, World, flip, with_normal_noise


def leak(
    world: World,
    rng: np.random.Generator,
    binary: bool = False,
    shares: tuple[float, float] = (0.8, 0.03),
) -> Draw:
    """The text was written after the outcome. `shares` of the high and low outcomes boast."""
    z = world.keyword(rng)
    draw = confounded_by(z, rng)
    if binary:
        q0 = 0.2 + 0.3 * z
        draw = Draw(draw.t, flip(q0 + 0.2 * draw.t, rng), q0, q0 + 0.2, draw.g, 0.2)
    is_high = draw.y == 1 if binary else draw.y > np.median(draw.y)
    tells = flip(np.where(is_high, *shares), rng) == 1
    remarks = np.where(tells, rng.choice([" hooray", " kudos", " bravo"], len(z)), "")
    return replace(draw, texts=world.with_first_text(world.first_text + pl.Series(remarks)))


def missing(world: World, rng: np.random.Generator) -> Draw:
    """Outcomes are mostly missing in texts with some other words, where the effect is larger."""
    z, words = world.keyword(rng), np.minimum(world.count_of_words(3, 0.05, 0.2, rng), 1)
    g = 0.25 + 0.5 * z
    draw = with_normal_noise(flip(g, rng), 2 * z, 1 + 2 * words, g, rng)
    return replace(draw, is_observed=flip(0.95 - 0.6 * words, rng) == 1)


def poor_overlap(world: World, rng: np.random.Generator) -> Draw:
    """Nearly all texts with the keyword are treated, and the effect is larger in them."""
    z = world.keyword(rng)
    g = 0.1 + (rng.uniform(0.93, 0.999) - 0.1) * z
    return with_normal_noise(flip(g, rng), 2 * z, 1 + z, g, rng)


def clusters(world: World, rng: np.random.Generator) -> Draw:
    """Groups of ten rows share a part of their noise and of their chance of treatment."""
    z = world.keyword(rng)
    groups = rng.permutation(len(z)) // 10
    lean, level = rng.normal(size=(2, len(z)))[:, groups]
    t = flip(special.expit(1.5 * lean + 2 * z - 1), rng)
    g = (np.bincount(z.astype(int), t) / np.maximum(np.bincount(z.astype(int)), 1))[z.astype(int)]
    draw = with_normal_noise(t, 2 * z, 1, np.clip(g, 0.01, 0.99), rng)
    return replace(draw, y=draw.y + level, groups=groups)


def blocks(world: World, rng: np.random.Generator, size: int = 30, grouped: str = "") -> Draw:
    """Blocks confound, and the effect varies between them around a mean of 1.

    `grouped` adds groups: "nested" ones inside the blocks, or "crossed" ones that span them.
    """
    z = world.keyword(rng)
    place = rng.permutation(len(z))
    level, gain = rng.normal(size=(2, len(z)))[:, place // size]
    groups = {"nested": place // 2, "crossed": rng.permutation(len(z)) // 20}.get(grouped)
    lean, shared = (
        np.zeros((2, len(z))) if groups is None else rng.normal(size=(2, len(z)))[:, groups]
    )
    g = np.clip(special.expit(0.7 * level + 1.5 * z + lean - 0.6), 0.02, 0.98)
    draw = with_normal_noise(flip(g, rng), 2 * level + 2 * z + shared, 1 + gain, g, rng)
    return replace(draw, truth=1.0, blocks=place // size, groups=groups)
