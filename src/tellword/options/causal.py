"""The options of `effect` and `validate`."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any

from tellword.base import purposes
from tellword.base.files import PathLike
from tellword.options import shared
from tellword.options.declaring import Names, Option, Options
from tellword.options.training import Training

_MODELS = "default|none|bow|concepts|lda|encoder|nn|atm|catm|cbert"
EXPORTS = (
    *(f"{name}.csv" for name in ("estimates", "predictions", "balance")),
    *(f"{name}.svg" for name in ("estimates", "overlap", "confounders", "balance", "topics")),
    *("subgroups.svg", "pairs.csv"),
    "table.tex",
    "methods.txt",
)


def exported_files(folder: PathLike) -> list[Path]:
    """A folder that does not exist yet is made, and holds nothing to lose."""
    if not Path(folder).exists():
        return []
    return [*(Path(folder, name) for name in EXPORTS), *Path(folder).glob("dose*.svg")]


def _column(help: str) -> Option:
    return Option(help, "COL")


Treated = Annotated[Any, Option("The treated level, unless it is 1, true or yes.", "VALUE")]
NeuralSettings = Annotated[
    Training | None, Option("The settings of a neural model.", group=Training)
]


@dataclass(frozen=True)
class EffectOptions(Options):
    """Estimate an effect, with text as confounder, mediator, treatment or outcome."""

    data: shared.Data
    _: KW_ONLY
    outcome: Annotated[
        str | None, _column("The outcome: a column of numbers, or of yes and no.")
    ] = None
    trials: Annotated[
        str | None, _column("The number of trials, of which --outcome counts the successes.")
    ] = None
    treatment: Annotated[
        Any,
        Option(
            "A column of arms or doses; repeat it for several. In Python, it can be a Finding.",
            "COL",
            flag_type=list[str],
        ),
    ] = None
    text: shared.Text = None
    treatment_words: Annotated[Names, Option("Words whose use is the treatment.", "W1,W2,…")] = None
    words: Annotated[
        Names,
        Option(
            "A theme of --role outcome, or a feature of --role treatment, named in advance; "
            "repeat it for several.",
            "W1,W2,…",
        ),
    ] = None
    top: Annotated[
        int | None,
        Option("The most themes, features or concepts that a search may choose.", least=1, most=50),
    ] = None
    finding: Annotated[
        str | None, Option("A finding or story of --audit, as the treatment.", "ID")
    ] = None
    audit: Annotated[
        PathLike | None, Option("The JSON of an audit of other rows.", "FILE", role="input")
    ] = None
    covariate: Annotated[Names, Option("A column to adjust for as well.", "COL")] = None
    categorical: Annotated[
        Names, Option("A covariate or treatment whose numbers are categories.", "COL")
    ] = None
    concept: Annotated[
        int | Sequence[int] | None,
        Option("A concept of the space, as a covariate.", "DIM", flag_type=list[int]),
    ] = None
    sentences: Annotated[
        bool, Option("Also name and adjust for concepts of whole sentences that confound.")
    ] = False
    mediator: Annotated[
        Names, Option("A measured column through which the treatment works in part.", "COL")
    ] = None
    randomised: Annotated[
        bool, Option("The treatment was assigned at random, so nothing can confound it.")
    ] = False
    gold: Annotated[
        Mapping[str, str] | Names,
        Option(
            "A model's labels, and the column in which a person checked some; or only the "
            "second, for a confounder that was coded in some rows.",
            "[MODEL_COL=]CHECKED_COL",
            flag_type=list[str],
        ),
    ] = None
    gold_probability: Annotated[
        str | None, _column("Each row's chance of being checked, if it was not the same for all.")
    ] = None
    labels: Annotated[
        PathLike | Sequence[PathLike] | None,
        Option(
            "A sheet of --to-label, filled in; repeat it for several.",
            "FILE",
            role="table",
            flag_type=list[str],
        ),
    ] = None
    to_label: Annotated[
        int | None, Option("Write this many rows, drawn at random, for a person to code.", least=1)
    ] = None
    write: Annotated[
        PathLike | None,
        Option("Where to write the rows of --to-label.", "FILE", writes=purposes.NEW_TABLE),
    ] = None
    counts: Annotated[str | None, _column("How many identical rows each row stands for.")] = None
    group: shared.Group = None
    treated: Treated = None
    control: Annotated[
        Any,
        Option("The control level. With --treated, other levels are left out.", "VALUE"),
    ] = None
    positive: Annotated[Any, Option("The outcome's value that counts as 1.", "VALUE")] = None
    within: Annotated[str | None, _column("Compare only rows with the same value here.")] = None
    block_weights: Annotated[
        str | None, Option("How --within averages its blocks.", choices=("precision", "rows"))
    ] = None
    weight: Annotated[str | None, _column("A column of sampling weights.")] = None
    by: Annotated[str | None, _column("Give the effect for each value of this column.")] = None
    by_concepts: Annotated[
        bool, Option("Look for themes of the text in whose rows the effect differs.")
    ] = False
    pairs: Annotated[
        int | None,
        Option("Show this many pairs of a treated row and a control like it.", least=1, most=500),
    ] = None
    role: Annotated[
        str | None,
        Option(
            "The part that the text plays.",
            choices=("confounder", "mediator", "treatment", "outcome"),
        ),
    ] = None
    estimand: Annotated[
        str | None,
        Option(
            "Whose effect it is: att by default, nde for a mediator, slope for a dose.",
            choices=("att", "ate", "nde", "slope"),
        ),
    ] = None
    model: Annotated[
        Any, Option("What reads the text. In Python, it can be a TextModel.", _MODELS)
    ] = None
    encoder: shared.Encoder = None
    training: NeuralSettings = None
    save_model: Annotated[
        PathLike | None,
        Option("Where to save a neural model fitted on all rows.", "FILE", writes=purposes.MODEL),
    ] = None
    weighting: Annotated[
        str | None,
        Option("How the arms are made comparable.", choices=("balance", "outcome", "propensity")),
    ] = None
    folds: Annotated[
        Any,
        Option(
            "The folds for cross-fitting: 5, or 3 for a model that is trained.",
            least=2,
            flag_type=int,
        ),
    ] = None
    repeats: Annotated[
        int, Option("Take the median over this many splits.", least=1, most=1_000)
    ] = 1
    trim: Annotated[float, Option("Drop rows whose propensity is this close to the limit.")] = 0.01
    placebo: Annotated[bool, Option("Also estimate the effect of a fake treatment.")] = False
    embeddings: Annotated[Any, Option("Your own vector for each row.", flag="none")] = None
    learners: Annotated[
        tuple[Any, Any] | None,
        Option("Your scikit-learn models of the outcome and the treatment.", flag="none"),
    ] = None
    predictions: Annotated[
        tuple[Any, ...] | None,
        Option(
            "Your own out-of-fold q0, q1 and g for each row. For a dose or several arms, those of "
            "the outcome and of the treatment.",
            flag="none",
        ),
    ] = None
    space: shared.SpaceName = None
    lang: shared.Lang = None
    scheduler: shared.Scheduler = None
    read: shared.Read = None
    seed: shared.Seed = 0
    export: Annotated[
        PathLike | None,
        Option(
            "A folder for tables, figures and a methods paragraph.",
            "FOLDER",
            writes=purposes.EXPORT,
            files=exported_files,
        ),
    ] = None
    out: shared.Out = None


@dataclass(frozen=True)
class ValidateOptions(Options):
    """Simulate known effects on your texts, to see which method you can trust."""

    data: shared.Data
    text: shared.Text = None
    _: KW_ONLY
    treatment: Annotated[str | None, _column("A real treatment: a column with two levels.")] = None
    treated: Treated = None
    confounder: Annotated[
        str | None, _column("A category that the text reveals; by default, one is derived.")
    ] = None
    outcome: Annotated[
        str | None, _column("A real experiment's outcome, for rejection sampling.")
    ] = None
    model: Annotated[
        Any,
        Option("What reads the text; repeat it to compare models.", _MODELS, flag_type=list[str]),
    ] = None
    encoder: shared.Encoder = None
    training: NeuralSettings = None
    scenario: Annotated[
        Names, Option("A scenario of docs/effects.md, or all for the wide benchmark.", "NAME")
    ] = None
    strength: Annotated[float | None, Option("The strength of confounding, b₁.")] = None
    draws: Annotated[int, Option("How often to simulate each scenario.", least=1, most=10_000)] = 20
    space: shared.SpaceName = None
    lang: shared.Lang = None
    scheduler: shared.Scheduler = None
    read: shared.Read = None
    seed: shared.Seed = 0
    out: shared.Out = None
