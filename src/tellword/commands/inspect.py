"""`inspect`: the rows and rates behind a finding, or behind the user's own words."""

from tellword.auditing.inspection import Inspection, follow_up
from tellword.auditing.reading import read_data
from tellword.auditing.result import AuditResult
from tellword.commands.audit import run_audit
from tellword.commands.resuming import check_is_audited, resumed
from tellword.commands.running import command
from tellword.options.auditing import InspectOptions, ids_and_words
from tellword.options.declaring import as_list

_ABOUT_FINDINGS = "test predictions id meta describe about expect never accepted judge".split()


@command(InspectOptions)
def inspect(options: InspectOptions) -> Inspection:
    """Audit the data, then follow up as `AuditResult.inspect` does. See docs/audit.md."""
    own, (options, saved) = options, resumed(options)
    keep_values, data = options.write is not None, None
    if saved:
        check_is_audited(data := read_data(options, keep_values), saved)
    # The saved findings serve, unless more is asked of them than the audit knew.
    if saved and data and _has_cues(saved) and not own.given("row", "task_kind", *_ABOUT_FINDINGS):
        ids, lists = ids_and_words(options.finding)
        words = as_list(options.words) + lists
        result = follow_up(saved, saved.findings, data.corpus, data.tasks, [], ids, words, None)
    else:
        audited = run_audit(options, keep_values, probes=options.row is not None)
        result = audited.inspect(options.finding, words=options.words, row=options.row)
    if options.row is None:
        result.warnings += own.ignoring("only --row reads the probe", "probe")
    if not result.findings:
        names = _ABOUT_FINDINGS + ["group"] * (options.row is None)
        result.warnings += own.ignoring("no finding is among what was inspected", *names)
    if options.write is not None:
        result.write(options.write)
    return result


def _has_cues(saved: AuditResult) -> bool:
    """The first release stored none, and the cues of sentences need their dictionary."""
    return all(finding.cue and not finding.cue.traits.is_blurred for finding in saved.findings)
