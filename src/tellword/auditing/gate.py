"""The user's own rulings, which overrule verdicts, and the gate that a CI job can fail on."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tellword.auditing.findings import Finding
from tellword.auditing.settings import Settings
from tellword.auditing.study import Study
from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.files import PathLike, write_text

FORMAT = 1
OVERLAP, COVERAGE = "train-test-overlap", "low-coverage"


@dataclass
class Accepted:
    ids: set[str] = field(default_factory=set)
    overlap_rows: int = 0


def read_accepted(path: PathLike | None) -> Accepted:
    if path is None:
        return Accepted()
    try:
        saved = json.loads(Path(path).read_bytes())
        if saved["format"] > FORMAT:
            raise ValueError("it is from a later Tellword")
        ids = {i for entry in saved["accepted"] for i in [entry["id"], *entry.get("merged", [])]}
        return Accepted(ids, int(saved.get(OVERLAP, 0)))
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise TellwordError(
            f"Could not read accepted findings from {path} ({error}). "
            "Write such a file with --save-accepted."
        ) from error


def overlap_rows(hygiene: Sequence[dict[str, Any]]) -> int:
    return sum(entry["rows"] for entry in hygiene if entry["kind"] == OVERLAP)


def write_accepted(path: PathLike, findings: Sequence[Finding], overlap: int) -> None:
    """One finding a line, so that the file can be reviewed and pruned like code."""
    keys = ("id", "verdict", "label", "title", "merged")
    entries = (json.dumps({k: getattr(f, k) for k in keys}, ensure_ascii=False) for f in findings)
    head = f'{{"format": {FORMAT}, "{OVERLAP}": {overlap}, "accepted": [\n'
    write_text(path, head + ",\n".join(entries) + "\n]}\n")


def overrule(study: Study, expect: list[str], never: list[str], accepted: Accepted) -> set[str]:
    """`never` beats `expect`, which beats the verdict. Returns the entries that matched."""
    entries = [*expect, *never]
    words = dict(zip(entries, study.corpus.tokeniser.words_of(entries), strict=True))
    matched = set()

    def matching(wanted: list[str], finding: Finding, own: set[str]) -> Iterator[str]:
        for entry in wanted:
            if entry in (finding.id, *finding.merged) or (
                words[entry] and set(words[entry]) <= own
            ):
                matched.add(entry)
                yield entry

    for finding, tell in zip(study.findings, study.tells, strict=True):
        own = set(finding.words) | {other.key for other in tell.merged if other.kind == "word"}
        banned, wanted = list(matching(never, finding, own)), list(matching(expect, finding, own))
        if banned:
            finding.verdict, finding.suspicion = "suspect", 1.0
            finding.reason = f"You said that “{banned[0]}” should never predict the label."
        elif wanted or finding.id in accepted.ids:
            finding.verdict, finding.suspicion, finding.accepted = "expected", 0.0, True
            finding.reason = f"You said to expect “{wanted[0]}”." if wanted else "You accepted it."
    return matched


def unmatched(expect: list[str], matched: set[str]) -> list[Notice]:
    idle = [entry for entry in expect if entry not in {*matched, OVERLAP, COVERAGE}]
    return (
        [Notice("expect-unmatched", f"No finding matches --expect {listing(idle)}.")]
        if idle
        else []
    )


def failures(
    settings: Settings,
    findings: Sequence[Finding],
    overlap: int,
    warnings: Sequence[Notice],
    accepted: Accepted,
) -> list[str]:
    fail_on, expect, reasons = settings.fail_on, settings.expect, []
    if fail_on is None:
        return []
    open_ = [f for f in findings if not f.accepted and fail_on in ("any", f.verdict)]
    if open_:
        what = "Findings" if fail_on == "any" else "Suspects"
        reasons.append(f"{what} not accepted: {len(open_):,}, first {open_[0].id}.")
    if overlap > accepted.overlap_rows and OVERLAP not in expect:
        reasons.append(
            f"Test rows in the training set: {overlap:,}. To allow it, add --expect {OVERLAP}."
        )
    if any(warning.code == COVERAGE for warning in warnings) and COVERAGE not in expect:
        reasons.append(
            f"The space knows too few of the words. To allow it, add --expect {COVERAGE}."
        )
    return reasons
