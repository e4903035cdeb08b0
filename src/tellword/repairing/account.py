"""An account of a repair: what was done about each finding and each story, and what was not."""

from typing import TypedDict

import numpy as np

from tellword.auditing.stories import story_title
from tellword.auditing.study import Study
from tellword.base.errors import Notice, listing
from tellword.base.parts import Parts
from tellword.repairing.balanced import Balanced
from tellword.repairing.before_after import Retrained
from tellword.repairing.masking import Masker
from tellword.repairing.self_audit import Left
from tellword.repairing.shortcuts import Shortcut
from tellword.tables.labelled import Labelled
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


def describe(shortcuts: list[Shortcut], study: Study, balanced: Parts[Balanced]) -> list[Repaired]:
    names, words = study.task.names, {finding.id: finding.words for finding in study.findings}

    def of_all(own: Balanced) -> list[Repaired]:
        return [
            _described(each, own.rows_with(place), own, names, words.get(each.id, []))
            for place, each in enumerate(shortcuts)
        ]

    return balanced.total(of_all)


def _described(
    shortcut: Shortcut, rows: np.ndarray, balanced: Balanced, names: list[str], shown: list[str]
) -> Repaired:
    """`rows` are those that have the shortcut."""
    y, weights, keep = balanced.y, balanced.weights, balanced.keep
    inside = y == shortcut.label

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
    shortcuts: list[Shortcut], balanced: Parts[Balanced], study: Study, masker: Masker
) -> list[Treated]:
    """One for each story."""
    stories: dict[str, list[int]] = {}
    for place, shortcut in enumerate(shortcuts):
        stories.setdefault(shortcut.story, []).append(place)

    def count(own: Balanced) -> tuple[dict[str, int], list[np.ndarray]]:
        sizes = {name: len(np.unique(own.present[:, at].indices)) for name, at in stories.items()}
        return sizes, [own.rows_with(place)[:_TRIED] for place in range(len(shortcuts))]

    sizes, tried = balanced.total(count)
    corpus, treated = study.corpus.holding(np.concatenate([np.zeros(0, int), *tried])), []
    for name, places in stories.items():
        own = [shortcuts[place] for place in places]
        first = next((each for each in own if each.remedy != "reweight"), own[0])
        ids, title = {each.id for each in own}, first.title
        if findings := [finding for finding in study.findings if finding.id in ids]:
            title = story_title(study.causes[findings[0].id], findings)
        having = corpus.at(tried[places[own.index(first)]])
        treated.append(
            Treated(
                id=name,
                title=title,
                family=first.family,
                remedy=first.remedy,
                why=first.why + ".",
                rows=sizes[name],
                words=list(dict.fromkeys(word for each in own for word in each.words)),
                examples=_examples(corpus.data, masker.only(name), first.field, having),
            )
        )
    return treated


def _examples(data: Labelled, masker: Masker, field: str, places: np.ndarray) -> list[Edit]:
    if not masker.edits_text:
        return []
    before, rows = data.text(field, places), data.rows[places]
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
