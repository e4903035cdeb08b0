"""An effect in sentences: the answer, its size, its assumptions and what else was found."""

from tellword.base.wording import amount, count, p_value, percent, quoted, sentences, series
from tellword.causal.entries import Details, DoseCurve
from tellword.causal.result import EffectResult
from tellword.views.effect.estimates import (
    Estimated,
    Units,
    adjusted_for,
    arm_name,
    estimates,
    mediator_name,
    outcome_name,
    quoted_series,
    treatment_name,
)

_NAMED = 3  # The most estimates that a sentence lists.
_CLEAR_TOGETHER = 0.001


def headline(result: EffectResult) -> str:
    if result.design == "themes":
        said = _of_themes(result)
    elif result.design in ("two-arms", "dose"):
        said = _of_one(result)
    else:
        said = _of_several(result)
    said = said[0].upper() + said[1:]
    if result.trusted:
        return said
    what = "an adjusted association" if adjusted_for(result) else "an association"
    return f"Do not rely on this as an effect: it is only {what}. {said}"


def _verb(result: EffectResult, is_up: bool, is_plural: bool = False) -> str:
    """What is not trusted is not said to cause anything."""
    if result.trusted:
        return ("raise" if is_up else "lower") + "s" * (not is_plural)
    return f"go{'es' * (not is_plural)} with a {'rise' if is_up else 'fall'} in"


def _none_clear(result: EffectResult, subject: str, outcome: str) -> str:
    direct = "direct " * (result.estimand == "nde")
    if result.trusted:
        return f"no clear {direct}effect of {subject} on {outcome}."
    return f"no clear {direct}link between {subject} and {outcome}."


def _of_one(result: EffectResult) -> str:
    (own,), outcome = estimates(result), outcome_name(result)
    subject = treatment_name(result) if result.design == "two-arms" else quoted(own.name)
    if not own.is_clear:
        return _none_clear(result, subject, outcome)
    each = "each unit more of " * (result.design == "dose")
    verb = "directly " * (result.estimand == "nde") + _verb(result, result.estimate > 0)
    size = Units.of(result).size(abs(result.estimate), result.se)
    return f"{each}{subject} {verb} {outcome} {'by' if result.trusted else 'of'} about {size}."


def _listed(own: list[Estimated]) -> str:
    names = [quoted(each.name, 60) for each in own]
    return series([*names[:2], f"{len(names) - 2} more"] if len(names) > _NAMED else names)


def _directions(result: EffectResult) -> list[tuple[bool, list[Estimated]]]:
    clear = sorted((own for own in estimates(result) if own.is_clear), key=_evidence)
    sides = [(up, [e for e in clear if (e.effect["estimate"] > 0) == up]) for up in (True, False)]
    return [(up, own) for up, own in sides if own]


def _evidence(own: Estimated) -> float:
    """The lowest is the strongest."""
    return -abs(own.effect["estimate"]) / (own.effect["se"] or 1)


def _of_themes(result: EffectResult) -> str:
    arms, subject = result.arms or [], f"“{result.settings['treatment']}”"
    subject += f" = {arm_name(arms[1]['level'])}" if len(arms) == 2 else ""
    if sides := _directions(result):
        parts = (f"{_verb(result, up)} talk of {_listed(own)}" for up, own in sides)
        return f"{subject} {', and '.join(parts)}."
    if (_overall_p(result) or 1) < _CLEAR_TOGETHER:
        return f"{subject} changes the answers, but no one theme is clear on its own."
    named = _listed(estimates(result)) if result.settings["words"] else "any theme of the answers"
    return _none_clear(result, subject, named)


def _of_several(result: EffectResult) -> str:
    every, outcome = estimates(result), outcome_name(result)
    if not (sides := _directions(result)):
        is_search = result.design == "features" and not any(own.is_reported for own in every)
        return _none_clear(
            result, "any feature of the text" if is_search else _listed(every), outcome
        )
    parts = (
        f"{_listed(own)} {_verb(result, up, len(own) > 1)} {changed}"
        for changed, (up, own) in zip((outcome, "it"), sides, strict=False)
    )
    return f"{'; '.join(parts)}."


def _overall_p(result: EffectResult) -> float | None:
    p = dict(result.split or {}).get("p")
    return p if isinstance(p, float) else None


def suspicion(result: EffectResult) -> list[str]:
    if not (seen := result.suspected) or not (seen["treated_words"] or seen["control_words"]):
        return []
    is_dose = result.design in ("dose", "columns")
    sides = (
        ("texts with more of it", "the others") if is_dose else ("treated texts", "the controls")
    )
    lists = zip(sides, (seen["treated_words"], seen["control_words"]), strict=True)
    said = series(f"{side} more often say {', '.join(words)};" for side, words in lists if words)
    return [f"What seems to confound: {said.replace('; and', ';').removesuffix(';')}."]


def size(result: EffectResult, most: int | None = _NAMED) -> str:
    """The answer for a reader with no statistics."""
    units, mean = Units.of(result), result.mean_outcome
    if result.design == "two-arms":
        return sentences(_size_of_two_arms(result), *_of_gold(result))
    every = estimates(result)
    if not (shown := [own for own in every if own.is_reported]):
        reach = max((e.effect["interval"][1] - e.effect["estimate"] for e in every), default=None)
        missed = reach and f"Even an effect of {units.size(reach, reach)} could have been missed."
        return sentences(
            "Nothing was confirmed, which does not show that there is nothing.", missed
        )
    shown.sort(key=lambda own: (not own.is_clear, _evidence(own)))
    said = [_size_of(own, units) for own in shown[:most]]
    if result.design == "dose" and result.curves:
        spread = next(iter(result.curves.values()))["spread"]
        said.append(
            f"Doses typically differ by {amount(spread, spread / 10)} (one standard deviation), "
            f"which is worth {units.size(spread * result.estimate, spread * result.se, '+')}. With "
            f"nothing held fixed, the slope is {units.number(result.unadjusted, result.se, '+')}."
        )
    level = (
        mean is not None
        and not result.gold
        and f"The outcome's mean is {units.level(mean, mean / 10)}."
    )
    return sentences(*said, *_of_gold(result), level)


def _size_of_two_arms(result: EffectResult) -> str:
    units, se, given = Units.of(result), result.se, adjusted_for(result)
    is_for_all = result.estimand == "ate" or (result.settings["randomised"] and not result.indirect)
    return sentences(
        f"{units.size(result.estimate, se, '+')} on average, for "
        f"{'all the rows' if is_for_all else 'the treated rows'}. The data fit anything from "
        f"{units.span(result.interval, se)}.",
        given
        and not result.gold
        and f"Before allowing for {given}, the difference is "
        f"{units.number(result.unadjusted, se, '+')}.",
        result.indirect
        and result.total
        and f"A further {units.with_interval(result.indirect)} comes through "
        f"{mediator_name(result)}, for a total of {units.with_interval(result.total)}.",
        result.mean_outcome is not None
        and not result.gold
        and f"The outcome's mean is {units.level(result.mean_outcome, se)}.",
    )


def _size_of(own: Estimated, units: Units) -> str:
    if theme := own.theme:
        return (
            f"{quoted(own.name)} is in {percent(theme['treated'])} of the answers against "
            f"{percent(theme['control'])} of the controls': {units.with_interval(theme)}."
        )
    control = own.contrast and own.contrast["control"]
    is_slope = own.feature["kind"] == "dose" if own.feature else not control
    how = " for each unit more" if is_slope else f" against “{arm_name(control)}”" * bool(control)
    return f"{quoted(own.name)}{how}: {units.with_interval(own.effect)}."


def _of_gold(result: EffectResult) -> list[str]:
    if not (gold := result.gold):
        return []
    units, se = Units.of(result), result.se
    said = [f"A person checked {gold['rows']:,} of the {count(result.rows['used'], 'row')}."]
    if gold["naive"] is not None:
        has_model = any(own["model"] for own in gold["columns"])
        naive = (
            "Taking the model's labels as true" if has_model else "Without their column, the text"
        )
        said.append(
            f"{naive} would give {units.number(gold['naive'], se, '+')}, and those rows alone "
            f"{units.number(gold['gold_only'], se, '+')} "
            f"({units.span(gold['gold_only_interval'], se)})."
        )
    return said


def how(result: EffectResult) -> str:
    """How the estimates were kept honest."""
    design, split, number = result.design, result.split, len(estimates(result))
    said = []
    if split and split["chosen_on"]:
        confirmed = len(result.themes or result.features or [])
        said.append(
            f"{count(number, design[:-1])} {'was' if number == 1 else 'were'} chosen on "
            f"{split['chosen_on']:,} {'answers' if design == 'themes' else 'rows'} and tested on "
            f"the other {split['estimated_on']:,}, which confirmed {confirmed}."
        )
        tested = (own.theme or own.feature for own in estimates(result))
        if any(own and own["splits"] is not None for own in tested):
            said.append("One counts only if most random splits confirm one like it.")
        p = _overall_p(result)
        if p is not None and number > 1 and (p < _CLEAR_TOGETHER or not confirmed):
            verb = "differ" if p < _CLEAR_TOGETHER else "do not clearly differ"
            said.append(f"Taken together, they {verb} between the arms (p {p_value(p)}).")
    elif split:
        said.append(f"What was named in advance was tested on all {split['estimated_on']:,} rows.")
    if design in ("features", "columns") and number > 1:
        said.append("Each is estimated with the others held fixed.")
    if number > 1:
        every = "both" if number == 2 else f"all {number}"
        said.append(f"The intervals are widened so that {every} hold together.")
    return sentences(*said)


def assumptions(result: EffectResult) -> str:
    settings, given = result.settings, adjusted_for(result)
    checked = " It takes the checked values as true." * bool(result.gold)
    if result.design == "themes":
        return (
            "These are effects if the treatment was assigned at random"
            f"{f', given {given}' * bool(given)}. A theme counts words, whatever was meant by them."
        )
    if result.design == "features":
        where = f"within each “{settings['within']}”" if settings["within"] else "to the rows"
        return (
            f"These are effects of the texts if those were assigned at random {where}. Even then, "
            "a feature may owe its effect to something that comes with it and was not measured."
        )
    if result.estimand == "nde":
        through = mediator_name(result)
        others = f"the treatment with the outcome, the treatment with {through}, or "
        return (
            "This assumes that nothing unmeasured confounds "
            f"{others * (not settings['randomised'])}{through} with the outcome."
        )
    if settings["randomised"]:
        return f"This rests on your word that the treatment was assigned at random.{checked}"
    if not given:
        return f"This is an effect only if the treatment was assigned at random.{checked}"
    text = f"This assumes that nothing beyond {given} drives both the treatment and the outcome"
    if settings["role"] == "treatment":
        return f"{text}. Where the outcome caused the text, it is only an association.{checked}"
    return f"{text}, and that the treatment did not shape what is adjusted for.{checked}"


def further(result: EffectResult) -> list[str]:
    """What was found beside the answer."""
    units, every = Units.of(result), estimates(result)
    shown = [own for own in every if own.is_reported]
    said = [_fit_of(*pair) for pair in (result.curves or {}).items()]
    said += [
        f"{quoted(own.name)} is not confirmed, since it falls to "
        f"{units.size(feature['given_rest'], feature['se'], '+')} when further features are held "
        "fixed."
        for own in every
        if (feature := own.feature) and feature["fades"] and not own.is_clear
    ]
    for own in shown:
        of = f" of {quoted(own.name)}" * (len(every) > 1)
        said += _for_whom(own.details, result.settings["by"], units, of, len(shown))
        if placebo := own.details["placebo"]:
            said.append(
                f"A placebo treatment in place{of or ' of the real one'}, drawn from the fitted "
                f"propensity, gives {units.with_interval(placebo)}."
            )
    for column in result.gold["columns"] if result.gold else []:
        if shares := column["agreement"]:
            is_share = column["measure"] == "share"
            each = series(
                (percent(share) if is_share else amount(share, 0.1))
                + f" of arm “{arm_name(arm)}”" * (len(shares) > 1)
                for arm, share in list(shares.items())[:6]
            )
            how = f"agrees with {{}} in {each}" if is_share else f"correlates with {{}} at {each}"
            said.append(
                f"“{column['model']}” {how.replace('{}', quoted_series([column['checked']]), 1)}."
            )
    return said


def _for_whom(details: Details, by: str | None, units: Units, of: str, tests: int) -> list[str]:
    """`tests` is how many effects were each compared between the subgroups."""
    said = []
    if (groups := details["subgroups"]) and groups["p"] is not None:
        verb = "differ" if groups["p"] < 0.05 / tests else "do not clearly differ"
        allowing = f"; with {tests} such tests the bar is {0.05 / tests:.2g}" * (tests > 1)
        said.append(
            f"The effects{of} by “{by}” {verb} (Wald test, p {p_value(groups['p'])}{allowing})."
        )
    elif groups:
        said.append(f"Too few subgroups of “{by}” have the rows to compare the effects{of}.")
    if found := details["by_concepts"]:
        confirmed = [concept for concept in found["concepts"] if concept["confirmed"]]
        said += [
            f"In texts with “{concept['title']}” the effect{of} is "
            f"{units.size(concept['inside']['estimate'], concept['se'], '+')}, against "
            f"{units.number(concept['outside']['estimate'], concept['se'], '+')} in the others: a "
            f"difference of {units.with_interval(concept)}."
            for concept in confirmed
        ]
        said.append(
            f"No {'other ' * bool(confirmed)}theme of the text clearly changes the effect{of}: "
            f"{count(found['chosen_on'], 'row')} chose {count(len(found['concepts']), 'theme')}, "
            f"and {found['estimated_on']:,} others tested them."
        )
    return said


def _fit_of(name: str, curve: DoseCurve) -> str:
    if curve["p"] is None:
        return f"“{name}” has too few different values to show a bend."
    verdict = "shows no clear bend" if curve["p"] >= 0.05 else "may not follow a straight line"
    verdict = "does not follow a straight line exactly" if curve["p"] < 0.001 else verdict
    return f"The effect of “{name}” {verdict} (p {p_value(curve['p'])})."


def sensitivity(result: EffectResult) -> str:
    if not (more := result.sensitivity) or result.settings["randomised"]:
        return ""
    if result.robustness_value is None:
        return "The robustness value cannot be computed from these weights."
    text = (
        f"A hidden confounder would have to explain {percent(result.robustness_value, 1)} of what "
        "is left of both treatment and outcome to bring the estimate to zero"
    )
    if more["interval_reaches_zero"]:
        text += f", and {percent(more['interval_reaches_zero'], 1)} to bring its interval there"
    for best in more["observed"][:1]:
        text += (
            f". The strongest observed one, “{best['name']}”, has a strength of "
            f"{percent(best['strength'], 1)}"
        )
    return text + "."
