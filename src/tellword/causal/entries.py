"""The nested values of an effect's result. They are dictionaries, as in its JSON."""

from typing import Literal, NotRequired, TypedDict


class ArmNames(TypedDict):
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


class Check(TypedDict):
    name: str
    status: Literal["passed", "failed", "not run"]
    reason: str | None  # Why it was not run.


class MissingOutcomes(TypedDict):
    rows: int
    treated: float | None  # The share of each arm that has no outcome, where there are two arms.
    controls: float | None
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
    dim: int | None  # None for a concept of whole sentences.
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


class Pair(TypedDict):
    """Two rows of the table, counted from 0. Each list has the treated row first."""

    treated: int
    control: int
    distance: float
    term: str | None  # The contrast or feature that it is for, where there are several.
    shown: list[str]  # The start of each text or, with no text, the covariates.
    treatments: list[float]
    outcomes: list[float]
    marked: NotRequired[list[str]]  # The text that has a feature, in plain and marked parts.


class ConceptEffect(Effect):
    """The estimate is the effect in the rows with these words, less that in the other rows."""

    title: str
    words: list[str]
    rows: int
    inside: Effect
    outside: Effect
    confirmed: bool


class Split(TypedDict):
    chosen_on: int
    estimated_on: int


class ThemeSplit(Split):
    p: float | None  # Of all the chosen themes together, in the rows that did not choose them.


class ByConcepts(Split):
    concepts: list[ConceptEffect]


class Beside(TypedDict):
    """The estimates that stand beside one that `--gold` corrected."""

    naive: float | None  # With the model's labels taken as true.
    naive_interval: list[float] | None
    gold_only: float | None
    gold_only_interval: list[float] | None
    needed: int | None  # The further checked rows that would halve the interval, if any would.


class CheckedColumn(TypedDict):
    model: str | None
    checked: str
    role: str
    measure: str | None  # share or correlation
    agreement: dict[str, float] | None  # By arm.


class Gold(Beside):
    """With several contrasts, each has its own `Beside`, and those keys are None here."""

    rows: int
    agreement: dict[str, float] | None  # That of the first column that a model labelled.
    columns: list[CheckedColumn]


class Suspected(TypedDict):
    """What seems to confound, where the words only hint at it."""

    treated_words: list[str]
    control_words: list[str]
    columns: list[str]  # Unused ones that go with both treatment and outcome.


class Details(TypedDict):
    """What a single effect has at the top of its result, and one of several has in its entry."""

    subgroups: Subgroups | None
    by_concepts: ByConcepts | None
    placebo: Placebo | None
    robustness_value: float | None
    gold: Beside | None


class Contrast(Effect, Details):
    """A dose has no level and no control: its estimate is a slope."""

    treatment: str
    level: str | None
    control: str | None
    rows: int
    unadjusted: float
    trusted: bool


class ThemeExample(TypedDict):
    row: int
    arm: str
    text: list[str]  # Plain and marked parts in turn.


class Tested(Effect):
    """`confirmed` means that the interval excludes zero, on the side that the search expected."""

    title: str
    words: list[str]
    rows: int  # Those with it, among the rows that estimated it.
    named: bool
    confirmed: bool
    splits: float | None  # The share of the random splits that confirmed it, or one like it.
    subgroups: Subgroups | None


class Theme(Tested):
    level: str
    treated: float  # The share of that level's answers that hold the theme.
    control: float
    examples: list[ThemeExample]


class TextFeature(Tested):
    kind: str
    unadjusted: float  # Without the blocks, the covariates or the other features.
    given_rest: float | None  # With further features of the text held fixed.
    fades: bool  # Whether that takes most of it away. A feature of a search is then not confirmed.


class DoseBin(TypedDict):
    dose: float
    rows: int
    outcome: float  # Adjusted as the slope is.
    interval: list[float]
    line: float


class DoseCurve(TypedDict):
    """`p` tests a broken line against a straight one."""

    bins: list[DoseBin]
    p: float | None
    spread: float  # The dose's standard deviation.
    explained: float  # The share of its variance that the adjustment takes away.


class Arm(TypedDict):
    level: str
    rows: int
    words: float | None  # The mean length of an answer, where the text is the outcome.
