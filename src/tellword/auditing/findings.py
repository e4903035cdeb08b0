"""A finding: one cue that favours one label, as the user sees it."""

import dataclasses
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NotRequired, Self, TypedDict

from tellword.auditing.discovery import Association
from tellword.base.plain import Json, known_fields, public_fields
from tellword.cues.base import Cue
from tellword.stats.scores import Accuracy

WORDS_SHOWN = 20


class Retest(TypedDict):
    rows: int
    rate: float | None
    base_rate: float
    expected_rate: float | None
    p: float
    holds: bool | None  # None where there are too few rows to tell.
    breaks: NotRequired[bool]  # Whether it fails, or turns round, beyond chance among all findings.


class ModelAccuracy(TypedDict):
    agree: Accuracy
    against: Accuracy


class MarkedText(TypedDict):
    field: str
    parts: list[str]  # Plain and marked text in turn, starting with plain.


class Excerpt(TypedDict):
    row: int
    texts: list[MarkedText]
    label: NotRequired[str]  # Where the row has just one.


class WordRow(TypedDict):
    word: str
    row: int
    parts: list[str]  # The text just before the word, the word as it is written, and what follows.


@dataclass
class Finding:
    """One cue that favours one class. docs/audit.md explains its attributes."""

    id: str
    kind: str
    field: str
    label: str
    title: str
    words: list[str]
    rows: int
    rate: float
    base_rate: float
    expected_rate: float
    z: float
    q: float
    examples: list[int]
    merged: list[str]
    verdict: str = "unclear"
    suspicion: float | None = None
    reason: str = "No verdict was reached."
    fields: list[str] = dataclasses.field(default_factory=list)
    accepted: bool = False
    left_after_adjustment: float | None = None
    test: Retest | None = None
    within: dict[str, Retest] = dataclasses.field(default_factory=dict)
    model: ModelAccuracy | None = None
    example_ids: list[str | None] | None = None
    excerpts: list[Excerpt] = dataclasses.field(default_factory=list)
    cue: Cue | None = dataclasses.field(default=None, repr=False)  # The first release stored none.
    story: str | None = None
    word_rows: list[WordRow] = dataclasses.field(default_factory=list, repr=False)
    standing: str | None = None  # Against a file of accepted findings. See `auditing.standing`.
    mark: str | None = None  # That file's mark on it, if the mark still holds.
    note: str = ""
    # The findings of one cause. That is its story, unless the story gathers many small causes.
    topic: str | None = None
    merged_titles: list[str] = dataclasses.field(default_factory=list)  # In the order of `merged`.
    # The ids of its story under other verdicts, any of which a user may have stored.
    former_stories: frozenset[str] = dataclasses.field(
        default=frozenset(), repr=False, compare=False
    )

    @property
    def names(self) -> set[str]:
        """The ids that lead to it: its own, its story's, and those of the cues that joined it."""
        return {self.id, *self.merged, *filter(None, [self.story, self.topic])}

    @property
    def is_phrase(self) -> bool:
        return bool(self.cue and self.cue.traits.is_ordered)

    @property
    def is_length(self) -> bool:
        return bool(self.cue and self.cue.origin and self.cue.origin.key == "length")

    def to_dict(self) -> Json:
        return {k: v for k, v in public_fields(self).items() if k != "former_stories"}

    @classmethod
    def _from_dict(cls, saved: Json) -> Self:
        cue = Cue.from_dict(saved["cue"]) if saved.get("cue") else None
        return cls(**known_fields(cls, saved | {"cue": cue}))


def finding_id(association: Association, names: list[str]) -> str:
    """Readable, safe in a shell, and the same whenever the cue, field and label are.

    Users store these ids, so this must never change.
    """
    cues = association.cues
    return cue_id(cues.kind.kind, association.key, cues.fields, names[association.label])


def cue_id(kind: str, key: str, fields: Sequence[str], label: str) -> str:
    return _id(kind, key, [kind, key, *fields, label])


def story_id(family: str, key: str, scope: str = "") -> str:
    """The same whenever the cause is. `scope` tells apart the stories of several label columns."""
    return _id("story", key, [family, key, scope])


def _id(kind: str, key: str, parts: list[str]) -> str:
    slug = "-".join(re.findall(r"[a-z0-9]+", key.lower()))[:24].strip("-")
    digest = hashlib.sha256("\0".join(part.strip().casefold() for part in parts).encode())
    return "-".join(filter(None, [kind, slug, digest.hexdigest()[:6]]))
