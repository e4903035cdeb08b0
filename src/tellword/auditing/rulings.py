"""The user's own rulings, which overrule verdicts: --never, --expect and --accepted."""

from collections import defaultdict
from dataclasses import replace

from tellword.auditing.accepted import OVERLAP, Accepted
from tellword.auditing.findings import Finding
from tellword.auditing.gate import COVERAGE
from tellword.auditing.study import Study
from tellword.base.errors import Notice, listing
from tellword.options.auditing import StudyOptions
from tellword.options.declaring import comma_list


def overruled(
    study: Study, options: StudyOptions, accepted: Accepted
) -> tuple[list[Finding], set[str]]:
    """`never` beats `expect`, which beats the verdict. Also returns the entries that matched."""
    expect, never = comma_list(options.expect), comma_list(options.never)
    entries = [*expect, *never]
    words = dict(zip(entries, map(set, study.corpus.tokeniser.words_of(entries)), strict=True))
    allowed, findings, matched = accepted.among(study), [], set()
    for finding, association in zip(study.findings, study.associations, strict=True):
        single = (each.key for each in association.merged if len(each.word_ids) == 1)
        ids, own = finding.names, {*finding.words, *single}
        banned, wanted = (
            [entry for entry in given if entry in ids or (words[entry] and words[entry] <= own)]
            for given in (never, expect)
        )
        matched |= {*banned, *wanted}
        if banned:
            reason = f"You said that “{banned[0]}” should never predict the label."
            finding = replace(finding, verdict="suspect", suspicion=1.0, reason=reason)
        elif wanted or finding.id in allowed:
            reason = f"You said to expect “{wanted[0]}”." if wanted else "You accepted it."
            finding = replace(
                finding, verdict="expected", suspicion=0.0, accepted=True, reason=reason
            )
        findings.append(finding)
    return _split_stories(study.findings, findings), matched


def _split_stories(before: list[Finding], after: list[Finding]) -> list[Finding]:
    """A story has one verdict, so findings that were overruled form a story of their own."""
    rulings = defaultdict(set)
    for old, new in zip(before, after, strict=True):
        rulings[new.story].add(None if new is old else new.verdict)
    return [
        replace(new, story=f"{new.story}-{'accepted' if new.accepted else 'never'}")
        if new is not old and len(rulings[new.story]) > 1
        else new
        for old, new in zip(before, after, strict=True)
    ]


def unmatched(options: StudyOptions, matched: set[str]) -> list[Notice]:
    notices = []
    if idle := [e for e in comma_list(options.expect) if e not in {*matched, OVERLAP, COVERAGE}]:
        notices.append(Notice("expect-unmatched", f"No finding matches --expect {listing(idle)}."))
    if idle := [entry for entry in comma_list(options.never) if entry not in matched]:
        notices.append(Notice("never-unmatched", f"No finding matches --never {listing(idle)}."))
    return notices
