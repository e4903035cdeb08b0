"""Triage: which findings look like shortcuts, and why. No verdict is proof of cause."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from tellword.auditing.findings import Finding
from tellword.auditing.meaning import Meaning
from tellword.auditing.study import Study

_SUSPECT_FROM = 0.55  # Doubt times strength.
_EXPECTED_BELOW = -0.2
_TEMPLATE_WORDS = 7


def judged(
    study: Study, meanings: Sequence[Meaning | None], about: Collection[str]
) -> list[Finding]:
    """Give each finding its verdict. Doubt is positive for a cue that seems beside the point.

    Strength multiplies it, so that a strong cue is either very suspect or well expected.
    """
    fields = study.corpus.fields
    usual_z = 5 * max(1.0, np.sqrt(len(study.corpus.data) / 10_000))
    findings = []
    for finding, meaning in zip(study.findings, meanings, strict=True):
        _, cue, words = study.evidence[finding.id]
        left = finding.left_after_adjustment or 0.0
        doubt, reason = cue.traits.doubt or _from_meaning(finding, meaning)
        if cue.traits.is_ordered and len(words) >= _TEMPLATE_WORDS:
            doubt, reason = 2.0, f"Many rows repeat these {len(words)} words, as in a template"
        elif cue.traits.is_ordered and finding.rate > 0.5 + finding.base_rate / 2 and doubt > 0:
            doubt, reason = (
                doubt + 0.3,
                "It is a set phrase with no clear tie to the label's meaning",
            )
        is_one_field = len(fields) > 1 and len(cue.fields) == 1 and finding.field in fields
        if is_one_field and finding.field not in about and doubt < 2:
            reason = f"“{finding.field}” alone gives it away, but the label is about " + (
                " and ".join(f"“{name}”" for name in about) or "the fields together"
            )
            doubt = 0.9 + (max(doubt, 0) if finding.words else 0)
        failures = [
            f"within “{c}”" for c, check in finding.within.items() if check["holds"] is False
        ]
        if finding.test and finding.test["holds"] is False:
            failures.insert(0, "on the test set")
        if failures:
            doubt += 0.3
            reason += f"; it does not hold {failures[0]}"
        elif doubt > 0 and (left < 0.25 or left > 0.75):
            reason += (
                "; other cues account for most of it"
                if left < 0.25
                else "; other cues do not account for it"
            )
        strength = finding.z / usual_z * (0.8 + 0.3 * left)
        verdict, suspicion = _rank(doubt, float(strength))
        findings.append(replace(finding, verdict=verdict, suspicion=suspicion, reason=reason + "."))
    return findings


def _rank(doubt: float, strength: float) -> tuple[str, float]:
    """The verdict and the suspicion, which is at least a half for a suspect and only for one."""
    score = doubt * strength
    if score >= _SUSPECT_FROM or doubt >= 2:
        margin = max(score - _SUSPECT_FROM, 0)
        return "suspect", 0.5 + 0.5 * margin / (1 + margin)
    # Among cues that are not suspect, the strong ones are more often what the task is about.
    margin = _SUSPECT_FROM - score + strength * max(0, 0.4 + 0.2 * math.log(strength))
    return "expected" if score < _EXPECTED_BELOW else "unclear", 0.5 / (1 + margin)


def _from_meaning(finding: Finding, meaning: Meaning | None) -> tuple[float, str]:
    if meaning is None:
        return 0.5, "The space does not know its words, so nothing ties them to the label's meaning"
    doubt = 0.1 - meaning.agreement
    if doubt > 0.2:
        reason = f"Its words have no clear tie to the meaning of “{finding.label}”"
        return doubt, reason + (
            ", and no opposite in another class" if meaning.opposite < 0 else ""
        )
    if doubt > -0.2:
        return doubt, f"Its words are only loosely tied to the meaning of “{finding.label}”"
    support = {
        f"Its words are close in meaning to “{finding.label}”": meaning.named,
        "It has an opposite: closely related words favour another class": meaning.opposite,
        "Its words are of a kind with the other words that tell the classes apart": meaning.topic,
    }
    return doubt, max(support, key=support.__getitem__)


def importance(finding: Finding) -> tuple[int, float]:
    """Suspects by suspicion, then the rest by strength."""
    if finding.verdict == "suspect":
        return 0, -(finding.suspicion or 0)
    return 1, -finding.z
