"""From a checked problem to the estimate, its checks and the further estimates."""

from dataclasses import replace
from typing import Any

import numpy as np

from tellword.base.errors import Notice, TellwordError
from tellword.base.progress import step
from tellword.causal import diagnostics, estimators, further_estimates
from tellword.causal.analysis import Analysis, Plan, analyse, standard_error
from tellword.causal.crossfit import check_folds, cross_fit, fit_folds, fold_of, make_folds
from tellword.causal.explaining import explain
from tellword.causal.models import check_used, generic, make_model, usual_folds
from tellword.causal.models.neural.model import DEFAULTS, Neural
from tellword.causal.models.protocol import Fit, Predictions, TextModel
from tellword.causal.models.self_reports import describe, settings_of
from tellword.causal.problem import Problem, Source
from tellword.causal.question import Question
from tellword.causal.result import EffectResult
from tellword.stats.matrices import ones_like
from tellword.stats.scaling import standardised


def answer(q: Question, problem: Problem, source: Source) -> EffectResult:
    _add_concepts(problem, q, source)
    model, plan = _choose(q, problem, source)
    analyses, fits = _analyses(q, problem, source, model, plan)
    summary = further_estimates.summarise([analysis.main for analysis in analyses], problem)
    typical = min(analyses, key=lambda analysis: abs(analysis.main.value - summary["estimate"]))

    step("Checking")
    seen, explained = (
        diagnostics.overlap(problem, typical, plan.estimand),
        explain(problem, typical, source.covariates),
    )
    doubts = diagnostics.doubts(problem, typical, seen, explained["giveaways"])
    reach = (summary["interval"][1] - summary["estimate"]) / max(summary["se"], 1e-300)
    to_zero, to_interval = diagnostics.robustness(problem, typical, summary["estimate"], reach)
    naive = further_estimates.summarise(
        [estimators.unadjusted(problem.y, problem.t, problem.w)], problem
    )
    summary |= {
        "rows": source.accounting,
        "estimand": q.estimand,
        "estimator": "aipw",
        "unadjusted": naive["estimate"],
        "unadjusted_interval": naive["interval"],
        **_other_estimates(analyses, problem, summary),
        "overlap": seen | {"trimmed_rows": source.rows[~typical.kept][:1000]},
        "robustness_value": to_zero,
        "sensitivity": {
            "interval_reaches_zero": to_interval,
            "observed": explained.pop("observed"),
        },
        **explained,
        "levels": {"control": source.levels[0], "treated": source.levels[1]},
        "binary": problem.binary,
        "clusters": int(problem.grouping.clusters.max()) + 1,
        **dict.fromkeys(("indirect", "total", "alternative", "subgroups", "placebo")),
    }
    mains = [analysis.main for analysis in analyses]
    if q.role == "mediator":
        totals = further_estimates.without_text(problem, analyses, plan, q.seed)
        summary["total"] = further_estimates.summarise(totals, problem)
        summary["indirect"] = further_estimates.summarise(
            [a - b for a, b in zip(totals, mains, strict=True)], problem
        )
    if q.role == "treatment" and not q.treatment_words and q.text:
        summary["alternative"], doubt = _other_reading(q, problem, analyses, plan)
        doubts += doubt
    if q.by:
        summary["subgroups"] = further_estimates.subgroups(
            problem, analyses, plan, source.subgroups
        )
    if q.placebo:
        summary["placebo"] = fake = further_estimates.placebo(problem, typical, model, plan, q.seed)
        if fake and fake["p"] < 0.01:
            message = (
                f"A placebo treatment shows an effect of {fake['estimate']:.3g}, so bias is left."
            )
            doubts.append(Notice("placebo-failed", message))
    summary |= {"trusted": not doubts, "doubts": [doubt.message for doubt in doubts]}
    settings = _settings(q, problem, source, model, plan, typical)
    described, notices = describe(model, problem, analyses[0].folds, fits)
    if isinstance(model, Neural) and q.save_model is not None:
        model.save(fold_of(problem, np.zeros(len(problem.t), bool), q.seed)[0], q.save_model)
    return EffectResult(
        settings,
        doubts + source.notices + notices + _trimming(seen, plan),
        summary | described,
        problem,
        typical,
        source.rows,
    )


def _per_row(name: str, values: Any, source: Source, dtype: Any = float) -> np.ndarray:
    array, size = np.asarray(values, dtype), len(source.table)
    if array.shape[:1] != (size,):
        raise TellwordError(
            f"{name} needs one entry for each of the {size:,} rows; its shape is {array.shape}."
        )
    if dtype is float and not np.isfinite(array[source.rows]).all():
        raise TellwordError(f"{name} holds values that are not finite.")
    return array[source.rows]


def _add_concepts(problem: Problem, q: Question, source: Source) -> None:
    """Named concepts join the covariates."""
    inputs = problem.inputs
    for dim in q.concept:
        if not 0 <= dim < inputs.space.dims:
            raise TellwordError(
                f"--concept takes a dimension from 0 to {inputs.space.dims - 1}, not {dim}."
            )
        for part in inputs.words:
            # Having the concept, and how strongly: its marginal words can blur the first.
            activity = ones_like(part.counts) @ part.space.codes_of(part.space_rows)[:, [dim]]
            has = ones_like(part.counts @ part.members(0.3)[:, [dim]])
            inputs.covariates = np.hstack(
                [inputs.covariates, has.toarray(), standardised(activity.toarray())]
            )
            source.covariates += [
                f"concept {dim} ({', '.join(inputs.space.top_words(dim, 3))})"
            ] * 2


def _choose(q: Question, problem: Problem, source: Source) -> tuple[TextModel, Plan]:
    # A labelled property has no words to hide, so a model of the text would absorb its effect.
    is_named_only = (
        q.role == "treatment" and not q.treatment_words and bool(q.covariate or q.concept)
    )
    name = q.model or ("none" if is_named_only and q.encoder is None else "default")
    name = "none" if name == "default" and not q.text else name
    is_own = q.embeddings is not None or q.learners is not None or q.predictions is not None
    model: TextModel
    if q.embeddings is not None:
        vectors = _per_row("embeddings", q.embeddings, source).reshape(len(problem.t), -1)
        model = generic.of_embeddings(vectors, q.learners)
    else:
        model = (
            make_model(name, q.learners, q.encoder, q.training) if isinstance(name, str) else name
        )
    check_used([] if is_own else [name], q.encoder, q.training)
    if q.save_model is not None and (is_own or not isinstance(model, Neural)):
        raise TellwordError(f"--save-model needs one of these models: {', '.join(DEFAULTS)}.")
    reads_text = bool(q.text) and model.name != "none"
    if q.within and q.weighting not in (None, "balance"):
        raise TellwordError("--within works only with --weighting balance.")
    is_balanced = q.within or (reads_text and not is_own and not q.weight)
    weighting = q.weighting or ("balance" if is_balanced else "propensity")
    estimand = "ate" if q.estimand == "ate" else "att"
    return model, Plan(estimand, weighting, reads_text, q.trim, q.block_weights == "precision")


def _analyses(
    q: Question, problem: Problem, source: Source, model: TextModel, plan: Plan
) -> tuple[list[Analysis], list[Fit]]:
    """One analysis for each split, and the fits of the first."""
    analyses, fits = [], list[Fit]()
    for seed in range(q.seed * q.repeats, (q.seed + 1) * q.repeats):
        if isinstance(q.folds, int | None):
            folds = make_folds(problem, q.folds or usual_folds(model), seed)
        else:
            folds = check_folds(problem, _per_row("folds", q.folds, source, None))
        if q.predictions is None:
            predictions, fitted = fit_folds(model, problem, folds, seed)
            fits = fits or fitted
        else:
            parts = zip(("q0", "q1", "g"), q.predictions, strict=True)
            predictions = Predictions(*(_per_row(name, values, source) for name, values in parts))
        if predictions.g.min() < 0 or predictions.g.max() > 1:
            raise TellwordError("g must hold probabilities, from 0 to 1.")
        step("Weighting")
        analyses.append(analyse(problem, predictions, folds, plan))
    return analyses, fits


def _other_estimates(
    analyses: list[Analysis], problem: Problem, main: dict[str, Any]
) -> dict[str, Any]:
    checks = {
        name: further_estimates.summarise([a.checks[name] for a in analyses], problem)
        for name in analyses[0].checks
    }
    plugins = [a.plugin for a in analyses if a.plugin is not None]
    return {
        "estimates": {
            "q_only": float(np.median([a.q_only for a in analyses])),
            "plugin": float(np.median(plugins)) if plugins else None,
            "aipw": main["estimate"],
            **{
                name: checks[name]["estimate"] if checks else None for name in ("aipw_full", "tmle")
            },
        },
        "intervals": {"aipw": main["interval"]}
        | {name: check["interval"] for name, check in checks.items()},
    }


def _other_reading(
    q: Question, problem: Problem, analyses: list[Analysis], plan: Plan
) -> tuple[dict[str, Any], list[Notice]]:
    """For a labelled property: the estimate with the text if it was left out, and the reverse."""
    if plan.reads_text:
        others = further_estimates.without_text(problem, analyses, plan, q.seed)
    else:
        model, full = make_model("default"), replace(plan, reads_text=True, weighting="balance")
        others = [
            analyse(problem, cross_fit(model, problem, a.folds, q.seed), a.folds, full).main
            for a in analyses
        ]
    other, main = further_estimates.summarise(others, problem), analyses[0].main
    other["reads_text"] = not plan.reads_text
    gap = main - others[0]
    if abs(gap.value) <= max(2 * standard_error(gap, problem), standard_error(main, problem)):
        return other, []
    text, plain = (main.value, other["estimate"])[:: 1 if plan.reads_text else -1]
    message = (
        f"The answer is {text:.3g} if the whole text is adjusted for and {plain:.3g} if it is not. "
        "The text also expresses the treatment, so the first may hide part of its effect, and the "
        "second may miss confounders. The data cannot say which."
    )
    return other, [Notice("property-in-text", message)]


def _trimming(seen: dict[str, Any], plan: Plan) -> list[Notice]:
    message = (
        f"Trimmed {seen['trimmed_treated']:,} treated rows and "
        f"{seen['trimmed'] - seen['trimmed_treated']:,} "
        f"controls whose chance of being in the other arm is extreme (past {plan.trim:g}). "
        "The effect is "
        "that of the rest; the JSON lists the rows."
    )
    return [Notice("trimmed", message)] if seen["trimmed"] else []


def _settings(
    q: Question, problem: Problem, source: Source, model: TextModel, plan: Plan, analysis: Analysis
) -> dict[str, Any]:
    names = (
        "outcome treatment treatment_words text covariate categorical concept positive within "
        "block_weights weight by role estimand repeats trim placebo lang seed"
    )
    return {
        "data": source.table.name,
        **{name: getattr(q, name) for name in names.split()},
        "treated": source.levels[1],
        "group": problem.grouping.column,
        "model": model.name if q.predictions is None else "predictions",
        "training": settings_of(model),
        "learners": q.learners and [type(learner).__name__ for learner in q.learners],
        "reads_text": plan.reads_text,
        "weighting": plan.weighting,
        "folds": len(np.unique(analysis.folds)),
        "space": problem.inputs.space.name,
        "read": source.table.detected,
    }
