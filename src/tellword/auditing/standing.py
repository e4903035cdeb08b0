"""How today's findings stand against those of an earlier audit, of which no row is left.

Its cues are measured on today's rows. A cue that it never measured has changed only if it is too
strong to have been missed. The gate and `compare` both ask this.
"""

from collections import defaultdict
from dataclasses import dataclass, field, fields

import numpy as np

from tellword.auditing.accepted import Accepted, Entry
from tellword.auditing.discovery import ALPHA
from tellword.auditing.entries import digest
from tellword.auditing.findings import Finding, finding_id
from tellword.auditing.matching import SAME_ROWS, Names, former_names, likeness, renames
from tellword.auditing.strength import ClassCue, can_measure, design_effects, measure, renamed
from tellword.auditing.study import Study
from tellword.stats.change import MATERIAL, Strengths, chance_missed, changes, z_to_pass

# The chance of any false alarm is shared out among four questions.
_NEW_SUSPECTS, _NEW_OTHERS, _RISEN, _GROWN = ALPHA / 2, ALPHA / 4, ALPHA / 8, ALPHA / 8
_MERGED_LEAD = 1.25  # A merged cue's z can be about this many times that of the one that it joined.


@dataclass
class Remeasured:
    """An earlier finding's cue in today's rows."""

    entry: Entry
    change: str
    base_rate: float
    share: float
    rate: float
    strength: float


@dataclass
class Standing:
    """One of today's findings."""

    names: Names
    entries: list[Entry] = field(default_factory=list)  # The earlier ones that it is, best first.
    same_rows: set[str] = field(
        default_factory=set
    )  # The ids of those of words with its very rows.
    kin: Entry | None = None  # Failing those, one of its story or one that has joined it.
    grown: Remeasured | None = None  # An earlier cue whose growth it shows.
    is_beyond: bool = False  # Whether it is too strong for what the earlier audit saw.
    was_tested: bool = True  # Whether that audit had its class and its columns.


def standings(study: Study, before: Accepted) -> tuple[list[Standing], list[Remeasured]]:
    """One for each of the study's findings, and one for each earlier cue that can be measured."""
    names = renames(before.text, study.corpus.fields)
    earlier = [
        (entry, probe)
        for entry in before.entries
        if entry.cue
        and can_measure(probe := ClassCue(renamed(entry.cue, names), entry.label), study)
    ]
    today = [ClassCue(study.evidence[finding.id].cue, finding.label) for finding in study.findings]
    found = [Standing(former_names(study, finding, names)) for finding in study.findings]
    _link_by_id(found, before, study)
    again: list[Remeasured] = []
    if earlier:
        probes = today + [probe for _, probe in earlier]
        measured = measure(probes, study)
        alike = likeness(measured, [probe.cue.fields for probe in probes], len(today))
        is_same = (alike.correlation > SAME_ROWS) | (alike.is_part & (before.format > 1))
        for standing, row, correlation in zip(found, is_same, alike.correlation, strict=True):
            places = sorted(np.flatnonzero(row), key=lambda place: -correlation[place])
            twins = (earlier[place][0] for place in places if correlation[place] > SAME_ROWS)
            standing.same_rows = {e.id for e in twins if e.cue and e.cue.words}
            is_direct = bool(standing.entries) and standing.entries[0].id == standing.names.id
            standing.entries[is_direct:is_direct] = [earlier[place][0] for place in places]
        kept = [place for place, (entry, _) in enumerate(earlier) if entry.measures]
        at = np.array(kept, int) + len(today)
        new = Strengths(*(getattr(measured.strengths, f.name)[at] for f in fields(Strengths)))
        design = np.maximum(design_effects(measured)[:, at], 1)
        again = _remeasured([earlier[place][0] for place in kept], new, design, before)
        for place, each in zip(kept, again, strict=True):
            closeness = alike.correlation[:, place]
            if each.change in ("new", "stronger") and closeness.max(initial=0) > 0:
                nearest = found[closeness.argmax()]
                nearest.grown = nearest.grown or each
    if before.format > 1:
        _weigh(found, study, before, {names.get(f, f) for f in before.text + before.meta})
    return found, again


def _link_by_id(found: list[Standing], before: Accepted, study: Study) -> None:
    by_id, by_story, joined = {}, dict[str, Entry](), defaultdict(list)
    for entry in before.entries:
        by_id[entry.id] = entry
        by_story.setdefault(digest(entry.story or entry.id), entry)
        for name in entry.merged:
            joined[name].append(entry)
    for standing, association in zip(found, study.associations, strict=True):
        own, merged, story = standing.names
        if stronger := association.goes_with:  # An earlier audit may have merged the two.
            merged = merged | {finding_id(stronger, study.task.names)}
        standing.entries = [by_id[own]] if own in by_id else []
        standing.entries += joined.get(own, [])
        led = next((by_id[name] for name in sorted(merged) if name in by_id), None)
        standing.kin = by_story.get(digest(story)) or led


def _remeasured(
    entries: list[Entry], new: Strengths, design: np.ndarray, before: Accepted
) -> list[Remeasured]:
    if not entries:
        return []
    old = Strengths(*np.array([entry.measures for entry in entries]).T)
    # These cues were chosen for being strong, out of all that were tested. That makes a fall
    # likely by chance alone, but not a rise.
    rises = changes(old, new, design, z_to_pass(_GROWN, 2 * len(before.entries)))
    falls = changes(old, new, design, z_to_pass(ALPHA / 2, max(before.tests, len(entries))))
    told = np.where(new.strength > old.strength, rises, falls).tolist()
    told = ["stronger" if change == "new" else change for change in told]
    numbers = (values.tolist() for values in (new.base_rate, new.share, new.rate, new.strength))
    return list(map(Remeasured, entries, told, *numbers))


def _weigh(found: list[Standing], study: Study, before: Accepted, columns: set[str]) -> None:
    """Sets `is_beyond` and `was_tested`."""
    if not found:
        return
    threshold = z_to_pass(ALPHA, before.tests or study.tests)
    bounds = [
        _bound(standing, association.is_words, before, threshold)
        for standing, association in zip(found, study.associations, strict=True)
    ]
    reach = np.array([_reach(finding, before, study.corpus.size) for finding in study.findings])
    z = np.array([finding.z for finding in study.findings])
    chances = chance_missed(z, np.array(bounds), reach)
    is_material = (z * reach) ** 2 >= MATERIAL * np.array(bounds) ** 2
    families = [
        _RISEN
        if s.entries
        else _NEW_SUSPECTS
        if f.verdict == "suspect" and not s.kin
        else _NEW_OTHERS
        for s, f in zip(found, study.findings, strict=True)
    ]
    # A new suspect story is one question, however many findings it has.
    questions = defaultdict(set)
    for family, finding in zip(families, study.findings, strict=True):
        questions[family].add(finding.story if family == _NEW_SUSPECTS else finding.id)
    for place, (standing, finding) in enumerate(zip(found, study.findings, strict=True)):
        asked = len(questions[families[place]]) * len(study.corpus.data.labels)
        is_sure = chances[place] <= families[place] / asked
        has_numbers = all(entry.measures for entry in standing.entries)
        standing.is_beyond = bool(is_sure and is_material[place] and has_numbers)
        standing.was_tested = bool(reach[place]) and columns.issuperset(finding.fields)


def _bound(standing: Standing, is_words: bool, before: Accepted, threshold: float) -> float:
    """The most that the earlier audit can have scored for one of today's cues."""
    own = standing.names.id
    if standing.entries:
        return max(e.z * (1 if e.id == own else _MERGED_LEAD) for e in standing.entries)
    was_seen = any(digest(own) in ids for ids in (before.near, before.suspects, before.others))
    return threshold if was_seen or not is_words else min(threshold, before.faint_z)


def _reach(finding: Finding, before: Accepted, rows: int) -> float:
    """The earlier z of a cue of one strength, as a multiple of today's.

    It is at most 1, since more rows are not always more evidence: they may be of the same groups.
    """
    name = finding.label.strip().casefold()  # Of the labels "TAG" and "not TAG", one is listed.
    size = before.classes.get(name, before.classes.get(name.removeprefix("not "), 0))
    share = size / max(before.rows, 1)
    today = rows * finding.base_rate * (1 - finding.base_rate)
    return min(1.0, float(np.sqrt(max(before.rows * share * (1 - share), 0) / today)))
