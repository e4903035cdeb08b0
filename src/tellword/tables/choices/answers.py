"""How the answer column names the right option: by place, letter, column or text."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from tellword.base.errors import TellwordError, listing
from tellword.tables.cells import nested_value
from tellword.tables.choice_columns import names_one_option, numbered
from tellword.tables.missing.marks import (
    is_program_mark,
)
from tellword.tables.table import fold
from tellword.tables.values import canonical, example, number_or_none

CODINGS = {
    "from-0": "places counted from 0",
    "from-1": "places counted from 1",
    "letters": "letters or words for places",
    "columns": "the names of the options' columns",
    "text": "the right option's text",
    "first-wins": "1 or true where the first option wins",
    "second-wins": "1 or true where the second option wins",
    "ranks": "each option's rank, where the lowest wins",
    "order": "the options' places, with the winner's first",
    "scores": "each option's score, where the highest wins",
}
FLAGS, LISTS = ("first-wins", "second-wins"), ("ranks", "order", "scores")
ORDINALS = ("first", "second", "third", "fourth", "fifth")
UNKNOWN, _TIED = -1, -2
_YES = {"1": "0", "true": "false", "yes": "no"}  # Each with its opposite.
# Under such a name, 0 and 1 are the options' places. Under any other, 1 may mean "the first wins".
_NAMES_A_PLACE = re.compile(
    r"label(?!s)|answer|winner|choice|chosen|prefer(?:ence|red)|gold|correct|target|index|idx|best"
    r"|key|solution|option"
)
_TIE = re.compile(r"(?:tie|tied|draw|both|neither|equal|same)\b.{0,12}|\d\.50*|=")
_LETTER = re.compile(r"[(\[]?([a-z])[)\]]?")
_NUMBERS = (int, float, bool)
_FITS = 0.95  # The share of the answers that a coding must explain, unless the user names it.


@dataclass(frozen=True)
class Answers:
    """Each array has an entry for each row."""

    coding: str
    places: np.ndarray  # From 0, or UNKNOWN.
    is_blank: np.ndarray
    is_tie: np.ndarray


def read_answers(
    values: pl.Series,
    columns: Sequence[str],
    sizes: np.ndarray,
    by_text: np.ndarray,
    coding: str | None,
) -> Answers:
    """`sizes` are the numbers of options, and `by_text` the places of those that equal the answer.

    With no `coding` given, the one that explains the answers is taken. Two that explain them and
    disagree are refused, since a wrong guess would turn every finding around.
    """
    values, readings = values.fill_null(""), {"text": by_text}
    keys = {value: canonical(value[:100]) for value in values.unique()}
    for name in (own for own in CODINGS if own != "text"):
        known = {value: place_named(value, name, columns) for value in keys}
        places = values.replace_strict(known, return_dtype=pl.Int32).to_numpy()
        fits = sizes == 2 if name in FLAGS else places < sizes
        readings[name] = np.where(fits, places, UNKNOWN)
    is_blank = is_program_mark(values).to_numpy() | _among(values, keys, r"-1|-")
    candidates = [coding] if coding else _codings_for(values.name, columns, set(keys.values()))
    is_tie = _among(values, keys, _TIE) | np.any([readings[c] == _TIED for c in candidates], axis=0)
    counted = ~is_blank & ~is_tie
    shares = {name: _mean(readings[name][counted] >= 0) for name in candidates}
    if coding is None:
        coding = _only_fit(values, counted, readings, shares)
    elif shares[coding] < 0.5:
        raise TellwordError(
            f"Most answers in {values.name!r} are not {CODINGS[coding]}: "
            f"{_unexplained(values, counted, readings[coding])}. Check --answers and --choice."
        )
    is_open = readings[coding] < 0  # An option may itself be "None" or "both".
    places = np.maximum(readings[coding], UNKNOWN)
    return Answers(coding, places, is_blank & is_open, is_tie & is_open)


def _codings_for(name: str, columns: Sequence[str], keys: set[str]) -> list[str]:
    """A column's name rules out some of the codings that its values would fit."""
    left_out, folded = set[str](), fold(name)
    are_numbered = [numbered(column)[1] for column in columns] == ["0", "1"]
    is_place = are_numbered or _NAMES_A_PLACE.search(folded)
    if keys & {"0", "1"} and is_place and not names_one_option(name, columns):
        left_out |= set(FLAGS)
    if re.search("rank|order", folded):
        left_out |= {"scores"}
    elif re.search("score|rating|reward|label|correct|vote", folded):
        left_out |= {"ranks", "order"}
    return [coding for coding in CODINGS if coding not in left_out]


def named_by(answer: str | None, options: list[str]) -> int:
    """Which option's text the answer is. Options that differ only in case are told apart."""
    if answer is None:
        return UNKNOWN
    if answer in options:
        return options.index(answer)
    key, longest = canonical(answer), 2 * len(answer) + 20
    alike = (at for at, own in enumerate(options) if len(own) < longest and canonical(own) == key)
    return next(alike, UNKNOWN)


def _only_fit(
    values: pl.Series,
    counted: np.ndarray,
    readings: dict[str, np.ndarray],
    shares: dict[str, float],
) -> str:
    best = max(shares, key=shares.__getitem__)
    if not counted.any():
        return "text"
    if shares[best] < 0.5:
        raise TellwordError(
            f"The answers in {values.name!r} name no option by its place, letter, column or text: "
            f"{_unexplained(values, counted, readings[best])}. Check --label and --choice."
        )

    def disagrees(name: str) -> bool:
        both = (readings[name] >= 0) & (readings[best] >= 0)
        return bool((readings[name] != readings[best])[both].any())

    least = 1.0 if shares[best] == 1 else _FITS if shares[best] >= _FITS else 0.5
    rivals = [name for name in shares if shares[name] >= least and disagrees(name)]
    if shares[best] >= _FITS and not rivals:
        return best
    ways = " or ".join(f"--answers {name} for {CODINGS[name]}" for name in [best, *rivals])
    rest = " Answers that then name no option are left out." if shares[best] < 1 else ""
    raise TellwordError(
        f"It is not clear how {values.name!r} names the right option. It holds "
        f"{listing(values.filter(counted).unique().sort(), 6)}. Add {ways}.{rest}"
    )


def place_named(answer: str, coding: str, columns: Sequence[str]) -> int:
    """Of any coding but text."""
    if coding in LISTS:
        return _best_in(nested_value(answer), coding)
    return _place(canonical(answer[:100]), coding, columns)


def _best_in(numbers: Any, coding: str) -> int:
    """
    >>> [_best_in([1, 2, 0], coding) for coding in LISTS]
    [2, 1, 1]
    """
    given = numbers if isinstance(numbers, list) else []
    numbers = [number_or_none(own) if isinstance(own, str) else own for own in given]
    if not (numbers and all(type(own) in _NUMBERS and math.isfinite(own) for own in numbers)):
        return UNKNOWN
    low, places = min(numbers), range(len(numbers))
    if coding == "order":
        is_order = low in (0, 1) and sorted(numbers) == [low + place for place in places]
        return int(numbers[0] - low) if is_order else UNKNOWN
    if coding == "ranks" and not (low in (0, 1) and max(numbers) <= len(numbers)):
        return UNKNOWN
    best = low if coding == "ranks" else max(numbers)
    return numbers.index(best) if numbers.count(best) == 1 else _TIED


def respelled(answer: Any, old: int, new: int, coding: str, columns: Sequence[str]) -> Any:
    """An answer that names the place `new` just as `answer` named `old`.

    >>> [respelled(answer, 0, 2, "letters", []) for answer in ("(a)", "A", "1", 1.0, "First")]
    ['(c)', 'C', '3', 3.0, 'Third']
    >>> respelled("model_a", 0, 1, "columns", ["response_a", "response_b"])
    'model_b'
    """
    if coding in FLAGS:
        return answer if old == new else _opposite(answer)
    if not isinstance(answer, str):
        step = int(numbered(columns[new])[1]) - answer if coding == "columns" else new - old
        return answer + step
    key = canonical(answer)
    if coding == "columns" and key == canonical(columns[old]):
        return columns[new]
    if coding == "columns":
        was, now = (numbered(columns[place])[1] for place in (old, new))
    elif (number := number_or_none(key)) is not None:
        return str(int(number) + new - old)
    elif key in ORDINALS and new < len(ORDINALS):
        was, now = key, ORDINALS[new]
    else:
        was, now = key if key in ORDINALS else chr(ord("a") + old), chr(ord("a") + new)
    if (at := answer.lower().rfind(was)) < 0:
        return now
    return answer[:at] + _in_case_of(answer[at : at + len(was)], now) + answer[at + len(was) :]


def _opposite(flag: Any) -> Any:
    if not isinstance(flag, str):
        return type(flag)(not flag)
    return _in_case_of(flag, (_YES | {no: yes for yes, no in _YES.items()})[canonical(flag)])


def _in_case_of(given: str, word: str) -> str:
    return word.upper() if given.isupper() else word.title() if given.istitle() else word


def _place(key: str, coding: str, columns: Sequence[str]) -> int:
    """
    >>> _place("2", "from-1", []), _place("(c)", "letters", [])
    (1, 2)
    >>> _place("model_b", "columns", ["response_a", "response_b"])
    1
    """
    number = number_or_none(key)
    if coding in FLAGS:
        if key in (*_YES, *_YES.values()):
            return int((key in _YES) == (coding == "second-wins"))
    elif coding == "columns":
        for spellings, own in (
            ([canonical(name) for name in columns], key),
            ([numbered(name)[1] for name in columns], numbered(key)[1] if len(key) < 30 else ""),
        ):
            if own and len(columns) > 1 and spellings.count(own) == 1 and "." not in key:
                return spellings.index(own)
    elif number is not None:
        # Some benchmarks letter most of their items, and number the others from 1.
        place = number - (coding != "from-0")
        return int(place) if place.is_integer() and 0 <= place < 1_000 else UNKNOWN
    elif coding == "letters" and key in ORDINALS:
        return ORDINALS.index(key)
    elif coding == "letters" and (letter := _LETTER.fullmatch(key)):
        return ord(letter[1]) - ord("a")
    return UNKNOWN


def _among(values: pl.Series, keys: dict[str, str], pattern: str | re.Pattern[str]) -> np.ndarray:
    return values.is_in([v for v, key in keys.items() if re.fullmatch(pattern, key)]).to_numpy()


def _mean(flags: np.ndarray) -> float:
    return float(flags.mean()) if len(flags) else 1.0


def _unexplained(values: pl.Series, counted: np.ndarray, places: np.ndarray) -> str:
    return example(values, pl.Series(counted & (places < 0)))
