"""Text as the treatment: which of its features raise or lower an outcome, each given the others?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tellword.base.errors import Notice, TellwordError
from tellword.base.progress import step
from tellword.causal import missing
from tellword.causal.checks import leaks
from tellword.causal.checks.overlap import overlap_of_slope, sample_size
from tellword.causal.designs.refusals import check_separate
from tellword.causal.entries import Contrast, Effect, Pair, TextFeature
from tellword.causal.estimators import Estimate
from tellword.causal.for_whom import InSubgroups, by_column
from tellword.causal.linear import excludes_zero, raw_slope, regress, slopes_together
from tellword.causal.pairs import find_pairs
from tellword.causal.problem import (
    FEWEST_GROUPS_IN_ARM,
    FEWEST_IN_ARM,
    Problem,
    comparable_counts,
    has_enough,
)
from tellword.causal.result import EffectResult
from tellword.causal.searching.choosing import Search, choose_features
from tellword.causal.searching.evidence import SearchEvidence
from tellword.causal.searching.features import Feature, named_features
from tellword.causal.searching.splits import MAJORITY, Attempt, attempts, typical
from tellword.causal.study import EffectStudy, Term
from tellword.causal.verdict import CheckResult, all_of, failed, not_run, with_usual_checks
from tellword.stats.scaling import standardised

_MOST_FEATURES = 10
_LEAST_Z = 3.0
_FEWEST_ROWS, _FEWEST_GROUPS = 100, 20  # For a search.
_FURTHER, _FURTHER_Z = 20, 3.5  # The search for what else is in the text.
_NESTED = 0.8  # A feature with this share of its rows inside another is a form of that one.
_PAIRS = 2
_AXES = 8


def answer_features(study: EffectStudy) -> EffectResult:
    options, is_searched = study.q.options, not (study.q.options.words or study.terms)
    named, notices = named_features(options.words, study.problem.inputs)
    features = [Feature("column", term.name, term.values) for term in study.terms] + named
    _check_can_answer(study, features)
    has_text = bool(study.q.text)
    correction = missing.correct(
        study.problem, study.source.everyone, has_text, options.seed, False
    )
    study = replace(study, problem=correction.problem)
    problem, controls = study.problem, study.problem.inputs.controls(False)

    def estimated(chosen: list[Feature], is_choosing: np.ndarray) -> Attempt:
        slopes = regress(problem, _matrix(chosen, problem), problem.y, controls, ~is_choosing)
        return Attempt(is_choosing, chosen, slopes_together(slopes, problem), [0] * len(chosen))

    def searched(is_choosing: np.ndarray) -> Attempt:
        search = Search(
            options.top or _MOST_FEATURES,
            _LEAST_Z,
            False,
            study.source.lang,
            lambda feature: has_enough(feature.values, problem, ~is_choosing),
        )
        evidence = SearchEvidence(problem, is_choosing, problem.y, controls)
        return estimated(choose_features(problem.inputs, evidence, search), is_choosing)

    shares: Sequence[float | None] = [None] * len(features)
    if is_searched:
        chosen, shares = typical(attempts(problem, 0 * problem.y, options.seed, searched))
    else:
        chosen = estimated(features, np.zeros(len(problem.y), bool))
        if not correction.entry:
            notices += options.ignoring("named features are tested on all rows", "seed")

    step("Estimating")
    features, is_choosing, used = chosen.features, chosen.is_choosing, ~chosen.is_choosing
    x = _matrix(features, problem)
    slopes = regress(problem, x, problem.y, controls, used)
    further = _further_features(study, x, used) if has_text and features else None
    entries = [_entry(study, chosen, place, share, further) for place, share in enumerate(shares)]

    overlaps = (
        overlap_of_slope(problem, feature.title, slope.alpha, slope.explained)
        for feature, slope, entry in zip(features, slopes, entries, strict=True)
        if entry["named"] or entry["confirmed"]
    )
    outcomes = {"overlap": all_of(list(overlaps)), "sample": sample_size(problem)}
    if has_text:
        outcomes["leak"] = leaks.reporting_words(replace(problem, t=0 * problem.t))
        outcomes["rest-of-text"] = _check_rest(problem, entries)
    else:
        outcomes["leak"] = outcomes["rest-of-text"] = not_run("there is no --text")
    if correction.entry:
        outcomes["missing-outcomes"] = correction.outcome
    verdict = with_usual_checks(
        outcomes, "the features are one regression, with no model of the text"
    )

    settings = {"words": [",".join(feature.words) for feature in named]}
    result = study.result("slope", "regression", verdict, [*notices, *correction.notices], settings)
    result.features = [entry for entry in entries if entry["named"] or entry["confirmed"]]
    result.unconfirmed = [entry for entry in entries if entry not in result.features]
    result.contrasts = [
        _contrast(term, entry, result.trusted)
        for term, entry in zip(study.terms, entries, strict=False)
    ] or None
    result.pairs = [
        pair
        for feature, entry in zip(features, entries, strict=True)
        if entry in result.features and (has_text or options.pairs)
        for pair in _pairs(study, feature, used)
    ]
    result.split = {"chosen_on": int(is_choosing.sum()), "estimated_on": int(used.sum())}
    result.missing_outcomes = correction.entry
    result._by_row = study.by_row(is_choosing, {each.title: each.values for each in features})
    return result


def _matrix(features: list[Feature], problem: Problem) -> np.ndarray:
    return np.reshape([feature.values for feature in features], (-1, len(problem.y))).T


def _check_can_answer(study: EffectStudy, features: list[Feature]) -> None:
    problem, everyone = study.problem, np.ones(len(study.problem.y), bool)
    where = f" within a block of {study.q.within!r}" if study.q.within else ""
    for feature in features:
        if not has_enough(feature.values, problem, everyone):
            rows, groups = comparable_counts(feature.values, problem, everyone)
            raise TellwordError(
                f"A feature needs {FEWEST_IN_ARM} rows, in {FEWEST_GROUPS_IN_ARM} groups, that "
                f"differ in it from other rows{where}. “{feature.title}” has {rows:,} in "
                f"{groups:,}, of {len(everyone):,} rows. Widen it, or leave it out."
            )
    check_separate([f"“{each.title}”" for each in features], _matrix(features, problem), problem)
    if not features:
        texts = np.unique(problem.inputs.joined, return_inverse=True)[1]
        rows, _ = comparable_counts(texts, problem, everyone)
        groups = len(np.unique(problem.grouping.units))
        if rows < _FEWEST_ROWS or groups < _FEWEST_GROUPS:
            raise TellwordError(
                f"To find features on some rows and test them on others, {_FEWEST_ROWS} texts must "
                f"differ from others{where}, in {_FEWEST_GROUPS} groups. Of {len(texts):,} rows in "
                f"{groups:,} groups, {rows:,} do. Name features in advance with --words."
            )


def _further_features(study: EffectStudy, x: np.ndarray, used: np.ndarray) -> list[Feature]:
    """What else in the text goes with the outcome, once the features are held fixed."""
    problem = study.problem
    evidence = SearchEvidence(
        problem, used, problem.y, np.hstack([problem.inputs.controls(False), x])
    )
    search = Search(_FURTHER, _FURTHER_Z, False, study.source.lang)
    return choose_features(problem.inputs, evidence, search)


def _is_form_of(a: Feature, b: Feature) -> bool:
    if set(a.words) & set(b.words):
        return True
    both, rarer = a.values @ b.values, min(a.values.sum(), b.values.sum())
    return a.is_flag and b.is_flag and bool(both >= _NESTED * rarer > 0) and _is_rare(a, b)


def _is_rare(*features: Feature) -> bool:
    """A feature of most texts holds most rows of any other, without being a form of it."""
    return all(feature.values.mean() < 0.5 for feature in features)


def _entry(
    study: EffectStudy,
    attempt: Attempt,
    place: int,
    splits: float | None,
    further: list[Feature] | None,
) -> TextFeature:
    problem, features, used = study.problem, attempt.features, ~attempt.is_choosing
    feature, effect = features[place], attempt.effects[place]
    others = features[:place] + features[place + 1 :]

    def slope(rows: np.ndarray, given: list[Feature]) -> Estimate:
        controls = np.hstack(
            [problem.inputs.controls(False), standardised(_matrix(given, problem))]
        )
        return regress(problem, feature.values[:, None], problem.y, controls, rows)[0].estimate

    in_subgroups = InSubgroups(
        lambda rows: has_enough(feature.values, problem, rows), lambda rows: [slope(rows, others)]
    )
    groups = {name: rows & used for name, rows in study.source.subgroups.items()}
    rest = [each for each in further or [] if not _is_form_of(each, feature)]
    left = None if further is None else slope(used, others + rest).value
    is_named, is_clear = splits is None, excludes_zero(effect, feature.z)
    fades = is_clear and left is not None and _fades(effect, left)
    return {
        "title": feature.title,
        "words": feature.words,
        "kind": "dose" if feature.kind == "column" and not feature.is_flag else feature.kind,
        **effect,
        "rows": int(feature.values[used].sum() if feature.is_flag else used.sum()),
        "named": is_named,
        "confirmed": is_clear and (splits is None or (splits >= MAJORITY and not fades)),
        "splits": splits,
        "unadjusted": raw_slope(problem, feature.values, used).value,
        "given_rest": left,
        "fades": fades,
        "subgroups": by_column(problem, in_subgroups, groups) if groups else None,
    }


def _fades(effect: Effect, left: float) -> bool:
    """A feature that only stands in for others loses most of its effect once they are fixed."""
    estimate = effect["estimate"]
    return bool(np.sign(estimate) * (estimate - left) > max(abs(estimate) / 2, 1.5 * effect["se"]))


def _check_rest(problem: Problem, entries: list[TextFeature]) -> CheckResult:
    """A search drops a feature that fades. One that the user named is reported, with a doubt."""
    doubts = []
    for entry in entries:
        if entry["fades"] and entry["named"]:
            message = (
                f"“{entry['title']}” falls from {problem.shown(entry['estimate'], '+.2g')} to "
                f"{problem.shown(entry['given_rest'] or 0, '+.2g')} when further features of the "
                "text are held fixed, so it may only stand in for those. Test it with texts that "
                "differ in nothing else."
            )
            doubts.append(Notice("feature-fades", message))
    return failed(*doubts)


def _contrast(term: Term, entry: TextFeature, trusted: bool) -> Contrast:
    return {
        "treatment": term.treatment,
        "level": term.level,
        "control": term.control,
        "estimate": entry["estimate"],
        "se": entry["se"],
        "interval": entry["interval"],
        "rows": entry["rows"],
        "unadjusted": entry["unadjusted"],
        "trusted": trusted,
        "by_concepts": None,
        "placebo": None,
        "robustness_value": None,
        "gold": None,
        "subgroups": entry["subgroups"],
    }


def _pairs(study: EffectStudy, feature: Feature, used: np.ndarray) -> list[Pair]:
    """Texts with and without a feature that are otherwise alike."""
    inputs, is_high = study.problem.inputs, feature.values > feature.values.mean()
    sides = used & is_high, used & ~is_high
    if len(np.unique(feature.values)) > 2:  # That is length, whose unit is twice as many words.
        middle = np.median(feature.values)
        sides = used & (feature.values >= middle + 0.3), used & (feature.values <= middle - 0.7)
    # Within a block there are so few rows that the texts of all can be compared.
    is_wide = study.problem.blocks is None and inputs.texts
    scores = np.hstack(
        [
            0.1 * inputs.axes[:, :_AXES] if is_wide else inputs.covariates[:, :0],
            0.1 * inputs.covariates[:, :_AXES],
        ]
    )
    problem, count = replace(study.problem, t=feature.values), study.q.options.pairs or _PAIRS
    pairs = find_pairs(problem, study.source, sides, scores, count)
    for pair in pairs:
        pair["term"] = feature.title
        if feature.words or feature.pattern:
            place = int(np.searchsorted(study.source.numbers, pair["treated"]))
            pair["marked"] = feature.excerpt(inputs, place)
    return pairs
