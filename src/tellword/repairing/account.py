"""An account of a repair: what was done about each finding and each story, and what was not."""

from typing import TypedDict

import numpy as np

from tellword.auditing.stories import story_title
from tellword.auditing.study import Study
from tellword.base.errors import Notice, listing
from tellword.base.parts import Parts
from tellword.repairing.balanced import Balanced
from tellword.repairing.masking import Masker
from tellword.repairing.shortcuts import Shortcut
from tellword.repairing.trial import Retrained
from tellword.stats.folds import scramble
from tellword.tables.labelled import Labelled
from tellword.text.edits import difference

_EXAMPLES = 5
_NO_ROW = "No row could be edited and stay whole"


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


class ShownEdit(TypedDict):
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
    examples: list[ShownEdit]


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
) -> tuple[list[Treated], int]:
    """One for each story, and the count of all rows whose text changes."""
    stories: dict[str, list[int]] = {}
    for place, shortcut in enumerate(shortcuts):
        stories.setdefault(shortcut.story, []).append(place)
    having = balanced.total(
        lambda own: {
            name: len(np.unique(own.present[:, at].indices)) for name, at in stories.items()
        }
    )
    edited = {name: masker.only(name).edited_rows(study.corpus) for name in stories}
    drawn = {
        name: at[np.argsort(scramble(at, masker.seed))[:_EXAMPLES]] for name, at in edited.items()
    }
    nothing = np.zeros(0, int)
    corpus, treated = study.corpus.holding(np.concatenate([nothing, *drawn.values()])), []
    for name, places in stories.items():
        own = [shortcuts[place] for place in places]
        first = next((each for each in own if each.remedy != "reweight"), own[0])
        ids, title = {each.id for each in own}, first.title
        if findings := sorted((f for f in study.findings if f.id in ids), key=lambda f: -f.z):
            title = story_title(study.causes[findings[0].id], findings)
        is_edited = bool(len(edited[name]))
        treated.append(
            Treated(
                id=name,
                title=title,
                family=first.family,
                remedy=first.remedy if is_edited else "reweight",
                why=(first.why if is_edited or first.remedy == "reweight" else _NO_ROW) + ".",
                rows=len(edited[name]) or having[name],
                words=list(dict.fromkeys(word for each in own for word in each.words)) * is_edited,
                examples=_examples(corpus.data, masker.only(name), corpus.at(np.sort(drawn[name]))),
            )
        )
    return treated, len(np.unique(np.concatenate([nothing, *edited.values()])))


def _examples(data: Labelled, masker: Masker, places: np.ndarray) -> list[ShownEdit]:
    edits, rows = {}, data.rows[places]
    for field in data.texts if len(places) else ():
        before = data.text(field, places)
        for row, old, new in zip(rows.tolist(), before, masker(before, field, rows), strict=True):
            if old != new:
                shown = difference(old, new)
                edits[row] = ShownEdit(row=row, before=shown[0], after=shown[1])
    return list(edits.values())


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
