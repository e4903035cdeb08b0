"""`load`: a result, back from its JSON."""

import json
from pathlib import Path

from tellword.auditing.inspection import Inspection
from tellword.auditing.result import AuditResult
from tellword.base.errors import TellwordError
from tellword.base.files import PathLike
from tellword.base.plain import Json
from tellword.base.version import JSON_FORMAT
from tellword.causal.result import EffectResult
from tellword.causal.validation import ValidationResult
from tellword.challenging.result import ChallengeResult
from tellword.commands.confirm import Confirmation
from tellword.commands.demo import Demo
from tellword.comparing.result import Comparison
from tellword.concepts.results import SPACE_RESULTS
from tellword.diagnosing.result import Diagnosis
from tellword.repairing.result import RepairResult
from tellword.report.result import Result
from tellword.reviewing.result import Review

_KINDS: tuple[type[Result], ...] = (
    *(AuditResult, Inspection, Confirmation, ChallengeResult, RepairResult, Comparison),
    *(Diagnosis, Review, EffectResult, ValidationResult, Demo, *SPACE_RESULTS),
)
# Release 0.1.0 wrote no `command`. The first of these keys that its JSON has tells which it was.
_COMMAND_BY_KEY = {
    "probes": "audit",
    "explanation": "inspect",
    "chosen_on": "confirm",
    "repaired": "repair",
    "estimand": "effect",
    "results": "validate",
    "audit": "demo",
    "objective": "space train",
    "dims": "space show",
    "space": "space convert",
    "quiz": "space quiz",
    "judges": "space answers",
    "scores": "space score",
}


def load(saved: PathLike | Json) -> Result:
    """The result of any command, from a JSON file, or from what `to_json` or `to_dict` returned.

    It can be shown and saved like the original, but it has no rows of the data.
    """
    is_text = isinstance(saved, str) and saved.lstrip().startswith("{")
    name = "This" if is_text or isinstance(saved, dict) else str(saved)
    try:
        if not isinstance(saved, dict):
            saved = json.loads(str(saved) if is_text else Path(saved).expanduser().read_bytes())
        return _result(saved)
    except OSError as error:
        raise TellwordError(f"Could not read {name}: {error.strerror or error}.") from error
    except TellwordError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise TellwordError(
            f"{name} is not the whole JSON of a Tellword result ({error!r}). "
            "Write one with --json, or with --out FILE.json."
        ) from error


def _result(saved: Json) -> Result:
    guessed = (command for key, command in _COMMAND_BY_KEY.items() if key in saved)
    command = saved.get("command") or next(guessed, None) or saved["command"]
    kind = next((kind for kind in _KINDS if kind._command == command), None)
    if saved["format"] > JSON_FORMAT or kind is None:
        raise TellwordError("This result is from a later Tellword. Upgrade to open it.")
    return kind._from_dict(saved)
