"""One side of a comparison: data that is audited now, or an audit that was saved."""

import json
import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tellword.auditing.accepted import Accepted
from tellword.auditing.counting import Counted
from tellword.auditing.excerpts import with_excerpts
from tellword.auditing.findings import Finding
from tellword.auditing.matching import renames
from tellword.auditing.reading import AuditData, read_data, settings_of
from tellword.auditing.result import AuditResult
from tellword.auditing.steps import count_candidates, judged_studies
from tellword.auditing.stories import story_title
from tellword.auditing.study import Study
from tellword.base.errors import Notice, TellwordError, listing
from tellword.base.plain import Json
from tellword.base.result import Result
from tellword.base.version import JSON_FORMAT
from tellword.comparing.changes import Fate
from tellword.options.auditing import StudyOptions
from tellword.tables.rows import RowCounts
from tellword.tasks.tags import PRESENT

_LARGEST_RESULT = 200_000_000  # Bytes. A larger JSON file is data.


@dataclass
class Side:
    data: AuditData
    counted: list[Counted]
    studies: list[Study]
    settings: Json
    notices: list[Notice]

    @property
    def rows(self) -> RowCounts:
        return self.data.corpus.data.accounting


def audited(options: StudyOptions, accepted: Accepted) -> Side:
    data = read_data(options)
    counted = count_candidates(data)
    studies, notices = judged_studies(data, counted, options, accepted)
    studies = [replace(s, findings=with_excerpts(s, in_full=False)) for s in studies]
    return Side(data, counted, studies, settings_of(options, data), data.notices + notices)


def class_names(side: Side | AuditResult) -> set[str]:
    """In lower case. A tag's absence is no class of its own."""
    if isinstance(side, AuditResult):
        return {name.strip().casefold() for name in side.classes}
    first = PRESENT if side.data.columns.tags else 0
    return {name.strip().casefold() for task in side.data.tasks for name in task.names[first:]}


def stories_of(study: Study) -> dict[str | None, tuple[str, str]]:
    """The title and the family of each cause."""
    members: dict[str | None, list[Finding]] = defaultdict(list)
    for finding in sorted(study.findings, key=lambda finding: -round(finding.z, 6)):
        members[finding.topic].append(finding)
    return {
        name: (
            story_title(cause, own),
            cause.family,
        )
        for name, own in members.items()
        for cause in [study.causes[own[0].id].own or study.causes[own[0].id]]
    }


def saved_audit(source: Any) -> AuditResult | None:
    """None if `source` is data."""
    saved = source.to_dict() if isinstance(source, Result) else source
    if isinstance(source, str | os.PathLike) and str(source).lower().endswith(".json"):
        with suppress(OSError, ValueError, RecursionError):
            path = Path(source).expanduser()
            if path.is_file() and path.stat().st_size < _LARGEST_RESULT:
                saved = json.loads(path.read_bytes())
    if not isinstance(saved, dict) or not isinstance(saved.get("format"), int):
        return None
    if "probes" in saved and "findings" in saved:
        return _loaded(saved)
    if "accepted" in saved:
        raise TellwordError(
            "That is a file of accepted findings. Give it to audit as --accepted, or compare with "
            "an audit's result, which --out FILE.json writes."
        )
    if "settings" in saved:
        raise TellwordError("That is the result of another command. Give an audit's, or data.")
    return None


def _loaded(saved: Json) -> AuditResult:
    if saved["format"] > JSON_FORMAT:
        raise TellwordError("This result is from a later Tellword. Upgrade to open it.")
    try:
        return AuditResult._from_dict(saved)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise TellwordError(f"That is not the whole JSON of an audit ({error!r}).") from error


def check_alike(old: Json, new: Json) -> None:
    """Each is a side's settings."""
    names = renames(old["text"], new["text"])
    if {names.get(name, name) for name in old["text"]} != set(new["text"]):
        raise TellwordError(
            f"The old side's texts are {listing(old['text'])}, and the new side's are "
            f"{listing(new['text'])}. Give one --new-text for each old column, in the same order."
        )
    if old["space"] != new["space"]:
        raise TellwordError(
            f"The old side was audited with the space {old['space']!r} and the new side with "
            f"{new['space']!r}, so their concepts differ. Give the same --space."
        )


def gaps(fates: list[Fate], old: Json, new: Json) -> list[Notice]:
    """What could not be compared as it is, and why."""
    notices = []
    if names := renames(old["text"], new["text"]):
        pairs = listing(f"{later} for {earlier}" for earlier, later in names.items())
        notices.append(Notice("columns-paired", f"The new data's columns stand in: {pairs}."))
    lost = [fate for fate in fates if fate.is_uncompared]
    if lost:
        labels = listing(dict.fromkeys(fate.finding.label for fate in lost))
        message = (
            f"{len(lost):,} findings, for {labels}, are unsure because one side lacks their class "
            "or column, or because the saved result holds no cue for them."
        )
        notices.append(Notice("not-compared", message))
    return notices
