"""The real texts that a simulation starts from, and one draw of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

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
    texts: dict[str, pl.Series] | None = None  # Where the texts were changed.
    covariates: np.ndarray | None = None
    blocks: np.ndarray | None = None
    groups: np.ndarray | None = None
    is_observed: np.ndarray | None = None  # Where some outcomes are missing.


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
        return flip(g, rng), g

    def count_of_words(
        self, count: int, rarest: float, commonest: float, rng: np.random.Generator
    ) -> np.ndarray:
        """How many each row has of some words, drawn from those nearest a range of frequencies."""
        return self.some_words(count, rarest, commonest, rng).sum(axis=1)

    def some_words(
        self, count: int, rarest: float, commonest: float, rng: np.random.Generator
    ) -> np.ndarray:
        """Rows by words, with a one where the row has the word."""
        shares = self.inputs.present.sum(axis=0) / len(self.inputs)
        if len(shares) < count:
            raise TellwordError(
                f"The texts share under {count} words, too few to simulate a confounder."
            )
        distance = np.maximum(np.maximum(np.log(rarest / shares), np.log(shares / commonest)), 0)
        chosen = np.lexsort((rng.random(len(shares)), distance))[:count]
        return np.asarray(self.inputs.present[:, chosen].toarray(), float)

    def keyword(self, rng: np.random.Generator) -> np.ndarray:
        return self.count_of_words(1, 0.1, 0.4, rng)

    @property
    def first_text(self) -> pl.Series:
        return next(iter(self.inputs.texts.values()))

    def with_first_text(self, text: pl.Series) -> dict[str, pl.Series]:
        return self.inputs.texts | {next(iter(self.inputs.texts)): text}


def flip(chance: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (rng.random(len(chance)) < chance) * 1.0


def with_normal_noise(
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
