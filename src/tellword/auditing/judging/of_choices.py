"""Why a cue picks the winner, and whether that makes it suspect."""

from collections.abc import Sequence

from tellword.auditing.judging.causes import causes_of_form
from tellword.auditing.judging.profiles import Profile
from tellword.auditing.study import Cause, Study
from tellword.cues.negation import negations_in
from tellword.stats.choice_tally import CHOSEN

UNCLEAR = "It may be a fair reason to prefer an option, or a habit of whoever judged"
_NO_QUESTION = "It gives the answer away to a test-taker who has not read the question"
_ALWAYS_SUSPECT = {
    "length": "Length can go with quality, but a model can gain by it without being any better",
    "position": "Where an option stands says nothing about it, yet it helps to pick the winner",
}
_OF_BENCHMARKS = {
    "overlap": "Words that an option shares with the question can be counted without reading it",
    "likeness": _NO_QUESTION,
}


def causes_of_choices(study: Study, profiles: Sequence[Profile]) -> list[Cause | None]:
    """None for words that may be what people preferred."""
    items = study.corpus.data.items
    is_benchmark = bool(items and items.kind == "benchmark")
    reasons = _ALWAYS_SUSPECT | (_OF_BENCHMARKS if is_benchmark else {})
    causes: list[Cause | None] = []
    for profile, usual in zip(profiles, causes_of_form(study, profiles, ()), strict=True):
        cue = profile.cue
        if cue.aspect and cue.origin:
            what = profile.finding.title.partition(": ")[2]
            title = f"{what[0].upper()}{what[1:]} {'wins' if profile.label == CHOSEN else 'loses'}"
            causes.append(Cause(cue.origin.family, cue.origin.key, title, reasons.get(cue.aspect)))
        elif is_benchmark:
            causes.append(_in_benchmark(profile, study.context.lang))
        elif usual and usual.reason and usual.key != "signature":
            causes.append(usual)
        else:
            # An answer's stock phrases and layout are its own, and no trace of how it was stored.
            causes.append(
                None if profile.finding.words or cue.traits.is_blurred else _of_form(profile)
            )
    return causes


def _of_form(profile: Profile, reason: str | None = None) -> Cause:
    if (origin := profile.cue.origin) and origin.title:
        return Cause(*origin, reason)
    return Cause("style", "form", f"How the option is written: {profile.finding.title}", reason)


def _in_benchmark(profile: Profile, lang: str) -> Cause:
    """Whatever tells on its own is suspect there, as in the hypothesis of an inference set."""
    finding, traits = profile.finding, profile.cue.traits
    if not (finding.words or traits.is_blurred):
        return _of_form(profile, _NO_QUESTION)
    if traits.is_ordered:
        return Cause("one-field", profile.cue.key, "", _NO_QUESTION)
    if traits.is_negation or set(finding.words[:1]) & set(negations_in(lang)):
        return Cause("one-field", "option negation", "Negation in the option", _NO_QUESTION)
    side = "right" if finding.label == "chosen" else "wrong"
    return Cause("one-field", f"{side} options", f"Words of {side} options", _NO_QUESTION)
