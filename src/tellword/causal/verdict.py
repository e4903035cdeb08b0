"""What the checks of an effect found."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tellword.base.errors import Notice
from tellword.causal.entries import Check


class CheckResult(NamedTuple):
    doubts: tuple[Notice, ...] = ()  # Any doubt makes `trusted` false.
    not_run: str | None = None  # The reason, if the check could not be made.

    def entry(self, name: str) -> Check:
        if self.not_run:
            return {"name": name, "status": "not run", "reason": self.not_run}
        return {"name": name, "status": "failed" if self.doubts else "passed", "reason": None}


PASSED = CheckResult()


def failed(*doubts: Notice) -> CheckResult:
    return CheckResult(doubts)


def not_run(reason: str) -> CheckResult:
    return CheckResult((), reason)


def all_of(outcomes: Iterable[CheckResult]) -> CheckResult:
    return failed(*(doubt for outcome in outcomes for doubt in outcome.doubts))


@dataclass
class Verdict:
    outcomes: dict[str, CheckResult] = field(default_factory=dict)  # By the check's name.

    @property
    def doubts(self) -> list[Notice]:
        return [doubt for outcome in self.outcomes.values() for doubt in outcome.doubts]

    @property
    def entries(self) -> list[Check]:
        return [outcome.entry(name) for name, outcome in self.outcomes.items()]


def merged(verdicts: dict[str, Verdict]) -> Verdict:
    """A check fails if it does for one of several terms, which its message then names."""
    outcomes: dict[str, CheckResult] = {}
    for check in dict.fromkeys(name for each in verdicts.values() for name in each.outcomes):
        own = {term: v.outcomes[check] for term, v in verdicts.items() if check in v.outcomes}
        terms_of: dict[Notice, list[str]] = {}
        for term, outcome in own.items():
            for doubt in outcome.doubts:
                terms_of.setdefault(doubt, []).append(f"“{term}”")
        doubts = [
            replace(doubt, message=f"For {' and '.join(terms)}: {doubt.message}")
            if len(terms) < len(verdicts)
            else doubt
            for doubt, terms in terms_of.items()
        ]
        ran = (outcome for outcome in own.values() if not outcome.not_run)
        outcomes[check] = failed(*doubts) if doubts else next(ran, next(iter(own.values())))
    return Verdict(outcomes)


def with_usual_checks(outcomes: dict[str, CheckResult], reason: str) -> Verdict:
    """Every check of a two-armed effect is listed. `reason` says why the rest do not apply."""
    usual = ("overlap", "leak", "stronger-reader", "unseen-balance", "placebo-outcome")
    return Verdict(dict.fromkeys(usual, not_run(reason)) | outcomes)
