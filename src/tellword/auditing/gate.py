"""The gate that a CI job can fail on."""

from collections.abc import Sequence

from tellword.auditing.accepted import OVERLAP, Accepted
from tellword.auditing.findings import Finding
from tellword.base.errors import Notice
from tellword.options.auditing import StudyOptions
from tellword.options.declaring import comma_list

COVERAGE = "low-coverage"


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
    pending = [f for f in findings if not f.accepted and fail_on in ("any", f.verdict)]
    if pending:
        what = "Findings" if fail_on == "any" else "Suspects"
        reasons.append(f"{what} not accepted: {len(pending):,}, first {pending[0].id}.")
    if overlap > accepted.overlap_rows and OVERLAP not in expect:
        reasons.append(
            f"Test rows in the training set: {overlap:,}. To allow it, add --expect {OVERLAP}."
        )
    if any(warning.code == COVERAGE for warning in warnings) and COVERAGE not in expect:
        reasons.append(
            f"The space knows too few of the words. To allow it, add --expect {COVERAGE}."
        )
    return reasons
