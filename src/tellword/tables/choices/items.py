"""What a data set of options remembers of the items that they came from."""

from dataclasses import dataclass

from tellword.tables.choices.columns import ChoiceColumns
from tellword.tables.pages import Column
from tellword.tables.table import Table


@dataclass(frozen=True)
class Items:
    """`Labelled.facts` has, for each option, its `item` (a row of `table`) and its `place`."""

    table: Table  # As the user gave it.
    columns: ChoiceColumns
    coding: str | None  # How the answer names an option, if there is an answer column.
    are_dialogues: bool  # Whether the options' plain texts start with their prompt.
    prompts: Column  # For each row of `table`.
    kind: str = "preference"  # Or benchmark, where one option is right for a question.

    @property
    def has_order(self) -> bool:
        return self.columns.answer is not None
