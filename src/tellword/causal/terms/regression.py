"""A least-squares fit whose terms can be tried, added and removed cheaply."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tellword.causal.terms.forms import Material, Term, values_of
from tellword.stats.regression import Residualiser, solve_ridge


class TermFit(NamedTuple):
    terms: list[Term]
    columns: list[np.ndarray]  # Each term's values, without what the controls explain of them.
    gram: np.ndarray
    moments: np.ndarray
    slopes: np.ndarray
    unexplained: float  # The sum of squared residuals.


class TermRegression:
    def __init__(self, material: Material, y: np.ndarray, without_controls: Residualiser) -> None:
        self.material, self._without_controls = material, without_controls
        self._y = without_controls(y)
        self._total = float(self._y @ self._y)
        self._seen: dict[Term, np.ndarray] = {}
        # The fit's columns are also the first rows of one matrix, in any order. A column stays in
        # its row while it can, since with many rows copying them all is most of a step's cost.
        self._room = np.empty((0, len(y)))
        self._row_of: dict[Term, int] = {}
        self.accept(TermFit([], [], np.zeros((0, 0)), np.zeros(0), np.zeros(0), self._total))

    def accept(self, fit: TermFit) -> None:
        self.fit = fit
        self._store(fit)
        self._crossed: dict[Term, np.ndarray] = {}
        self._residual: np.ndarray | None = None
        # The floor keeps an outcome with no noise from making rounding errors look significant.
        freedom = max(self._without_controls.freedom - len(fit.terms), 1)
        self.noise = max(fit.unexplained, 1e-4 * self._total, 1e-300) / freedom

    @property
    def residual(self) -> np.ndarray:
        """Worked out only when asked for: most steps of a search do not need it."""
        if self._residual is None:
            self._residual = self._y - self.fit.slopes[np.argsort(self._rows)] @ self._matrix
        return self._residual

    def trial(self, add: Sequence[Term] = (), remove: Sequence[Term] = ()) -> TermFit:
        """The fit with some terms added and others removed."""
        kept = [place for place, term in enumerate(self.fit.terms) if term not in remove]
        terms = [self.fit.terms[place] for place in kept]
        add = [term for term in add if term not in terms]
        new = [self._column(term) for term in add]
        size = len(kept)
        cross = np.array([self._cross(term)[kept] for term in add]).reshape(len(add), size).T
        gram = np.empty((size + len(add), size + len(add)))
        gram[:size, :size] = self.fit.gram[kept][:, kept]
        gram[size:, size:] = [[first @ second for second in new] for first in new]
        gram[:size, size:], gram[size:, :size] = cross, cross.T
        moments = np.concatenate([self.fit.moments[kept], [column @ self._y for column in new]])
        slopes = solve_ridge(gram, moments, 1e-3)
        columns = [*(self.fit.columns[place] for place in kept), *new]
        unexplained = float(self._total - slopes @ moments)
        return TermFit([*terms, *add], columns, gram, moments, slopes, unexplained)

    def gain(self, fit: TermFit) -> float:
        """How much better a fit is than the present one, as a chi-squared statistic."""
        return (self.fit.unexplained - fit.unexplained) / self.noise

    def robust_gain(self, fit: TermFit) -> float:
        """The same for one added term, but smaller if that term's rows are noisier than others."""
        if len(fit.terms) <= len(self.fit.terms):
            return 0.0
        column = fit.columns[-1]
        left = (self.residual - fit.slopes[-1] * column) * column
        local_noise = left @ left / max(column @ column, 1e-300)
        return self.gain(fit) * self.noise / max(self.noise, local_noise)

    def losses(self) -> np.ndarray:
        """What the fit would lose without each term, on the scale of `gain`."""
        inverse = np.linalg.inv(self.fit.gram + 1e-3 * np.eye(len(self.fit.terms)))
        return np.asarray(self.fit.slopes**2 / np.diag(inverse) / self.noise)

    def _store(self, fit: TermFit) -> None:
        size = len(fit.terms)
        if len(self._room) < size:
            self._room, self._row_of = np.empty((2 * size, len(self._y))), {}
        self._matrix = self._room[:size]
        self._row_of = {
            term: row for term, row in self._row_of.items() if row < size and term in fit.terms
        }
        free = set(range(size)) - set(self._row_of.values())
        for term, column in zip(fit.terms, fit.columns, strict=True):
            if term not in self._row_of:
                self._row_of[term] = free.pop()
                self._matrix[self._row_of[term]] = column
        self._rows = np.array([self._row_of[term] for term in fit.terms], int)

    def _cross(self, term: Term) -> np.ndarray:
        """A term's product with each of those in the fit. One term is often tried several times."""
        if term not in self._crossed:
            self._crossed[term] = (self._matrix @ self._column(term))[self._rows]
        return self._crossed[term]

    def _column(self, term: Term) -> np.ndarray:
        if term not in self._seen:
            if len(self._seen) * len(self._y) > 2**24:
                self._seen.clear()
            self._seen[term] = self._without_controls(values_of(term, self.material))
        return self._seen[term]
