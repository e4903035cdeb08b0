"""What a check is given, and how it joins the others."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from tellword.causal.contrasts.base import FittedContrast
from tellword.causal.missing import Correction
from tellword.causal.problem import LeftOut, Problem
from tellword.causal.verdict import CheckResult, not_run


@dataclass
class Case:
    """A fitted contrast, with what else is known of its rows and what was asked of it."""

    fit: FittedContrast[Any]
    missing: Correction
    left_out: LeftOut | None = None
    wants_placebo: bool = False
    is_property: bool = False  # Whether the treatment is a labelled property of the text.

    @property
    def problem(self) -> Problem:
        return self.fit.problem


Check = Callable[[Case], CheckResult | None]  # None where it does not apply, and is not listed.
CHECKS: dict[str, tuple[int, Check]] = {}


def check(name: str, rank: int, of_text: bool = False) -> Callable[[Check], Check]:
    """A report leads with the doubt of the lowest `rank`, so the most telling cause has that.

    A check `of_text` is about how the text was adjusted for.
    """

    def register(function: Check) -> Check:
        @wraps(function)
        def where_it_can_run(case: Case) -> CheckResult | None:
            if of_text and not case.fit.plan.reads_text:
                return not_run("no text was adjusted for")
            return function(case)

        CHECKS[name] = rank, where_it_can_run
        return function

    return register
