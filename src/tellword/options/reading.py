"""How to read a table, where Tellword should not detect it."""

from dataclasses import dataclass
from typing import Annotated

from tellword.base.errors import Notice
from tellword.options.declaring import Names, Option, Options, ignored


@dataclass(frozen=True)
class ReadOptions(Options):
    """Overrides for what the reader would detect. Each is also a flag of the command."""

    format: Annotated[
        str | None,
        Option("One of csv, tsv, jsonl, json, parquet, xlsx, fasttext, text, stata, spss and r."),
    ] = None
    encoding: Annotated[str | None, Option("The text's encoding, such as utf-8 or cp1252.")] = None
    separator: Annotated[str | None, Option("The character between cells, or the word tab.")] = None
    quoting: Annotated[bool | None, Option("Whether quotation marks enclose cells.")] = None
    header: Annotated[bool, Option("Without a header, the columns are named 1, 2 and so on.")] = (
        True
    )
    sheet: Annotated[
        str | None, Option("The sheet of a workbook, or the data frame of an R file.")
    ] = None
    decimal: Annotated[
        str | None,
        Option("What marks decimals, where 1.234 could be either.", choices=("point", "comma")),
    ] = None
    dates: Annotated[
        str | None,
        Option("The order in a date such as 01/02/2024.", choices=("day-first", "month-first")),
    ] = None
    lists: Annotated[
        str | None,
        Option(
            "What several labels in one cell are: tags, people's answers, or one class.",
            choices=("tags", "answers", "classes"),
        ),
    ] = None
    missing: Annotated[
        Names,
        Option("A value that stands for a missing one, in all columns or in one.", "[COL=]VALUE"),
    ] = None
    not_missing: Annotated[
        Names, Option("A number that looks like such a code, but is real.", "[COL=]VALUE")
    ] = None

    def ignoring(self, reason: str, *names: str) -> list[Notice]:
        """With no `names`, it is about all of these options."""
        given = self.given(*names or vars(self))
        return ignored([f"no_{n}" if getattr(self, n) is False else n for n in given], reason)
