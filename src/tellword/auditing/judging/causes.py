"""Why a finding predicts the label. Findings with the same cause form one story.

A cause has a `reason` only where firm evidence makes it suspect. docs/verdicts.md gives the rules.
"""

import re
from collections.abc import Collection, Sequence

from tellword.auditing.judging import in_rows
from tellword.auditing.judging.fields import lone_fields
from tellword.auditing.judging.profiles import Profile
from tellword.auditing.study import Cause, Study
from tellword.cues.negation import negations_in
from tellword.text.traces import TRACES

_ONE_SIDED = 0.5  # The lift from which a cue that a writer might have chosen is taken for a trace.
_FAINT = 0.1  # Under this lift, a trace is too evenly spread over the classes to mislead a model.
_LONG_SHARE = 0.1  # The share of the label's variance that length must explain to be suspect.


def causes_of_form(
    study: Study, profiles: Sequence[Profile], about: Collection[str]
) -> list[Cause | None]:
    """The causes that lie in where and how a cue stands. None where only meaning can tell."""
    lone, holding = lone_fields(study, about), in_rows.traces_holding(study)
    added = in_rows.added_passages(study, [p.finding for p in profiles if p.lift >= _ONE_SIDED])
    negations = set(negations_in(study.context.lang))
    causes: list[Cause | None] = []
    for profile, trace in zip(profiles, holding, strict=True):
        origin, finding = profile.cue.origin, profile.finding
        if origin and origin.family == "source":
            trace = origin.key
        elif finding.id in added and finding.field not in lone:
            trace = trace or "signature"
        cause = None
        if trace:
            title, reason = TRACES[trace].title, TRACES[trace].reason
            is_firm = profile.lift >= (_ONE_SIDED if TRACES[trace].could_be_style else _FAINT)
            cause = Cause("source", trace, title, reason if is_firm else None)
        elif origin and origin.family == "metadata":
            reason = "This column is not part of the text, yet it gives the label away"
            cause = Cause(*origin, reason)
        elif len(finding.fields) > 1 and origin:
            reason = "Shared words can be counted without reading either text"
            cause = Cause(*origin, reason if lone else None)
        elif finding.field in lone:
            negates = profile.cue.traits.is_negation or not negations.isdisjoint(finding.words[:1])
            cause = _one_field(finding.field, lone[finding.field], negates)
        elif origin and origin.family != "numbers":
            cause = _style(profile, study.corpus.size)
        causes.append(cause)
    return _joined(causes)


def _one_field(field: str, why: str, negates: bool) -> Cause:
    name = f"the {field}" if re.fullmatch(r"[a-z]+", field) else f"“{field}”"
    title = f"Negation in {name}" if negates else f"{name[0].upper()}{name[1:]} alone"
    key = f"{field} negation" if negates else field
    return Cause("one-field", key, title, f"“{field}” alone gives it away, but {why}")


def _style(profile: Profile, rows: int) -> Cause:
    """How a text is written can be what the label is about. Its length hardly ever is."""
    origin, finding = profile.cue.origin, profile.finding
    if origin and origin.key == "length":
        explains_much = finding.z**2 / rows >= _LONG_SHARE
        reason = "Length says nothing about what a text means, yet it predicts the label well"
        return Cause(*origin, reason if explains_much else None)
    if origin and origin.family == "style" and origin.title:
        return Cause(*origin)
    return Cause("style", f"{profile.cue.kind} {profile.cue.key}")


def _joined(causes: list[Cause | None]) -> list[Cause | None]:
    """Once one finding has made a cause suspect, its weaker findings belong with that one."""
    firm = {(cause.family, cause.key): cause for cause in causes if cause and cause.reason}
    return [cause and firm.get((cause.family, cause.key), cause) for cause in causes]
