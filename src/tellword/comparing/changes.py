"""From what became of each finding to what became of each story."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypedDict

from tellword.auditing.findings import WORDS_SHOWN, Excerpt, Finding

RISES, FALLS = ("new", "stronger"), ("gone", "weaker")
_ORDER = (RISES, FALLS, ("unsure",), ("same",))
_MAIN_PART = 1 / 3  # Of a story's evidence. A change in less than this is not the story's own.


class Level(TypedDict):
    """A cue in one data set."""

    share: float  # Of all rows.
    rate: float | None  # The share of those that are in its class.
    base_rate: float
    strength: float


class Change(TypedDict):
    id: str
    title: str
    words: list[str]
    label: str
    change: str
    before: float | None  # None where a saved result never measured it.
    after: float | None  # None where the new data lacks its class or column.
    old: Level | None
    new: Level | None
    story: str
    family: str
    verdict: str
    findings: list[str]  # Those that the change is about. The first gave the numbers.
    still_found: bool  # Whether an audit of the new data has this story.
    excerpt: Excerpt | None
    excerpt_from: str  # old or new


@dataclass(frozen=True)
class Fate:
    """What became of one finding of either side."""

    finding: Finding
    title: str  # Of its story.
    family: str
    is_old: bool
    change: str
    old: Level | None
    new: Level | None
    names: frozenset[str]  # Its id and those merged into it, as the old side spells them.
    story: str
    was_untested: bool = False  # Whether the other side lacks its class or its column.
    is_echo: bool = False  # Whether it only shows that the new side has a cue of the old.

    @property
    def is_uncompared(self) -> bool:
        return self.new is None if self.is_old else self.old is None and self.was_untested

    @property
    def weight(self) -> float:
        return self.finding.z**2


def told(fates: list[Fate]) -> list[Change]:
    """One entry for each story, the changes first. A story that moves both ways has two."""
    stories = defaultdict(list)
    for fate in sorted(_in_common_stories(fates), key=lambda fate: -fate.weight):
        stories[fate.story].append(fate)
    found = [change for own in stories.values() for change in _of_story(own)]
    return sorted(found, key=_importance)


def _in_common_stories(fates: list[Fate]) -> list[Fate]:
    """A cue that both sides found is told in its old story, unless only the new is suspect."""
    old = {name: fate for fate in fates if fate.is_old for name in fate.names}
    old |= {fate.finding.id: fate for fate in fates if fate.is_old}
    moved: dict[int, Fate] = {}
    for fate in (fate for fate in fates if not fate.is_old):
        if twins := [old[name] for name in fate.names if name in old]:
            twin = max(twins, key=lambda twin: (twin.story == fate.story, twin.weight, twin.story))
            if fate.finding.verdict != "suspect" or twin.finding.verdict == "suspect":
                moved[id(fate)] = twin
            elif twin.finding.id in fate.names:
                moved[id(twin)] = fate
    return [
        replace(fate, story=host.story, title=host.title, family=host.family)
        for fate in fates
        for host in [moved.get(id(fate), fate)]
    ]


def _of_story(fates: list[Fate]) -> Iterator[Change]:
    old, new = [f for f in fates if f.is_old], [f for f in fates if not f.is_old]
    fell, rose = ([f for f in fates if f.change in way] for way in (FALLS, RISES))
    is_suspect = any(fate.finding.verdict == "suspect" for fate in fates)
    ways = [(_part(fell, old), fell), (_part(rose, new), rose)]
    # Where words were swapped, the old ones fall and others rise. The story's id goes to the fall.
    main = next((own for part, own in ways if part >= _MAIN_PART), None)
    main = main or next((own for _, own in ways if own and is_suspect), None)
    if main is fell and fell:
        is_gone = not new and fell[0].change == "gone" and _part(fell, old) >= 1 - _MAIN_PART
        yield _change(fell, "gone" if is_gone else "weaker", fates)
    elif main:
        is_new = not old and rose[0].change == "new"
        yield _change(rose, "new" if is_new else "stronger", fates)
    else:
        rest = [fate for fate in fates if fate.change not in (*RISES, *FALLS) and not fate.is_echo]
        if rest:
            yield _change(rest, rest[0].change, fates)
    for own in (fell, rose):
        if own and own is not main:
            first = own[0].finding
            yield _change(own, own[0].change, fates) | {"id": first.id, "title": first.title}


def _part(some: list[Fate], side: list[Fate]) -> float:
    """How much of the story's evidence on one side these hold, whichever side found them."""
    names = {name for fate in some for name in fate.names}
    held = sum(fate.weight for fate in side if not names.isdisjoint(fate.names))
    return held / sum(fate.weight for fate in side) if side else float(bool(some))


def _change(own: list[Fate], change: str, story: list[Fate]) -> Change:
    first, verdicts = own[0], {fate.finding.verdict for fate in own}
    ranked = sorted(
        ((place + 1) / fate.weight, word)
        for fate in own[:WORDS_SHOWN]
        for place, word in enumerate(fate.finding.words)
    )
    return Change(
        id=first.story,
        title=first.title,
        words=list(dict.fromkeys(word for _, word in ranked))[:WORDS_SHOWN],
        label=first.finding.label,
        change=change,
        before=first.old and first.old["strength"],
        after=first.new and first.new["strength"],
        old=first.old,
        new=first.new,
        story=first.story,
        family=first.family,
        verdict=next(each for each in ("suspect", "unclear", "expected") if each in verdicts),
        findings=list(dict.fromkeys(fate.finding.id for fate in own)),
        still_found=any(not fate.is_old for fate in story),
        excerpt=next(iter(first.finding.excerpts), None) if change in (*RISES, *FALLS) else None,
        excerpt_from="old" if first.is_old else "new",
    )


def _importance(change: Change) -> tuple[bool, bool, int, float, str]:
    size = abs((change["after"] or 0) - (change["before"] or 0))
    place = next(at for at, changes in enumerate(_ORDER) if change["change"] in changes)
    return place >= 2, change["verdict"] != "suspect", place, -round(size, 9), change["id"]
