"""Text as the outcome: which themes does a treatment raise or lower? (Egami et al. 2022)"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from tellword.base.errors import Notice, TellwordError
from tellword.causal.analysis import standard_error
from tellword.causal.checks.overlap import overlap_of_slope, sample_size
from tellword.causal.columns import is_any
from tellword.causal.designs.refusals import check_separate
from tellword.causal.entries import Arm, Effect, Theme, ThemeExample, ThemeSplit
from tellword.causal.estimators import Estimate
from tellword.causal.for_whom import InSubgroups, by_column
from tellword.causal.linear import (
    Slope,
    effective_clusters,
    excludes_zero,
    regress,
    slopes_together,
)
from tellword.causal.problem import FEWEST_IN_ARM
from tellword.causal.result import EffectResult
from tellword.causal.searching.choosing import Search, choose_features
from tellword.causal.searching.evidence import SearchEvidence
from tellword.causal.searching.features import Feature, named_features
from tellword.causal.searching.splits import MAJORITY, Attempt, attempts, typical
from tellword.causal.study import EffectStudy
from tellword.causal.verdict import PASSED, CheckResult, all_of, failed, not_run, with_usual_checks
from tellword.stats.folds import scramble
from tellword.tables.missing.marks import (
    is_empty_text,
)
from tellword.tables.values import canonical

_MOST_THEMES = 5
_LEAST_Z = 2.0
_FEWEST_TO_SPLIT = 2 * FEWEST_IN_ARM
_EXAMPLES = 3
_CLEAR = 3.0


def answer_themes(study: EffectStudy) -> EffectResult:
    problem, options = study.problem, study.q.options
    check_separate([f"“{term.name}”" for term in study.terms], _arms(study), problem)
    notices, overall_p = list[Notice](), None
    if options.words:
        named, notices = named_features(options.words, problem.inputs)
        themes = [(arm, theme) for theme in named for arm in range(1, len(study.terms) + 1)]
        notices += options.ignoring("named themes are tested on all rows", "seed")
        chosen = _estimated(study, themes, np.zeros(len(problem.t), bool))
        shares: Sequence[float | None] = [None] * len(themes)
    else:
        _check_can_split(study)
        tried = attempts(
            problem,
            problem.t,
            options.seed,
            lambda rows: _estimated(study, _search(study, rows), rows),
        )
        chosen, shares = typical(tried)
        overall_p = min(1.0, 2 * float(np.median([_overall_p(study, own) for own in tried])))
    is_choosing, used = chosen.is_choosing, ~chosen.is_choosing
    found = zip(chosen.arms, chosen.features, chosen.effects, shares, strict=True)
    entries = [
        _entry(study, arm, theme, effect, share, used) for arm, theme, effect, share in found
    ]

    lengths = sum(part.tokens.lengths for part in problem.inputs.words) * np.ones(len(used))
    of_length = regress(problem, _arms(study), np.log1p(lengths), problem.inputs.controls(False))
    arms = [
        Arm(level=level, rows=int(own.sum()), words=float(lengths[own].mean()))
        for arm, level in enumerate(study.source.levels)
        for own in [problem.t == arm]
    ]
    overlaps = [
        overlap_of_slope(problem, term.name, slope.alpha, slope.explained)
        for term, slope in zip(study.terms, of_length, strict=True)
    ]
    outcomes = {
        "overlap": all_of(overlaps),
        "placebo-outcome": not_run("each theme is one regression, with no model to differ on"),
        "sample": sample_size(replace(problem, y=lengths + 2)),
    }
    if not study.q.is_randomised:  # There an empty answer is kept, as one with no theme.
        outcomes["missing-outcomes"] = _check_blank_answers(study)
    verdict = with_usual_checks(outcomes, "the text is the outcome, and is not adjusted for")
    if any(map(excludes_zero, slopes_together(of_length, problem))):
        means = ", ".join(f"{arm['words']:.0f} words for {arm['level']!r}" for arm in arms)
        message = (
            f"The arms' answers differ in length ({means}, on average). Longer answers hold more "
            "of every theme, and that is a part of each effect."
        )
        notices.append(Notice("lengths-differ", message))

    result = study.result("ate", "regression", verdict, notices, {"words": _named(entries)})
    result.arms = arms
    result.themes = [entry for entry in entries if entry["named"] or entry["confirmed"]]
    result.unconfirmed = [entry for entry in entries if entry not in result.themes]
    result.split = ThemeSplit(
        chosen_on=int(is_choosing.sum()),
        estimated_on=int(used.sum()),
        p=overall_p,
    )
    result._by_row = study.by_row(
        is_choosing, {theme.title: theme.values for theme in chosen.features}
    )
    return result


def _estimated(
    study: EffectStudy, themes: list[tuple[int, Feature]], is_choosing: np.ndarray
) -> Attempt:
    slopes = [_difference(study, arm, theme.values, ~is_choosing) for arm, theme in themes]
    effects = slopes_together(slopes, study.problem)
    return Attempt(is_choosing, [theme for _, theme in themes], effects, [arm for arm, _ in themes])


def _overall_p(study: EffectStudy, attempt: Attempt) -> float:
    """One-sided, for the sum of the differences, each weighted by its evidence in the search.

    Several themes can be clear together where none is alone.
    """
    if not attempt.features:
        return 1.0
    themes = zip(attempt.arms, attempt.features, strict=True)
    slopes = [_difference(study, arm, theme.values, ~attempt.is_choosing) for arm, theme in themes]
    problem, z = study.problem, np.array([theme.z for theme in attempt.features])
    weights = np.sign(z) * np.maximum(np.abs(z) - _LEAST_Z, 0.1)
    parts = [slope.estimate for slope in slopes]
    total = Estimate(
        float(weights @ [part.value for part in parts]),
        weights @ np.array([part.influence for part in parts]),
        float(np.linalg.norm(weights * [part.doubt for part in parts])),
    )
    freedom = min(effective_clusters(slope.alpha, problem) for slope in slopes) - 1
    return float(special.stdtr(max(freedom, 1), -total.value / standard_error(total, problem)))


def _named(entries: list[Theme]) -> list[str]:
    return list(dict.fromkeys(",".join(entry["words"]) for entry in entries if entry["named"]))


def _arms(study: EffectStudy) -> np.ndarray:
    return np.column_stack([term.values for term in study.terms])


def _check_can_split(study: EffectStudy) -> None:
    t, units = study.problem.t, study.problem.grouping.units
    for arm, level in enumerate(study.source.levels):
        rows, groups = (t == arm).sum(), len(np.unique(units[t == arm]))
        if rows < _FEWEST_TO_SPLIT or groups < 10:
            raise TellwordError(
                f"To find themes on some rows and test them on others, each arm needs "
                f"{_FEWEST_TO_SPLIT} answers from 10 groups, but {level!r} has {rows:,} from "
                f"{groups:,}. Name a theme in advance with --words, which uses all the rows."
            )


def _search(study: EffectStudy, is_choosing: np.ndarray) -> list[tuple[int, Feature]]:
    """Each arm gets its own themes, from its rows and the controls'."""
    problem, found = study.problem, list[tuple[int, Feature]]()
    most = study.q.options.top or _MOST_THEMES
    search = Search(most, _LEAST_Z, True, study.source.lang, completes_themes=True)
    for arm, term in enumerate(study.terms, start=1):
        rows = is_choosing & np.isin(problem.t, (0, arm))
        evidence = SearchEvidence(problem, rows, term.values, problem.inputs.controls(False))
        found += [(arm, theme) for theme in choose_features(problem.inputs, evidence, search)]
    return found


def _difference(study: EffectStudy, arm: int, has: np.ndarray, rows: np.ndarray) -> Slope:
    """A theme that an arm never uses would look certain. So the variance is that of one more
    answer with it in each arm, as in Agresti and Caffo's interval."""
    problem = study.problem
    rows = rows & np.isin(problem.t, (0, arm))
    treated = study.terms[arm - 1].values
    (slope,) = regress(problem, treated[:, None], has, problem.inputs.controls(False), rows)
    one_row = [((slope.alpha[rows & (treated == side)] / len(has)) ** 2).mean() for side in (0, 1)]
    return replace(slope, estimate=replace(slope.estimate, doubt=float(np.sqrt(sum(one_row)))))


def _entry(
    study: EffectStudy,
    arm: int,
    theme: Feature,
    effect: Effect,
    splits: float | None,
    used: np.ndarray,
) -> Theme:
    problem, levels = study.problem, study.source.levels
    treated, controls = (used & (problem.t == own) for own in (arm, 0))
    in_subgroups = InSubgroups(
        lambda rows: min((rows & treated).sum(), (rows & controls).sum()) >= FEWEST_IN_ARM,
        lambda rows: [_difference(study, arm, theme.values, rows & used).estimate],
    )
    groups = {name: rows & used for name, rows in study.source.subgroups.items()}
    return {
        "title": theme.title,
        "words": theme.words,
        "level": levels[arm],
        "treated": float(np.average(theme.values[treated], weights=problem.w[treated])),
        "control": float(np.average(theme.values[controls], weights=problem.w[controls])),
        **effect,
        "rows": int(theme.values[treated | controls].sum()),
        "named": theme.kind == "named",
        "confirmed": excludes_zero(effect, theme.z) and (splits is None or splits >= MAJORITY),
        "splits": splits,
        "examples": _examples(study, theme, arm if effect["estimate"] >= 0 else 0, used),
        "subgroups": by_column(problem, in_subgroups, groups) if groups else None,
    }


def _examples(study: EffectStudy, theme: Feature, arm: int, used: np.ndarray) -> list[ThemeExample]:
    """Drawn by hash from one arm. Answers with a word of the theme's title come first."""
    inputs, title = study.problem.inputs, theme.title.split(", ")
    holders = np.flatnonzero(used & (study.problem.t == arm) & (theme.values == 1))
    uses = [part.counts[holders] @ part.vocabulary.is_in(title).to_numpy() for part in inputs.words]
    order = np.lexsort((scramble(holders + len(theme.words)), ~np.any(uses, axis=0)))
    return [
        ThemeExample(
            row=int(study.source.numbers[row]),
            arm=study.source.levels[arm],
            text=theme.excerpt(inputs, row),
        )
        for row in holders[order[:_EXAMPLES]].tolist()
    ]


def _check_blank_answers(study: EffectStudy) -> CheckResult:
    """Empty answers are left out, which biases the comparison if one arm gave more of them."""
    table, levels = study.source.table, study.source.levels
    is_empty = np.all([is_empty_text(table[name].whole()) for name in study.q.text], axis=0)
    column = table[str(study.q.treatment)].whole()
    control, *others = (is_empty[is_any(column, {canonical(level)}) == 1] for level in levels)
    for level, own in zip(levels[1:], others, strict=True):
        both = np.concatenate([own, control])
        if abs(own.mean() - control.mean()) > _CLEAR * both.std() * np.hypot(
            *(len(v) ** -0.5 for v in (own, control))
        ):
            message = (
                f"The answer is empty in {own.mean():.0%} of {level!r} and {control.mean():.0%} of "
                f"{levels[0]!r}, so the arms that are left may hold other kinds of people. Report "
                "both shares. In an experiment, --randomised counts an empty answer as one with "
                "no theme."
            )
            return failed(Notice("outcomes-missing", message))
    return PASSED
