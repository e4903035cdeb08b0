"""The options of `review`."""

from dataclasses import dataclass
from typing import Annotated

from tellword.base import purposes
from tellword.base.files import PathLike
from tellword.options import shared
from tellword.options.auditing import Id, SavedAudit, StudyOptions, Test
from tellword.options.declaring import Option


@dataclass(frozen=True, kw_only=True)
class ReviewOptions(StudyOptions):
    """List the rows that need a second look: likely wrong labels, and copies."""

    test: Test = None
    audit: SavedAudit = None
    id: Id = None
    predictions: Annotated[
        str | None, Option("Your model's out-of-fold classes or probabilities, in DATA.", "COL")
    ] = None
    write: Annotated[
        PathLike | None,
        Option("Where to write a sheet of the flagged rows.", "FILE", writes=purposes.NEW_TABLE),
    ] = None
    out: shared.Out = None
