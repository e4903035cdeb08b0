"""Where the old side is a saved audit, the comparison is the one that the gate makes."""

from dataclasses import replace

from tellword.auditing.accepted import Accepted, as_accepted
from tellword.auditing.counting import Counted
from tellword.auditing.matching import renames
from tellword.auditing.result import AuditResult
from tellword.auditing.standing import Remeasured, standings
from tellword.auditing.strength import ClassCue, renamed
from tellword.auditing.study import Study
from tellword.comparing.both_sides import own_level, unmeasured
from tellword.comparing.changes import FALLS, Fate, Level
from tellword.comparing.completing import completed
from tellword.comparing.sides import Side


def fates(saved: AuditResult, side: Side) -> list[Fate]:
    before, rows = Accepted.of(as_accepted(saved)), saved.counted_rows
    names = renames(before.text, side.data.corpus.fields)
    later, again = [], dict[str, Remeasured]()
    for study, own in zip(side.studies, side.counted, strict=True):
        found, remeasured = standings(study, before)
        again |= {each.entry.id: each for each in _confirmed(remeasured, study, own, before, names)}
        for fate, standing in zip(unmeasured(study, names, False), found, strict=True):
            twin = next((again[e.id] for e in standing.entries if e.id in again), None)
            known = fate.names | {entry.id for entry in standing.entries[:1]}
            has_risen = standing.is_beyond and standing.was_tested
            # Where an old cue says as much, its numbers are better, since both sides have them.
            is_echo = twin is not None and (twin.change == "stronger" or not has_risen)
            change = "unsure" if is_echo or not has_risen else "stronger" if twin else "new"
            own_fate = replace(fate, change=change, names=known, is_echo=is_echo)
            later.append(replace(own_fate, was_untested=not standing.was_tested))
    stories = {story.id: (story.title, story.family) for story in saved.stories}
    earlier = []
    for finding in saved.findings:
        each, story = again.get(finding.id), finding.topic or finding.story or finding.id
        title, family = stories.get(story, (finding.title, finding.kind))
        old = own_level(finding.rows / rows, finding)
        known = frozenset({finding.id, *finding.merged})
        change, new = (each.change, _level(each)) if each else ("unsure", None)
        earlier.append(Fate(finding, title, family, True, change, old, new, known, story))
    return earlier + later


def _confirmed(
    remeasured: list[Remeasured],
    study: Study,
    counted: Counted,
    before: Accepted,
    names: dict[str, str],
) -> list[Remeasured]:
    """A fall counts only if it remains once the cue has the rare words that are new today."""
    fallen = [each.entry for each in remeasured if each.change in FALLS]
    if not fallen:
        return remeasured
    probes = [ClassCue(renamed(entry.cue, names), entry.label) for entry in fallen if entry.cue]
    whole = completed(probes, study.corpus, counted, None)
    entries = [replace(entry, cue=probe.cue) for entry, probe in zip(fallen, whole, strict=True)]
    second = {each.entry.id: each for each in standings(study, replace(before, entries=entries))[1]}
    return [
        each if check.change in FALLS or check is each else replace(check, change="unsure")
        for each in remeasured
        for check in [second.get(each.entry.id, each)]
    ]


def _level(each: Remeasured) -> Level:
    rate = each.rate if each.share else None
    return Level(share=each.share, rate=rate, base_rate=each.base_rate, strength=each.strength)
