"""An account of a repair: what was done about each finding and each story, and what was not."""

from typing import TypedDict

import numpy as np
from scipy import sparse

from tellword.auditing.stories import story_title
from tellword.auditing.study import Study
from tellword.base.errors import Notice, listing
from tellword.repairing.before_after import Retrained
from tellword.repairing.masking import Masker
from tellword.repairing.self_audit import Left
from tellword.repairing.shortcuts import Shortcut
from tellword.text.edits import difference

_EXAMPLES, _TRIED = 3, 30


class Repaired(TypedDict):
    id: str
    story: str
    kind: str
    field: str
    label: str
    title: str
    base_rate: float
    words: list[str]
    masked: bool
    remedy: str
    rows: int
    rate: float | None
    weighted_rate: float
    kept_rate: float | None
    kept_base_rate: float | None
    missing_classes: list[str]


class Edit(TypedDict):
    row: int
    before: str
    after: str


class Treated(TypedDict):
    id: str
    title: str
    family: str
    remedy: str
    why: str
    rows: int
    words: list[str]
    examples: list[Edit]


def describe(
    shortcut: Shortcut, rows: np.ndarray, study: Study, weights: np.ndarray, keep: np.ndarray
) -> Repaired:
    """`rows` are those that have the shortcut."""
    y, names = study.targets, study.task.names
    inside = y == shortcut.label
    shown = next((finding.words for finding in study.findings if finding.id == shortcut.id), [])

    def rate(among: np.ndarray) -> float | None:
        return float(inside[among].mean()) if len(among) else None

    return {
        "id": shortcut.id,
        "story": shortcut.story,
        "kind": shortcut.cue.kind,
        "field": shortcut.field,
        "label": names[shortcut.label],
        "title": shortcut.title,
        "base_rate": float(inside.mean()),
        "words": list(shortcut.words) or shown,
        "masked": shortcut.remedy != "reweight",
        "remedy": shortcut.remedy,
        "rows": len(rows),
        "rate": rate(rows),
        "weighted_rate": float(np.average(inside[rows], weights=weights[rows])),
        "kept_rate": rate(rows[keep[rows]]),
        "kept_base_rate": rate(np.flatnonzero(keep)),
        "missing_classes": [
            names[c] for c in np.flatnonzero(np.bincount(y[rows], None, len(names)) == 0)
        ],
    }


def treatments(
    shortcuts: list[Shortcut], present: sparse.csc_array, study: Study, masker: Masker
) -> list[Treated]:
    """One for each story."""
    stories: dict[str, list[int]] = {}
    for place, shortcut in enumerate(shortcuts):
        stories.setdefault(shortcut.story, []).append(place)
    treated = []
    for name, places in stories.items():
        own = [shortcuts[place] for place in places]
        first = next((each for each in own if each.remedy != "reweight"), own[0])
        ids, title = {each.id for each in own}, first.title
        if findings := [finding for finding in study.findings if finding.id in ids]:
            title = story_title(study.causes[findings[0].id], findings)
        having = present[:, [places[own.index(first)]]].indices
        treated.append(
            Treated(
                id=name,
                title=title,
                family=first.family,
                remedy=first.remedy,
                why=first.why + ".",
                rows=len(np.unique(present[:, places].indices)),
                words=list(dict.fromkeys(word for each in own for word in each.words)),
                examples=_examples(study, masker.only(name), first.field, having[:_TRIED]),
            )
        )
    return treated


def _examples(study: Study, masker: Masker, field: str, places: np.ndarray) -> list[Edit]:
    if not masker.edits_text:
        return []
    before, rows = study.corpus.data.text(field, places), study.corpus.data.rows[places]
    return [
        Edit(row=row, before=shown[0], after=shown[1])
        for row, old, new in zip(rows.tolist(), before, masker(before, field, rows), strict=True)
        if old != new
        for shown in [difference(old, new)]
    ][:_EXAMPLES]


def cured(edited: list[Treated], left: list[Left]) -> set[str]:
    """The families of the stories that are gone, or that only a swap's stand-ins carry."""
    remaining = {story["id"]: set(story["words"]) for story in left}
    return {
        story["family"]
        for story in edited
        if story["id"] not in remaining
        or (story["remedy"] == "swap" and remaining[story["id"]].isdisjoint(story["words"]))
    }


def shortfalls(
    repaired: list[Repaired], treated: list[Treated], comparison: list[Retrained]
) -> list[Notice]:
    """What the repair could not do."""
    notices = []
    if not repaired:
        message = "No finding is suspect, so the data is unchanged. Name findings with --finding."
        notices.append(Notice("nothing-to-repair", message))
    if stuck := [entry for entry in repaired if entry["missing_classes"]]:
        message = (
            f"Weights cannot balance {listing((e['title'] for e in stuck), 4)}: some class never "
            f"has the cue ({listing(stuck[0]['missing_classes'], 3)} for the first)."
        )
        notices.append(Notice("cannot-balance", message))
    if whole := [story["title"] for story in treated if story["remedy"] == "reweight"]:
        message = (
            f"The text is not edited for {listing(whole, 4)}. Use the weights, and score your "
            "model on the hard rows of --write-test."
        )
        notices.append(Notice("cannot-mask", message))
    if comparison[-1]["effective_rows"] < comparison[0]["effective_rows"] / 2:
        message = (
            "The balanced subset keeps under half of the rows. Name fewer findings with --finding."
        )
        notices.append(Notice("costly-repair", message))
    return notices
