"""What one check found."""

from typing import NamedTuple

from tellword.base.errors import Notice
from tellword.causal.entries import Check


class Outcome(NamedTuple):
    doubts: tuple[Notice, ...] = ()  # Any doubt makes `trusted` false.
    not_run: str | None = None  # The reason, if the check could not be made.

    def entry(self, name: str) -> Check:
        if self.not_run:
            return {"name": name, "status": "not run", "reason": self.not_run}
        return {"name": name, "status": "failed" if self.doubts else "passed", "reason": None}


PASSED = Outcome()


def failed(*doubts: Notice) -> Outcome:
    return Outcome(doubts)


def not_run(reason: str) -> Outcome:
    return Outcome((), reason)
