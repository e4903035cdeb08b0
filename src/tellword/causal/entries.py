"""The nested values of an effect's result. They are dictionaries, as in its JSON."""

from typing import Literal, TypedDict


class Levels(TypedDict):
    control: str
    treated: str


class Effect(TypedDict):
    estimate: float
    se: float
    interval: list[float]


class Alternative(Effect):
    reads_text: bool


class Placebo(Effect):
    p: float


class IfNoisy(TypedDict):
    """The split-half reading. `reliability` is the correlation of the two halves' scores."""

    estimate: float
    interval: list[float]
    reliability: float


class Check(TypedDict):
    name: str
    status: Literal["passed", "failed", "not run"]
    reason: str | None  # Why it was not run.


class MissingOutcomes(TypedDict):
    rows: int
    treated: float  # The share of each arm that has no outcome.
    controls: float
    corrected: bool


class Subgroup(TypedDict):
    """A subgroup with too few rows in an arm has no estimate."""

    name: str
    rows: int
    estimate: float | None
    se: float | None
    interval: list[float] | None


class Subgroups(TypedDict):
    groups: list[Subgroup]
    p: float | None


class Estimates(TypedDict):
    q_only: float
    plugin: float | None
    aipw: float
    aipw_full: float | None
    tmle: float | None


class Histogram(TypedDict):
    controls: list[int]
    treated: list[int]


class Overlap(TypedDict):
    effective_controls: float
    effective_treated: float
    treated: int
    controls: int
    trimmed: int
    trimmed_treated: int
    trimmed_share: float
    extreme_share: float
    histogram: Histogram
    trimmed_rows: list[int]


class ObservedStrength(TypedDict):
    name: str
    treatment_share: float
    outcome_share: float
    strength: float


class Sensitivity(TypedDict):
    interval_reaches_zero: float | None
    observed: list[ObservedStrength]


class Balance(TypedDict):
    """`before` and `after` are standardised gaps. A covariate has no share in each arm."""

    kind: str
    field: str
    name: str
    treated: float | None
    controls: float | None
    before: float
    after: float


class Confounder(Balance):
    dim: int
    words: list[str]
    outcome_gap: float
    bias: float


class Topic(TypedDict):
    id: int
    words: list[str]
    share: float
    with_treatment: float
    with_outcome: float


class Score(TypedDict):
    """How an estimator did over simulated draws. Each `_se` is a Monte Carlo error."""

    truth: float
    bias: float
    rmse: float
    coverage: float | None
    draws: int
    bias_se: float | None
    rmse_se: float | None
    coverage_se: float | None


class ScenarioScore(Score):
    scenario: str
    model: str
    estimator: str
    # Shares of draws, for the estimate that `effect` leads with. Wrong is over three errors off.
    trusted: float | None
    trusted_and_wrong: float | None
