"""Tellword finds the shortcuts in labelled text, tests them, and repairs the data.

The names in `__all__` are the public surface, which docs/api.md describes. They load on first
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
    from tellword.auditing.repairing import RepairResult, repair
    from tellword.auditing.result import AuditResult
    from tellword.auditing.run import audit, inspect
    from tellword.causal import estimators
    from tellword.causal.models.neural import load_model
    from tellword.causal.models.protocol import Fold, Predictions, TextModel
    from tellword.causal.result import EffectResult
    from tellword.causal.run import effect
    from tellword.causal.training import Training
    from tellword.causal.validation import ValidationResult, validate
    from tellword.confirming import Confirmation, confirm
    from tellword.data.table import ReadOptions
    from tellword.examples import demo
    from tellword.spaces.choosing import load_space
    from tellword.spaces.model import Space

__all__ = [
    "AuditResult",
    "Confirmation",
    "EffectResult",
    "Finding",
    "Fold",
    "Inspection",
    "Predictions",
    "ReadOptions",
    "RepairResult",
    "Space",
    "TellwordError",
    "TextModel",
    "Training",
    "ValidationResult",
    "__version__",
    "audit",
    "confirm",
    "demo",
    "effect",
    "estimators",
    "inspect",
    "load_model",
    "load_space",
    "repair",
    "space",
    "validate",
]

_MODULES = {"estimators": "causal.estimators", "space": "space"}
_HOMES = {
    "Confirmation": "confirming",
    "confirm": "confirming",
    "EffectResult": "causal.result",
    "effect": "causal.run",
    "Fold": "causal.models.protocol",
    "Predictions": "causal.models.protocol",
    "TextModel": "causal.models.protocol",
    "Training": "causal.training",
    "load_model": "causal.models.neural",
    "ValidationResult": "causal.validation",
    "validate": "causal.validation",
    "AuditResult": "auditing.result",
    "Finding": "auditing.findings",
    "Inspection": "auditing.inspection",
    "ReadOptions": "data.table",
    "RepairResult": "auditing.repairing",
    "Space": "spaces.model",
    "audit": "auditing.run",
    "demo": "examples",
    "inspect": "auditing.run",
    "load_space": "spaces.choosing",
    "repair": "auditing.repairing",
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"tellword.{_MODULES[name]}")
    if name not in _HOMES:
        raise AttributeError(f"module 'tellword' has no attribute {name!r}")
    return getattr(import_module(f"tellword.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
