"""Why a finding predicts the label. Findings with the same cause form one story.

A cause has a `reason` only where firm evidence makes it suspect. docs/audit.md gives the rules.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from tellword.auditing.judging import in_rows
from tellword.auditing.judging.profiles import Profile
from tellword.auditing.study import Cause, Study
from tellword.cues.base import Origin
from tellword.cues.negation import negations_in
from tellword.text.traces import TRACES

_ONE_SIDED = 0.5  # The lift from which a cue that a writer might have chosen is taken for a trace.
_FAINT = 0.1  # Under this lift, a trace is too evenly spread over the classes to mislead a model.
_MUCH = 0.1  # The share of the label's variance from which length or a mark tells much.
MARKS = "marks"  # The key of the signs and habits that tell the sources of mixed classes apart.
_MIXED = "The classes were written or processed differently, and this is a mark of it"


def causes_of_form(
    study: Study, profiles: Sequence[Profile], about: Collection[str]
) -> list[Cause | None]:
    """The causes that lie in where and how a cue stands. None where only meaning can tell."""
    lone, holding = _lone_fields(study, about), in_rows.traces_holding(study)
    added = in_rows.added_passages(study, [p.finding for p in profiles if p.lift >= _ONE_SIDED])
    telling = [p for p in profiles if study.is_mixed and _tells_much(p, study)]
    passages = in_rows.set_phrases(
        study, [p.finding for p in telling if p.lift >= _ONE_SIDED and p.breadth < 2]
    )
    negations = set(negations_in(study.context.lang))
    causes: list[Cause | None] = []
    for profile, trace in zip(profiles, holding, strict=True):
        origin, finding = profile.cue.origin, profile.finding
        if origin and origin.family == "source":
            trace = origin.key
        elif (finding.id in added or finding.id in passages) and finding.field not in lone:
            trace = trace or "signature"
        cause = None
        if trace:
            passage = passages.get(finding.id, ()) if trace == "signature" else ()
            cause = replace(_trace(trace, profile, study), passage=passage)
        elif origin and origin.family == "metadata":
            reason = "This column is not part of the text, yet it gives the label away"
            cause = Cause(*origin, reason)
        elif len(finding.fields) > 1 and origin:
            reason = "Shared words can be counted without reading either text"
            cause = Cause(*origin, reason if lone else None)
        elif origin and origin.key == "length" and _tells_much(profile, study):
            reason = "Length says nothing about what a text means, yet it predicts the label well"
            cause = Cause(*origin, reason)
        elif origin and origin.family == "style" and profile in telling:
            cause = Cause("style", MARKS, "Other marks of the texts' source", _MIXED)
        elif finding.field in lone:
            negates = profile.cue.traits.is_negation or not negations.isdisjoint(finding.words[:1])
            cause = _one_field(finding.field, lone[finding.field], negates)
        elif origin and origin.family != "numbers":
            cause = _style(origin, profile)
        causes.append(cause)
    return joined(causes)


def _lone_fields(study: Study, about: Collection[str]) -> dict[str, str]:
    """The fields that must not give the label away alone, each with the reason.

    `about` are the fields that the user says the label is about.
    """
    fields = study.corpus.fields
    if about:
        named = " and ".join(f"“{name}”" for name in about)
        return {field: f"the label is about {named}" for field in fields if field not in about}
    why = "the label is about the texts together"
    if len(fields) == 1:
        why = "the label says how it relates to another text, which is not here"
    return dict.fromkeys(fields if study.kind.name == "relation" else (), why)


def _tells_much(profile: Profile, study: Study) -> bool:
    """Where the classes come from different sources, half as much is enough."""
    return profile.finding.z**2 / study.corpus.size >= _MUCH / (2 if study.is_mixed else 1)


def _trace(key: str, profile: Profile, study: Study) -> Cause:
    trace = TRACES[key]
    is_firm = profile.lift >= (_ONE_SIDED if trace.could_be_style else _FAINT)
    if study.is_mixed and _tells_much(profile, study) and not is_firm:
        return Cause("source", key, trace.title, _MIXED)
    return Cause("source", key, trace.title, trace.reason if is_firm else None)


def _one_field(field: str, why: str, negates: bool) -> Cause:
    name = f"the {field}" if re.fullmatch(r"[a-z]+", field) else f"“{field}”"
    title = f"Negation in {name}" if negates else f"{name[0].upper()}{name[1:]} alone"
    key = f"{field} negation" if negates else field
    return Cause("one-field", key, title, f"“{field}” alone gives it away, but {why}")


def _style(origin: Origin, profile: Profile) -> Cause:
    """How a text is written can be what the label is about."""
    if origin.family == "style" and origin.title:
        return Cause(*origin)
    return Cause("style", f"{profile.cue.kind} {profile.cue.key}")


def joined(causes: list[Cause | None]) -> list[Cause | None]:
    """Once one finding has made a cause suspect, its weaker findings belong with that one."""
    firm = {(cause.family, cause.key): cause for cause in causes if cause and cause.reason}
    return [c and replace(firm.get((c.family, c.key), c), passage=c.passage) for c in causes]
