"""Values as JSON holds them."""

import math
from dataclasses import fields, is_dataclass
from typing import Any

# An object on its way into JSON or out of it. Anything that is computed with has a type of its own.
Json = dict[str, Any]


def plain(value: Any) -> Any:
    """JSON's own types, with None for a number that is not finite."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [item if type(item) is str else plain(item) for item in value]
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if is_dataclass(value):
        return public_fields(value)
    return plain(value.tolist()) if hasattr(value, "tolist") else str(value)


def public_fields(value: Any) -> Json:
    """A dataclass as JSON, without the fields whose names start with an underscore."""
    names = (field.name for field in fields(value) if not field.name.startswith("_"))
    return {name: plain(getattr(value, name)) for name in names}


def known_fields(kind: Any, saved: Json) -> Json:
    """The keys of `saved` that the dataclass `kind` has. A later release may have written more."""
    names = {field.name for field in fields(kind) if not field.name.startswith("_")}
    return {key: value for key, value in saved.items() if key in names}
