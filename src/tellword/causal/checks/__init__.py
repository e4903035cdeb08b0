"""The checks behind `trusted`. docs/effect.md says what each can see, and what none can."""

from dataclasses import dataclass

from tellword.base.errors import Notice
from tellword.causal.analysis import Analysis, Plan
from tellword.causal.checks import agreement, halves, hints, leaks, overlap, unseen
from tellword.causal.checks.outcome import Outcome, not_run
from tellword.causal.entries import Check, Effect, IfNoisy, Overlap
from tellword.causal.problem import Problem


@dataclass
class Verdict:
    outcomes: dict[str, Outcome]
    if_noisy: IfNoisy | None

    @property
    def doubts(self) -> list[Notice]:
        return [doubt for outcome in self.outcomes.values() for doubt in outcome.doubts]

    @property
    def entries(self) -> list[Check]:
        return [outcome.entry(name) for name, outcome in self.outcomes.items()]


def run_checks(
    problem: Problem,
    analysis: Analysis,
    plan: Plan,
    main: Effect,
    seen: Overlap,
    giveaways: list[str],
) -> Verdict:
    """The most telling cause comes first, since a report leads with the first doubt."""
    leak = hint = unbalanced = split = not_run("no text was adjusted for")
    if_noisy = None
    if plan.reads_text:
        scored = halves.Halves(problem, analysis.folds)
        leak, hint = leaks.check(problem), hints.check(problem, scored.z_beyond_terms)
        unbalanced = unseen.check(problem, analysis, main["se"])
        split, if_noisy = halves.check(problem, analysis, main, scored)
    outcomes = {
        "overlap": overlap.check(problem, seen, giveaways),
        "leak": leak,
        "split-halves": split,
        "stronger-reader": hint,
        "unseen-balance": unbalanced,
        "estimators": agreement.check_estimators(problem, analysis),
        "placebo-outcome": agreement.check_placebo_outcome(problem, analysis),
        "sample": overlap.check_sample(problem),
    }
    return Verdict(outcomes, if_noisy)
