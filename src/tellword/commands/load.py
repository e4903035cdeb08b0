"""`load`: a result, back from its JSON."""

import json
from importlib import import_module
from pathlib import Path

from tellword.base.errors import TellwordError
from tellword.base.files import PathLike
from tellword.base.plain import Json
from tellword.base.result import Result
from tellword.base.version import JSON_FORMAT
from tellword.commands.upgrading import upgraded

# Where each command's result is defined. Only the one that is needed is imported.
_MODULES = {
    "audit": "auditing.result",
    "challenge": "challenging.result",
    "compare": "comparing.result",
    "confirm": "causal.confirmation",
    "demo": "examples",
    "diagnose": "diagnosing.result",
    "effect": "causal.result",
    "inspect": "auditing.inspection",
    "repair": "repairing.result",
    "review": "reviewing.result",
    "space": "concepts.results",
    "validate": "causal.validation",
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
    saved = upgraded(saved) if saved["format"] <= JSON_FORMAT else saved
    module = _MODULES.get(str(saved.get("command")).partition(" ")[0])
    known = vars(import_module(f"tellword.{module}")).values() if module else ()
    kind = next((own for own in known if getattr(own, "_command", None) == saved["command"]), None)
    if saved["format"] > JSON_FORMAT or kind is None:
        raise TellwordError("This result is from a later Tellword. Upgrade to open it.")
    result: Result = kind._from_dict(saved)
    return result
