"""What `effect` was asked: the parts that columns play, and what the options leave implied."""

from dataclasses import dataclass

from tellword.base.errors import TellwordError, check_choice
from tellword.causal.text_treatment import Wording
from tellword.options.causal import EffectOptions
from tellword.options.declaring import as_list


@dataclass(frozen=True)
class Question:
    """The design of the study. How it is fitted, and anything else, stays in `options`."""

    options: EffectOptions
    outcome: str
    treatment: str | None  # A column, unless the treatment is a `wording` of the text.
    wording: Wording | None
    text: list[str]
    covariate: list[str]
    categorical: list[str]
    concept: list[int]
    group: str | None
    within: str | None
    weight: str | None
    by: str | None
    role: str
    estimand: str
    block_weights: str | None


def ask(options: EffectOptions, wording: Wording | None) -> Question:
    """Checks the options against each other. Columns are still named as the user spelled them."""
    treatment = options.treatment if isinstance(options.treatment, str) else None
    if (treatment is None) == (wording is None):
        raise TellwordError("Give either --treatment or --treatment-words.")
    if not 0 <= options.trim < 0.5:
        raise TellwordError(f"--trim must be from 0 to under 0.5, not {options.trim}.")
    if options.predictions is not None and (options.placebo or options.repeats > 1):
        raise TellwordError("Your own predictions cannot be refitted for a placebo or repeats.")
    role, estimand = _role_and_estimand(options, wording is not None)
    categorical, concept = as_list(options.categorical), options.concept
    return Question(
        options,
        options.outcome,
        treatment,
        wording,
        as_list(options.text) or (wording.fields if wording else []),
        list(dict.fromkeys([*as_list(options.covariate), *categorical])),
        categorical,
        [concept] if isinstance(concept, int) else list(concept or []),
        options.group,
        options.within,
        options.weight,
        options.by,
        role,
        estimand,
        _block_weights(options, estimand),
    )


def _role_and_estimand(options: EffectOptions, is_wording: bool) -> tuple[str, str]:
    implied = "mediator" if options.estimand == "nde" else "confounder"
    role = options.role or ("treatment" if is_wording else implied)
    estimand = options.estimand or ("nde" if role == "mediator" else "att")
    if is_wording and role != "treatment":
        raise TellwordError(f"--treatment-words makes the text the treatment, not a {role}.")
    if (estimand == "nde") != (role == "mediator"):
        raise TellwordError(
            "--role mediator and --estimand nde go together. Give one of them alone."
        )
    if role == "mediator" and options.model == "none":
        raise TellwordError("A mediator needs a model that reads the text, so not --model none.")
    return role, estimand


def _block_weights(options: EffectOptions, estimand: str) -> str | None:
    if not options.within:
        if options.block_weights:
            raise TellwordError("--block-weights needs --within.")
        return None
    allowed = ("rows",) if estimand == "ate" else ("precision", "rows")
    check_choice("block-weights", chosen := options.block_weights or allowed[0], allowed)
    return chosen
