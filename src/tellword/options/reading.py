"""How to read a table, where Tellword should not detect it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for what the reader would detect. Each is also a flag of the command."""

    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    quoting: bool | None = None
    header: bool = True
    sheet: str | None = None
