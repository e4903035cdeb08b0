"""The paragraph that states, for a paper, what was run."""

from tellword.base.plain import Json
from tellword.base.wording import count, sentences, series
from tellword.causal.result import EffectResult
from tellword.options.declaring import several
from tellword.views.effect import answer, checks
from tellword.views.effect.estimates import (
    Units,
    adjusted_for,
    arm_name,
    estimates,
    outcome_name,
    quoted_series,
    treatment_name,
)

_MODELS = {
    "default": "a stack of linear learners on the words, characters and concepts of the text (a "
    "search for groups of words and interactions, forward selection without shrinkage, and ridge "
    "regression), recalibrated on inner folds",
    "none": "a stack of learners on the covariates (ridge regression with a search for "
    "interactions and, with several covariates, boosted trees), recalibrated on inner folds",
    "bow": "linear models of TF-IDF features",
    "concepts": "linear models of concept vectors",
    "lda": "linear models of 50 LDA topics",
    "encoder": "ridge regression on frozen embeddings from {encoder}, recalibrated on inner folds",
    "cbert": "C-BERT (Veitch, Sridhar and Blei 2020), fine-tuning {encoder}",
    "catm": "C-ATM (Veitch, Sridhar and Blei 2020) with {topics} topics",
    "atm": "linear models of the {topics} topics of an amortised topic model",
    "nn": "a feed-forward network on word counts",
    "embeddings": "linear models of embeddings that the analyst supplied",
}
_WEIGHTS = {
    "balance": "residual-balancing weights (Athey, Imbens and Wager 2018)",
    "outcome": (
        "inverse weights from a propensity fitted on the predicted outcomes (Gui and Veitch 2023)"
    ),
    "propensity": "inverse propensity weights",
}
_ESTIMANDS = {
    "att": "average effect on the treated (ATT)",
    "ate": "average treatment effect (ATE)",
    "nde": "natural direct effect (NDE) on the treated",
}
_SEARCH = (
    "Following Egami et al. (2022), we split the rows at random, keeping groups whole (seed "
    "{seed}). On the first part we chose {what} by forward selection on score tests, and on the "
    "second we estimated them. One counts as confirmed if its interval excludes zero on the side "
    "that the first part suggested, and if one like it does so in at least half of repeated splits "
    "(Meinshausen et al. 2009). We report the estimates of a typical split."
)


def methods(result: EffectResult) -> str:
    dropped = series(f"{number:,} ({reason})" for reason, number in result.rows["dropped"].items())
    gap = Units.of(result).size(result.model_doubt, result.se) if result.model_doubt else ""
    is_family = len(estimates(result)) > 1
    return sentences(
        f"We estimated {_question(result)} with Tellword {result.version}, using "
        f"{result.rows['used']:,} of {count(result.rows['read'], 'row')}"
        f"{f'; we left out {dropped}' * bool(dropped)}.",
        *_design(result),
        *_estimator(result),
        f"Standard errors come from the influence function{_clustering(result)}.",
        result.model_doubt
        and f"They were widened for a gap of {gap} between models, beyond what chance explains.",
        is_family and "The 95% intervals are simultaneous, from the largest of the t statistics.",
        answer.how(result),
        _of_two_arms(result) if result.design == "two-arms" else answer.size(result, None),
        *answer.further(result),
        answer.assumptions(result),
        answer.sensitivity(result),
        checks.in_full(result),
        *(f"A diagnostic failed: {doubt}" for doubt in result.doubts),
    )


def _question(result: EffectResult) -> str:
    settings, text = result.settings, quoted_series(result.settings["text"])
    treatments = quoted_series(several(settings["treatment"]))
    if result.design == "themes":
        return f"the effect of {treatments} on the themes of {text}"
    if result.design == "features":
        return f"the effects of features of {text or 'the text'} on {outcome_name(result)}"
    treatments = treatment_name(result) if result.design == "two-arms" else treatments
    return f"the effect of {treatments} on {outcome_name(result)}"


def _design(result: EffectResult) -> list[object]:
    s = result.settings
    return [
        s["randomised"] and "The treatment was assigned at random.",
        s["counts"] and f"Each row of the file stood for “{s['counts']}” rows.",
        s["reads_text"] and f"The text ({quoted_series(s['text'])}) had the role of {s['role']}.",
        s["treatment_words"]
        and f"The treatment's words ({quoted_series(s['treatment_words'])}) were deleted from the "
        "text before fitting.",
        result.cut_short
        and f"The encoder read only the start of {count(result.cut_short, 'text')}.",
        s["covariate"] and f"The covariates were {quoted_series(s['covariate'])}.",
        s["mediator"] and f"The mediator was {quoted_series(s['mediator'])}.",
        s["within"] and f"Only rows with the same “{s['within']}” were compared.",
        result.missing_outcomes
        and result.missing_outcomes["corrected"]
        and "Rows were weighted by one over their predicted chance of having an outcome.",
        s["trials"] and f"Each row's rate was weighted by its “{s['trials']}”.",
        s["weight"] and f"Rows were weighted by “{s['weight']}”.",
    ]


def _estimator(result: EffectResult) -> list[object]:
    settings, design = result.settings, result.design
    is_search = bool(result.split and result.split["chosen_on"])
    if design == "themes":
        return [
            "A theme is a set of words of like meaning, and an answer has it if it uses one.",
            _SEARCH.format(what="the themes", **settings) * is_search,
            "Each difference is from a linear regression on the arm and any covariates. Its "
            "variance allows for one more answer with the theme in each arm (Agresti and Caffo "
            "2000).",
        ]
    if design == "features":
        what = "the features, among words, themes, phrases, punctuation and length,"
        return [
            _SEARCH.format(what=what, **settings) * is_search,
            "The estimates are from one linear regression on all the features and any covariates.",
            is_search
            and "One that loses over half of its effect when further features are held fixed is "
            "not confirmed.",
        ]
    if gold := result.gold:
        chance = settings["gold_probability"]
        how = f"with the chances in “{chance}”" if chance else "at random"
        return [
            f"A person checked {quoted_series([own['checked'] for own in gold['columns']])} in "
            f"{count(gold['rows'], 'row')}, drawn {how}.",
            "We fitted a weighted regression to those rows, and subtracted the multiple of least "
            "variance of the difference between the same fit to predicted values in those rows and "
            "in all rows (Chen and Chen 2000; Angelopoulos et al. 2023).",
            adjusted_for(result)
            and _fitted(settings, "Its controls for the outcome and treatment"),
        ]
    if result.estimator == "regression":
        return ["The estimates are from a linear regression."]
    if design in ("dose", "columns"):
        return [
            _fitted(settings, "The outcome and each treatment"),
            "Each slope is that of the outcome's residuals on the treatment's (partialling out; "
            "Chernozhukov et al. 2018), with any other treatments among the covariates.",
            settings["weighting"] == "balance"
            and "The predictions had free coefficients, and the slope's weights were then changed "
            "to balance the words (Athey, Imbens and Wager 2018).",
        ]
    whose = "all the rows (ATE)" if result.estimand == "ate" else "that arm's own rows (ATT)"
    return [
        _fitted(settings, "Outcomes" if settings["randomised"] else "Outcomes and propensities"),
        result.arms and f"Each arm was compared with “{result.arms[0]['level']}”, for {whose}.",
        "The estimator adds to the predicted effect the residuals under "
        f"{_WEIGHTS[settings['weighting']]}.",
        (seen := result.overlap)
        and f"Trimming at a propensity within {settings['trim']:g} of the limit removed "
        f"{count(seen['trimmed'], 'row')}, and the controls' effective size was "
        f"{seen['effective_controls']:,.0f}.",
    ]


def _of_two_arms(result: EffectResult) -> str:
    seen, units, given, (own,) = (
        result.overlap,
        Units.of(result),
        adjusted_for(result),
        estimates(result),
    )
    assert seen and result.levels
    people = count(seen["treated"] - seen["trimmed_treated"], "treated row")
    if result.estimand == "ate":
        people = count(result.rows["used"] - seen["trimmed"], "row")
    if result.settings["block_weights"] == "precision":
        people += " (blocks weighted as in a fixed-effects regression)"
    control = f"“{arm_name(result.levels['control'])}”"
    return sentences(
        f"{'' if result.gold else f'Over the {people}, '}{'The' if result.gold else 'the'} "
        f"{_ESTIMANDS[result.estimand]} is {units.with_interval(own.effect)}, against "
        f"{control if result.settings['treatment'] else 'not using them'}, "
        f"{f'after adjusting for {given}' if given else 'with no adjustment'}.",
        not result.gold
        and f"The raw difference is {units.number(result.unadjusted, result.se, '+')}.",
        result.indirect and f"The indirect effect is {units.with_interval(result.indirect)}.",
    )


def _model(settings: Json) -> str:
    name, training = settings["model"], settings["training"] or {}
    if settings["learners"]:
        return f"scikit-learn's {series(settings['learners'])} on the “{name}” features"
    if name not in _MODELS or ("{" in _MODELS[name] and not training):
        return f"the analyst's model “{name}”"
    text = _MODELS[name].format(**training)
    if name == "default" and training:
        text = text.replace(
            "of the text", f"of the text and its embedding by {training['encoder']}"
        )
    if name in ("cbert", "catm", "nn"):
        weights = (f"{training[term + '_weight']:g}" for term in ("lm", "propensity", "outcome"))
        text += (
            f" (at most {count(training['epochs'], 'epoch')}, with weights of {series(weights)} on "
            "the language, propensity and outcome losses)"
        )
    return text


def _fitted(settings: Json, what: str) -> str:
    if settings["model"] == "predictions":
        return f"The analyst supplied the predicted {what.lower().removeprefix('the ')}."
    folds = f"cross-fitted over {settings['folds']} folds"
    named = ("covariate", "by", "concept", "sentences", "mediator")
    if settings["model"] == "none" and not any(settings[name] for name in named):
        return (
            f"With no covariates, predictions were the arms' means, {folds} (seed "
            f"{settings['seed']})."
        )
    if settings["repeats"] > 1:
        folds += (
            f"; we report the median of {settings['repeats']} splits and add their spread to the "
            "standard error"
        )
    return f"{what} were predicted by {_model(settings)}, {folds} (seed {settings['seed']})."


def _clustering(result: EffectResult) -> str:
    if not (columns := result.settings["clustered_by"]):
        return ", clustered by identical text" * (result.clusters < result.rows["used"])
    number = f" ({result.clusters:,} clusters)" * (len(columns) == 1)
    return f", clustered by {quoted_series(columns)}{number}"
