"""The file of findings that a user has reviewed. docs/changes.md describes both of its formats."""

import json
import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from tellword.auditing.entries import ACCEPTED, FORMAT, MARKS, OVERLAP, Audited, entry_of, head_of
from tellword.auditing.findings import Finding
from tellword.base import purposes
from tellword.base.errors import TellwordError, listing
from tellword.base.files import PathLike, write_text
from tellword.base.plain import Json
from tellword.cues.base import Cue

__all__ = ["OVERLAP", "Accepted", "Entry", "read_accepted", "write_accepted"]

# Deleting the last line leaves a comma too many, and merging two added lines one too few.
_LAST_COMMA = re.compile(rb",(\s*\]\s*\}\s*)$")
_NO_COMMA = re.compile(rb"\}([ \t\r]*\n\s*\{)")
_MEASURES = ("of", "base_rate", "share", "rate", "strength")


@dataclass
class Entry:
    id: str
    label: str = ""
    title: str = ""
    verdict: str = "unclear"
    story: str = ""
    mark: str = ACCEPTED
    note: str = ""
    merged: list[str] = field(default_factory=list)
    cue: Cue | None = None
    z: float = 0.0
    measures: list[float] | None = None  # The fields of `Strengths`. Format 1 has none.

    @classmethod
    def of(cls, line: Json) -> Self:
        keys = ("id", "label", "title", "verdict", "story", "mark", "note")
        entry = cls(**{key: str(line[key]) for key in keys if line.get(key) is not None})  # type: ignore[arg-type]
        if entry.mark not in MARKS:
            raise ValueError(f"the mark {entry.mark!r} is none of {listing(MARKS)}")
        entry.story = str(line.get("topic", entry.story))
        entry.merged = [str(name) for name in line.get("merged", [])]
        entry.cue = Cue.from_dict(line["cue"]) if line.get("cue") else None
        if "strength" in line:
            entry.z, *entry.measures = (_number(line[key], key) for key in ("z", *_MEASURES))
        return entry


@dataclass
class Accepted:
    """What an earlier audit found, with a mark on each finding."""

    entries: list[Entry] = field(default_factory=list)
    overlap_rows: int = 0
    format: int = 1
    text: list[str] = field(default_factory=list)
    meta: list[str] = field(default_factory=list)
    rows: float = 0
    classes: dict[str, float] = field(default_factory=dict)  # By the name in lower case.
    tests: float = 0
    # The digests of the ids that it found, which remain when a line is deleted.
    suspects: set[str] = field(default_factory=set)
    others: set[str] = field(default_factory=set)
    near: set[str] = field(default_factory=set)
    faint_z: float = math.inf  # What a word or concept that is in none of those scored at most.

    @classmethod
    def of(cls, saved: Json) -> Self:
        if saved["format"] > FORMAT:
            raise ValueError("it is from a later Tellword")
        entries, overlap = list(map(Entry.of, saved["accepted"])), saved.get(OVERLAP, 0)
        if not (0 <= overlap < 2**63 and overlap % 1 == 0):
            raise ValueError(f"{OVERLAP} must be a whole number from 0")
        near = saved.get("near_misses")
        read = (name for entry in entries if entry.cue for name in entry.cue.fields)
        return cls(
            entries,
            int(overlap),
            saved["format"],
            [str(name) for name in saved.get("text") or dict.fromkeys(read)],
            [str(name) for name in saved.get("meta", [])],
            _number(saved.get("rows", 0), "rows"),
            {c.strip().casefold(): _number(n, c) for c, n in saved.get("classes", {}).items()},
            _number(saved.get("tests", 0), "tests"),
            set(saved.get("suspects", "").split()),
            set(saved.get("others", "").split()),
            set(near["ids"].split() if near else ()),
            _number(near["z"], "z") if near else math.inf,
        )


def _number(value: float, name: str) -> float:
    if not math.isfinite(value) or (value < 0 and name != "strength"):
        raise ValueError(f"{name} must be a number from 0")
    return float(value)


def read_accepted(path: PathLike | None) -> Accepted:
    if path is None:
        return Accepted()
    try:
        return Accepted.of(_parsed(path))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise TellwordError(
            f"Could not read accepted findings from {path} ({error}). "
            "Write such a file with --save-accepted, or download one from an audit's page."
        ) from error


def _parsed(path: PathLike) -> Json:
    content = Path(path).expanduser().read_bytes()
    return dict(json.loads(_NO_COMMA.sub(rb"},\1", _LAST_COMMA.sub(rb"\1", content))))


def as_accepted(audit: Audited) -> Json:
    """An audit as the content of a file that accepts all of its findings."""
    lines = [
        {"id": finding.id, "mark": ACCEPTED} | entry_of(finding, audit.counted_rows)
        for finding in audit.findings
    ]
    return head_of(audit) | {"accepted": lines}


def write_accepted(path: PathLike, audit: Audited) -> None:
    """One finding a line, so that the file can be reviewed, pruned and merged like code."""
    content = as_accepted(audit)
    lines = content.pop("accepted")
    before, is_update = Path(audit.settings["accepted"] or "").expanduser(), False
    if before.is_file():
        lines = _updated(_parsed(before)["accepted"], lines, audit.findings)
        is_update = before.resolve() == Path(path).resolve()
    body = ",\n".join(json.dumps(line, ensure_ascii=False) for line in lines)
    head = json.dumps(content, ensure_ascii=False).removesuffix("}")
    write_text(
        path, f'{head}, "accepted": [\n{body}\n]}}\n', None if is_update else purposes.ACCEPTED
    )


def _updated(before: list[Json], today: list[Json], findings: list[Finding]) -> list[Json]:
    """Lines that still hold stay as they are. That keeps the diff small and the notes in place, and
    slow growth is still measured from the day on which a finding was accepted."""
    lines = {line["id"]: line for line in before if "strength" in line}
    for line, finding in zip(today, findings, strict=True):
        old = lines.get(line["id"], {})
        if finding.standing != "same":
            lines[line["id"]] = line | {key: old[key] for key in ("note",) if key in old}
    return list(lines.values())
