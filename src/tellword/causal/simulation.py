"""Known effects, simulated on real texts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import special

from tellword.base.errors import TellwordError
from tellword.causal.inputs import Inputs


@dataclass
class Draw:
    """`q0`, `q1` and `g` are the true ones, for the estimator that is told the confounder."""

    t: np.ndarray
    y: np.ndarray
    q0: np.ndarray
    q1: np.ndarray
    g: np.ndarray
    truth: float
    estimand: str = "att"
    rows: np.ndarray | None = None  # Where only some rows were drawn.


@dataclass
class World:
    """Real texts, with whatever real treatment, confounder and outcome the user has."""

    inputs: Inputs
    t: np.ndarray | None = None
    z: np.ndarray | None = None
    y: np.ndarray | None = None
    strength: float | None = None

    def strength_or(self, usual: float) -> float:
        return usual if self.strength is None else self.strength

    @cached_property
    def confounder(self) -> np.ndarray:
        """The user's, or else whether a text uses any of `topic_words`."""
        if self.z is not None:
            return self.z
        return (self.inputs.present[:, self.topic_words].sum(axis=1) > 0).astype(int)

    @cached_property
    def topic_words(self) -> np.ndarray:
        """The words on one side of the texts' main contrast, until 30% of rows have one."""
        present, axes = self.inputs.present.tocsc(), self.inputs.axes
        if not axes.shape[1]:
            raise TellwordError("The texts share too few words to simulate a confounder.")
        rows = np.diff(present.indptr)
        loading = present.T @ axes[:, 0] / np.sqrt(rows) * (rows <= 0.1 * len(axes))
        order = np.argsort(-loading * np.sign((loading**3).sum() or 1), kind="stable")
        covered = np.zeros(len(axes), bool)
        for count, word in enumerate(order, start=1):
            covered[present.indices[present.indptr[word] : present.indptr[word + 1]]] = True
            if covered.mean() >= 0.3:
                return order[:count]
        return order

    def mean_by_confounder(self, values: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        z, used = self.confounder, np.ones(len(values)) if rows is None else rows * 1.0
        return (np.bincount(z, values * used) / np.maximum(np.bincount(z, used), 1))[z]

    def treatment(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The real treatment if there is one, and its chance given the confounder."""
        if self.t is not None:
            return self.t, np.clip(self.mean_by_confounder(self.t), 0.01, 0.99)
        g = np.linspace(0.2, 0.5, self.confounder.max() + 1)[self.confounder]
        return _flip(g, rng), g

    def count_of_words(
        self, count: int, rarest: float, commonest: float, rng: np.random.Generator
    ) -> np.ndarray:
        """How many each row has of some words, drawn from those nearest a range of frequencies."""
        shares = self.inputs.present.sum(axis=0) / len(self.inputs)
        if len(shares) < count:
            raise TellwordError(
                f"The texts share under {count} words, too few to simulate a confounder."
            )
        distance = np.maximum(np.maximum(np.log(rarest / shares), np.log(shares / commonest)), 0)
        chosen = np.lexsort((rng.random(len(shares)), distance))[:count]
        return np.asarray(self.inputs.present[:, chosen].sum(axis=1), float)


def _flip(chance: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (rng.random(len(chance)) < chance) * 1.0


def _normal(
    t: np.ndarray,
    q0: np.ndarray,
    effect: np.ndarray | float,
    g: np.ndarray,
    rng: np.random.Generator,
) -> Draw:
    q1 = q0 + effect
    return Draw(
        t,
        np.where(t == 1, q1, q0) + rng.normal(size=len(t)),
        q0,
        q1,
        g,
        float((q1 - q0)[t == 1].mean()),
    )


def peerread(world: World, rng: np.random.Generator, slides: bool = False) -> Draw:
    """Veitch et al.'s binary outcome, as in their code or as printed in their slides."""
    t, g = world.treatment(rng)
    logit = world.strength_or(5) * (g - 0.2 if slides else 3 * (g - 0.25))
    q0, q1 = special.expit(logit), special.expit(logit + 0.25)
    return Draw(t, _flip(np.where(t == 1, q1, q0), rng), q0, q1, g, float((q1 - q0)[t == 1].mean()))


def linear(
    world: World, rng: np.random.Generator, effect: float = 1, varying: bool = False
) -> Draw:
    """Veitch et al.'s Reddit design: Y = T + b₁(π − 0.5) + noise."""
    t, g = world.treatment(rng)
    size = effect + (g - g.mean()) / max(g.std(), 1e-9) * varying
    return _normal(t, world.strength_or(10) * (g - 0.5), size, g, rng)


def few_words(world: World, rng: np.random.Generator, varying: bool = False) -> Draw:
    """Having any of five words triples the chance of treatment, and adds 4 to the outcome."""
    z = np.minimum(world.count_of_words(5, 0.02, 0.12, rng), 1)
    g = 0.25 + 0.5 * z
    return _normal(_flip(g, rng), 4 * z, (1 + z) * varying, g, rng)


def many_words(world: World, rng: np.random.Generator, varying: bool = False) -> Draw:
    """Each of 25 words adds a little to the odds of treatment and to the outcome."""
    z = world.count_of_words(25, 0.01, 0.1, rng)
    z = (z - z.mean()) / max(z.std(), 1e-9)
    g = np.clip(special.expit(0.6 * z - 0.3), 0.02, 0.98)
    return _normal(_flip(g, rng), 0.6 * z, (1 + 0.5 * z) * varying, g, rng)


def rejection(world: World, rng: np.random.Generator) -> Draw:
    """Confound a real experiment by dropping rows (Keith et al. 2023), which keeps its ATE."""
    t, y, z = world.t, world.y, world.confounder
    if t is None or y is None:
        raise TellwordError(
            "The scenario 'rejection' needs an experiment's --treatment and --outcome."
        )
    g = np.linspace(0.85, 0.15, z.max() + 1)[z]
    ratio = np.where(t == 1, g / t.mean(), (1 - g) / (1 - t.mean()))
    rows = np.flatnonzero(_flip(ratio / ratio.max(), rng))
    q0, q1 = (world.mean_by_confounder(y, t == arm)[rows] for arm in (0, 1))
    return Draw(
        t[rows], y[rows], q0, q1, g[rows], float(y[t == 1].mean() - y[t == 0].mean()), "ate", rows
    )


SCENARIOS: dict[str, Callable[[World, np.random.Generator], Draw]] = {
    "peerread": peerread,
    "peerread-slides": partial(peerread, slides=True),
    "reddit": linear,
    "null": partial(linear, effect=0),
    "varying": partial(linear, varying=True),
    "few-words": few_words,
    "few-words-varying": partial(few_words, varying=True),
    "many-words": many_words,
    "many-words-varying": partial(many_words, varying=True),
    "rejection": rejection,
}


def options_of(scenario: str) -> set[str]:
    """The options of `validate` that shape a scenario's draws."""
    if scenario == "rejection":
        return {"treatment", "treated", "confounder", "outcome"}
    if scenario in ("peerread", "peerread-slides", "reddit", "null", "varying"):
        return {"treatment", "treated", "confounder", "strength"}
    return set()
