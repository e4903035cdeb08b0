"""The estimate from the checked rows, made more precise by the model's labels in all rows.

One small regression is fitted three times: to the checked values, to the model's labels in the
checked rows, and to the model's labels in all rows. The last two differ only by the luck of the
draw, which the first shares, so a multiple of their difference is taken off it (Chen and Chen 2000;
Kluger et al. 2025). The multiple is that of least variance, as in PPI++ (Angelopoulos et al. 2023).
That assumes nothing of the model's errors, and holds whichever columns it labelled.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from tellword.base.errors import TellwordError
from tellword.causal.analysis import Plan, standard_error
from tellword.causal.checks.overlap import sample_size
from tellword.causal.contrasts.partialling import out_of_fold
from tellword.causal.entries import Beside, Effect
from tellword.causal.estimators import Estimate
from tellword.causal.for_whom import InSubgroups
from tellword.causal.gold.reading import Checked
from tellword.causal.linear import Slope, effective_clusters, regress, together
from tellword.causal.models import CORE_MODELS
from tellword.causal.models.generic import Learned
from tellword.causal.models.protocol import TextModel
from tellword.causal.models.stack import Stack
from tellword.causal.problem import FEWEST_IN_ARM, has_enough
from tellword.causal.study import EffectStudy, terms_of
from tellword.causal.suspecting import OF_HINTS
from tellword.causal.treatments import Treatment
from tellword.causal.verdict import PASSED, CheckResult, Verdict, not_run
from tellword.stats.regression import Blocks, Residualiser, glm, solve_ridge
from tellword.stats.scaling import standardised

_ROWS_FOR_EACH_COVARIATE = 10  # With fewer checked rows, covariates enter only through the scores.
_PENALTY, _TEXT_PENALTY = 2.0, 100.0
_MOST_LOG_ODDS = 3.0
_CLEAR = 0.001  # The p from which a checked column is taken for a confounder.
_OF_THE_NAIVE_ESTIMATOR = ("placebo-outcome", "line")


class _Labels(NamedTuple):
    """The study's columns, as they were checked or as the model labelled them."""

    y: np.ndarray
    treatments: list[Treatment]
    controls: np.ndarray


@dataclass
class Corrected:
    estimate: Estimate
    freedom: float
    gold_only: Effect
    needed: int | None
    in_subgroups: InSubgroups
    sample: CheckResult
    explains_hints: bool  # Whether a checked confounder accounts for what the text hints at.

    def beside(self, naive: Effect) -> Beside:
        return Beside(
            naive=naive["estimate"],
            naive_interval=naive["interval"],
            gold_only=self.gold_only["estimate"],
            gold_only_interval=self.gold_only["interval"],
            needed=self.needed,
        )

    def verdict(self, naive: Verdict) -> Verdict:
        """From that on the estimate which takes the model's labels as true."""
        skipped = not_run("the checked rows are fitted by one regression")
        changed = dict.fromkeys(_OF_THE_NAIVE_ESTIMATOR, skipped) | {"sample": self.sample}
        changed |= {OF_HINTS: PASSED} if self.explains_hints else {}
        return Verdict({name: changed.get(name, own) for name, own in naive.outcomes.items()})


class Corrector:
    def __init__(self, study: EffectStudy, checked: Checked, model: TextModel, plan: Plan) -> None:
        if not isinstance(model, Stack | Learned):
            raise TellwordError(f"--gold needs one of {', '.join(CORE_MODELS)} and encoder.")
        self._study, self._checked, self._plan = study, checked, plan
        problem, labelled = study.problem, [column.model for column in study.q.gold]
        is_labelled = np.isin(study.source.covariates, [name for name in labelled if name])
        others = problem.inputs.covariates[:, ~is_labelled]
        folds = next(study.splits(model, by_arm=False))[0]
        self._scores = self._out_of_fold_scores(others, model, folds)
        is_small = _ROWS_FOR_EACH_COVARIATE * others.shape[1] > checked.is_checked.sum()
        known = np.hstack([others[:, :0] if is_small else others, self._scores])
        hints = np.hstack([problem.inputs.covariates[:, is_labelled], known])
        self._gold = _Labels(checked.y, checked.treatments, np.hstack([checked.covariates, known]))
        self._stand_ins = [_Labels(problem.y, study.treatments, hints)]
        if checked.covariates.size:
            guessed = np.hstack([self._guessed_covariates(hints, folds), known])
            self._stand_ins.append(_Labels(problem.y, study.treatments, guessed))

    def corrected(self) -> Iterator[Corrected]:
        """One for each of the study's terms."""
        problem, checked = self._study.problem, self._checked
        everyone = np.ones(len(problem.y), bool)
        found, blind = self._estimates(everyone), self._without_scores()
        own_rows = replace(problem, y=checked.y[checked.is_checked])
        for place, (estimate, alone) in enumerate(found):
            freedom, se = (
                effective_clusters(alone.alpha, problem) - 1,
                standard_error(estimate, problem),
            )
            yield Corrected(
                estimate,
                freedom,
                together([alone.estimate], [freedom], problem)[0],
                self._needed(se, alone.estimate),
                InSubgroups(partial(self._has_enough, place), partial(self._in_subgroup, place)),
                sample_size(own_rows),
                # Given the true confounder, reading the text too changes next to nothing.
                blind is not None and abs(blind[place] - estimate.value) < se,
            )

    def _out_of_fold_scores(
        self, covariates: np.ndarray, model: Stack | Learned, folds: np.ndarray
    ) -> np.ndarray:
        """All rows teach the model what in the text and covariates goes with outcome and treatment.

        A covariate that a model labelled is kept from it, since its errors may follow the outcome.
        """
        study = self._study
        if not (self._plan.reads_text or covariates.shape[1]):
            return covariates
        problem = replace(study.problem, inputs=study.problem.inputs.with_covariates(covariates))
        fit = partial(out_of_fold, model, problem, folds=folds, seed=study.q.options.seed)
        scores = [fit(problem.y)]
        if not self._plan.is_chance_known:
            scores += [fit(term.values, is_treatment=True) for term in study.terms]
        # Each fold's model has its own level, which says nothing about a row.
        return standardised(Blocks(folds)(np.column_stack(scores)).round(10))

    def _guessed_covariates(self, hints: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """Each checked covariate in every row, from a model that did not see that row's value.

        Any guess leaves the estimate unbiased, so this one may use the treatment and the outcome.
        """
        study, checked, inputs = self._study, self._checked, self._study.problem.inputs
        seen = np.column_stack([study.problem.y, *(term.values for term in study.terms)])
        x = np.hstack([np.ones((len(seen), 1)), standardised(seen), hints])
        penalty = np.full(x.shape[1], _PENALTY / 10)
        if inputs.texts:
            meanings = [standardised(part.mean_meaning) for part in inputs.words]
            x = np.hstack([x, inputs.axes, *meanings])
            penalty = np.pad(penalty, (0, x.shape[1] - len(penalty)), constant_values=_TEXT_PENALTY)
        guesses = np.zeros_like(checked.covariates)
        for place, column in enumerate(checked.covariates.T):
            values = np.unique(column[checked.is_checked])
            is_binary = len(values) == 2
            target = (column == values[-1]) * 1.0 if is_binary else column
            for fold in np.unique(folds):
                known = checked.is_checked & (folds != fold)
                scaled = penalty * (1 if is_binary else 4)  # As a logistic loss curves a quarter.
                slopes = glm(x[known], target[known], np.ones(known.sum()), scaled, is_binary)
                scores = x[folds == fold] @ slopes
                guesses[folds == fold, place] = special.expit(scores) if is_binary else scores
        return guesses

    def _estimates(
        self, among: np.ndarray, columns: slice = slice(None)
    ) -> list[tuple[Estimate, Slope]]:
        """For each term, the corrected estimate and that of the checked rows alone."""
        problem, checked = self._study.problem, self._checked
        drawn = among & checked.is_checked, problem.w / checked.chance

        def fit(labels: _Labels, rows: np.ndarray, w: np.ndarray) -> list[Slope]:
            return self._fit(labels._replace(controls=labels.controls[:, columns]), rows, w)

        fits = [(fit(own, *drawn), fit(own, among, problem.w)) for own in self._stand_ins]
        found = []
        for place, alone in enumerate(fit(self._gold, *drawn)):
            luck = [few[place].estimate - every[place].estimate for few, every in fits]
            own, *shared = (
                np.bincount(problem.grouping.clusters, e.influence) for e in (alone.estimate, *luck)
            )
            x = np.column_stack(shared)
            multiples = solve_ridge(x.T @ x, x.T @ own, 1e-9 * (own @ own) + 1e-300)
            correction = Estimate(
                float(multiples @ [each.value for each in luck]),
                multiples @ np.array([each.influence for each in luck]),
            )
            found.append((alone.estimate - correction, alone))
        return found

    def _fit(self, labels: _Labels, rows: np.ndarray, w: np.ndarray) -> list[Slope]:
        """A regression for each term. Arms are weighted to be like the rows that it is about."""
        study, (y, treatments, controls) = self._study, labels
        x = np.column_stack([term.values for own in treatments for term in terms_of(own)])
        if study.q.design in ("dose", "columns"):
            return regress(replace(study.problem, w=w), x, y, controls, rows)
        arms = treatments[0].values.astype(int)
        odds = self._odds(arms, controls, rows, w)
        slopes = []
        for arm in range(1, odds.shape[1]):
            target = odds.sum(axis=1) if self._plan.estimand == "ate" else odds[:, arm]
            problem = replace(study.problem, w=w * target / odds[np.arange(len(arms)), arms])
            slopes += regress(problem, x[:, [arm - 1]], y, controls, rows & np.isin(arms, (0, arm)))
        return slopes

    def _odds(
        self, arms: np.ndarray, controls: np.ndarray, rows: np.ndarray, w: np.ndarray
    ) -> np.ndarray:
        """Each row's odds of each arm against the control.

        Where blocks are weighted by precision, a plain regression does that, and all odds are even.
        """
        blocks, plan = self._study.problem.blocks, self._plan
        odds = np.ones((len(arms), len(self._study.source.levels)))
        for arm in range(1, odds.shape[1] * (not plan.by_precision)):
            pair, x = (
                rows & np.isin(arms, (0, arm)),
                controls[:, :0] if plan.is_chance_known else controls,
            )
            if blocks is not None:
                sizes = [
                    np.bincount(blocks, self._study.problem.t == own) + 0.5 for own in (arm, 0)
                ]
                x = np.column_stack([x, np.log(sizes[0] / sizes[1])[blocks]])
            x = (x - x[pair].mean(axis=0)) / np.maximum(x[pair].std(axis=0), 1e-9)
            x, penalty = np.hstack([np.ones((len(x), 1)), x]), np.full(x.shape[1] + 1, _PENALTY)
            penalty[0] = 1e-6
            slopes = glm(
                x[pair], (arms[pair] == arm) * 1.0, w[pair] / w[pair].mean(), penalty, True
            )
            lean = np.clip(x[:, 1:] @ slopes[1:], -_MOST_LOG_ODDS, _MOST_LOG_ODDS)
            odds[:, arm] = np.exp(slopes[0] + lean)
        return odds

    def _without_scores(self) -> list[float] | None:
        """The estimates if the text is not read.

        None unless a checked confounder goes with the treatment, or with what the text says.
        """
        checked, rows = self._checked, self._checked.is_checked
        if not (self._plan.reads_text and checked.covariates.size):
            return None
        without = Residualiser(checked.covariates[rows])
        signs = np.column_stack([self._scores, *(term.values for term in self._study.terms)])[rows]
        shares = 1 - without(signs).var(axis=0) / np.maximum(signs.var(axis=0), 1e-9)
        p = special.betaincc(without.rank / 2, without.freedom / 2, shares.clip(0, 1).max())
        if p > _CLEAR or not without.rank:
            return None
        found = self._estimates(np.ones(len(rows), bool), slice(-self._scores.shape[1]))
        return [estimate.value for estimate, _ in found]

    def _needed(self, se: float, alone: Estimate) -> int | None:
        """The variance is that with every row checked, plus a part that falls as more are."""
        checked, problem = self._checked, self._study.problem
        size, count = len(checked.chance), checked.is_checked.sum()
        of_the_draw = (1 - checked.chance) @ alone.influence**2 / size**2
        floor = max(standard_error(alone, problem) ** 2 - of_the_draw, 0)
        if floor >= se**2 / 4:
            return None
        left = (se**2 / 4 - floor) / (se**2 - floor)
        return math.ceil(size / (1 + left * (size / count - 1)) - count)

    def _has_enough(self, place: int, rows: np.ndarray) -> bool:
        term = [term for own in self._gold.treatments for term in terms_of(own)][place]
        rows = rows & self._checked.is_checked
        least = max(2 * FEWEST_IN_ARM, 4 * self._gold.controls.shape[1])
        if term.level is not None and self._study.q.design != "columns":
            rows = rows & ((term.values == 1) | (self._gold.treatments[0].values == 0))
        return rows.sum() >= least and has_enough(term.values, self._study.problem, rows)

    def _in_subgroup(self, place: int, rows: np.ndarray) -> list[Estimate]:
        return [self._estimates(rows)[place][0]]
