"""What is known about each finding's words, gathered in one place for the verdict."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tellword.auditing.findings import WORDS_SHOWN, Finding
from tellword.auditing.judging.meaning import Meaning, class_vectors, meanings_of
from tellword.auditing.study import Study
from tellword.base.errors import Notice
from tellword.concepts.families import SUBJECTS, families_of
from tellword.concepts.storage import built_in
from tellword.cues.base import Cue

_UNKNOWN_RANK = 50_000
_MOST = 0.5


@dataclass(eq=False)
class Profile:
    finding: Finding
    cue: Cue
    label: int
    weights: np.ndarray  # Each shown word's share of the evidence.
    vector: np.ndarray  # The meaning of its words, or zeros.
    meaning: Meaning | None
    families: list[str | None]  # Of each shown word.
    rarity: float  # The log of its words' rank among the words of the language.

    @property
    def lift(self) -> float:
        """How far the cue takes its class's share from chance, at 0, towards certainty, at 1."""
        rate, chance = self.finding.rate, self.finding.expected_rate
        return (rate - chance) / max(1 - chance, 1e-9)

    @cached_property
    def breadth(self) -> float:
        """How many words really carry it. Several words fix each other's sense."""
        return 1 / float(self.weights @ self.weights) if len(self.weights) else 0.0

    def share(self, families: Container[str | None]) -> float:
        return float(
            sum(w for w, f in zip(self.weights, self.families, strict=True) if f in families)
        )

    @cached_property
    def family(self) -> str | None:
        """The family or the subject of most of its words."""
        if not self.families:
            return "numbers" if self.cue.origin and self.cue.origin.family == "numbers" else None
        shares: dict[str | None, float] = defaultdict(float)
        for weight, family in zip(self.weights, self.families, strict=True):
            shares[family] += weight
        for group in (["identity"], ["dates"], ["numbers"], ["names", "places"], list(SUBJECTS)):
            if sum(shares[name] for name in group) > _MOST:
                return max(group, key=shares.__getitem__)
        return None


def profiles_of(
    study: Study, describe: Mapping[int, Sequence[str]]
) -> tuple[list[Profile], bool, list[Notice]]:
    """Also says whether the names or descriptions of the classes mean anything to the space."""
    context, corpus = study.context, study.corpus
    evidence = [study.evidence[finding.id] for finding in study.findings]
    shown = [each.word_ids[:WORDS_SHOWN] for each in evidence]
    ids = np.unique(np.concatenate([np.zeros(0, np.int32), *shown]))
    words = corpus.vocabulary.gather(ids).to_list()
    families, meanings = (
        families_of(words, context.space),
        context.space.meanings(context.space_rows[ids]),
    )
    if context.lang == "en":  # The built-in space lists its words from the common to the rare.
        ranks = np.where((rows := built_in().lookup(words)) >= 0, rows, _UNKNOWN_RANK)
    else:
        ranks = np.searchsorted(np.sort(-corpus.frequency), -corpus.frequency[ids]) * 10
    profiles = []
    for finding, (found, cue, _), own in zip(study.findings, evidence, shown, strict=True):
        z = study.leans.z(found.field, found.label, own) if len(own) else np.zeros(0)
        weights, at = np.maximum(z, 0.1) ** 2, np.searchsorted(ids, own)
        weights = (weights / max(weights.sum(), 1e-9)).astype(np.float32)
        rarity = float(weights @ np.log(np.minimum(ranks[at], _UNKNOWN_RANK) + 50))
        kinds = [families[place] for place in at]
        profiles.append(
            Profile(finding, cue, found.label, weights, weights @ meanings[at], None, kinds, rarity)
        )
    classes, notices = class_vectors(study, describe)
    for profile, meaning in zip(
        profiles, meanings_of(study, classes, [p.vector for p in profiles]), strict=True
    ):
        profile.meaning = meaning
    return profiles, bool(classes.any()), notices
