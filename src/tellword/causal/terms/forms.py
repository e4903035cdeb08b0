"""What a term can be. It is a product of one or two factors."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

_FARTHEST = 4.0  # In standard deviations. A product of two outliers would swamp a regression.


@dataclass
class Material:
    """What terms are made from, for some rows."""

    flags: sparse.csr_array  # Whether a row has each word, mark and theme.
    numbers: np.ndarray  # The covariates, and then the measures of the text.
    covariates: int  # How many of the numbers are covariates.

    def __getitem__(self, rows: np.ndarray) -> "Material":
        return Material(self.flags[rows], self.numbers[rows], self.covariates)

    @cached_property
    def by_flag(self) -> sparse.csc_array:
        return self.flags.tocsc()

    @cached_property
    def clipped(self) -> np.ndarray:
        return np.clip(self.numbers, -_FARTHEST, _FARTHEST)


# Factors are tuples because the search compares them very often. No two kinds have one shape.
class AnyOf(NamedTuple):
    flags: tuple[int, ...]

    def values(self, material: Material) -> np.ndarray:
        columns, has = material.by_flag, np.zeros(len(material.numbers))
        for flag in self.flags:
            has[columns.indices[columns.indptr[flag] : columns.indptr[flag + 1]]] = 1
        return has


class Number(NamedTuple):
    column: int

    def values(self, material: Material) -> np.ndarray:
        return material.clipped[:, self.column]


class Above(NamedTuple):
    column: int
    cut: float

    def values(self, material: Material) -> np.ndarray:
        return (material.numbers[:, self.column] > self.cut) * 1.0


Factor = AnyOf | Number | Above
Term = tuple[Factor, ...]


def values_of(term: Term, material: Material) -> np.ndarray:
    first, *others = (factor.values(material) for factor in term)
    return first * others[0] if others else first


def columns_of(terms: list[Term], material: Material) -> np.ndarray:
    values = [values_of(term, material) for term in terms]
    return np.reshape(values, (len(terms), len(material.numbers))).T


def flags_of(term: Term) -> tuple[int, ...]:
    """The flags of a term that is one flag or one group of them. Other terms give none."""
    return term[0].flags if len(term) == 1 and isinstance(term[0], AnyOf) else ()


def any_of(*flags: int) -> Term:
    return (AnyOf(tuple(sorted({int(flag) for flag in flags}))),)
