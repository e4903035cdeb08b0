"""How much memory a sheet will take, counted from its real cells before it is loaded.

The parser holds a sheet as one full rectangle, and copies a shared string into every cell that
uses it. So a small file can need gigabytes, whatever size it declares.
"""

import re
import zipfile
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath
from xml.etree import ElementTree

from tellword.base.errors import TellwordError
from tellword.tables import limits
from tellword.tables.sources import check_expansion

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]{1,3})(\d{1,9})["'][^<>/]*>""")
_SHARED_STRING = re.compile(rb"""\bt=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<""")
_ANY_VALUE = re.compile(rb"<(?:\w+:)?(?:v|is)[\s>]")
_BLOCK_BYTES = 4 * 2**20


class SheetSizes:
    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._archive, self._name, parts = archive, name, archive.infolist()
        self._packed = sum(part.compress_size for part in parts)
        # zipfile and the parser both stop at a part's declared size.
        check_expansion(name, self._packed, sum(part.file_size for part in parts))
        self._parts = self._parts_of_sheets() if "xl/workbook.xml" in archive.namelist() else {}

    def _parts_of_sheets(self) -> dict[str, str]:
        links = ElementTree.fromstring(self._archive.read("xl/_rels/workbook.xml.rels"))
        stored = {name.lower(): name for name in self._archive.namelist()}
        paths = {e.get("Id"): str(PurePosixPath("/xl", e.get("Target", "")))[1:] for e in links}
        book = ElementTree.fromstring(self._archive.read("xl/workbook.xml"))
        return {
            sheet.get("name", ""): stored[paths[link].lower()]
            for sheet in book.iterfind(".//{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id") and paths.get(link, "").lower() in stored
        }

    def _blocks(self, sheet: str) -> Iterator[bytes]:
        """A sheet's XML in blocks, each of which ends where a row does."""
        with self._archive.open(self._parts[sheet]) as part:
            rest = b""
            while block := part.read(_BLOCK_BYTES):
                whole, end, rest = (rest + block).rpartition(b"row>")
                yield whole + end
            yield rest

    def is_empty(self, sheet: str) -> bool:
        return sheet in self._parts and not any(map(_ANY_VALUE.search, self._blocks(sheet)))

    @cached_property
    def _string_sizes(self) -> list[int]:
        names = [n for n in self._archive.namelist() if n.lower() == "xl/sharedstrings.xml"]
        content = self._archive.read(names[0]) if names else b""
        return [len(entry) for entry in re.split(rb"<(?:\w+:)?si\b", content)[1:]]

    def check(self, sheet: str) -> None:
        if sheet not in self._parts:
            return
        letters, rows, filled, text = set[bytes](), set[int](), 0, 0
        for block in self._blocks(sheet):
            if cells := _FILLED_CELL.findall(block):
                columns, lines = zip(*cells, strict=True)
                letters.update(columns)
                rows |= {min(map(int, set(lines))), max(map(int, set(lines)))}
                filled += len(cells)
            sizes, used = self._string_sizes, map(int, _SHARED_STRING.findall(block))
            text += sum(sizes[place] for place in used if place < len(sizes))
        check_expansion(f"The text of {self._name}", self._packed, text, "save it as CSV")
        places = (sum((c - 64) * 26**i for i, c in enumerate(n.upper()[::-1])) for n in letters)
        extent = _span(set(places)) * _span(rows)
        if extent > limits.SHEET_CELLS or extent - filled > limits.EMPTY_SHEET_CELLS:
            raise TellwordError(
                f"The sheet {sheet!r} of {self._name} spans {extent:,} cells, past the limit of "
                f"{limits.SHEET_CELLS:,} cells, of which {limits.EMPTY_SHEET_CELLS:,} may be "
                "empty. Delete stray far cells, or save it as CSV."
            )


def _span(places: set[int]) -> int:
    return max(places) - min(places) + 1 if places else 0
