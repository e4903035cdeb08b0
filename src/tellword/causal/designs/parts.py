"""What a design of contrasts hands back."""

from dataclasses import dataclass, field, replace

from tellword.base.plain import Json
from tellword.causal.checks.registry import Case
from tellword.causal.contrasts.base import FittedContrast
from tellword.causal.estimators import Estimate
from tellword.causal.missing import Correction
from tellword.causal.models.protocol import Fit
from tellword.causal.study import EffectStudy, Term


@dataclass
class Part:
    """One contrast of a study. Of several arms, its own `study` has only two."""

    term: Term
    study: EffectStudy
    case: Case
    estimate: Estimate  # With an influence value for each row of the whole study.
    se: float
    fits: list[Fit] = field(default_factory=list)  # The folds' models, in the first split.

    @classmethod
    def of(cls, term: Term, study: EffectStudy, fit: FittedContrast, missing: Correction) -> "Part":
        q = study.q
        is_property = q.role == "treatment" and not q.wording and q.adjusts_for_text
        case = Case(fit, missing, study.source.left_out, q.options.placebo, is_property)
        estimate = replace(fit.typical.main, value=fit.effect["estimate"])
        return cls(term, study, case, estimate, fit.effect["se"])


@dataclass
class Fitted:
    estimand: str
    estimator: str
    parts: list[Part]
    settings: Json = field(default_factory=dict)  # Where they differ from the plan's.
