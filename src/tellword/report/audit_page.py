"""An audit's page. Its cards wait in one block of data, from which the page's script shows them."""

import base64
import hashlib
import json
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup

from tellword.base.plain import Json
from tellword.report import audit_answer, pages
from tellword.report.entries import ACCEPTED, entry_of, head_of, rows_of
from tellword.report.next_steps import follow_up

_PAGE_BYTES = 1_950_000
_MOST_SUSPECTS, _CLASSES_PICTURED = 50, 3


class _Detail(NamedTuple):
    """How much the page holds. It gives up rows for single words before any finding loses all."""

    findings: int
    excerpts: int = 3
    word_rows: int = 1_000
    every_cue: bool = True  # Without its cue, a marked finding is known by its id alone.


def _ever_less(findings: int) -> Iterator[_Detail]:
    yield _Detail(findings)
    yield _Detail(findings, 1, 5)
    while findings:
        yield _Detail(findings, 1, 0, False)
        findings = findings * 3 // 4
    yield _Detail(0)


def html(view: Json) -> str:
    suspects = min(len(view["suspects"]), _MOST_SUSPECTS)
    stories = [story | {"picture": _picture(story, view)} for story in view["stories"]]
    view = view | {"stories": stories, "leading": stories[: max(len(view["leading"]), suspects)]}
    cards, steps = pages.macros("audit_cards.html", **view), audit_answer.steps_with_marks
    view |= {"cards": cards, "steps_with_marks": steps(view)}
    for detail in _ever_less(len(view["findings"])):
        data = json.dumps(_data(view, detail), ensure_ascii=False, separators=(",", ":"))
        data = data.replace("<", "\\u003c")  # No text can then end the block that holds it.
        for packed in _packings(data):
            values = view | {"data": Markup(packed), "held": detail.findings}
            if len(packed.encode()) < _PAGE_BYTES or not detail.findings:
                page = pages.page("audit.html", "marks.js search.js audit.js", **values)
                if len(page.encode()) < _PAGE_BYTES:
                    return page
    return page


def _packings(data: str) -> Iterator[str]:
    """Plain JSON can be read at once and found with grep, so it is deflated only if it must be."""
    yield data
    yield base64.b64encode(zlib.compress(data.encode())).decode()


def _data(view: Json, detail: _Detail) -> Json:
    findings, cards = view["findings"][: detail.findings], view["cards"]
    held, leading = {finding["id"] for finding in findings}, len(view["leading"])
    # Marks outlast a change of the rows, since the ids of stories do.
    identity = [view["settings"][key] for key in ("data", "text", "label")], sorted(view["classes"])
    return {
        "slot": hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16],
        "head": head_of(view),
        "inspect": follow_up("inspect", view["settings"]),
        "is_whole": len(findings) == len(view["findings"]),
        "stories": [
            {
                "id": story["id"],
                "title": story["title"],
                "is_suspect": story["verdict"] == "suspect",
                "mark": story["first"]["mark"] or (ACCEPTED if story["accepted"] else None),
                "note": story["first"]["note"],
                "html": cards.story(story) if place >= leading else None,
            }
            for place, story in enumerate(view["stories"])
            if place < leading or not held.isdisjoint(story["findings"])
        ],
        "findings": [_finding(finding, view, detail) for finding in findings],
    }


def _finding(finding: Json, view: Json, detail: _Detail) -> Json:
    line = entry_of(finding, rows_of(view))
    if not (detail.every_cue or finding["verdict"] == "suspect"):
        line["cue"] = None
    # A word that joined the finding has no other place on the page, so those rows are kept first.
    rows = sorted(finding["word_rows"], key=lambda row: row["word"] in finding["words"])
    return {
        "line": line,
        "kind": finding["kind"],
        "fields": finding["fields"] or [finding["field"]],
        "words": list(dict.fromkeys([*finding["words"], *(row["word"] for row in rows)])),
        "rows": [[row["word"], row["row"], *row["parts"]] for row in rows[: detail.word_rows]],
        "html": view["cards"].finding(finding, detail.excerpts),
    }


def _picture(story: Json, view: Json) -> list[Json]:
    """Bars of a class's share of some rows, each beside its share of all rows.

    Cues that favour different classes would cancel in one picture, so there each has its own bar.
    """
    strongest = {finding["label"]: finding for finding in reversed(story["own"])}
    if len(strongest) > 1 or not story["classes"] or view["task"] != "classes":
        leading = sorted(strongest.values(), key=lambda finding: -finding["z"])
        return [
            {"cue": f["title"], "label": f["label"], "share": f["rate"], "usual": f["base_rate"]}
            for f in leading[:_CLASSES_PICTURED]
        ]
    sizes = sorted(story["classes"].items(), key=lambda own: (own[0] != story["label"], -own[1]))
    return [
        {"cue": "", "label": label, "share": size / story["rows"], "usual": usual / rows_of(view)}
        for label, size in sizes[:_CLASSES_PICTURED]
        for usual in [view["classes"][label]]
    ]
