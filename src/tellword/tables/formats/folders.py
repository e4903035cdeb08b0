"""A folder for each class, holding one file for each text."""

from pathlib import Path

import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.tables.pages import RowPage, chunks
from tellword.tables.sources import choose_encoding, lines, open_bytes
from tellword.tables.table import Request, Table


def files_in(folder: Path) -> tuple[list[Path], list[str]]:
    """The files that are read as texts, and the names of those that are skipped."""
    texts, skipped = [], []
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(part.startswith(".") for part in parts):
            is_text = (
                path.suffix.lower() in (".txt", ".md", ".eml", "") or path.suffix[1:].isdigit()
            )
            if len(parts) == 2 and is_text:
                texts.append(path)
            else:
                skipped.append("/".join(parts))
    return texts, skipped


def read(folder: Path, request: Request) -> Table:
    texts, skipped = files_in(folder)
    if not texts:
        raise TellwordError(
            f"{folder} holds no CLASS/FILE.txt. For a table in several files, give a quoted "
            f"pattern such as '{folder}/*.csv'."
        )
    columns = ["file", "text", "label"]
    rows = ((f"{p.parent.name}/{p.name}", _text(p, request) or None, p.parent.name) for p in texts)
    pages = [
        RowPage.of(
            pl.DataFrame(chunk, dict.fromkeys(columns, pl.String), orient="row"), request.shelf
        )
        for chunk in chunks(rows, lambda row: len(row[1] or ""))
    ]
    table = Table(request.name, columns, pages, {"format": "folder"}, files=texts)
    if skipped:
        message = (
            f"Skipped {len(skipped):,} files that are not CLASS/FILE.txt: {listing(skipped, 3)}."
        )
        table.notices.append(Notice("files-skipped", message))
    return table


def _text(path: Path, request: Request) -> str:
    with open_bytes(path) as stream:
        encoding = choose_encoding(str(path), stream, request.options.encoding)
        return "".join(lines(str(path), stream, encoding))
