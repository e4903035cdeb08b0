"""An effect's estimates, their names and their units, alike for every design."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from tellword.base.wording import amount, count, series
from tellword.causal.entries import Contrast, Details, Effect, TextFeature, Theme
from tellword.causal.result import EffectResult


@dataclass(frozen=True)
class Units:
    """A change in a chance or a rate is in percentage points."""

    is_share: bool

    @classmethod
    def of(cls, result: EffectResult) -> "Units":
        return cls(result.binary or bool(result.settings["trials"]))

    @property
    def scale(self) -> int:
        return 100 if self.is_share else 1

    @property
    def suffix(self) -> str:
        """For the title of an axis or a column."""
        return ", in percentage points" if self.is_share else ""

    def number(self, value: float | None, se: float | None, sign: str = "") -> str:
        return amount(None if value is None else self.scale * value, se and self.scale * se, sign)

    def size(self, value: float | None, se: float | None, sign: str = "") -> str:
        """
        >>> Units(True).size(0.123, 0.02), Units(False).size(0.123, 0.02, "+")
        ('12.3 percentage points', '+0.123')
        """
        return self.number(value, se, sign) + " percentage points" * self.is_share

    def level(self, value: float, se: float | None = None) -> str:
        """A value of the outcome itself."""
        return self.number(value, se) + "%" * self.is_share

    def span(self, bounds: Sequence[float] | None, se: float | None) -> str:
        return " to ".join(self.number(bound, se) for bound in bounds or [])

    def with_interval(self, effect: Effect) -> str:
        size = self.size(effect["estimate"], effect["se"], "+")
        return f"{size} (95% interval {self.span(effect['interval'], effect['se'])})"


@dataclass
class Estimated:
    """One of the estimates that a study asked for. It has a `contrast`, `theme` or `feature`."""

    name: str
    effect: Effect
    is_clear: bool
    contrast: Contrast | None = None
    theme: Theme | None = None
    feature: TextFeature | None = None

    @property
    def is_reported(self) -> bool:
        """False for what a search chose, and could not confirm."""
        tested = self.theme or self.feature
        return self.is_clear or not tested or tested["named"]

    @property
    def details(self) -> Details:
        tested = self.theme or self.feature
        unknown = dict.fromkeys(Details.__annotations__)
        return self.contrast or cast(
            Details, unknown | {"subgroups": tested and tested["subgroups"]}
        )


def estimates(result: EffectResult) -> list[Estimated]:
    if result.themes is not None:
        has_levels = len(result.arms or []) > 2
        return [
            Estimated(t["title"] + f" ({t['level']})" * has_levels, t, t["confirmed"], theme=t)
            for t in [*result.themes, *cast(list[Theme], result.unconfirmed)]
        ]
    if result.features is not None:
        features = [*result.features, *cast(list[TextFeature], result.unconfirmed)]
        return [Estimated(own["title"], own, own["confirmed"], feature=own) for own in features]
    return [
        Estimated(_name(own), own, not own["interval"][0] <= 0 <= own["interval"][1], own)
        for own in result.contrasts or [_only_contrast(result)]
    ]


def _only_contrast(result: EffectResult) -> Contrast:
    levels = result.levels
    return Contrast(
        treatment=result.settings["treatment"],
        level=levels["treated"] if levels else None,
        control=levels["control"] if levels else None,
        estimate=result.estimate,
        se=result.se,
        interval=result.interval,
        rows=result.rows["used"],
        unadjusted=result.unadjusted,
        trusted=result.trusted,
        subgroups=result.subgroups,
        by_concepts=result.by_concepts,
        placebo=result.placebo,
        robustness_value=result.robustness_value,
        gold=result.gold,
    )


def _name(contrast: Contrast) -> str:
    level = contrast["level"]
    return f"{contrast['treatment']}{'' if level is None else f' = {arm_name(level)}'}"


def arm_name(level: object) -> str:
    """
    >>> arm_name("1.0"), arm_name("1.05")
    ('1', '1.05')
    """
    return re.sub(r"^(-?\d+)\.0+$", r"\1", str(level))


def quoted_series(names: Sequence[str]) -> str:
    return series(f"“{name}”" for name in names)


def checked_name(result: EffectResult, column: str) -> str:
    """With `--gold`, the answer is about the checked values, and not the model's labels."""
    columns = result.gold["columns"] if result.gold else []
    return next((own["checked"] for own in columns if own["model"] == column), column)


def treatment_name(result: EffectResult) -> str:
    """Of a study with two arms."""
    if words := result.settings["treatment_words"]:
        return f"using “{', '.join(words[:4])}{', …' * (len(words) > 4)}”"
    level = arm_name(result.levels["treated"] if result.levels else "")
    name = f"“{checked_name(result, result.settings['treatment'])}”"
    return name if level.lower() in ("1", "true", "yes") else f"{name} = {level}"


def outcome_name(result: EffectResult) -> str:
    settings = result.settings
    if trials := settings["trials"]:
        return f"the rate of “{settings['outcome']}” in “{trials}”"
    value = f" = {settings['positive']}" * (settings["positive"] is not None)
    name = checked_name(result, settings["outcome"])
    return "the chance of " * result.binary + f"“{name}”{value}"


def adjusted_for(result: EffectResult) -> str:
    settings, model = result.settings, result.settings.get("model")
    text = "the rest of the text" if settings["treatment_words"] else "the text"
    parts = [text] * settings["reads_text"]
    parts += ["the embeddings"] * (model == "embeddings" or settings["embeddings"])
    parts += ["whatever your predictions used"] * (model == "predictions" and not parts)
    coded = [
        own["checked"]
        for own in (result.gold["columns"] if result.gold else [])
        if not own["model"]
    ]
    given = [
        *settings["covariate"],
        *coded,
        *settings["mediator"],
        settings["by"],
        settings["within"],
    ]
    names = [checked_name(result, name) for name in dict.fromkeys(filter(None, given))]
    parts += [f"“{name}”" for name in names] if len(names) < 5 else [f"{len(names)} columns"]
    if found := sum(entry["dim"] is None for entry in result.confounders):
        parts.append(count(found, "sentence concept"))
    return series(parts + [f"concept {dim}" for dim in settings["concept"]])


def mediator_name(result: EffectResult) -> str:
    named = [f"“{name}”" for name in result.settings["mediator"]]
    return series(["the text"] * (result.settings["role"] == "mediator") + named)
