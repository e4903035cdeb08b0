"""What `effect` was asked: the parts that columns play, and what the options leave implied."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tellword.base.errors import TellwordError, check_choice
from tellword.causal.text_treatment import Wording
from tellword.options.causal import EffectOptions
from tellword.options.declaring import as_list, flag_of, several
from tellword.tables.table import fold

# docs/effects.md leads from a user's question to each of these.
Design = Literal["two-arms", "arms", "dose", "columns", "themes", "features"]


class GoldColumn(NamedTuple):
    """With no `model`, the checked column is a confounder that only some rows have."""

    model: str | None
    checked: str


@dataclass(frozen=True)
class Question:
    """The design of the study. How it is fitted, and anything else, stays in `options`."""

    options: EffectOptions
    design: Design  # One treatment column stands for two arms until its values have been read.
    outcome: str | None  # None where the text is the outcome.
    trials: str | None
    treatments: list[str]  # Columns. There are none if the treatment is a part of the text.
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
    mediators: list[str]  # These are among the covariates too.
    gold: list[GoldColumn]
    is_randomised: bool

    @property
    def is_mediated(self) -> bool:
        return self.estimand == "nde"

    @property
    def adjusts_for_text(self) -> bool:
        """In an experiment the text cannot confound, and may have come after the treatment."""
        return bool(self.text) and not (self.is_randomised and self.role != "mediator")

    @property
    def treatment(self) -> str | None:
        """The treatment's column, if there is just one."""
        return self.treatments[0] if len(self.treatments) == 1 else None


def ask(options: EffectOptions, wording: Wording | None) -> Question:
    """Checks the options against each other. Columns are still named as the user spelled them."""
    treatments = treatment_columns(options)
    design = _design(options, treatments, wording)
    outcome, text = _outcome_and_text(options, design)
    if not 0 <= options.trim < 0.5:
        raise TellwordError(f"--trim must be from 0 to under 0.5, not {options.trim}.")
    if options.predictions is not None and (options.placebo or options.repeats > 1):
        raise TellwordError("Your own predictions cannot be refitted for a placebo or repeats.")
    if wording and (levels := options.given("treated", "control")):
        raise TellwordError(
            f"{flag_of(levels[0])} names a level of a column, but here the rows with the words are "
            "the treated. For another contrast, give a column as --treatment."
        )
    _check_labelling(options, design)
    if options.randomised and not treatments:
        raise TellwordError("--randomised needs the --treatment column that was assigned.")
    role, estimand = _role_and_estimand(options, wording is not None)
    categorical, concept = as_list(options.categorical), options.concept
    adjusted_for = [name for name in categorical if fold(name) not in map(fold, treatments)]
    return Question(
        options,
        design,
        outcome,
        options.trials,
        treatments,
        wording,
        text or (wording.fields if wording else []),
        list(
            dict.fromkeys([*as_list(options.covariate), *adjusted_for, *as_list(options.mediator)])
        ),
        categorical,
        [concept] if isinstance(concept, int) else list(concept or []),
        options.group,
        options.within,
        options.weight,
        options.by,
        role,
        estimand,
        _block_weights(options, estimand),
        as_list(options.mediator),
        _gold_columns(options),
        options.randomised,
    )


def treatment_columns(options: EffectOptions) -> list[str]:
    """There are none if the treatment is a Finding."""
    given = several(options.treatment)
    return list(dict.fromkeys(given)) if all(isinstance(name, str) for name in given) else []


def _design(options: EffectOptions, treatments: list[str], wording: Wording | None) -> Design:
    if options.role == "outcome":
        if len(treatments) != 1 or wording:
            raise TellwordError("--role outcome needs one --treatment, the column of the arms.")
        return "themes"
    if options.role == "treatment" and not wording and (options.words or len(treatments) != 1):
        return "features"
    if options.words:
        raise TellwordError(
            "--words names a theme of --role outcome or a feature of --role treatment. Give one "
            "of those roles, or give the words as --treatment-words."
        )
    if bool(treatments) == bool(wording):
        raise TellwordError(
            "Give either --treatment or --treatment-words. To search for the features of a text "
            "that work, give --role treatment and neither."
        )
    return "columns" if len(treatments) > 1 else "two-arms"


def _outcome_and_text(options: EffectOptions, design: Design) -> tuple[str | None, list[str]]:
    text = as_list(options.text)
    if design != "themes":
        if options.outcome is None:
            raise TellwordError(
                "Give --outcome COL or, if the text is the outcome, --role outcome."
            )
        return options.outcome, text
    if options.outcome is not None and text not in ([], [options.outcome]):
        raise TellwordError("With --role outcome the --text is the outcome. Leave out --outcome.")
    return None, text or as_list(options.outcome)


def _role_and_estimand(options: EffectOptions, is_wording: bool) -> tuple[str, str]:
    implied = "mediator" if options.estimand == "nde" and not options.mediator else "confounder"
    role = options.role or ("treatment" if is_wording else implied)
    is_mediated = role == "mediator" or bool(options.mediator)
    estimand = options.estimand or ("nde" if is_mediated else "att")
    if is_wording and role != "treatment":
        raise TellwordError(f"--treatment-words makes the text the treatment, not a {role}.")
    if (estimand == "nde") != is_mediated:
        raise TellwordError("A mediator and --estimand nde go together. Give one of them alone.")
    if role == "mediator" and options.model == "none":
        raise TellwordError("A mediator needs a model that reads the text, so not --model none.")
    return role, estimand


def _gold_columns(options: EffectOptions) -> list[GoldColumn]:
    if isinstance(options.gold, Mapping):
        return [GoldColumn(*pair) for pair in options.gold.items()]
    pairs = (entry.rpartition("=") for entry in as_list(options.gold))
    return [GoldColumn(model or None, checked) for model, _, checked in pairs]


def _check_labelling(options: EffectOptions, design: Design) -> None:
    if (options.to_label is None) != (options.write is None):
        raise TellwordError("--to-label N and --write FILE go together.")
    if not options.gold and (given := options.given("gold_probability", "labels")):
        raise TellwordError(f"{flag_of(given[0])} needs --gold, to name the checked column.")
    if not (asked := options.given("gold", "to_label")):
        return
    unfit = [*map(flag_of, options.given("mediator", "trials", "predictions", "embeddings"))]
    unfit += ["--counts"] * bool(options.counts and options.given("labels", "to_label"))
    is_of_text = design in ("themes", "features") or options.role == "mediator"
    if unfit or is_of_text:
        other = unfit[0] if unfit else f"--role {options.role}"
        raise TellwordError(f"{flag_of(asked[0])} cannot be used with {other}. Leave one out.")


def _block_weights(options: EffectOptions, estimand: str) -> str | None:
    if not options.within:
        if options.block_weights:
            raise TellwordError("--block-weights needs --within.")
        return None
    allowed = ("rows",) if estimand == "ate" else ("precision", "rows")
    check_choice("block-weights", chosen := options.block_weights or allowed[0], allowed)
    return chosen
