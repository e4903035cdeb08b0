"""`audit`, `inspect` and `repair`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import tellword
from tellword.base.errors import TellwordError
from tellword.base.files import check_writable
from tellword.cli import flags
from tellword.cli.output import complain, progress, show

Findings = Annotated[
    list[str] | None, Option(metavar="ID", help="A finding's id. Repeat it for several.")
]
FailOn = Annotated[
    str | None, Option(metavar="suspect|any", help="Exit 1 if such a finding is not accepted.")
]


def _audit_flags(
    data: flags.Data,
    text: flags.Text = None,
    label: Annotated[
        list[str] | None, Option(metavar="COL", help="The label column. Repeat it for several.")
    ] = None,
    test: Annotated[
        str | None, Option(metavar="DATA", help="A test set with the same columns.")
    ] = None,
    group: flags.Group = None,
    meta: Annotated[
        list[str] | None,
        Option(metavar="COL", help="A column that should not give the label away."),
    ] = None,
    id: Annotated[str | None, Option(metavar="COL", help="Your own key for each row.")] = None,
    predictions: Annotated[
        str | None,
        Option(metavar="COL", help="Your model's predicted classes, in --test if given."),
    ] = None,
    label_kind: Annotated[
        str, Option(metavar="auto|classes|number", help="Numbers are cut into three bands.")
    ] = "auto",
    space: flags.SpaceName = None,
    lang: flags.Lang = None,
    encoder: flags.Encoder = None,
    describe: Annotated[
        list[str] | None, Option(metavar="CLASS=WORDS", help="A few words for what a class means.")
    ] = None,
    about: Annotated[
        list[str] | None,
        Option(metavar="COL", help="Of several texts, one that the label is about."),
    ] = None,
    expect: Annotated[
        list[str] | None, Option(metavar="WORD_OR_ID", help="Call its findings expected.")
    ] = None,
    never: Annotated[
        list[str] | None, Option(metavar="WORD", help="Call its findings suspect.")
    ] = None,
    accepted: Annotated[
        Path | None, Option(metavar="FILE", help="Findings saved by --save-accepted.")
    ] = None,
    scheduler: flags.Scheduler = None,
    seed: flags.Seed = 0,
) -> dict[str, Any]:
    arguments = dict(locals())
    arguments["describe"] = {}
    for entry in describe or []:
        name, _, words = entry.rpartition("=")
        if not name or not words.strip():
            raise TellwordError(f"Write --describe as CLASS=WORDS, not {entry!r}.")
        arguments["describe"].setdefault(name, []).append(words)
    return arguments


def _check_gate(failures: list[str]) -> None:
    for reason in failures:
        complain(f"Failed: {reason}")
    if failures:
        raise typer.Exit(1)


@flags.with_flags(options=_audit_flags, read=flags.reading)
def audit(
    options: dict[str, Any],
    probe: Annotated[
        str, Option(metavar="default|paper", help="paper: Adam, tuned by Optuna. Far slower.")
    ] = "default",
    fail_on: FailOn = None,
    save_accepted: Annotated[
        Path | None, Option(metavar="FILE", help="Accept all of today's findings.")
    ] = None,
    out: flags.Out = None,
    as_json: flags.Json = False,
    read: Any = None,
) -> None:
    """Find what gives the labels away."""
    check_writable(out, [options["data"], options["test"], options["accepted"]])
    check_writable(save_accepted, [options["data"], options["test"]])
    with progress():
        result = tellword.audit(**options, probe=probe, fail_on=fail_on, read=read)
    if save_accepted:
        result.save_accepted(save_accepted)
    show(result, as_json, out)
    _check_gate(result.failures)


@flags.with_flags(options=_audit_flags, read=flags.reading)
def inspect(
    options: dict[str, Any],
    finding: Findings = None,
    words: Annotated[str | None, Option(metavar="W1,W2,…", help="Your own list of words.")] = None,
    row: Annotated[
        int | None, Option(help="Show each word's part in the probe's prediction for this row.")
    ] = None,
    write: Annotated[
        Path | None, Option(metavar="FILE", help="Export every row that has the cue.")
    ] = None,
    as_json: flags.Json = False,
    read: Any = None,
) -> None:
    """Follow up on findings or on your own words."""
    check_writable(write, [options["data"], options["test"]])
    with progress():
        result = tellword.inspect(
            **options, finding=finding, words=words, row=row, write=write, read=read
        )
    show(result, as_json)


@flags.with_flags(options=_audit_flags, read=flags.reading)
def repair(
    options: dict[str, Any],
    write: Annotated[Path, Option(metavar="FILE", help="The data with its new columns.")],
    write_test: Annotated[
        Path | None, Option(metavar="FILE", help="The test set, split into easy and hard.")
    ] = None,
    finding: Findings = None,
    fail_on: FailOn = None,
    out: flags.Out = None,
    as_json: flags.Json = False,
    read: Any = None,
) -> None:
    """Take the suspects, or the findings named, out of the data."""
    check_writable(out, [options["data"], options["test"], options["accepted"]])
    if out and out.resolve() in [path.resolve() for path in (write, write_test) if path]:
        raise TellwordError("--out and --write name the same file. Give the report its own.")
    with progress():
        result = tellword.repair(
            **options,
            finding=finding,
            write=write,
            write_test=write_test,
            fail_on=fail_on,
            read=read,
        )
    show(result, as_json, out)
    _check_gate(result.failures)


@flags.with_flags(options=_audit_flags, read=flags.reading)
def confirm(
    options: dict[str, Any],
    top: Annotated[int, Option(help="How many findings to test.")] = 8,
    out: flags.Out = None,
    as_json: flags.Json = False,
    read: Any = None,
) -> None:
    """Test what is left of the top findings after adjustment, on other rows."""
    check_writable(out, [options["data"], options["test"], options["accepted"]])
    with progress():
        result = tellword.confirm(**options, top=top, read=read)
    show(result, as_json, out)
