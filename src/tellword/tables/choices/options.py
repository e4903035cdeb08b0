"""From the cells of one row to the texts of its options, without a start that they all share."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from tellword.tables.cells import cell, nested_value
from tellword.tables.messages import turns_of

Option = list[str] | None  # Its turns. A plain text is one turn, and an absent option is None.
TEXT_KEYS = ("text", "content", "response", "answer", "option", "choice")
_TURN = re.compile(
    r"(?:^|\n)[ #]*(?i:assistant|ai|bot|gpt|model|response|answer|human|user) ?:\s*"
    r"|(?:<\|[a-z_]{1,20}\|>(?:assistant|user)?\s*)+|\[/INST\]\s*"
)
_BREAK = re.compile(r"\n\s*|[.!?:]\s+|[。！？]")


def options_in_columns(cells: Sequence[str | None], first_wins: bool) -> list[Option] | None:
    """A blank is an empty answer in the first two columns, and no option in any later one.

    A cell may list several answers. None where that leaves open which of them was chosen.

    >>> options_in_columns(['["yes"]', '["no", "never"]'], first_wins=True)
    [['yes'], ['no'], ['never']]
    """
    each: list[list[Option]] = [
        [None] if place > 1 and not text.strip() else _answers(text)
        for place, text in enumerate(each or "" for each in cells)
    ]
    if all(len(own) == 1 for own in each) or (first_wins and len(each[0]) == 1):
        return [option for own in each for option in own]
    if all(len(own) > 1 and own[0] == each[0][0] for own in each):  # The turns of a dialogue.
        return [[turn for option in own for turn in option or []] for own in each]
    return None


def _answers(text: str) -> list[Option]:
    """A list of messages is one answer, and any other list of texts has one in each item."""
    value = nested_value(text)
    if isinstance(value, list) and value and all(map(_is_whole_answer, value)):
        return list(map(_option, value))
    return [turns_of(value) or [text]]


def _is_whole_answer(item: Any) -> bool:
    """A text, a conversation or a record with a text, as against one message or part of one."""
    if isinstance(item, dict):
        return not turns_of(item) and _text_key(item) is not None
    return isinstance(item, str) or bool(turns_of(item))


def _text_key(value: Any) -> str | None:
    return next((key for key in TEXT_KEYS if isinstance(value, dict) and key in value), None)


def options_in_list(text: str | None) -> list[Option] | None:
    """None for a cell that holds no list.

    >>> options_in_list('{"text": ["yes", 3], "label": ["A", "B"]}')
    [['yes'], ['3']]
    >>> options_in_list('[{"label": "A", "text": "yes"}, null]'), options_in_list('{"A": "yes"}')
    ([['yes'], None], [['yes']])
    """
    value = [] if text is None else nested_value(text)
    if isinstance(value, dict):
        lists = (value[key] for key in TEXT_KEYS if isinstance(value.get(key), list))
        value = next(lists, list(value.values()))
    return list(map(_option, value)) if isinstance(value, list) else None


def _option(value: Any) -> Option:
    if not turns_of(value) and (key := _text_key(value)):
        value = value[key]
    return None if value is None else turns_of(value) or [cell(value) or ""]


def without_shared_start(options: list[list[str]], in_text: bool) -> tuple[str, list[str]]:
    """The messages that all options start with, and the rest of each.

    `in_text` also looks for such a start within plain text. It ends where a speaker last begins
    or, if it names none, with its last whole sentence.

    >>> without_shared_start([["User: Hi\\nAI: Yes, now"], ["User: Hi\\nAI: Yes, later"]], True)
    ('User: Hi\\nAI:', ['Yes, now', 'Yes, later'])
    """
    first, shared = options[0], 0
    while all(shared < len(own) - 1 and own[shared] == first[shared] for own in options):
        shared += 1
    texts = ["\n".join(own[shared:]) for own in options]
    if shared or not in_text:
        return "\n".join(first[:shared]), texts
    low, high = min(texts), max(texts)
    size = bisect_left(range(len(low)), True, key=lambda end: not high.startswith(low[: end + 1]))
    ends = [found.end() for found in _TURN.finditer(low, 0, size)]
    end = max(ends or [found.end() for found in _BREAK.finditer(low, 0, size)], default=0)
    return low[:end].strip(), [text[end:] for text in texts]
