"""Which names, places, dates, identity terms and themes the label is not about."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tellword.auditing.judging import in_rows
from tellword.auditing.judging.profiles import Profile
from tellword.auditing.judging.strays import GROUP, is_stray, stray_features
from tellword.auditing.study import Cause, Study
from tellword.concepts.families import SUBJECTS
from tellword.concepts.space import unit_rows

# For each family of words: the family and the title of its story.
FAMILIES = {
    "names": ("names", "Names of people"),
    "places": ("places", "Places and nationalities"),
    "dates": ("numbers", "Years and dates"),
    "numbers": ("numbers", "Numbers"),
    "identity": ("identity", "Identity terms"),
}
TIED = 1.5  # The standard deviations from which words are tied to their class in meaning.
_AS_ONE_SIDED, _NEAR = 0.75, 0.4  # A share of a stray's lift, and a cosine with its meaning.
STRAY = "These words have no tie to their class or to the rest of their rows, yet they lean"


def causes_of_meaning(study: Study, profiles: Sequence[Profile]) -> list[Cause | None]:
    """None for a finding that nothing firm speaks against."""
    families = dict(zip(profiles, in_rows.families_in_use(study, profiles), strict=True))
    causes: dict[Profile, Cause] = {}
    strays = [p for p, features in stray_features(study, profiles).items() if is_stray(features)]
    # What a class is named or described as is what the label is about.
    strays = [p for p in strays if p.meaning and p.meaning.named < 2 * TIED]
    for stray in sorted(strays, key=lambda profile: -profile.finding.z):
        if stray not in causes and (study.kind.name != "topics" or _has_rival(stray, profiles)):
            cause = _suspect(families[stray] or stray.family, stray)
            if families[stray] in (None, "dates"):  # No sentence needs it as a name.
                cause = replace(cause, reason=STRAY)
            causes = dict.fromkeys([stray, *_same_theme(stray, profiles)], cause) | causes
    # Each topic brings its own places and names. A number can be a rating, or an amount.
    for family in FAMILIES.keys() - {"numbers"} if study.kind.name != "topics" else ():
        untied = [p for p, own in families.items() if own == family and not _is_tied(p, family)]
        if any(p.breadth >= GROUP or family in ("identity", "dates") for p in untied):
            causes = dict.fromkeys(untied, _suspect(family, untied[0])) | causes
    return [causes.get(profile) for profile in profiles]


def _has_rival(theme: Profile, profiles: Sequence[Profile]) -> bool:
    """Among topics, a theme is what its class is about unless other words mark that class too."""
    return any(
        p.label == theme.label and p.family != theme.family and p.finding.words
        for p in profiles
        if p.finding.z >= theme.finding.z / 4
        if np.dot(unit_rows(p.vector), unit_rows(theme.vector)) < _NEAR
    )


def _same_theme(stray: Profile, profiles: Sequence[Profile]) -> list[Profile]:
    """Findings that are near a stray and as one-sided. Each would make the others look relevant."""
    centre = unit_rows(stray.vector)
    return [
        p
        for p in profiles
        if p.meaning and p.label == stray.label and p.lift >= _AS_ONE_SIDED * stray.lift
        if p.meaning.named < TIED and np.dot(unit_rows(p.vector), centre) >= _NEAR
    ]


def _is_tied(profile: Profile, family: str) -> bool:
    if not (meaning := profile.meaning):
        return False
    # Abuse is close in meaning to the groups that it is aimed at, which is no reason to trust them.
    if family == "identity":
        return meaning.named >= 2 * TIED
    return max(meaning.named, meaning.side) >= TIED


def _suspect(family: str | None, first: Profile) -> Cause:
    if family is None or family in SUBJECTS:
        return Cause("topic", family or first.finding.id, family or "", STRAY)
    kind, title = FAMILIES[family]
    reason = f"Nothing suggests that the label is about {title.lower()}"
    if family == "identity":
        reason = "These are neutral words for groups of people, which should not decide the label"
    return Cause(kind, family, title, reason)
