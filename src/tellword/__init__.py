"""Tellword finds the shortcuts in labelled text, tests them, and repairs the data.

The names in `__all__` are the public surface, which docs/python.md describes. They load on first
use, so that importing the package, or asking the command for help, costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tellword.base.errors import TellwordError
from tellword.base.version import __version__

if TYPE_CHECKING:
    from tellword import space
    from tellword.auditing.findings import Finding
    from tellword.auditing.inspection import Inspection
    from tellword.auditing.result import AuditResult
    from tellword.auditing.stories import Story
    from tellword.causal import estimators
    from tellword.causal.confirmation import Confirmation
    from tellword.causal.models.neural.model import load_model
    from tellword.causal.models.protocol import Fold, Predictions, TextModel
    from tellword.causal.result import EffectResult
    from tellword.causal.validation import ValidationResult
    from tellword.challenging.result import ChallengeResult
    from tellword.commands.audit import audit
    from tellword.commands.challenge import challenge
    from tellword.commands.compare import compare
    from tellword.commands.confirm import confirm
    from tellword.commands.demo import demo
    from tellword.commands.diagnose import diagnose
    from tellword.commands.effect import effect
    from tellword.commands.inspect import inspect
    from tellword.commands.load import load
    from tellword.commands.repair import repair
    from tellword.commands.review import review
    from tellword.commands.validate import validate
    from tellword.comparing.result import Comparison
    from tellword.concepts.choosing import load_space
    from tellword.concepts.space import Space
    from tellword.diagnosing.result import Diagnosis
    from tellword.options.reading import ReadOptions
    from tellword.options.training import Training
    from tellword.repairing.result import RepairResult
    from tellword.reviewing.result import Review

__all__ = [
    "AuditResult",
    "ChallengeResult",
    "Comparison",
    "Confirmation",
    "Diagnosis",
    "EffectResult",
    "Finding",
    "Fold",
    "Inspection",
    "Predictions",
    "ReadOptions",
    "RepairResult",
    "Review",
    "Space",
    "Story",
    "TellwordError",
    "TextModel",
    "Training",
    "ValidationResult",
    "__version__",
    "audit",
    "challenge",
    "compare",
    "confirm",
    "demo",
    "diagnose",
    "effect",
    "estimators",
    "inspect",
    "load",
    "load_model",
    "load_space",
    "repair",
    "review",
    "space",
    "validate",
]

_MODULES = {"estimators": "causal.estimators", "space": "space"}
_HOMES = {
    "Comparison": "comparing.result",
    "compare": "commands.compare",
    "Confirmation": "causal.confirmation",
    "confirm": "commands.confirm",
    "Diagnosis": "diagnosing.result",
    "diagnose": "commands.diagnose",
    "review": "commands.review",
    "Review": "reviewing.result",
    "EffectResult": "causal.result",
    "effect": "commands.effect",
    "Fold": "causal.models.protocol",
    "Predictions": "causal.models.protocol",
    "TextModel": "causal.models.protocol",
    "Training": "options.training",
    "load_model": "causal.models.neural.model",
    "ValidationResult": "causal.validation",
    "validate": "commands.validate",
    "AuditResult": "auditing.result",
    "Story": "auditing.stories",
    "Finding": "auditing.findings",
    "Inspection": "auditing.inspection",
    "ReadOptions": "options.reading",
    "RepairResult": "repairing.result",
    "ChallengeResult": "challenging.result",
    "challenge": "commands.challenge",
    "Space": "concepts.space",
    "audit": "commands.audit",
    "demo": "commands.demo",
    "inspect": "commands.inspect",
    "load": "commands.load",
    "load_space": "concepts.choosing",
    "repair": "commands.repair",
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"tellword.{_MODULES[name]}")
    if name not in _HOMES:
        raise AttributeError(f"module 'tellword' has no attribute {name!r}")
    return getattr(import_module(f"tellword.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
