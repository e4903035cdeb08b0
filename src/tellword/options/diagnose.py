"""The options of `diagnose`."""

from dataclasses import KW_ONLY, dataclass, fields
from typing import Annotated, Any

from tellword.base import purposes
from tellword.base.files import PathLike
from tellword.options import asking, auditing, shared
from tellword.options.auditing import ProbedOptions
from tellword.options.declaring import Option, Options


@dataclass(frozen=True)
class DiagnoseOptions(Options):
    """Say why a model is worse on new data, and try what would help."""

    train: Annotated[
        Any, Option("The data that the model learns from.", "TRAIN", role="table", flag="argument")
    ]
    new: Annotated[
        Any, Option("New rows, with labels or without.", "NEW", role="table", flag="argument")
    ]
    text: shared.Text = None
    label: Annotated[str | None, Option("The column of classes, of tags or of answers.", "COL")] = (
        None
    )
    _: KW_ONLY
    choice: auditing.Choice = None
    answers: auditing.Answers = None
    test: Annotated[
        Any, Option("Rows like TRAIN's, on which the model was not trained.", "DATA", role="table")
    ] = None
    audit: auditing.SavedAudit = None
    group: shared.Group = None
    label_kind: auditing.LabelKind = "auto"
    predict: asking.Predict = None
    model: asking.Model = None
    predictions: Annotated[
        str | None, Option("Your model's answers, in NEW and in the test set.", "COL")
    ] = None
    device: asking.Device = "auto"
    rename: asking.Rename = None
    batch_size: asking.BatchSize = 256
    fit: shared.Fit = None
    to_label: Annotated[
        int | None, Option("Write this many rows of NEW, drawn at random, to be labelled.", least=1)
    ] = None
    write: Annotated[
        PathLike | None,
        Option(
            "Where to write the recommended training set, or the rows of --to-label.",
            "FILE",
            writes=purposes.TRAINING_SET,
        ),
    ] = None
    fail_on: Annotated[
        str | None, Option("Exit 1 if the model is clearly worse on NEW.", choices=("drop",))
    ] = None
    space: shared.SpaceName = None
    lang: shared.Lang = None
    encoder: shared.Encoder = None
    scheduler: shared.Scheduler = None
    read: shared.Read = None
    seed: shared.Seed = 0
    out: shared.Out = None

    def of_training(self) -> ProbedOptions:
        """The options with which TRAIN is audited."""
        names = {f.name for f in fields(ProbedOptions)} & {f.name for f in fields(self)}
        return ProbedOptions(self.train, **{n: getattr(self, n) for n in names - {"fail_on"}})
