"""A question with its rows: what every design starts from, and how each starts its result."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError
from tellword.base.plain import Json
from tellword.causal.crossfit import check_folds, make_folds
from tellword.causal.models import usual_folds
from tellword.causal.models.protocol import TextModel
from tellword.causal.problem import Problem, Source
from tellword.causal.question import Question
from tellword.causal.reading import Reading, read_problem, read_two_arms
from tellword.causal.refusals import check_outcome
from tellword.causal.result import EffectResult
from tellword.causal.treatments import Kind, Treatment, check_treatment, read_treatment
from tellword.causal.verdict import Verdict
from tellword.options.command_line import told_back
from tellword.options.declaring import several


@dataclass
class Term:
    """A dose, or one arm of a treatment against its control."""

    treatment: str
    level: str | None
    control: str | None
    values: np.ndarray

    @property
    def name(self) -> str:
        return self.treatment if self.level is None else f"{self.treatment} = {self.level}"


def terms_of(treatment: Treatment) -> list[Term]:
    name, values, levels = treatment.name, treatment.values, treatment.levels
    arms = [
        Term(name, levels[arm], levels[0], (values == arm) * 1.0) for arm in range(1, len(levels))
    ]
    return arms or [Term(name, None, None, values)]


@dataclass
class EffectStudy:
    """`problem.t` is the first treatment, as a dose or as the numbers of its arms."""

    q: Question
    problem: Problem
    source: Source
    treatments: list[Treatment]  # With their values in the problem's rows.

    @property
    def terms(self) -> list[Term]:
        return [term for treatment in self.treatments for term in terms_of(treatment)]

    @classmethod
    def read(cls, reading: Reading, kinds: dict[str, Kind]) -> "EffectStudy":
        """`kinds` says how each treatment's column is to be read."""
        q = reading.q
        if q.design == "two-arms":
            problem, source = read_two_arms(reading)
            return cls(q, problem, source, [Treatment(q.treatment or "", problem.t, source.levels)])
        if q.design == "themes" and "dose" in kinds.values():
            raise TellwordError(
                f"--role outcome compares arms, but {q.treatment!r} is a dose. If its numbers "
                f"stand for arms, add --categorical {q.treatment}."
            )

        def check(t: np.ndarray, y: np.ndarray, grouping: object) -> None:
            if q.outcome is not None:
                check_outcome(q, y)

        read = [read_treatment(reading.rows, q, name, kind) for name, kind in kinds.items()]
        first = read[0] if read else Treatment("", np.zeros(len(reading.rows.keep)), [])
        problem, source = read_problem(reading, first.values, first.levels, check)
        for treatment in read:
            check_treatment(treatment, problem, source.rows, q)
        return cls(q, problem, source, [replace(t, values=t.values[source.rows]) for t in read])

    def splits(self, model: TextModel, by_arm: bool = True) -> Iterator[tuple[np.ndarray, int]]:
        """The folds and the seed of each repeat. `by_arm` gives each fold its share of each arm."""
        options = self.q.options
        problem = self.problem if by_arm else replace(self.problem, t=0 * self.problem.t)
        for seed in range(options.seed * options.repeats, (options.seed + 1) * options.repeats):
            if isinstance(options.folds, int | None):
                yield make_folds(problem, options.folds or usual_folds(model), seed), seed
            else:
                yield check_folds(problem, self.source.per_row("folds", options.folds, None)), seed

    def by_row(self, is_choosing: np.ndarray, features: dict[str, np.ndarray]) -> pl.DataFrame:
        """Each row's part of the split, and which of the themes or features it has."""
        own = {"row": self.source.numbers, "part": np.where(is_choosing, "choose", "estimate")}
        own |= {"outcome": self.problem.y} if self.q.outcome else {}
        own |= {f"treatment: {term.name}": term.values for term in self.terms}
        return pl.DataFrame(own | {f"has: {title}": values for title, values in features.items()})

    def result(
        self, estimand: str, estimator: str, verdict: Verdict, notices: list[Notice], settings: Json
    ) -> EffectResult:
        """With what every design has. The design then fills in its own estimates."""
        problem, source, doubts = self.problem, self.source, verdict.doubts
        mean = float(np.average(problem.y, weights=problem.w))
        return EffectResult(
            self._settings() | {"estimand": estimand} | settings,
            doubts + source.notices + notices,
            design=self.q.design,
            rows=source.accounting,
            binary=self.q.outcome is None or problem.binary,
            mean_outcome=mean if self.q.outcome else None,
            clusters=int(problem.grouping.clusters.max()) + 1,
            estimand=estimand,
            estimator=estimator,
            trusted=not doubts,
            doubts=list(dict.fromkeys(doubt.message for doubt in doubts)),
            checks=verdict.entries,
        )

    def _settings(self) -> Json:
        q, problem, source = self.q, self.problem, self.source
        of_question = "outcome trials text categorical concept within block_weights weight by role"
        given = "positive control repeats trim placebo sentences by_concepts pairs top seed"
        given += " randomised gold_probability counts write"
        return {
            "data": source.table.name,
            **{name: getattr(q, name) for name in of_question.split()},
            **{name: getattr(q.options, name) for name in given.split()},
            "treatment": q.treatment or q.treatments or None,
            "treatment_words": q.wording.words if q.wording else [],
            "treated": source.levels[1] if q.design == "two-arms" else q.options.treated,
            "covariate": [
                n for n in q.covariate if n in source.covariates and n not in q.mediators
            ],
            "mediator": q.mediators,
            "gold": ["=".join(filter(None, column)) for column in q.gold],
            "labels": several(q.options.labels),
            "words": None,
            "reads_text": False,
            "embeddings": False,
            "lang": source.lang,
            "group": q.group or problem.grouping.column,
            "clustered_by": [way.column for way in problem.clusterings if way.column],
            "space": problem.inputs.space.name,
            "read": source.table.detected,
            "asked": told_back(q.options),
        }
