"""x"""

from collections.abc import Iterable, Sequence
from typing import Any

Names = str | Sequence[str] | None


def as_list(value: str | Iterable[str] | None) -> list[str]:
    if value is None:
        return []
    return [str(value)] if isinstance(value, str | int) else [str(item) for item in value]


def several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [] if given is None else [given]
