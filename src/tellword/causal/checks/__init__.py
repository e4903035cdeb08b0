"""The checks behind `trusted`. docs/effects.md says what each can see, and what none can.

A module in this folder adds a check with the decorator `registry.check`.
"""

import pkgutil
from importlib import import_module

from tellword.causal.checks.registry import CHECKS, Case
from tellword.causal.verdict import Verdict

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


def run_checks(case: Case) -> Verdict:
    in_order = sorted(CHECKS, key=lambda name: CHECKS[name][0])
    found = {name: CHECKS[name][1](case) for name in in_order}
    return Verdict({name: outcome for name, outcome in found.items() if outcome is not None})
