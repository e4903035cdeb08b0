"""`--audit AUDIT.json`: a follow-up that starts from a saved audit."""

from dataclasses import replace
from typing import TypeVar

from tellword.auditing.fingerprint import fingerprint
from tellword.auditing.reading import AuditData
from tellword.auditing.result import AuditResult
from tellword.base.errors import TellwordError
from tellword.commands.load import load
from tellword.options.command_line import study_options
from tellword.options.declaring import Options, declarations
from tellword.options.reading import ReadOptions

Given = TypeVar("Given", bound=Options)


def resumed(options: Given) -> tuple[Given, AuditResult | None]:
    """The options, with the audit's columns and settings in place of any that were not given."""
    if (named := vars(options)["audit"]) is None:
        return options, None
    saved = named if isinstance(named, AuditResult) else load(named)
    if not isinstance(saved, AuditResult):
        raise TellwordError("--audit needs the JSON of an audit, which --out FILE.json writes.")
    taken = study_options(saved.settings) | {"accepted": saved.settings["accepted"]}
    if "read" in taken:
        taken["read"] = ReadOptions(**taken["read"])
    free = {own.name for own in declarations(type(options)) if not options.given(own.name)}
    changes = {
        name: value[0] if name == "label" and len(value) == 1 else value
        for name, value in taken.items()
        if name in free and value
    }
    return replace(options, **changes), saved  # type: ignore[type-var]


def check_is_audited(data: AuditData, saved: AuditResult | None) -> None:
    """An audit that an earlier release saved has no fingerprint, so only its size is compared."""
    if saved is None:
        return
    rows, before = data.corpus.data.accounting["used"], saved.rows["used"]
    if rows != before or saved.fingerprint not in (None, fingerprint(data.corpus)):
        how = f"It has {rows:,} usable rows, and that had {before:,}"
        raise TellwordError(
            f"This is not the data that was audited, {saved.settings['data']}. "
            f"{how if rows != before else 'Its texts or labels, or their order, differ'}. "
            "Audit it again, or leave out --audit."
        )
