"""Dotted names, such as `data.text`, which reach into nested records and through lists."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from tellword.base.plain import Json
from tellword.options.declaring import several
from tellword.tables.cells import nested_value, string_column

_DEEPEST_LISTED = 6


def reach(column: pl.Series, path: str) -> pl.Series:
    """What each cell holds at `path`, or null.

    The first list on the way stays a list, with an entry for each of its items. Lists inside it
    are joined, so that the choices of each annotation stay together.

    >>> reach(pl.Series(['[{"r": [{"c": ["a"]}]}, {"r": [{"c": ["b"]}]}]', "x"]), "r.c").to_list()
    ['[["a"], ["b"]]', None]
    """
    return string_column(column.name, (_at(nested_value(text), path) for text in column))


def _at(value: Any, path: str, is_in_list: bool = False) -> Any:
    if not path:
        return value
    if isinstance(value, list):
        found = [part for item in value if (part := _at(item, path, True)) is not None]
        return (_joined(found) if is_in_list else found) or None
    if isinstance(value, dict):
        # A key can hold dots of its own, so the longest one that fits is taken.
        keys = [key for key in value if f"{path}.".lower().startswith(f"{key}.".lower())]
        if keys:
            key = max(keys, key=lambda key: (len(str(key)), path.startswith(str(key))))
            return _at(value[key], path[len(str(key)) + 1 :], is_in_list)
        # Label Studio's results are reached by the name of their control.
        answers = [own["value"] for own in _results(value) if own["from_name"] == path]
        return _joined([part for own in answers for part in own.values()]) or None
    return None


def _joined(parts: list[Any]) -> list[Any]:
    return [item for part in parts if part is not None for item in several(part)]


def _results(annotation: Any) -> list[Json]:
    results = annotation.get("result") if isinstance(annotation, dict) else None
    return [
        own
        for own in (results if isinstance(results, list) else [])
        if isinstance(own, dict) and own.get("from_name") and isinstance(own.get("value"), dict)
    ]


def controls(annotations: Any, path: str) -> set[str]:
    """The names of Label Studio's controls whose value has something at `path`."""
    results = (result for annotation in several(annotations) for result in _results(annotation))
    return {own["from_name"] for own in results if _at(own["value"], path) is not None}


def paths_in(sample: pl.Series) -> list[str]:
    """The dotted names that reach into these cells, each starting with the column's name."""
    values = map(nested_value, sample)
    return list(dict.fromkeys(path for v in values for path in _paths(v, sample.name, 0)))


def _paths(value: Any, name: str, depth: int) -> Iterator[str]:
    if isinstance(value, dict) and depth < _DEEPEST_LISTED:
        for key, item in value.items():
            yield from _paths(item, f"{name}.{key}", depth + 1)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for item in value:
            yield from _paths(item, name, depth)
    elif depth:
        yield name
