"""A story gathers the findings that one cause explains, and says how much a model could gain."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from tellword.auditing.findings import WORDS_SHOWN, Finding
from tellword.auditing.gains import Gains
from tellword.auditing.study import Cause, Study
from tellword.base.plain import Json, known_fields
from tellword.concepts.families import are_small


@dataclass
class Story:
    """docs/audit.md explains its attributes."""

    id: str
    title: str
    family: str
    verdict: str
    reason: str
    findings: list[str]
    words: list[str]
    rows: int
    accuracy_alone: float
    gain: float
    majority: float
    label: str
    classes: dict[str, int] = field(default_factory=dict)
    accepted: bool = False

    @classmethod
    def _from_dict(cls, saved: Json) -> Self:
        return cls(**known_fields(cls, saved))


def tell_stories(study: Study, gains: Gains) -> list[Story]:
    """Every finding is in exactly one of them, which its `story` names."""
    members: dict[str | None, list[Finding]] = defaultdict(list)
    for finding in sorted(study.findings, key=lambda finding: -round(finding.z, 6)):
        members[finding.story].append(finding)
    if not members:
        return []
    stories, counts = [], gains.rows_by_label([[f.id for f in own] for own in members.values()])
    for (name, findings), touched in zip(members.items(), counts, strict=True):
        first, ids = findings[0], [finding.id for finding in findings]
        cause, alone = study.causes[first.id], gains.alone(ids)
        stories.append(
            Story(
                id=str(name),
                title=story_title(cause, findings),
                family=cause.family,
                verdict=first.verdict,
                reason=first.reason,
                findings=ids,
                words=_words(findings),
                rows=int(touched.sum()),
                accuracy_alone=alone.accuracy,
                gain=alone.gain,
                majority=gains.majority,
                label=first.label,
                classes={study.task.names[c]: int(touched[c]) for c in np.flatnonzero(touched)},
                accepted=first.accepted,
            )
        )
    return stories


def story_title(cause: Cause, findings: list[Finding]) -> str:
    """`findings` go from the strongest to the weakest."""
    first = findings[0]
    if first.is_length and cause.key == "length" and first.cue and not first.cue.aspect:
        return _length_title(findings)
    if cause.title:
        return cause.title
    if not first.words or first.is_phrase:
        return first.title[:1].upper() + first.title[1:]
    words = _words(findings)[:5]
    if len(words) > 2 and are_small(words):
        return f"Small words such as {', '.join(words)}"
    return first.title if len(findings) == 1 else ", ".join(words)


def _length_title(findings: list[Finding]) -> str:
    """Of the two ends that a strong length cue has, the long one is the easier to picture."""
    strong = [f for f in findings if f.field == findings[0].field and f.z >= findings[0].z / 2]
    first = next((f for f in strong if f.title.startswith("long")), findings[0])
    noun = first.field if re.fullmatch("[a-z]+", first.field) else f"“{first.field}”"
    side, _, size = first.title.partition(" text: ")
    return f"A {side} {noun} ({size}) points to “{first.label}”"


def _words(findings: list[Finding]) -> list[str]:
    """The words that lead its strongest findings, and then their others."""
    first = findings[:WORDS_SHOWN]
    ranked = sorted(
        ((place + 1) / finding.z**2, word)
        for finding in first
        for place, word in enumerate(finding.words)
    )
    return list(dict.fromkeys(word for _, word in ranked))[:WORDS_SHOWN]


def in_order(stories: list[Story], findings: list[Finding]) -> list[Story]:
    """Suspects first, and then by how much a model could gain.

    Other cues are tested among texts of like length, but gain by standing in for length. So where
    it is the strongest finding of all, it leads. Of a mark and the lack of it, the rarer does.
    """
    strongest = max(findings, key=lambda finding: round(finding.z, 6), default=None)
    first = strongest.story if strongest and strongest.is_length else None
    return sorted(
        stories, key=lambda s: (s.verdict != "suspect", s.id != first, -round(s.gain, 4), s.rows)
    )
