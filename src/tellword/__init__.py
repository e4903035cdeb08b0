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
    from tellword.data.table import ReadOptions
    from tellword.examples import demo
    from tellword.spaces.choosing import load_space
    from tellword.spaces.model import Space

__all__ = [
    "AuditResult",
    "Finding",
    "Inspection",
    "ReadOptions",
    "RepairResult",
    "Space",
    "TellwordError",
    "__version__",
    "audit",
    "demo",
    "inspect",
    "load_space",
    "repair",
    "space",
]

_HOMES = {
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
    if name == "space":
        return import_module("tellword.space")
    if name not in _HOMES:
        raise AttributeError(f"module 'tellword' has no attribute {name!r}")
    return getattr(import_module(f"tellword.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
