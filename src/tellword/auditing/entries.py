"""What a file of accepted findings holds. The command and the audit's page both write one."""

from typing import Any, Protocol

from tellword.auditing.findings import Finding
from tellword.auditing.hygiene import Repeats, overlap_rows
from tellword.base.plain import Json, plain

FORMAT = 2
OVERLAP = "train-test-overlap"
ACCEPTED, TO_REPAIR, NOT_A_SHORTCUT, OPEN = MARKS = "accepted", "repair", "not-a-shortcut", "open"


def digest(name: str) -> str:
    """The part of a finding's or a story's id that tells it from others.

    >>> digest("story-places-6a5fa8"), digest("story-places-6a5fa8-accepted")
    ('6a5fa8', '6a5fa8')
    """
    return name.removesuffix("-accepted").removesuffix("-never")[-6:]


class Audited(Protocol):
    """What the file takes from an audit's result."""

    settings: Json
    classes: dict[str, int]
    tests: int
    findings: list[Finding]
    hygiene: list[Repeats]
    near_misses: Any

    @property
    def counted_rows(self) -> int: ...


def head_of(audit: Audited) -> Json:
    """The first line. It tells what was looked at, and so what a missing line means."""
    suspects = [finding for finding in audit.findings if finding.verdict == "suspect"]
    firm = {digest(name) for f in suspects for name in (f.id, f.topic or f.story or f.id)}
    return {
        "format": FORMAT,
        OVERLAP: overlap_rows(audit.hygiene),
        "text": audit.settings["text"],
        "meta": audit.settings["meta"],
        "rows": audit.counted_rows,
        "classes": audit.classes,
        "tests": audit.tests,
        "suspects": " ".join(sorted(firm)),
        "others": " ".join(sorted({digest(f.id) for f in audit.findings} - firm)),
        "near_misses": audit.near_misses,
    }


def strength_of(share: float, lift: float, base_rate: float) -> float:
    """A cue's share of its class's rows, less its share of the others.

    >>> round(strength_of(share=0.1, lift=0.4, base_rate=0.5), 3)  # It is in 18% and in 2%.
    0.16
    """
    return share * lift / (base_rate * (1 - base_rate))


def entry_of(finding: Finding, rows: int) -> Json:
    """One line, but for its mark and note. What a reviewer reads comes first."""
    share, lift = finding.rows / rows, finding.rate - finding.expected_rate
    measures = {
        "strength": strength_of(share, lift, finding.base_rate),
        "share": share,
        "rate": finding.rate,
        "base_rate": finding.base_rate,
        "z": finding.z,
    }
    return (
        {key: getattr(finding, key) for key in ("id", "title", "label", "verdict", "story")}
        | ({"topic": finding.topic} if finding.topic not in (None, finding.story) else {})
        | {key: float(f"{value:.4g}") for key, value in measures.items()}
        | {"of": rows, "merged": finding.merged, "cue": plain(finding.cue)}
    )
