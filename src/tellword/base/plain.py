"""Values as JSON holds them."""

import math
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

# An object on its way into JSON or out of it. Anything that is computed with has a type of its own.
Json = dict[str, Any]


_AS_THEY_ARE = {str, int, bool, type(None)}


def plain(value: Any) -> Any:
    """JSON's own types, with None for a number that is not finite."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        if _AS_THEY_ARE.issuperset(map(type, value)):  # Far quicker for a long list of words.
            return list(value)
        return list(map(plain, value))
    if isinstance(value, dict):
        return {str(k): v if type(v) in _AS_THEY_ARE else plain(v) for k, v in value.items()}
    if value is None or isinstance(value, str | int):
        return value
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if is_dataclass(value):
        return public_fields(value)
    return plain(value.tolist()) if hasattr(value, "tolist") else str(value)


def public_fields(value: Any) -> Json:
    """A dataclass as JSON, without the fields whose names start with an underscore."""
    return dict(plain({name: getattr(value, name) for name in _public_names(value.__class__)}))


def known_fields(kind: Any, saved: Json) -> Json:
    """The keys of `saved` that the dataclass `kind` has. A later release may have written more."""
    return {name: saved[name] for name in _public_names(kind) if name in saved}


@cache
def _public_names(kind: Any) -> list[str]:
    return [field.name for field in fields(kind) if not field.name.startswith("_")]
