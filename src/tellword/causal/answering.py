"""From a question to its result. What every design of contrasts needs is wired here, once."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from tellword.base.errors import Notice
from tellword.base.plain import Json
from tellword.base.progress import step
from tellword.base.wording import count
from tellword.causal import for_whom
from tellword.causal.analysis import Plan, summarise
from tellword.causal.checks import run_checks
from tellword.causal.choosing import choose, unused_options
from tellword.causal.contrasts.arms import ArmsContrast
from tellword.causal.contrasts.slope import SlopeContrast
from tellword.causal.crossfit import fold_of
from tellword.causal.designs.arms import fit_arms, fit_two_arms
from tellword.causal.designs.doses import fit_doses
from tellword.causal.designs.features import answer_features
from tellword.causal.designs.parts import Fitted, Part
from tellword.causal.designs.refusals import check_options
from tellword.causal.designs.themes import answer_themes
from tellword.causal.entries import Arm, Contrast, Details, Effect, Pair
from tellword.causal.explaining import explain, giveaways
from tellword.causal.gold import sheets
from tellword.causal.gold.correcting import Corrected, Corrector
from tellword.causal.gold.reading import read_checked
from tellword.causal.linear import together
from tellword.causal.models.neural.model import Neural
from tellword.causal.models.protocol import TextModel
from tellword.causal.models.self_reports import describe, settings_of
from tellword.causal.pairs import find_pairs, model_scores
from tellword.causal.question import Question
from tellword.causal.reading import read_columns, start_reading
from tellword.causal.result import EffectResult
from tellword.causal.study import EffectStudy
from tellword.causal.suspecting import has_hinted_confounder, suspect
from tellword.causal.treatments import kind_of
from tellword.causal.verdict import Verdict, merged

_SEARCHES = {"themes": answer_themes, "features": answer_features}
_DESIGNS: dict[str, Callable[[EffectStudy, TextModel, Plan], Fitted]] = {
    "two-arms": fit_two_arms,
    "arms": fit_arms,
    "dose": fit_doses,
    "columns": fit_doses,
}


def answer(asked: Question) -> EffectResult:
    q, table = read_columns(asked)
    reading = start_reading(q, table)
    kinds = {name: kind_of(reading.rows, q, name) for name in q.treatments}
    if q.design == "two-arms" and q.treatment:
        reading.q = q = replace(q, design=kinds[q.treatment])
    check_options(q)
    study = EffectStudy.read(reading, kinds)
    if q.design in _SEARCHES:
        return _SEARCHES[q.design](study)
    result = _of_contrasts(study)
    if q.options.to_label and q.options.write:
        result.to_label, notices = sheets.write(study, q.options.to_label, q.options.write)
        result.warnings += notices
    return result


@dataclass
class _Answer:
    """A contrast after its checks and, with `--gold`, its correction."""

    part: Part
    verdict: Verdict
    details: Details
    corrected: Corrected | None


def _of_contrasts(study: EffectStudy) -> EffectResult:
    q = study.q
    model, plan = choose(q, study.source)
    checked = read_checked(study) if q.gold else None  # Any refusal comes before any fit.
    fitted = _DESIGNS[q.design](study, model, plan)
    parts, first = fitted.parts, fitted.parts[0].case
    corrections: list[Corrected | None] = [None] * len(parts)
    if checked:
        step("Correcting the model's labels")
        weighted = study if q.design == "arms" else replace(study, problem=first.problem)
        corrections = list(Corrector(weighted, checked, model, plan).corrected())
    step("Checking")
    answers = [_answered(part, own, study) for part, own in zip(parts, corrections, strict=True)]

    verdict = merged({own.part.term.name: own.verdict for own in answers})
    notices = _notices(study, fitted, model, plan) + (checked.notices if checked else [])
    settings = _model_settings(study, model, plan, first.fit.typical.folds) | fitted.settings
    estimator = "gold-corrected" if checked else fitted.estimator
    result = study.result(fitted.estimand, estimator, verdict, notices, settings)
    _add_estimates(result, study, answers)
    if q.design != "arms":
        result.missing_outcomes = first.missing.entry
    if q.design == "two-arms":
        _add_two_arms(result, parts[0], model)
    elif q.design == "arms":
        sizes = np.bincount(study.problem.t.astype(int)).tolist()
        result.arms = [
            Arm(level=level, rows=rows, words=None)
            for level, rows in zip(study.source.levels, sizes, strict=True)
        ]
    else:
        slopes = [fit for part in parts if isinstance(fit := part.case.fit, SlopeContrast)]
        doses = (fit for fit in slopes if fit.controls is None and not checked)
        result.curves = {fit.name: fit.curve[0] for fit in doses}
    if checked:
        result.gold = checked.entry(answers[0].details["gold"] if len(parts) == 1 else None)
    if hinted := next((own.part for own in answers if has_hinted_confounder(own.verdict)), None):
        result.suspected = suspect(hinted.study)
    if q.options.pairs:
        result.pairs = [pair for part in parts for pair in _pairs(part, len(parts) > 1)]
    result._by_row = pl.concat(
        pl.DataFrame(name | {"row": part.study.source.numbers} | part.case.fit.by_row())
        for part in parts
        for name in [{"term": part.term.name} if q.design != "two-arms" else dict[str, str]()]
    )
    return result


def _answered(part: Part, corrected: Corrected | None, whole: EffectStudy) -> _Answer:
    case, fit, options = part.case, part.case.fit, whole.q.options
    verdict = run_checks(case)
    source, problem, in_subgroups = part.study.source, fit.problem, fit.in_subgroups
    surprise = fit.surprise
    if corrected:
        verdict = corrected.verdict(verdict)
        source, problem, in_subgroups = whole.source, whole.problem, corrected.in_subgroups
        surprise = part.term.values - part.term.values.mean()
    details = Details(
        subgroups=None,
        by_concepts=None,
        placebo=fit.placebo if options.placebo else None,
        robustness_value=None if corrected else fit.robustness_value(),
        gold=corrected.beside(fit.effect) if corrected else None,
    )
    if whole.q.by:
        details["subgroups"] = for_whom.by_column(problem, in_subgroups, source.subgroups)
    if options.by_concepts:
        details["by_concepts"] = for_whom.by_concepts(
            problem, in_subgroups, surprise, options.top, source.lang, options.seed
        )
    return _Answer(part, verdict, details, corrected)


def _add_estimates(result: EffectResult, study: EffectStudy, answers: list[_Answer]) -> None:
    """A single contrast stands at the top of the result. Several get simultaneous intervals."""
    if corrected := [own.corrected for own in answers if own.corrected]:
        estimates, freedom = [c.estimate for c in corrected], [c.freedom for c in corrected]
        effects = together(estimates, freedom, study.problem)
    elif len(answers) == 1:
        effects = [answers[0].part.case.fit.effect]
    else:
        parts = [own.part for own in answers]
        estimates, freedom = [p.estimate for p in parts], [p.case.fit.freedom for p in parts]
        effects = together(estimates, freedom, study.problem, [part.se for part in parts])
    raw = [_unadjusted(own.part) for own in answers]
    if len(answers) == 1:
        vars(result).update(effects[0], **answers[0].details)
        result.unadjusted, result.unadjusted_interval = raw[0]["estimate"], raw[0]["interval"]
        return
    result.contrasts = [
        Contrast(
            treatment=term.treatment,
            level=term.level,
            control=term.control,
            **effect,
            rows=int(term.values.sum()) if term.level else len(term.values),
            unadjusted=unadjusted["estimate"],
            trusted=not own.verdict.doubts,
            **own.details,
        )
        for own, effect, unadjusted in zip(answers, effects, raw, strict=True)
        for term in [own.part.term]
    ]


def _unadjusted(part: Part) -> Effect:
    """Without the weights that stand in for missing outcomes."""
    problem = replace(part.case.problem, w=part.study.problem.w)
    return summarise([replace(part.case.fit, problem=problem).unadjusted()], problem)


def _add_two_arms(result: EffectResult, part: Part, model: TextModel) -> None:
    """What only a single pair of arms reports."""
    fit, q, source = part.case.fit, part.study.q, part.study.source
    assert isinstance(fit, ArmsContrast)
    problem, splits = fit.problem, fit.splits
    result.levels = {"control": source.levels[0], "treated": source.levels[1]}
    result.mean_outcome = float(np.average(problem.y, weights=problem.w))
    result.overlap, result.giveaways = fit.overlap(source.numbers), giveaways(problem)
    result.balance, result.confounders, observed = explain(problem, fit.typical, source)
    described = describe(model, problem, splits[0].folds, part.fits)
    result.cut_short, result.topics, result.epochs_kept, notices = described
    result.warnings += notices
    if isinstance(model, Neural) and (path := q.options.save_model) is not None:
        model.save(fold_of(problem, np.zeros(len(problem.t), bool), fit.seed)[0], path)
    if q.gold:  # All that follows would be of the model's labels, taken as true.
        return
    others = {
        name: summarise([s.checks[name] for s in splits], problem) for name in splits[0].checks
    }
    plugins = [split.plugin for split in splits if split.plugin is not None]
    result.estimates = {
        "q_only": float(np.median([split.q_only for split in splits])),
        "plugin": float(np.median(plugins)) if plugins else None,
        "aipw": result.estimate,
        "aipw_full": others["aipw_full"]["estimate"],
        "tmle": others["tmle"]["estimate"] if "tmle" in others else None,
    }
    result.intervals = {"aipw": result.interval} | {n: e["interval"] for n, e in others.items()}
    result.model_doubt = fit.typical.main.doubt
    result.sensitivity = {"interval_reaches_zero": fit.robustness[1], "observed": observed}
    if part.case.is_property:
        reading = summarise(fit.other_reading, problem)
        result.alternative = {**reading, "reads_text": not fit.plan.reads_text}
    if q.is_mediated:
        covariates = problem.inputs.covariates[:, ~np.isin(source.covariates, q.mediators)]
        unmediated = replace(problem, inputs=problem.inputs.with_covariates(covariates))
        reads_text = fit.plan.reads_text and q.role != "mediator"
        totals = fit.refitted(unmediated, reads_text, q.is_randomised)
        rests = [
            replace(t - s.main, doubt=s.main.doubt) for t, s in zip(totals, splits, strict=True)
        ]
        result.total, result.indirect = summarise(totals, problem), summarise(rests, problem)


def _pairs(part: Part, is_one_of_several: bool) -> list[Pair]:
    fit, study = part.case.fit, part.study
    scores = model_scores(fit.problem, fit.predicted(), fit.typical.folds, fit.plan.reads_text)
    pairs = find_pairs(fit.problem, study.source, fit.sides(), scores, study.q.options.pairs or 0)
    return [{**pair, "term": fit.name if is_one_of_several else None} for pair in pairs]


def _notices(study: EffectStudy, fitted: Fitted, model: TextModel, plan: Plan) -> list[Notice]:
    options, notices = study.q.options, list[Notice]()
    for part in fitted.parts:
        fit = part.case.fit
        treated, controls = (~fit.typical.kept & (fit.problem.t == arm) for arm in (1, 0))
        message = f"For “{fit.name}”: " * (len(fitted.parts) > 1) + (
            f"Trimmed {count(treated.sum(), 'treated row')} and {count(controls.sum(), 'control')} "
            f"whose chance of being in the other arm is extreme (past {plan.trim:g}). The effect "
            "is that of the rest; the JSON lists the rows."
        )
        notices += [Notice("trimmed", message)] * (not fit.typical.kept.all())
        notices += part.case.missing.notices
        if options.placebo and fit.placebo is None:
            notices += options.ignoring("the fake treatment left too few rows in an arm", "placebo")
    if fitted.estimator == "regression" and not fitted.parts[0].case.missing.entry:
        draws = options.placebo or options.by_concepts or options.to_label or options.gold
        idle = ["folds", "repeats", "scheduler", *["seed"] * (not draws)]
        notices += options.ignoring("with nothing to adjust for, no model is fitted", *idle)
    return notices + unused_options(study.q, model, plan)


def _model_settings(study: EffectStudy, model: TextModel, plan: Plan, folds: np.ndarray) -> Json:
    options, is_fitted = study.q.options, study.q.options.predictions is None
    return {
        "model": model.name if is_fitted else "predictions",
        "training": settings_of(model, study.problem.inputs),
        "embeddings": is_fitted and options.embeddings is not None,
        "learners": options.learners and [type(learner).__name__ for learner in options.learners],
        "reads_text": plan.reads_text,
        "weighting": plan.weighting,
        "folds": len(np.unique(folds)),
    }
