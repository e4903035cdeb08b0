"""`load`: a result, back from its JSON."""

import json
from pathlib import Path

from tellword.auditing.inspection import Inspection
from tellword.auditing.result import AuditResult
from tellword.base.errors import TellwordError
from tellword.base.files import PathLike
from tellword.base.plain import Json
from tellword.base.result import Result
from tellword.base.version import JSON_FORMAT
from tellword.causal.confirmation import Confirmation
from tellword.causal.result import EffectResult
from tellword.causal.validation import ValidationResult
from tellword.challenging.result import ChallengeResult
from tellword.commands.upgrading import upgraded
from tellword.comparing.result import Comparison
from tellword.concepts.results import SPACE_RESULTS
from tellword.diagnosing.result import Diagnosis
from tellword.examples import Demo
from tellword.repairing.result import RepairResult
from tellword.reviewing.result import Review

_KINDS: tuple[type[Result], ...] = (
    *(AuditResult, Inspection, Confirmation, ChallengeResult, RepairResult, Comparison),
    *(Diagnosis, Review, EffectResult, ValidationResult, Demo, *SPACE_RESULTS),
)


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
    saved = upgraded(saved) if saved["format"] <= JSON_FORMAT else saved
    kind = next((kind for kind in _KINDS if kind._command == saved.get("command")), None)
    if saved["format"] > JSON_FORMAT or kind is None:
        raise TellwordError("This result is from a later Tellword. Upgrade to open it.")
    return kind._from_dict(saved)
