"""`compare`: which tells are new, gone, stronger or weaker in a second data set?"""

import os
from dataclasses import fields

from threadpoolctl import threadpool_limits

from tellword.auditing import gate
from tellword.auditing.accepted import read_accepted
from tellword.auditing.result import AuditResult
from tellword.auditing.steps import judging_settings
from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.plain import Json
from tellword.base.progress import step
from tellword.base.workers import connected
from tellword.commands.running import command
from tellword.comparing import both_sides, saved_side
from tellword.comparing.changes import RISES, Change, Fate, told
from tellword.comparing.pairing import rows_in_common
from tellword.comparing.result import Comparison
from tellword.comparing.sides import Side, audited, check_alike, class_names, gaps, saved_audit
from tellword.options.command_line import study_options
from tellword.options.compare import CompareOptions

# A saved result says how its rows were read. It may not choose a server or a model to load.
_INHERITED = "text label choice meta group about describe expect never lang label_kind".split()


@command(CompareOptions)
def compare(options: CompareOptions) -> Comparison:
    """Test what has changed between two data sets, story by story. See docs/changes.md."""
    _check(options)
    accepted, saved = read_accepted(options.accepted), saved_audit(options.old)
    with threadpool_limits(1, "blas"), connected(options.scheduler):
        old = saved or audited(options.side(options.old, save_dictionary=None), accepted)
        changed = _inherited(options, saved.settings) if saved else {}
        changed |= {"text": options.new_text} if options.new_text else {}
        new = audited(options.side(options.new, **changed), accepted)
        check_alike(old.settings, new.settings)
        step("Comparing")
        if isinstance(old, Side):
            fates = both_sides.fates(old, new)
            shared = rows_in_common(old.data.corpus, new.data.corpus)
            notices = [Notice(n.code, f"In the old data: {n.message}") for n in old.notices]
        else:
            fates, shared, notices = saved_side.fates(old, new), None, []
    changes = told(fates)
    failures = _failures(options, changes) + gate.blindness(options, new.notices)
    if options.fail_on and not failures:
        _check_all_tested(fates, class_names(old), class_names(new), options.fail_on)
    return Comparison(
        new.settings | judging_settings(options) | _settings_of_old(options, old),
        notices + new.notices + gaps(fates, old.settings, new.settings),
        old_rows=old.rows,
        new_rows=new.rows,
        shared_rows=shared,
        changes=changes,
        failures=failures,
    )


def _check(options: CompareOptions) -> None:
    if saved_audit(options.new) is not None:
        raise TellwordError("NEW must be data, in whose rows the old cues are measured.")
    if all(isinstance(side, str) and side == "-" for side in (options.old, options.new)):
        raise TellwordError("Only one of OLD and NEW can be standard input.")
    if options.embeddings is not None and not callable(options.embeddings):
        raise TellwordError(
            "--embeddings holds the vectors of one data set, and compare reads two. Use "
            "--sentences alone or, in Python, give a function of texts."
        )


def _inherited(options: CompareOptions, settings: Json) -> Json:
    names = {field.name for field in fields(options)}.intersection(_INHERITED)
    unset = names - set(options.given(*names))
    return {name: value for name, value in study_options(settings).items() if name in unset}


def _settings_of_old(options: CompareOptions, old: Side | AuditResult) -> Json:
    is_saved = isinstance(old, AuditResult)
    is_file = is_saved and isinstance(options.old, str | os.PathLike)
    return {
        "old": os.fspath(options.old) if is_file else old.settings["data"],
        "old_is_saved": is_saved,
        "old_text": old.settings["text"],
        "top": options.top,
    }


def _failures(options: CompareOptions, changes: list[Change]) -> list[str]:
    return [
        f"This {c['verdict']} story is {c['change']}: {c['title']} "
        f"({', '.join([*c['words'][:5], c['id']])})."
        for c in changes
        if c["change"] in RISES and options.fail_on in ("any", c["verdict"])
    ]


def _check_all_tested(fates: list[Fate], old: set[str], new: set[str], fail_on: str) -> None:
    """A gate never passes on something that it did not test. `old` and `new` are the classes."""
    if len(old & new) < min(2, len(old), len(new)):
        raise TellwordError(
            f"--fail-on could test nothing: the old classes are {listing(sorted(old))}, and the "
            f"new ones {listing(sorted(new))}. Spell them alike."
        )
    unmeasured = (fate.finding for fate in fates if not fate.is_old and fate.is_uncompared)
    if gated := [finding for finding in unmeasured if fail_on in ("any", finding.verdict)]:
        raise TellwordError(
            f"--fail-on could not test {listing((finding.title for finding in gated), 3)}, since "
            "the old side lacks their class or column. Gate the new data with audit --fail-on."
        )
