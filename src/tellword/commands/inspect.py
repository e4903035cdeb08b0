"""`inspect`: the rows and rates behind a finding, or behind the user's own words."""

from tellword.auditing.inspection import Inspection
from tellword.commands.audit import run_audit
from tellword.commands.running import command
from tellword.options.auditing import InspectOptions

_ABOUT_FINDINGS = "test predictions id meta describe about expect never accepted judge".split()


@command(InspectOptions)
def inspect(options: InspectOptions) -> Inspection:
    """Audit the data, then follow up as `AuditResult.inspect` does. See docs/audit.md."""
    audited = run_audit(
        options, keep_values=options.write is not None, probes=options.row is not None
    )
    result = audited.inspect(options.finding, words=options.words, row=options.row)
    if options.row is None:
        result.warnings += options.ignoring("only --row reads the probe", "probe")
    if not result.findings:
        names = _ABOUT_FINDINGS + ["group"] * (options.row is None)
        result.warnings += options.ignoring("no finding is among what was inspected", *names)
    if options.write is not None:
        result.write(options.write)
    return result
