"""Triage: which findings look like shortcuts, and why. No verdict is proof of cause."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tellword.auditing.findings import Finding
from tellword.auditing.judging.causes import causes_of_form, joined
from tellword.auditing.judging.chance import chance_spurious, features
from tellword.auditing.judging.of_choices import UNCLEAR, causes_of_choices
from tellword.auditing.judging.profiles import Profile
from tellword.auditing.judging.topics import FAMILIES, TIED, causes_of_meaning
from tellword.auditing.study import Cause, Study
from tellword.concepts.space import unit_rows

_EXPECTED_BELOW = 0.35  # Of the chance that a finding is spurious.
_SURE = 2.0  # A judge's log odds from which its answer can change a verdict on meaning.
_BY_MEANING = ("topic", "names", "places")  # The families on which a judge is heard.
_ALIKE = 0.55  # The cosine from which two unclear findings are one topic.


class Opinions(NamedTuple):
    """A language model's log odds that each finding's words suggest its class, by finding id."""

    judge: str
    log_odds: Mapping[str, float]


def judged(
    study: Study, profiles: Sequence[Profile], about: Collection[str], opinions: Opinions | None
) -> tuple[list[Finding], dict[str, Cause]]:
    """The findings with their verdicts, and the cause of each by its id."""
    is_choice = study.corpus.data.items is not None
    causes = causes_of_choices(study, profiles) if is_choice else _causes(study, profiles, about)
    causes = _decided_by_other_rows(profiles, causes)
    usual_z = 5 * max(1.0, np.sqrt(study.corpus.size / 10_000))
    findings, settled, topics = [], {}, _Topics()
    for profile, cause in zip(profiles, causes, strict=True):
        finding = profile.finding
        said = opinions.log_odds.get(finding.id) if opinions else None
        chance = chance_spurious(features(profile, said)) if finding.words else 0.7
        is_by_meaning = not cause or (cause.family in _BY_MEANING and not cause.is_by_other_rows)
        if is_by_meaning and (said or 0) >= _SURE:
            cause = None
        suspicion = min(chance / 2, 0.499)
        if cause and cause.reason:
            verdict, reason = "suspect", cause.reason
            suspicion = 0.5 + 0.5 * finding.z / (finding.z + usual_z)
        elif is_choice:
            verdict, reason = "unclear", UNCLEAR
        elif cause and cause.family == "source":
            verdict, reason = "unclear", "It may be a trace of the source, but it is not one-sided"
        elif cause or not finding.words:
            verdict, reason = "unclear", "How a text is written may be what the label is about"
        else:
            verdict, reason = _by_meaning(profile, chance, finding.label in study.kind.abusive)
        if verdict == "expected":
            cause = Cause("topic", f"expected {finding.label}", f"Words that fit “{finding.label}”")
        if opinions and said is not None and is_by_meaning:
            reason += (
                f"; {opinions.judge} judged that they {'do' if said > 0 else 'do not'} suggest it"
            )
        if not (cause and cause.is_by_other_rows):
            reason += _failed_retest(finding)
        findings.append(replace(finding, verdict=verdict, suspicion=suspicion, reason=reason + "."))
        settled[finding.id] = cause or topics.cause_of(profile)
    return findings, settled


def _causes(
    study: Study, profiles: Sequence[Profile], about: Collection[str]
) -> list[Cause | None]:
    """Meaning is asked only where form does not tell."""
    causes = causes_of_form(study, profiles, about)
    rest = [place for place, cause in enumerate(causes) if cause is None]
    of_meaning = causes_of_meaning(study, [profiles[place] for place in rest])
    for place, cause in zip(rest, of_meaning, strict=True):
        causes[place] = cause
    return causes


def _decided_by_other_rows(
    profiles: Sequence[Profile], causes: list[Cause | None]
) -> list[Cause | None]:
    """A cue that stops working elsewhere is suspect, whatever it means."""
    decided, topics = list(causes), _Topics()
    for place, (profile, cause) in enumerate(zip(profiles, causes, strict=True)):
        if (why := _how_it_breaks(profile.finding)) and not (cause and cause.reason):
            own = cause or topics.cause_of(profile)
            key = own.key if cause else f"broken {own.key.removeprefix('unclear ')}"
            decided[place] = replace(own, key=key, reason=why, is_by_other_rows=True)
    return joined(decided)


def _how_it_breaks(finding: Finding) -> str | None:
    if finding.test and finding.test.get("breaks"):
        return "Its lean clearly fails on the test set, so a model that learns it will err there"
    turned = (column for column, check in finding.within.items() if check.get("breaks"))
    return next((f"Its lean turns round between the values of “{c}”" for c in turned), None)


def _by_meaning(profile: Profile, chance: float, is_abusive: bool) -> tuple[str, str]:
    meaning, label = profile.meaning, profile.finding.label
    is_tied = meaning is not None and max(meaning.named, meaning.side) >= TIED / 2
    # Strength alone must not clear a finding, or a strong shortcut would pass. Slurs are the
    # exception, since the space knows few of them.
    may_be_slur = is_abusive and not profile.family
    if chance >= _EXPECTED_BELOW or not (is_tied or may_be_slur):
        if meaning is None:
            return "unclear", "The space does not know its words, so their meaning cannot be judged"
        return "unclear", f"Its words are at most loosely tied to the meaning of “{label}”"
    if meaning and is_tied and meaning.named >= meaning.side:
        return "expected", f"Its words are close in meaning to “{label}”"
    if is_tied:
        return "expected", f"Its words are of a kind with the others that mark “{label}”"
    return "expected", "Its words are rare and one-sided, as terms of abuse are"


def _failed_retest(finding: Finding) -> str:
    if finding.test and finding.test["holds"] is False:
        return "; it does not hold on the test set"
    failed = (column for column, check in finding.within.items() if check["holds"] is False)
    return next((f"; it does not hold within “{column}”" for column in failed), "")


class _Topics:
    """Gathers unclear findings of one class that mean nearly the same, strongest first."""

    def __init__(self) -> None:
        self._leaders: dict[int, tuple[list[np.ndarray], list[Cause]]] = {}

    def cause_of(self, profile: Profile) -> Cause:
        family, finding = profile.family, profile.finding
        if family in FAMILIES and (profile.breadth >= 2 or family not in _BY_MEANING):
            return Cause(FAMILIES[family][0], f"unclear {family}", FAMILIES[family][1])
        vectors, causes = self._leaders.setdefault(profile.label, ([], []))
        vector = unit_rows(profile.vector)
        if vectors and (closeness := np.array(vectors) @ vector).max() >= _ALIKE:
            return causes[closeness.argmax()]
        vectors.append(vector)
        causes.append(Cause("topic", finding.id))
        return causes[-1]


def importance(finding: Finding) -> tuple[int, float]:
    """Suspects by suspicion, then the rest by strength."""
    if finding.verdict == "suspect":
        return 0, -round(finding.suspicion or 0, 9)
    return 1, -round(finding.z, 6)
