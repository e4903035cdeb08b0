"""Where the rows of both sides are at hand, each side's cues are measured on both."""

from dataclasses import replace

from tellword.auditing.counting import Counted
from tellword.auditing.discovery import ALPHA
from tellword.auditing.entries import strength_of
from tellword.auditing.findings import Finding
from tellword.auditing.matching import former_names, renames
from tellword.auditing.strength import (
    ClassCue,
    can_measure,
    design_effects,
    measure,
    renamed,
)
from tellword.auditing.study import Study
from tellword.comparing.changes import FALLS, RISES, Fate, Level
from tellword.comparing.completing import completed
from tellword.comparing.pairing import keys_if_edited, rows_in_common
from tellword.comparing.sides import Side, stories_of
from tellword.stats.change import Strengths, changes, z_to_pass

_VERSIONS = 0.5  # The share of rows in common from which two sets are versions of one.


def fates(old: Side, new: Side) -> list[Fate]:
    """Label columns are paired by name, or else the only ones are. Others stay unmeasured."""
    later = {study.task.column: at for at, study in enumerate(new.studies)}
    is_only, found = len(old.studies) == len(new.studies) == 1, []
    for study, counted in zip(old.studies, old.counted, strict=True):
        at = later.popitem()[1] if is_only else later.pop(study.task.column, None)
        if at is None:
            found += unmeasured(study, {}, is_old=True)
        else:
            found += _of_task(study, new.studies[at], (counted, new.counted[at]))
    return found + [f for at in later.values() for f in unmeasured(new.studies[at], {}, False)]


def _of_task(old: Study, new: Study, counted: tuple[Counted, Counted]) -> list[Fate]:
    names = renames(old.corpus.fields, new.corpus.fields)
    back = {later: earlier for earlier, later in names.items()}
    of_old = completed(_probes(old, names), new.corpus, counted[1], old.corpus)
    of_new = completed(_probes(new, back), old.corpus, counted[0], new.corpus)
    probes = of_old + [ClassCue(renamed(probe.cue, names), probe.label) for probe in of_new]
    found = unmeasured(old, {}, is_old=True) + unmeasured(new, names, is_old=False)
    owners = list(range(len(found)))
    shared = rows_in_common(old.corpus, new.corpus) / max(len(s.corpus.data) for s in (old, new))
    keys = keys_if_edited(old.corpus, new.corpus)
    if keys or shared >= _VERSIONS:
        # An edit may take out just a finding's leading words, or swap them for others of the same
        # concept. In a fresh sample those words would fall by chance, having been picked for it.
        for place, (finding, each) in enumerate(zip(old.findings, old.associations, strict=True)):
            if each.is_words and len(finding.words) < len(probes[place].cue.words):
                leading = replace(probes[place].cue, words=tuple(finding.words))
                probes.append(ClassCue(leading, finding.label))
                owners.append(place)
    earlier = [ClassCue(renamed(probe.cue, back), probe.label) for probe in probes]
    kept = [i for i, p in enumerate(probes) if can_measure(p, new) and can_measure(earlier[i], old)]
    if not kept:
        return found
    before = measure([earlier[place] for place in kept], old, [new])
    after = measure([probes[place] for place in kept], new, [old], keys)
    # Any cue that was tested could have been chosen, but only rows that differ can show a change.
    least_z = z_to_pass(ALPHA / 2, max((1 - shared) * max(old.tests, new.tests), len(kept)))
    told = changes(before.strengths, after.strengths, design_effects(before, after), least_z)
    for at, (place, change) in enumerate(zip(kept, told.tolist(), strict=True)):
        fate = found[owners[place]]
        if place == owners[place] or (change in FALLS and fate.change not in (*RISES, *FALLS)):
            levels = _level(before.strengths, at), _level(after.strengths, at)
            found[owners[place]] = replace(
                fate, change=change, old=levels[0], new=levels[1], was_untested=False
            )
    return found


def _probes(study: Study, names: dict[str, str]) -> list[ClassCue]:
    return [ClassCue(renamed(study.evidence[f.id].cue, names), f.label) for f in study.findings]


def unmeasured(study: Study, names: dict[str, str], is_old: bool) -> list[Fate]:
    """A study's findings, of which nothing is yet known on the other side."""
    stories, found = stories_of(study), []
    for finding in study.findings:
        own, merged, story = former_names(study, finding, names)
        level = own_level(finding.rows / len(study.corpus.data), finding)
        known, (title, family) = frozenset({own, *merged}), stories[finding.topic]
        before, after = (level, None) if is_old else (None, level)
        found.append(
            Fate(finding, title, family, is_old, "unsure", before, after, known, story, True)
        )
    return found


def own_level(share: float, finding: Finding) -> Level:
    """As the finding's own audit measured it."""
    strength = strength_of(share, finding.rate - finding.expected_rate, finding.base_rate)
    return Level(share=share, rate=finding.rate, base_rate=finding.base_rate, strength=strength)


def _level(strengths: Strengths, at: int) -> Level:
    return Level(
        share=float(strengths.share[at]),
        rate=float(strengths.rate[at]) if strengths.share[at] else None,
        base_rate=float(strengths.base_rate[at]),
        strength=float(strengths.strength[at]),
    )
