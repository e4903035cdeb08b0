"""Scenarios that differ in what confounds. The effect is 1 unless a docstring says otherwise."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import special

from tellword.causal.simulating.world import Draw, World, flip, with_normal_noise

_MARKS = "?!,;:()\"'-"


def confounded_by(z: np.ndarray, rng: np.random.Generator, effect: float = 1) -> Draw:
    """From z = 0 to z = 1, the chance of treatment triples and the outcome rises by 2."""
    g = 0.25 + 0.5 * z
    return with_normal_noise(flip(g, rng), 2 * z, effect, g, rng)


def keyword(world: World, rng: np.random.Generator, effect: float = 1) -> Draw:
    return confounded_by(world.keyword(rng), rng, effect)


def randomised(world: World, rng: np.random.Generator) -> Draw:
    """Nothing confounds, though the outcome follows the text."""
    g = np.full(len(world.inputs), 0.5)
    return with_normal_noise(flip(g, rng), 2 * _label(world), 1, g, rng)


def word_groups(world: World, rng: np.random.Generator) -> Draw:
    """There are two groups of six words. Using any word of a group counts once, and groups add."""
    z = world.some_words(12, 0.02, 0.12, rng).reshape(-1, 2, 6).max(axis=2).sum(axis=1)
    g = 0.2 + 0.3 * z
    return with_normal_noise(flip(g, rng), 2 * z, 1, g, rng)


def uneven_groups(world: World, rng: np.random.Generator) -> Draw:
    """Three groups of eight words, some of them rare, pull with different sizes and signs."""
    z = world.some_words(24, 0.005, 0.1, rng).reshape(-1, 3, 8).max(axis=2)
    g = special.expit(z @ [1.2, 0.8, -1.0] - 0.5)
    return with_normal_noise(flip(g, rng), z @ [1.0, 3.0, -1.5], 1, g, rng)


def word_pair(world: World, rng: np.random.Generator) -> Draw:
    """Only two words together confound, and the outcome is yes or no, with an effect of 0.1."""
    z = world.some_words(2, 0.25, 0.6, rng).min(axis=1)
    g, q0 = 0.25 + 0.5 * z, 0.2 + 0.4 * z
    t = flip(g, rng)
    return Draw(t, flip(q0 + 0.1 * t, rng), q0, q0 + 0.1, g, 0.1)


def few_words(world: World, rng: np.random.Generator, varying: bool = False) -> Draw:
    """Having any of five words triples the chance of treatment, and adds 4 to the outcome."""
    z = np.minimum(world.count_of_words(5, 0.02, 0.12, rng), 1)
    g = 0.25 + 0.5 * z
    return with_normal_noise(flip(g, rng), 4 * z, (1 + z) * varying, g, rng)


def many_words(world: World, rng: np.random.Generator, varying: bool = False) -> Draw:
    """Each of 25 words adds a little to the odds of treatment and to the outcome."""
    z = world.count_of_words(25, 0.01, 0.1, rng)
    z = (z - z.mean()) / max(z.std(), 1e-9)
    g = np.clip(special.expit(0.6 * z - 0.3), 0.02, 0.98)
    return with_normal_noise(flip(g, rng), 0.6 * z, (1 + 0.5 * z) * varying, g, rng)


def punctuation(world: World, rng: np.random.Generator) -> Draw:
    """A mark that 8% to 60% of the texts have. If there is none, some texts are given a "!"."""
    text = world.first_text
    found = [text.str.contains(mark, literal=True).to_numpy() for mark in _MARKS]
    if usable := [has for has in found if 0.08 <= has.mean() <= 0.6]:
        return confounded_by(usable[rng.integers(len(usable))] * 1.0, rng)
    z, plain = flip(np.full(len(text), 0.3), rng), text.str.replace_all("!", "")
    marked = (plain + "!").zip_with(pl.Series(z == 1), plain)
    return replace(confounded_by(z, rng), texts=world.with_first_text(marked))


def casing(world: World, rng: np.random.Generator) -> Draw:
    """A word in capitals. If too few or too many texts have one, some are put in capitals."""
    text = world.first_text
    z = text.str.contains(r"\b\p{Lu}{3,}\b").to_numpy() * 1.0
    if 0.08 <= z.mean() <= 0.6:
        return confounded_by(z, rng)
    chosen = pl.Series(rng.random(len(text)) < 0.3)
    cased = text.str.to_uppercase().zip_with(chosen, text.str.to_lowercase())
    z = (cased != cased.str.to_lowercase()).to_numpy() * 1.0
    return replace(confounded_by(z, rng), texts=world.with_first_text(cased))


def length(world: World, rng: np.random.Generator) -> Draw:
    """Having more than some number of characters."""
    size = world.first_text.str.len_chars().to_numpy()
    return confounded_by((size > np.quantile(size, rng.uniform(0.4, 0.8))) * 1.0, rng)


def hinted(world: World, rng: np.random.Generator, size: float = 2) -> Draw:
    """A label that people gave, such as sentiment or topic, which is no function of the words."""
    z = _label(world)
    g = 0.25 + 0.5 * z
    return with_normal_noise(flip(g, rng), size * z, 1, g, rng)


def _label(world: World) -> np.ndarray:
    return world.confounder / max(1, world.confounder.max())


def product(world: World, rng: np.random.Generator) -> Draw:
    """The product of two of four covariates, beside a keyword."""
    x, word = rng.normal(size=(len(world.inputs), 4)), world.keyword(rng)
    z = x[:, 0] * x[:, 1]
    g = np.clip(special.expit(0.8 * z + word - 0.5), 0.05, 0.95)
    return replace(with_normal_noise(flip(g, rng), 1.5 * z + word, 1, g, rng), covariates=x)


def word_slope(world: World, rng: np.random.Generator) -> Draw:
    """A covariate raises treatment and outcome in texts with a keyword, and else lowers both."""
    x = rng.normal(size=(len(world.inputs), 2))
    z = x[:, 0] * (2 * world.keyword(rng) - 1)
    g = np.clip(special.expit(0.7 * z - 0.3), 0.05, 0.95)
    return replace(with_normal_noise(flip(g, rng), z, 1, g, rng), covariates=x)


def word_ending(world: World, rng: np.random.Generator) -> Draw:
    """Having a word that ends in certain letters, as a tense or a part of speech does."""
    text = world.first_text.str.to_lowercase()
    endings = text.str.extract_all(r"\w\w\b").list.unique().explode(empty_as_null=False)
    counts = endings.drop_nulls().alias("ending").value_counts().sort("ending")
    distance = np.maximum(np.abs(counts["count"].to_numpy() / len(text) - 0.3), 0.15)
    ending = counts["ending"][int(np.lexsort((rng.random(len(counts)), distance))[0])]
    return confounded_by(text.str.contains(ending + r"\b").to_numpy() * 1.0, rng)
