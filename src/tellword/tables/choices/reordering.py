"""Put one row's options in another order, in whatever shape the row holds them."""

import copy
import json
from dataclasses import dataclass, field
from typing import Any

from tellword.base.plain import Json
from tellword.tables.cells import nested_value
from tellword.tables.choice_columns import numbered
from tellword.tables.choices.answers import place_named, respelled
from tellword.tables.choices.options import TEXT_KEYS
from tellword.tables.table import fold

Path = list[str]  # A column of the source, and the keys that lead into its records.
Moves = dict[int, int]  # From each option's old place to its new one.


@dataclass
class Reorderer:
    options: list[Path]
    answers: list[tuple[Path, str]]  # Every column that names the winner's place, and its coding.
    beside: list[str]  # Other columns with a value for each option. A list holds one for each.
    codes: dict[str, dict[Any, str]] = field(default_factory=dict)  # As `Table.value_labels`.

    @property
    def columns(self) -> list[str]:
        paths = [*self.options, *(path for path, _ in self.answers)]
        return list(dict.fromkeys([*(path[0] for path in paths), *self.beside]))

    def __call__(self, row: Json, moves: Moves, winner: int) -> Json:
        """`row` has the `columns`. A cell that spelled a list or a record spells it again."""
        paths = [*self.options, *(path for path, _ in self.answers)]
        opened = {path[0] for path in paths if len(path) > 1}
        opened |= set(self.columns) if len(self.options) == 1 else set()
        spelled = {name: nested_value(row[name]) for name in opened if isinstance(row[name], str)}
        spelled = {name: own for name, own in spelled.items() if not isinstance(own, str)}
        new = copy.deepcopy(row | spelled)
        (self._in_list if len(self.options) == 1 else self._in_columns)(new, moves)
        names = [".".join(path) for path in self.options]
        for path, coding in self.answers:
            holder = _reached(new, path[:-1])
            key, labels = _key(holder, path[-1]), self.codes.get(path[0], {})
            is_code = not isinstance(holder[key], str) and holder[key] in labels
            value = labels[holder[key]] if is_code else holder[key]
            value = respelled(value, winner, moves[winner], coding, names)
            codes = {name: code for code, name in labels.items()}
            holder[key] = (
                codes.get(value, holder[key] + moves[winner] - winner) if is_code else value
            )
        return new | {name: json.dumps(new[name], ensure_ascii=False) for name in spelled}

    def _in_columns(self, row: Json, moves: Moves) -> None:
        """With output_1 and output_2, model_1 and model_2 change places too."""
        depth = next(
            at for at, keys in enumerate(zip(*self.options, strict=False)) if len(set(keys)) > 1
        )
        holder = _reached(row, self.options[0][:depth])
        keys = [_key(holder, path[depth]) for path in self.options]
        for family in [
            keys,
            *families_like(keys, list(holder) if isinstance(holder, dict) else []),
        ]:
            _move(holder, family, moves)

    def _in_list(self, row: Json, moves: Moves) -> None:
        holder, value = row, row
        for key in self.options[0]:
            if not isinstance(value, list):
                holder, value = value, value[_key(value, key)]
            elif any(own[_key(own, key)] is None for own in value):
                raise LookupError  # Reading skipped that record, so the places would not agree.
            else:
                break
        if isinstance(value, dict):
            lists = (value[key] for key in TEXT_KEYS if isinstance(value.get(key), list))
            if (found := next(lists, None)) is None:
                return _move(value, list(value), moves)
            holder, value = value, found
        others = [row[name] for name in self.beside] + ([] if holder is row else [*holder.values()])
        alike = {id(own): own for own in others if isinstance(own, list) and len(own) == len(value)}
        for own in (alike | {id(value): value}).values():
            if own is value or not _are_places(own):
                _move_items(own, moves)


def families_like(keys: list[str], names: list[str]) -> list[list[str]]:
    """Other names that are numbered as the options' `keys` are, each family in their order.

    >>> families_like(["text_1", "text_2"], ["model_2", "model_1", "turn_1", "turn_2", "turn_3"])
    [['model_1', 'model_2']]
    """
    families: dict[str, dict[str, str]] = {}
    for name in names:
        stem, place = numbered(name)
        if place and name not in keys:
            families.setdefault(stem, {})[place] = name
    places = [numbered(str(key))[1] for key in keys]
    return [[own[p] for p in places] for own in families.values() if sorted(own) == sorted(places)]


def _move(holder: Any, keys: list[Any], moves: Moves) -> None:
    values = {old: holder[keys[old]] for old in moves}
    for old, new in moves.items():
        holder[keys[new]] = values[old]


def _move_items(values: list[Any], moves: Moves) -> None:
    """In a list of records, the letters A, B, C stay where they are."""
    are_records = all(isinstance(own, dict) for own in values)
    marks = {key: [own.get(key) for own in values] for key in (values[0] if are_records else [])}
    _move(values, list(range(len(values))), moves)
    for key, places in marks.items():
        if key not in TEXT_KEYS and _are_places(places):
            for record, place in zip(values, places, strict=True):
                record[key] = place


def _are_places(values: list[Any]) -> bool:
    """Letters or digits in their order. Numbers are taken for scores or ranks, which do move."""
    return all(isinstance(value, str) for value in values) and any(
        [place_named(value, coding, []) for value in values] == list(range(len(values)))
        for coding in ("letters", "from-0")
    )


def _key(holder: Any, key: str) -> Any:
    if isinstance(holder, list):
        return int(key)
    return key if key in holder else next((own for own in holder if fold(own) == fold(key)), key)


def _reached(holder: Any, path: Path) -> Any:
    for key in path:
        holder = holder[_key(holder, key)]
    return holder
