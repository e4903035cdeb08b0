"""The user's own rulings, which overrule verdicts: --never, --expect and --accepted."""

from collections import defaultdict
from dataclasses import replace

from tellword.auditing.accepted import OVERLAP, Accepted, Entry
from tellword.auditing.entries import NOT_A_SHORTCUT, OPEN, TO_REPAIR, digest
from tellword.auditing.findings import Finding
from tellword.auditing.gate import BLIND_SPOTS
from tellword.auditing.matching import former_names
from tellword.auditing.standing import Standing, standings
from tellword.auditing.study import Study
from tellword.base.errors import Notice, listing
from tellword.base.wording import percent
from tellword.options.auditing import StudyOptions
from tellword.options.declaring import comma_list

_FAR_WEAKER = 0.7
_BY_DOUBT = ("expected", "unclear", "suspect")


def overruled(
    study: Study, options: StudyOptions, accepted: Accepted
) -> tuple[list[Finding], set[str]]:
    """`never` beats `expect`, which beats the file and the verdict.

    Also returns the entries of `never` and `expect` that matched.
    """
    expect, never = comma_list(options.expect), comma_list(options.never)
    entries = [*expect, *never]
    words = dict(zip(entries, map(set, study.corpus.tokeniser.words_of(entries)), strict=True))
    unmasked = {f.removesuffix("_masked"): f for f in study.corpus.fields if f.endswith("_masked")}
    findings, matched = [], set()
    today = {name for finding in study.findings for name in (finding.story, finding.topic)}
    for finding, filed in zip(study.findings, _by_file(study, accepted), strict=True):
        merged = study.evidence[finding.id].association.merged
        own = {*finding.words, *(each.key for each in merged if len(each.word_ids) == 1)}
        former = former_names(study, finding, unmasked)
        ids = {
            *finding.names,
            *finding.former_stories.difference(today),
            former.id,
            former.story,
            *former.merged,
        }
        banned, wanted = (
            [entry for entry in given if entry in ids or (words[entry] and words[entry] <= own)]
            for given in (never, expect)
        )
        matched |= {*banned, *wanted}
        if banned:
            reason = f"You said that “{banned[0]}” should never predict the label."
            filed = replace(finding, verdict="suspect", suspicion=1.0, reason=reason)
        elif wanted:
            filed = _allowed(finding, f"You said to expect “{wanted[0]}”.")
        findings.append(filed)
    return _split_stories(study.findings, findings), matched


def _allowed(finding: Finding, reason: str) -> Finding:
    return replace(finding, verdict="expected", suspicion=0.0, accepted=True, reason=reason)


def _by_file(study: Study, accepted: Accepted) -> list[Finding]:
    if not accepted.entries and accepted.format == 1:
        return study.findings
    pairs = zip(study.findings, standings(study, accepted)[0], strict=True)
    if accepted.format == 1:
        return [_allowed(f, "You accepted it.") if s.entries or s.kin else f for f, s in pairs]
    return [_by_standing(finding, standing, accepted) for finding, standing in pairs]


def _by_standing(finding: Finding, standing: Standing, accepted: Accepted) -> Finding:
    """docs/changes.md has these cases as a table."""
    entry = standing.entries[0] if standing.entries else standing.kin
    finding = replace(finding, note=entry.note) if entry else finding
    if entry and entry.mark == TO_REPAIR and not _is_what_was_marked(finding, standing, entry):
        # It only shared rows with a story that was marked, so that mark says nothing about it.
        others = [each for each in standing.entries if each.mark != TO_REPAIR]
        if not others and not standing.is_beyond:
            return replace(finding, standing="unsure", note="")
        return _by_standing(
            replace(finding, note=""), replace(standing, entries=others, kin=None), accepted
        )
    if entry and entry.mark == TO_REPAIR and not (standing.is_beyond and not standing.entries):
        suspicion = finding.suspicion if finding.verdict == "suspect" else 1.0
        reason = f"You marked it to repair{_note(entry)}"
        marked = replace(finding, mark=TO_REPAIR, standing="unrepaired")
        return replace(marked, verdict="suspect", suspicion=suspicion, reason=reason)
    if not standing.entries:
        own, is_suspect = digest(standing.names.id), finding.verdict == "suspect"
        was_suspect = own in accepted.suspects or (
            not entry and digest(standing.names.story) in accepted.suspects
        )
        if was_suspect or (own in accepted.others and not is_suspect):  # Its line was deleted.
            return replace(finding, standing="open")
        if not standing.was_tested or (standing.is_beyond and not entry):
            return replace(finding, standing="new")
    is_cleared = bool(standing.entries) and standing.entries[0].mark == NOT_A_SHORTCUT
    if (standing.grown or standing.is_beyond) and not is_cleared:
        return _grown(finding, standing)
    if not entry:
        return replace(finding, standing="unsure")
    if entry.mark == OPEN:
        # A verdict that tips over to suspect, with no change in the cue, is the luck of the sample.
        has_tipped = finding.verdict == "suspect" != entry.verdict
        return replace(finding, standing="unsure" if has_tipped else "open")
    said = "You said that it is no shortcut" if entry.mark == NOT_A_SHORTCUT else "You accepted it"
    return replace(_allowed(finding, said + _note(entry)), standing="same", mark=entry.mark)


def _is_what_was_marked(finding: Finding, standing: Standing, entry: Entry) -> bool:
    """A word can outlast the footer that made it suspect. It is then far weaker, and no suspect."""
    if entry.verdict == "suspect" != finding.verdict and finding.z < _FAR_WEAKER * entry.z:
        return False
    is_of_story = digest(entry.story or entry.id) == digest(standing.names.story)
    return is_of_story or entry.id == standing.names.id or entry.id in standing.same_rows


def _note(entry: Entry) -> str:
    return f": “{entry.note}”." if entry.note else "."


def _grown(finding: Finding, standing: Standing) -> Finding:
    """A strong shortcut can pass for the meaning of its class, so the worse verdict stands."""
    earlier = [standing.grown.entry] if standing.grown else standing.entries[:1]
    verdicts = [finding.verdict, *(e.verdict for e in earlier if e.verdict in _BY_DOUBT)]
    verdict = max(verdicts, key=_BY_DOUBT.index)
    reason = "It is far stronger than anything of its kind that was accepted."
    if (grown := standing.grown) and grown.entry.measures:
        *_, share, rate, _ = grown.entry.measures
        reason = (
            f"It has grown: it was in {percent(share, 1)} of rows, {percent(rate)} of them "
            f"“{finding.label}”, and is now in {percent(grown.share, 1)}, {percent(grown.rate)}."
        )
    suspicion = max(finding.suspicion or 0, 0.5) if verdict == "suspect" else finding.suspicion
    return replace(
        finding, verdict=verdict, suspicion=suspicion, reason=reason, standing="stronger"
    )


def _split_stories(before: list[Finding], after: list[Finding]) -> list[Finding]:
    """A story has one verdict, so findings that were overruled form a story of their own."""
    endings = [
        "-accepted" if new.accepted else "-never" if _is_raised(old, new) else ""
        for old, new in zip(before, after, strict=True)
    ]
    rulings = defaultdict(set)
    for finding, ending in zip(after, endings, strict=True):
        rulings[finding.story].add(ending)
        rulings[finding.topic].add(ending)

    def marked(name: str | None, ending: str) -> str:
        return f"{name}{ending * (len(rulings[name]) > 1)}"

    return [
        replace(new, story=marked(new.story, ending), topic=marked(new.topic, ending))
        for new, ending in zip(after, endings, strict=True)
    ]


def _is_raised(old: Finding, new: Finding) -> bool:
    return new.verdict != old.verdict or new.suspicion == 1


def unmatched(options: StudyOptions, matched: set[str]) -> list[Notice]:
    notices = []
    if idle := [
        e for e in comma_list(options.expect) if e not in {*matched, OVERLAP, *BLIND_SPOTS}
    ]:
        notices.append(Notice("expect-unmatched", f"No finding matches --expect {listing(idle)}."))
    if idle := [entry for entry in comma_list(options.never) if entry not in matched]:
        notices.append(Notice("never-unmatched", f"No finding matches --never {listing(idle)}."))
    return notices
