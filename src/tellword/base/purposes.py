"""What Tellword writes files for, and how it knows one of its own again.

An output replaces only a file that Tellword wrote for the same purpose. `files.check_replaceable`
holds that rule.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Purpose:
    name: str  # As in "it is not …".
    sign: str  # Matches at the start of such a file.
    # A table comes in many formats, so its start is taken to be its columns' names, a line each.
    is_table: bool = False

    def fits(self, start: str) -> bool:
        return bool(re.match(self.sign, start, re.DOTALL))


def _safetensors(key: str) -> str:
    return rf'.{{0,8}}\{{"__metadata__":\{{"{key}"'


def table_of(name: str, columns: Iterable[str]) -> Purpose:
    """A table with just these columns."""
    return Purpose(name, "".join(f"{re.escape(column)}\n" for column in columns) + r"\Z", True)


MARKDOWN_SIGN = "Made by Tellword"
_JSON = r'\s*\{\s*"format":\s*\d+,\s*'
_RESULT = r'"(?:command|version|settings)"'
_MARKS = r'"note":\s*"[^"]|"mark":\s*"(?!accepted)'

REPORT = Purpose(
    "a report that Tellword wrote",
    rf"<!doctype html>.{{0,2000}} · Tellword</title>|{_JSON}{_RESULT}"
    rf"|## .*\n{MARKDOWN_SIGN} \S+\s*\Z",
)
ACCEPTED = Purpose(
    "a file of accepted findings without marks or notes (to update one that has them, give it as "
    "--accepted too)",
    rf'{_JSON}(?!{_RESULT}|.*(?:{_MARKS})).*"accepted":\s*\[',
)
SPACE = Purpose("a space in Tellword's own layout", _safetensors("tellword-space"))
DICTIONARY = Purpose("a dictionary of sentence concepts", _safetensors("tellword-sentences"))
MODEL = Purpose("a neural model that Tellword wrote", _safetensors("tellword-model"))
QUIZ_KEY = Purpose("the key of a quiz", r'\s*\{.*"intruder":')
EXPORT = Purpose(
    "a file that Tellword exported",
    r"term,(?:[^\n]*,)?estimate,se,low,high|term,treated,control,distance,|kind,field,name,treated,"
    r'|(?:term,)?row,[^\n]*\b(?:fold|part)\b|<svg [^>]* role="img" font-family="system-ui'
    r"|(?:% Not trusted[^\n]*\n)*\\begin\{tabular\}\{lrr\}\s+\\hline\s+Term & Estimate"
    r"|We [^\n]* with Tellword \d",
)
REPAIRED = Purpose("data that a repair wrote", r".*\ntellword_easy\n", is_table=True)
TRAINING_SET = Purpose(
    "a training set that diagnose wrote", r".*\ntellword_from\n\Z", is_table=True
)
INSPECTED = Purpose("a table of inspected rows", r".*\ntellword_row\n\Z", is_table=True)
EDITS = Purpose("a table of edited texts", r"edit_id\n", is_table=True)
DEMO_DATA = table_of(
    "the demo's data", "review label replied votes id channel hotel weight".split()
)
NEW_TABLE = Purpose("a table that Tellword wrote", r"(?!)", is_table=True)  # It replaces nothing.
