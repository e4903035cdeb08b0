"""`effect` and `validate`."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import tellword
from tellword.base.errors import TellwordError
from tellword.base.files import check_writable
from tellword.cli import flags
from tellword.cli.output import complain, progress, show

Treatment = Annotated[str | None, Option(metavar="COL", help="A column with two levels.")]
Treated = Annotated[
    str | None, Option(metavar="VALUE", help="The treated level, unless it is 1, true or yes.")
]
_MODELS = "default|none|bow|concepts|lda|encoder|nn|atm|catm|cbert"


def _training(
    epochs: Annotated[int | None, Option(help="The most passes of a neural model.")] = None,
    batch_size: Annotated[int | None, Option(help="Texts in a training step.")] = None,
    learning_rate: Annotated[float | None, Option(help="The peak rate of Adam.")] = None,
    max_tokens: Annotated[int | None, Option(help="Where an encoder cuts a text short.")] = None,
    topics: Annotated[int | None, Option(help="Topics of catm, atm and nn.")] = None,
    lm_weight: Annotated[
        float | None, Option(help="Of the language loss; 0 for supervision alone.")
    ] = None,
    propensity_weight: Annotated[float | None, Option(help="Of the treatment's loss.")] = None,
    outcome_weight: Annotated[float | None, Option(help="Of the outcome's loss.")] = None,
    device: Annotated[
        str | None, Option(metavar="auto|cpu|cuda|mps", help="Where a neural model runs.")
    ] = None,
) -> Any:
    return tellword.Training(**locals())


def _effect_flags(
    data: flags.Data,
    outcome: Annotated[str, Option(metavar="COL", help="A column of numbers, or of yes and no.")],
    treatment: Treatment = None,
    treatment_words: Annotated[
        str | None, Option(metavar="W1,W2,…", help="Treated rows are those with any of these.")
    ] = None,
    text: flags.Text = None,
    covariate: Annotated[
        list[str] | None, Option(metavar="COL", help="Also adjust for this column.")
    ] = None,
    categorical: Annotated[
        list[str] | None, Option(metavar="COL", help="A covariate whose numbers are categories.")
    ] = None,
    concept: Annotated[
        list[int] | None, Option(metavar="DIM", help="A concept of the space, as a covariate.")
    ] = None,
    group: flags.Group = None,
    treated: Treated = None,
    control: Annotated[
        str | None, Option(metavar="VALUE", help="The control level; other levels are left out.")
    ] = None,
    positive: Annotated[
        str | None, Option(metavar="VALUE", help="The outcome's value that counts as 1.")
    ] = None,
    within: Annotated[
        str | None, Option(metavar="COL", help="Compare only rows of the same block.")
    ] = None,
    block_weights: Annotated[
        str | None, Option(metavar="precision|rows", help="How --within averages its blocks.")
    ] = None,
    weight: Annotated[str | None, Option(metavar="COL", help="Sampling weights.")] = None,
    by: Annotated[
        str | None, Option(metavar="COL", help="Give the effect in each subgroup.")
    ] = None,
    role: Annotated[
        str | None, Option(metavar="confounder|mediator|treatment", help="The text's part.")
    ] = None,
    estimand: Annotated[
        str | None,
        Option(metavar="att|ate|nde", help="Whose effect; att unless the text mediates."),
    ] = None,
    model: Annotated[str | None, Option(metavar=_MODELS, help="What reads the text.")] = None,
    encoder: flags.Encoder = None,
    weighting: Annotated[
        str | None,
        Option(metavar="balance|outcome|propensity", help="How the arms are made comparable."),
    ] = None,
    save_model: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also fit a neural model on all rows, and save it."),
    ] = None,
    folds: Annotated[
        int | None, Option(help="Folds for cross-fitting: 5, or 3 for a model that is trained.")
    ] = None,
    repeats: Annotated[int, Option(help="Take the median over this many splits.")] = 1,
    trim: Annotated[
        float, Option(help="Drop rows whose propensity is this close to the limit.")
    ] = 0.01,
    placebo: Annotated[
        bool, Option("--placebo", help="Also estimate a fake treatment's effect.")
    ] = False,
    space: flags.SpaceName = None,
    lang: flags.Lang = None,
    scheduler: flags.Scheduler = None,
    seed: flags.Seed = 0,
) -> dict[str, Any]:
    return dict(locals())


def _saved_finding(path: Path | None, name: str) -> dict[str, Any]:
    if path is None:
        raise TellwordError(
            "--finding needs --audit, the file that `tellword audit --out FILE.json` wrote."
        )
    try:
        found = [
            entry for entry in json.loads(path.read_bytes())["findings"] if entry["id"] == name
        ]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise TellwordError(f"{path} is not an audit's JSON ({error}).") from error
    if not found:
        raise TellwordError(f"{path} has no finding with the id {name!r}.")
    return dict(found[0])


@flags.with_flags(options=_effect_flags, training=_training, read=flags.reading)
def effect(
    options: dict[str, Any],
    finding: Annotated[
        str | None, Option(metavar="ID", help="A finding of --audit, as the treatment.")
    ] = None,
    audit: Annotated[
        Path | None, Option(metavar="FILE", help="An audit's JSON, from other rows.")
    ] = None,
    export: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write tables, figures and a methods paragraph.")
    ] = None,
    out: flags.Out = None,
    as_json: flags.Json = False,
    training: Any = None,
    read: Any = None,
) -> None:
    """Estimate an effect, with text as confounder, mediator or treatment."""
    check_writable(out, [options["data"], audit])
    if finding is not None:
        if options["treatment"] is not None:
            raise TellwordError("Give either --treatment or --finding.")
        options["treatment"] = _saved_finding(audit, finding)
    with progress():
        result = tellword.effect(**options, training=training, read=read)
    if export is not None:
        result.export(export)
        complain(f"Wrote the exports to {export}")
    if options["save_model"] is not None:
        complain(f"Wrote {options['save_model']}")
    show(result, as_json, out)


@flags.with_flags(training=_training, read=flags.reading)
def validate(
    data: flags.Data,
    text: flags.Text = None,
    treatment: Treatment = None,
    treated: Treated = None,
    confounder: Annotated[
        str | None, Option(metavar="COL", help="A category that the text reveals; else derived.")
    ] = None,
    outcome: Annotated[
        str | None,
        Option(metavar="COL", help="A real experiment's outcome, for rejection sampling."),
    ] = None,
    model: Annotated[
        list[str] | None, Option(metavar=_MODELS, help="Repeat it to compare models.")
    ] = None,
    encoder: flags.Encoder = None,
    scenario: Annotated[
        list[str] | None, Option(metavar="NAME", help="Run only these; see docs/validate.md.")
    ] = None,
    strength: Annotated[float | None, Option(help="The strength of confounding, b₁.")] = None,
    draws: Annotated[int, Option(help="Simulations of each scenario.")] = 20,
    space: flags.SpaceName = None,
    lang: flags.Lang = None,
    scheduler: flags.Scheduler = None,
    seed: flags.Seed = 0,
    out: flags.Out = None,
    as_json: flags.Json = False,
    training: Any = None,
    read: Any = None,
) -> None:
    """Simulate known effects on your texts, to see which method you can trust."""
    options = {name: value for name, value in locals().items() if name not in ("out", "as_json")}
    check_writable(out, [data])
    with progress():
        result = tellword.validate(**options)
    show(result, as_json, out)
