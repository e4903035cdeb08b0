"""The gate that a CI job can fail on."""

from collections.abc import Sequence

from tellword.auditing.accepted import OVERLAP, Accepted
from tellword.auditing.findings import Finding
from tellword.base.errors import Notice
from tellword.options.auditing import StudyOptions
from tellword.options.declaring import comma_list

# The warnings which say that a shortcut could have gone unseen.
BLIND_SPOTS = {
    "low-coverage": "The space knows too few of the words.",
    "looks-like-choices": "The texts seem to be options, which were not compared.",
    "findings-capped": "Some significant cues were left out, and got no verdict.",
    "too-few-sentences": "There were too few sentences to test their concepts.",
}
_NAMED = 10
_WHY = {
    "new": "New {} story",
    "stronger": "This {} story has grown",
    "unrepaired": "This {} story was marked to repair, and is still there",
}


def failures(
    options: StudyOptions,
    findings: Sequence[Finding],
    overlap: int,
    warnings: Sequence[Notice],
    accepted: Accepted,
) -> list[str]:
    """Why `--fail-on` is met, if it is. `overlap` counts the test rows that are in training."""
    fail_on, expect, reasons = options.fail_on, comma_list(options.expect), []
    if fail_on is None:
        return []
    reasons += _pending(findings, fail_on)
    if overlap > accepted.overlap_rows and OVERLAP not in expect:
        reasons.append(
            f"Test rows in the training set: {overlap:,}. To allow it, add --expect {OVERLAP}."
        )
    return reasons + blindness(options, warnings)


def blindness(options: StudyOptions, warnings: Sequence[Notice]) -> list[str]:
    """A gate never passes on something that it did not test."""
    codes = {warning.code for warning in warnings if options.fail_on}
    return [
        f"{reason} To allow it, add --expect {code}."
        for code, reason in BLIND_SPOTS.items()
        if code in codes and code not in comma_list(options.expect)
    ]


def _pending(findings: Sequence[Finding], fail_on: str) -> list[str]:
    """A sentence for each story that fails, the strongest first."""
    pending = [finding for finding in findings if _fails(finding, fail_on)]
    stories: dict[str | None, list[Finding]] = {}
    for finding in sorted(pending, key=lambda finding: -finding.z):
        stories.setdefault(finding.topic, []).append(finding)
    reasons = [_named(own) for own in list(stories.values())[:_NAMED]]
    if more := len(stories) - len(reasons):
        reasons.append(f"Stories that also fail: {more:,}.")
    return reasons


def _fails(finding: Finding, fail_on: str) -> bool:
    if finding.accepted or finding.standing == "unsure":
        return False
    has_grown = finding.standing == "stronger" and finding.verdict != "expected"
    return fail_on in ("any", finding.verdict) or has_grown


def _named(findings: list[Finding]) -> str:
    first = findings[0]
    why = _WHY.get(str(first.standing), "This {} story is not accepted").format(first.verdict)
    titles = "; ".join(finding.title for finding in findings[:3])
    growth = f" {first.reason}" if first.standing == "stronger" else ""
    return f"{why}: {titles} ({first.story}, {first.id}), which favours “{first.label}”.{growth}"
