"""Which names, places, dates, identity terms and themes the label is not about.

Meaning is only ever firm evidence for a group of words. A single word can have a sense that the
space does not know, as *turkey* has in a film review.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from tellword.auditing.judging import in_rows
from tellword.auditing.judging.company import Company, company_of
from tellword.auditing.judging.profiles import Profile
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
_GROUP = 3.0  # The breadth from which words are a group.
# In large data nearly every subject leans a little. To count, one needs this lift, and must
# explain this share of the label's variance.
_STRONG, _MATERIAL = 0.35, 0.01
_STRONG_WORD = 0.6  # The lift that a few words need, where a whole subject needs less.
_OWN_PART = 0.25  # What must be left of a subject, once the strongest other cues are held fixed.
_MANY_SUBJECTS = 3  # Where so many subjects count, the classes differ in subject.
_NO_COMPANY = 0.25  # Up to this fit, a cue has nothing to do with the rest of its rows.
_AS_ONE_SIDED, _NEAR = 0.75, 0.4  # A share of a subject's lift, and a cosine with its meaning.
_DEFINING = 0.75  # The share of a class's rows from which a cue may be what the class is.
_TOPICAL, _LEADING, _MANY_CLASSES = 0.4, 40, 10
_ABUSE = re.compile(r"(?i)hate|toxic|offen[sc]|abus|insult|racis|sexis|obscen|harass|profan")
_DENIED = re.compile(r"(?i)^(?:no[nt]?|in(?=offen))|=(?:0|false|no)$")
_THINGS = {"names", "places", *SUBJECTS}

Families = Mapping[Profile, str | None]


def names_abuse(label: str) -> bool:
    """
    >>> names_abuse("hatespeech"), names_abuse("non-toxic"), names_abuse("toxic=0")
    (True, False, False)
    """
    return bool(_ABUSE.search(label) and not _DENIED.search(label))


def is_about_abuse(study: Study) -> bool:
    return any(map(names_abuse, study.task.names))


def causes_of_meaning(study: Study, profiles: Sequence[Profile]) -> list[Cause | None]:
    """None for a finding of no family, or one whose words are tied to its class."""
    rows, families = (
        study.corpus.size,
        dict(zip(profiles, _families(study, profiles), strict=True)),
    )
    members = defaultdict(list)
    for profile, family in families.items():
        # A number can be a rating or an amount, which a label may well be about.
        if family and family != "numbers":
            members[family].append(profile)
    strong = [profile for own in members.values() for profile in own if _is_strong(profile, rows)]
    # Company takes a while to measure, and matters only where some finding might be a stray.
    may_stray = any(p.breadth >= 2 * _GROUP or p.lift >= _STRONG_WORD for p in strong)
    companies = company_of(study, strong) if may_stray else {}
    is_abuse = is_about_abuse(study)

    causes: dict[Profile, Cause] = {}
    for family, own in members.items():
        firm, untied = list[Profile](), list[Profile]()
        for label in {profile.label for profile in own}:
            lonely = _without_company(companies, families, family, label)
            witnesses = {p: f for p, f in families.items() if p not in lonely or f == family}
            is_topical = _is_topical(study, witnesses, strong, family, label)
            for profile in (profile for profile in own if profile.label == label):
                # On abuse one word of a subject may be a slur. Among topics it may be the topic.
                is_clear = profile.breadth >= 2 * _GROUP or not (is_topical or is_abuse)
                is_stray = profile in lonely and is_clear and _is_stray(profile, is_topical)
                if _defines_its_class(profile, families, rows):
                    continue
                if is_stray:
                    firm.append(profile)
                elif not is_topical and not _is_tied(profile, family):
                    (firm if _is_firm(profile, family, profile in strong) else untied).append(
                        profile
                    )
        if labels := {profile.label for profile in firm}:
            along = [p for p in untied if family in FAMILIES or _joins(p, labels)]
            causes |= dict.fromkeys(firm + along, _suspect(family))
            if family in SUBJECTS and not is_abuse:
                causes = dict.fromkeys(_outliers(firm, profiles), _suspect(family)) | causes
    return [causes.get(profile) for profile in profiles]


def _outliers(firm: list[Profile], profiles: Sequence[Profile]) -> list[Profile]:
    """Findings that are near a suspect subject and as one-sided, though they are of no family or
    another. Left out, they would vouch for each other and pass for the meaning of their class."""
    first = max(firm, key=lambda profile: profile.finding.z)
    centre = unit_rows(np.sum([p.finding.z**2 * unit_rows(p.vector) for p in firm], axis=0))
    return [
        p
        for p in profiles
        if p.meaning and p.label == first.label and p.lift >= _AS_ONE_SIDED * first.lift
        if p.meaning.named < TIED / 2 and unit_rows(p.vector) @ centre >= _NEAR
    ]


def _without_company(
    companies: Mapping[Profile, Company], families: Families, family: str, label: int
) -> set[Profile]:
    """The strong findings of a class that have nothing to do with the rest of their rows.

    Very short texts keep no company at all. Where that holds in the other classes too, a lack of it
    says nothing.
    """
    others = [c.fit for p, c in companies.items() if p.label != label and families[p] != family]
    if len(others) >= _MANY_SUBJECTS and np.median(others) <= _NO_COMPANY:
        return set()
    return {p for p, c in companies.items() if p.label == label and max(c) <= _NO_COMPANY}


def _families(study: Study, profiles: Sequence[Profile]) -> list[str | None]:
    """One word is a name or a place only if it is written with a capital."""
    families = [profile.family for profile in profiles]
    unsure = [
        place
        for place, (profile, family) in enumerate(zip(profiles, families, strict=True))
        if 0 < profile.breadth < 2 and (family in ("names", "places") or profile.meaning is None)
    ]
    is_proper = in_rows.capitalised(study, [profiles[place].finding for place in unsure])
    for place, proper in zip(unsure, is_proper, strict=True):
        families[place] = (families[place] or "names") if proper else None
    return [
        None
        if profile.cue.traits.is_ordered or (family == "identity" != profile.families[0])
        else family
        for profile, family in zip(profiles, families, strict=True)
    ]


def _is_topical(
    study: Study, families: Families, strong: list[Profile], family: str, label: int
) -> bool:
    """Whether the classes are topics, each of which brings its own things, places and names.

    A strong shortcut would vouch for itself here, so the findings of its own family do not count,
    unless such findings lead several classes.
    """
    subjects = {families.get(p) for p in strong if p.breadth >= _GROUP} & SUBJECTS.keys()
    if family in SUBJECTS and len(subjects) >= _MANY_SUBJECTS:
        return True
    if len(study.task.names) > _MANY_CLASSES:
        return True
    ranked = sorted(families.items(), key=lambda pair: -pair[0].finding.z)
    leading = [pair for pair in ranked if pair[0].finding.words][:_LEADING]
    firsts = {profile.label: own for profile, own in reversed(leading)}
    alike = SUBJECTS if family in SUBJECTS else {family} - {"identity"}
    if sum(own in alike for own in firsts.values()) >= 2:
        return True
    others = [profile for profile, own in leading if own != family]
    of_class = [p for p, own in ranked if own != family and p.label == label and p.finding.words]
    return any(
        len(group) >= 3 and np.mean([p.share(_THINGS) for p in group]) >= _TOPICAL
        for group in (others, of_class[: _LEADING // 4])
    )


def _is_strong(profile: Profile, rows: int) -> bool:
    finding = profile.finding
    has_own_part = (finding.left_after_adjustment or 0) >= _OWN_PART
    return has_own_part and profile.lift >= _STRONG and finding.z**2 / rows >= _MATERIAL


def _is_tied(profile: Profile, family: str) -> bool:
    if not (meaning := profile.meaning):
        return False
    # Abuse is close in meaning to the groups that it is aimed at, which is no reason to trust them.
    if family == "identity":
        return meaning.named >= 2 * TIED
    return max(meaning.named, meaning.side) >= TIED


def _is_firm(profile: Profile, family: str, is_strong: bool) -> bool:
    """Whether a finding that is not tied to its class makes its family suspect."""
    if family in ("identity", "dates"):
        return True
    is_one_subject = is_strong and profile.share({family}) >= 0.5
    return profile.breadth >= _GROUP and (family in FAMILIES or is_one_subject)


def _joins(profile: Profile, labels: set[int]) -> bool:
    return profile.label in labels and (profile.breadth >= _GROUP or profile.lift >= 2 * _STRONG)


def _is_stray(profile: Profile, is_topical: bool) -> bool:
    """Whether a cue that has nothing to do with its rows also has no tie to its class."""
    if not (meaning := profile.meaning):
        return False
    tie = max(meaning.side, meaning.named)
    if profile.breadth < 2 * _GROUP:
        return profile.lift >= _STRONG_WORD and tie < TIED / 2
    # Where the classes are no topics, a whole subject can resemble their words only by chance.
    return tie < (TIED if is_topical else 2 * TIED)


def _defines_its_class(profile: Profile, families: Families, rows: int) -> bool:
    """Whether most of a class has the cue, and no other words mark that class nearly as well."""
    finding = profile.finding
    return finding.rate * finding.rows >= _DEFINING * finding.base_rate * rows and not any(
        other.finding.words and other.finding.z >= finding.z / 4
        for other, family in families.items()
        if other.label == profile.label and family != families[profile]
    )


def _suspect(family: str) -> Cause:
    if family not in FAMILIES:
        reason = "This subject has no tie to the meaning of its class, yet it leans strongly"
        return Cause("topic", family, family, reason)
    kind, title = FAMILIES[family]
    reason = f"Nothing suggests that the label is about {title.lower()}"
    if family == "identity":
        reason = "These are neutral words for groups of people, which should not decide the label"
    return Cause(kind, family, title, reason)
