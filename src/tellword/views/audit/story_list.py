"""The part of an audit's page that can be searched and marked.

Its cards wait in one block of data, from which the page's script shows them.
"""

import base64
import hashlib
import json
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from markupsafe import Markup

from tellword.auditing.entries import ACCEPTED, OVERLAP, entry_of, head_of
from tellword.auditing.findings import Excerpt, Finding
from tellword.auditing.result import AuditResult
from tellword.base.plain import Json
from tellword.views.audit import answer, details
from tellword.views.audit.stories import Told
from tellword.views.blocks import Quote, Terms
from tellword.views.excerpts import quote
from tellword.views.follow_ups import follow_up

_MOST_SUSPECTS, _OPEN_SUSPECTS, _CLASSES_PICTURED = 50, 4, 3
_TEMPLATE_BYTES = 20_000
_MARKS = {
    "Accepted": "a shortcut that you can live with, unless it grows",
    "To repair": "repair takes it out, and the gate fails while it is there",
    "Not a shortcut": "part of what the label means, at any strength",
}


class _Detail(NamedTuple):
    """How much the page holds. It gives up rows for single words before any finding loses all."""

    findings: int
    excerpts: int = 3
    word_rows: int = 1_000
    every_cue: bool = True  # Without its cue, a marked finding is known by its id alone.


class _Bar(NamedTuple):
    """A class's share of some rows, beside its share of all rows."""

    cue: str
    label: str
    share: float
    usual: float


def values(result: AuditResult, stories: list[Told], room: int) -> Json:
    """What templates/audit.html shows, in at most `room` bytes."""
    from tellword.views.drawing import html

    settings, findings = result.settings, result.findings
    fields = ["option"] if result.task == "choice" else settings["text"] + settings["meta"]

    def example(finding: Finding, excerpt: Excerpt) -> Quote:
        if not finding.example_ids:
            return quote(excerpt, "item" if result.task == "choice" else "row")
        key = finding.example_ids[finding.examples.index(excerpt["row"])]
        return quote(excerpt, settings["id"], key)

    cards = html.macros(
        "audit_cards.html",
        task=result.task,
        several_fields=len(fields) > 1,
        example=example,
        picture=lambda told: _picture(told, result),
    )
    suspects = min(sum(told.story.verdict == "suspect" for told in stories), _MOST_SUSPECTS)
    leading = [
        cards.story(told, not place or place < min(suspects, _OPEN_SUSPECTS))
        for place, told in enumerate(stories[: max(settings["top"], suspects)])
    ]
    filters = {
        "verdict": list(dict.fromkeys(finding.verdict for finding in findings)),
        "label": list(dict.fromkeys([*result.classes, *(finding.label for finding in findings)])),
        "field": fields,
        "kind": sorted({finding.kind for finding in findings}),
    }
    room -= _TEMPLATE_BYTES + len("".join(leading).encode()) + 4 * len(json.dumps(filters))
    data, held = next(
        (packed, detail.findings)
        for detail in _ever_less(len(findings))
        for packed in _packings(_data(result, stories, len(leading), cards, detail))
        if len(packed.encode()) < room or not detail.findings
    )
    return {
        "task": result.task,
        "leading": leading,
        "filters": filters,
        "overlaps": [details.repeats(own) for own in result.hygiene if own["kind"] == OVERLAP],
        "marks": Terms(_MARKS),
        "steps_with_marks": answer.steps_with_marks(result),
        "held": held,
        "findings": len(findings),
        "data": Markup(data),
    }


def _ever_less(findings: int) -> Iterator[_Detail]:
    yield _Detail(findings)
    yield _Detail(findings, 1, 5)
    while findings:
        yield _Detail(findings, 1, 0, False)
        findings = findings * 3 // 4
    yield _Detail(0)


def _packings(data: Json) -> Iterator[str]:
    """Plain JSON can be read at once and found with grep, so it is deflated only if it must be."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    yield text.replace("<", "\\u003c")  # No text can then end the block that holds it.
    yield base64.b64encode(zlib.compress(text.encode())).decode()


def _data(
    result: AuditResult, stories: list[Told], leading: int, cards: Any, detail: _Detail
) -> Json:
    findings, settings = result.findings[: detail.findings], result.settings
    held = {finding.id for finding in findings}
    # Marks outlast a change of the rows, since the ids of stories do.
    identity = [settings[key] for key in ("data", "text", "label")], sorted(result.classes)
    marked_repair = answer.repair_command(settings, accepted=answer.MARKS_FILE)
    return {
        "slot": hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16],
        "head": head_of(result),
        "inspect": follow_up("inspect", settings),
        "repair": {"plain": answer.repair_command(settings), "marked": marked_repair},
        "is_whole": len(findings) == len(result.findings),
        "stories": [
            {
                "id": story.id,
                "title": story.title,
                "is_suspect": story.verdict == "suspect",
                "mark": told.findings[0].mark or (ACCEPTED if story.accepted else None),
                "note": told.findings[0].note,
                "html": cards.story(told) if place >= leading else None,
            }
            for place, told in enumerate(stories)
            for story in [told.story]
            if place < leading or not held.isdisjoint(story.findings)
        ],
        "findings": [_finding(finding, result, cards, detail) for finding in findings],
    }


def _finding(finding: Finding, result: AuditResult, cards: Any, detail: _Detail) -> Json:
    line = entry_of(finding, result.counted_rows)
    if not (detail.every_cue or finding.verdict == "suspect"):
        line["cue"] = None
    # A word that joined the finding has no other place on the page, so those rows are kept first.
    rows = sorted(finding.word_rows, key=lambda row: row["word"] in finding.words)
    return {
        "line": line,
        "kind": finding.kind,
        "merged": " ".join(finding.merged_titles),
        "fields": finding.fields or [finding.field],
        "words": list(dict.fromkeys([*finding.words, *(row["word"] for row in rows)])),
        "rows": [[row["word"], row["row"], *row["parts"]] for row in rows[: detail.word_rows]],
        "html": cards.finding(finding, detail.excerpts),
    }


def _picture(told: Told, result: AuditResult) -> list[_Bar]:
    """Cues that favour different classes would cancel in one picture, so each has its own bar."""
    story, strongest = told.story, {finding.label: finding for finding in reversed(told.findings)}
    if len(strongest) > 1 or not story.classes or result.task != "classes":
        leading = sorted(strongest.values(), key=lambda finding: -finding.z)
        return [_Bar(f.title, f.label, f.rate, f.base_rate) for f in leading[:_CLASSES_PICTURED]]
    sizes = sorted(story.classes.items(), key=lambda own: (own[0] != story.label, -own[1]))
    return [
        _Bar("", label, size / story.rows, result.classes[label] / result.counted_rows)
        for label, size in sizes[:_CLASSES_PICTURED]
    ]
