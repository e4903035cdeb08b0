"""A greedy search for terms. Cheap scores propose each change, and an exact refit decides it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tellword.causal.terms.forms import (
    Above,
    AnyOf,
    Factor,
    Material,
    Number,
    Term,
    any_of,
    columns_of,
    flags_of,
)
from tellword.causal.terms.regression import TermRegression
from tellword.stats.regression import Residualiser

_ROUNDS = 4
_MOST_TERMS = 40
_TRIED = 25  # The most proposals of one kind that get an exact refit in one round.
_PARENTS = 5  # How many of the strongest terms can take in more words, or interact.
_MOST_SLOPES = 12  # How many covariates can have a slope that depends on a word.
_FEWEST_ROWS = 5
_STRONG = (
    0.5  # A slope, in standard deviations of the noise. Weaker words are left to ridge models.
)
_MOST_REGROUPED = 40


class Found(NamedTuple):
    terms: list[Term]  # The strongest come first.
    firm: list[Term]  # Those that are strong, or that no sum of single words can stand in for.


def find_terms(
    material: Material,
    t: np.ndarray,
    y: np.ndarray,
    controls: np.ndarray,
    blocks: np.ndarray | None,
) -> Found:
    """The terms that explain `y` beyond the treatment, the controls and the blocks."""
    search = _Search(material, t, y, Residualiser(np.column_stack([t, controls]), blocks))
    for _ in range(_ROUNDS):
        before, unexplained = set(search.firm()), search.fit.unexplained
        search.add_steps_and_products()
        search.add_flags()
        search.merge_groups()
        search.extend_parents()
        search.regroup()
        search.prune()
        if (
            set(search.firm()) == before
            or unexplained - search.fit.unexplained < search.bar * search.noise
        ):
            break
    return Found(search.strongest(), search.firm())


def _best(scores: np.ndarray, least: float, most: int = _TRIED) -> list[int]:
    passing = np.flatnonzero(scores > least)
    return list(passing[np.argsort(-scores[passing], kind="stable")[:most]].tolist())


class _Search(TermRegression):
    def __init__(
        self, material: Material, t: np.ndarray, y: np.ndarray, without_controls: Residualiser
    ) -> None:
        super().__init__(material, y, without_controls)
        self.size = len(y)
        self.rows_with = np.diff(material.by_flag.indptr)
        # Noise passes this chi-squared bar in about one search of ten.
        self.bar = 2 * np.log(material.flags.shape[1] + 50 * material.numbers.shape[1] + 100) + 2
        # A flag that also goes with the treatment needs less evidence, as missing it causes bias.
        self._spread = np.maximum(self.rows_with * (1 - self.rows_with / self.size), 1)
        with_t = (material.by_flag.T @ (t - t.mean()).astype(np.float32)) ** 2 / self._spread
        self._bonus = np.clip(with_t / max(t.var(), 1e-12) - 2, 0, 7)
        self._orders = np.argsort(material.numbers, axis=0, kind="stable")

    def strongest(self) -> list[Term]:
        return [self.fit.terms[place] for place in np.argsort(-self.losses(), kind="stable")]

    def _is_strong(self, term: Term) -> bool:
        return bool(self.fit.slopes[self.fit.terms.index(term)] ** 2 > _STRONG**2 * self.noise)

    def firm(self) -> list[Term]:
        return [t for t in self.fit.terms if len(flags_of(t)) != 1 or self._is_strong(t)]

    def _try_adding(self, terms: Iterable[Term], bar: float) -> None:
        for term in terms:
            if len(self.fit.terms) >= min(_MOST_TERMS, self.size // 15):
                return
            if self.robust_gain(fit := self.trial([term])) > bar:
                self.accept(fit)

    def _try_replacing(self, new: list[Term], old: list[Term], bar: float) -> bool:
        if is_better := self.gain(fit := self.trial(new, old)) > bar:
            self.accept(fit)
        return is_better

    def add_flags(self) -> None:
        sums = self.material.by_flag.T @ self.residual.astype(np.float32)
        scores = sums**2 / self._spread / self.noise * (self.rows_with >= _FEWEST_ROWS)
        for flag in _best(scores + self._bonus * (scores > 0), self.bar * 2 / 3):
            self._try_adding([any_of(flag)], self.bar - self._bonus[flag])

    def add_steps_and_products(self) -> None:
        """Tries the best cut of each number, and the best products of two numbers."""
        numbers, size = self.material.numbers, self.size
        ordered = np.take_along_axis(numbers, self._orders, axis=0)
        below = np.arange(1, size)[:, None]
        scores = np.cumsum(self.residual[self._orders], axis=0)[:-1] ** 2 / self.noise
        scores *= size / (below * (size - below)) * (np.minimum(below, size - below) >= 20)
        scores *= ordered[1:] > ordered[:-1]
        places = scores.argmax(axis=0)
        for column in _best(scores.max(axis=0), self.bar / 5, 4):
            cut = ordered[places[column] : places[column] + 2, column].mean()
            self._try_adding([(Above(column, float(cut)),)], self.bar)

        x = self.material.clipped
        sums, squares = x.T @ (x * self.residual[:, None]), (x**2).T @ x**2
        scores = np.triu(sums**2 / np.maximum(squares, 1) / self.noise)
        pairs = (divmod(place, len(scores)) for place in _best(scores.ravel(), self.bar / 3, 8))
        self._try_adding(((Number(a), Number(b)) for a, b in pairs), self.bar)

    def merge_groups(self) -> None:
        """Two terms are one group if a row that has both gains no more than a row that has one."""
        refused: set[tuple[Term, Term]] = set()
        while len(refused) < _TRIED:
            places = [place for place, term in enumerate(self.fit.terms) if flags_of(term)]
            groups, slopes = [self.fit.terms[place] for place in places], self.fit.slopes[places]
            x = columns_of(groups, self.material).astype(np.float32)
            sums, both = x.T @ (x * self.residual[:, None].astype(np.float32)), x.T @ x
            shared = (slopes[:, None] + slopes) / 2
            gains = np.triu(-shared * sums / self.noise * (np.outer(slopes, slopes) > 0), 1)
            gains *= sums**2 > 2 * self.noise * both
            merged = False
            for place in _best(gains.ravel(), 1):
                a, b = (groups[index] for index in divmod(place, len(groups)))
                if (a, b) not in refused and a in self.fit.terms and b in self.fit.terms:
                    bar = 2 if self._is_strong(a) or self._is_strong(b) else self.bar / 2
                    if self._try_replacing([any_of(*flags_of(a), *flags_of(b))], [a, b], bar):
                        merged = True
                    else:
                        refused.add((a, b))
            if not merged:
                return

    def extend_parents(self) -> None:
        """Lets a strong term take in rarer words, or interact with a word or a number.

        A covariate can interact with a word too.
        """
        strong = [term[0] for term in self.strongest() if len(term) == 1][:_PARENTS]
        covariates = range(min(self.material.covariates, _MOST_SLOPES))
        parents: list[Factor] = [*strong, *map(Number, covariates)]
        if not parents:
            return
        x, r = columns_of([(parent,) for parent in parents], self.material), self.residual
        asked = np.column_stack([r, x * r[:, None], x**2]).astype(np.float32)
        totals, sums, squares = np.split(self.material.flags.T @ asked, [1, 1 + len(parents)], 1)
        noise, slopes = self.noise, dict(zip(self.fit.terms, self.fit.slopes, strict=True))
        for place, parent in enumerate(parents):
            if (
                (parent,) in self.fit.terms
                and isinstance(parent, AnyOf)
                and self._is_strong((parent,))
            ):
                # A word that joins a group is expected to add the group's slope to the rows that
                # it brings in. That is far easier to confirm than an effect of unknown size.
                slope, brought = slopes[parent,], self.rows_with - squares[:, place]
                gains = (2 * slope * (totals[:, 0] - sums[:, place]) - slope**2 * brought) / noise
                self._grow((parent,), _best(gains + self._bonus * (gains > 0), self.bar / 2))

        scores = (sums**2 / np.maximum(squares, 1) / noise * (squares >= _FEWEST_ROWS)).ravel()
        pairs = (divmod(place, len(parents)) for place in _best(scores, self.bar / 2, 8))
        products: list[Term] = [(parents[place], AnyOf((flag,))) for flag, place in pairs]
        numbers = self.material.clipped
        scores = ((numbers.T @ (x * r[:, None])) ** 2 / ((numbers**2).T @ x**2 + 1) / noise).ravel()
        pairs = (divmod(place, len(parents)) for place in _best(scores, self.bar / 3, 4))
        products += [(parents[place], Number(column)) for column, place in pairs]
        self._try_adding(products, self.bar + 2 * np.log(len(parents)))

    def _grow(self, group: Term, flags: list[int]) -> None:
        for flag in flags:
            wider = any_of(*flags_of(group), flag)
            # As the slope is known, noise passes a lower bar no more often.
            if self._try_replacing(
                [wider], [group, any_of(flag)], max(self.bar - 5 - self._bonus[flag], 4)
            ):
                group = wider

    def regroup(self) -> None:
        """Moves a word to another group, or out of its own, where an early merge was wrong."""
        groups = [t for t in self.strongest() if len(flags_of(t)) > 1 and self._is_strong(t)]
        for flag in [flag for group in groups for flag in flags_of(group)][:_MOST_REGROUPED]:
            own = next((term for term in self.fit.terms if flag in flags_of(term)), None)
            if own is None or len(flags_of(own)) == 1:
                continue
            rest = any_of(*(set(flags_of(own)) - {flag}))
            if self._try_replacing([rest], [own], 0):
                continue
            others = [term for term in self.fit.terms if len(flags_of(term)) > 1 and term != own]
            moves = [([rest, any_of(*flags_of(other), flag)], [own, other]) for other in others[:4]]
            if not any(self._try_replacing(new, old, 1) for new, old in moves):
                self._try_replacing([rest, any_of(flag)], [own], self.bar / 2)

    def prune(self) -> None:
        while self.fit.terms and (losses := self.losses()).min() < self.bar / 2:
            self.accept(self.trial(remove=[self.fit.terms[int(losses.argmin())]]))
