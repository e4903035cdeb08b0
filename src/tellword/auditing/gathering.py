"""Which story each finding is told in, so that a reader meets few of them.

A cause is a story. Where there are too many, the weaker ones that are not suspect gather by class
and kind. The gate and `compare` still go by the cause, whose id is a finding's `topic`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tellword.auditing.findings import Finding, story_id
from tellword.auditing.judging.causes import MARKS
from tellword.auditing.judging.profiles import Profile
from tellword.auditing.judging.topics import FAMILIES
from tellword.auditing.study import Cause
from tellword.concepts.families import are_small

_MOST_STORIES, _FEWEST_APART, _MOST_CLASSES = 25, 4, 5
_PARTS = 3  # The passages, and the marks of a source, that get stories of their own.


def in_stories(
    findings: Sequence[Finding],
    profiles: Sequence[Profile],
    causes: Mapping[str, Cause],
    scope: str,
    studies: int,
) -> tuple[list[Finding], dict[str, Cause]]:
    """The findings with the ids of their stories, and the cause that each one's story tells of.

    `scope` tells apart the stories of several `studies`, as of tags, which share the room.
    """

    def id_of(cause: Cause) -> str:
        return story_id(cause.family, cause.part or cause.key, scope)

    strongest = sorted(findings, key=lambda finding: -round(finding.z, 6))
    told = dict(causes) | _told_apart(strongest, causes)
    topics = {name: id_of(cause) for name, cause in told.items()}
    leaders = list({id_of(told[f.id]): f for f in reversed(strongest)}.values())
    if len(leaders) > (most := _MOST_STORIES // studies):
        by_class = len({finding.label for finding in findings}) <= _MOST_CLASSES
        small = [f for f in leaders if f.verdict != "suspect"]
        gatherings = {topics[f.id]: _gathering(f, told[f.id], by_class) for f in small}
        room = most - len(leaders) + len(small) - len(set(gatherings.values()))
        unclear = [f for f in small if f.verdict == "unclear" and not are_small(f.words)]
        for finding in sorted(unclear, key=lambda f: -f.z)[: max(room, _FEWEST_APART // studies)]:
            del gatherings[topics[finding.id]]
        gathered = (f.id for f in findings if topics[f.id] in gatherings)
        told |= {name: replace(gatherings[topics[name]], own=told[name]) for name in gathered}
    return [
        replace(
            f,
            story=id_of(told[f.id]),
            topic=topics[f.id],
            former_stories=frozenset(map(id_of, _other_causes(p))),
        )
        for f, p in zip(findings, profiles, strict=True)
    ], told


def _told_apart(strongest: list[Finding], causes: Mapping[str, Cause]) -> dict[str, Cause]:
    """Each footer, template or mark has an origin of its own, so the strongest are told apart."""
    told: dict[str, Cause] = {}
    for key in ("signature", MARKS):
        leaders: list[Finding] = []
        for f in (f for f in strongest if causes[f.id].key == key and f.verdict == "suspect"):
            cause = causes[f.id]
            own = _text_of(f, cause)
            same = (
                first
                for first in leaders
                if 2 * len(own & _text_of(first, causes[first.id])) > len(own)
            )
            if first := next(same, None):
                told[f.id] = replace(cause, part=told[first.id].part, title=told[first.id].title)
            elif len(leaders) < _PARTS and (key == MARKS or cause.passage or f.is_phrase):
                leaders.append(f)
                title = f"The set phrase “{' '.join(cause.passage)}”" * bool(cause.passage)
                told[f.id] = replace(cause, part=f.id.partition("-")[2], title=title)
    return told


def _text_of(finding: Finding, cause: Cause) -> set[str]:
    """A full stop at the end and the lack of one are one mark."""
    key = finding.cue.key.replace("open-end", "full-stop") if finding.cue else ""
    return set(cause.passage or finding.words or [key])


def _gathering(finding: Finding, cause: Cause, by_class: bool) -> Cause:
    to = f"“{finding.label}”" if by_class else "a class"
    if finding.verdict == "expected":
        return cause if by_class else Cause("topic", "expected", "Words that fit their classes")
    if cause.family in ("style", "source"):
        return Cause("style", "other marks", "Other marks of how texts are written")
    return Cause(
        "topic", f"other words {finding.label * by_class}", f"Other words that lean to {to}"
    )


def _other_causes(profile: Profile) -> list[Cause]:
    finding, family, origin = profile.finding, profile.family, profile.cue.origin
    causes = [Cause("topic", finding.id), Cause("topic", f"expected {finding.label}")]
    causes += [
        Cause("one-field", finding.field),
        Cause("style", f"{finding.kind} {profile.cue.key}"),
    ]
    causes += [Cause("source", "signature")] * finding.is_phrase
    if family:
        kind = FAMILIES[family][0] if family in FAMILIES else "topic"
        causes += [Cause(kind, family), Cause(kind, f"unclear {family}")]
    return causes + ([Cause(*origin)] if origin else [])
