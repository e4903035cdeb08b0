"""How to read a table, where Tellword should not detect it."""

from dataclasses import dataclass
from typing import Annotated

from tellword.options.declaring import Option, Options


@dataclass(frozen=True)
class ReadOptions(Options):
    """Overrides for what the reader would detect. Each is also a flag of the command."""

    format: Annotated[
        str | None, Option("One of csv, tsv, jsonl, json, parquet, xlsx, fasttext and text.")
    ] = None
    encoding: Annotated[str | None, Option("The text's encoding, such as utf-8 or cp1252.")] = None
    separator: Annotated[str | None, Option("The character between cells, or the word tab.")] = None
    quoting: Annotated[bool | None, Option("Whether quotation marks enclose cells.")] = None
    header: Annotated[bool, Option("Without a header, the columns are named 1, 2 and so on.")] = (
        True
    )
    sheet: Annotated[str | None, Option("The sheet of a workbook to read.")] = None
