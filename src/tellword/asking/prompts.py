"""A prompt as plain text, which remembers how the data gave it: a reward model was trained so."""

from typing import Any

import numpy as np

from tellword.base.plain import Json
from tellword.tables.cells import nested_value
from tellword.tables.choice_columns import OPTION
from tellword.tables.labelled import Labelled
from tellword.tables.messages import turns_of


class Prompt(str):
    as_given: str | list[Json]  # All that stands before an option: text, or chat messages.


def prompts_of(data: Labelled, places: np.ndarray) -> list[Prompt]:
    """For some options."""
    assert data.items
    table, columns, items = data.items.table, data.items.columns, data.facts["item"][places]
    asked = [table.as_given(name).gather(items).to_list() for name in columns.prompt]
    given = [table.as_given(name).gather(items).to_list() for name in columns.options]
    texts, prompts = data.text(OPTION, places), []
    for at, plain in enumerate(data.items.prompts.gather(items).fill_null("")):
        cell = given[min(data.facts["place"][places[at]], len(given) - 1)][at] or ""
        prompts.append(prompt := Prompt(plain))
        prompt.as_given = _start([own[at] for own in asked if own[at]], cell, texts[at])
    return prompts


def _start(asked: list[str], cell: str, option: str) -> str | list[Json]:
    """`cell` holds the option, and may hold a dialogue before it."""
    before = [turn for text in asked for turn in _messages(text)]
    if not (before or _messages(cell)):
        shared = cell.removesuffix(option) if cell.endswith(option) else ""
        return "\n".join(text for text in asked if text not in shared) + shared
    own = _messages(cell)[:-1]
    if own and own[0]["role"] != "assistant" and own[: len(before)] == before:
        return own  # The conversation is whole.
    return (before or [{"role": "user", "content": text} for text in asked]) + own


def _messages(text: str) -> list[Json]:
    value: Any = nested_value(text)
    is_chat = isinstance(value, list) and all(isinstance(v, dict) and "role" in v for v in value)
    return value if is_chat and turns_of(value) else []
