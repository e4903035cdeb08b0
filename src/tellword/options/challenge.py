"""The options of `challenge`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from tellword.base import purposes
from tellword.base.files import PathLike
from tellword.options import asking, shared
from tellword.options.auditing import FindingIds, SavedAudit, StudyOptions, Test
from tellword.options.declaring import Names, Option


def _lists(entries: list[str]) -> list[list[str]]:
    return [[entry] for entry in entries]


@dataclass(frozen=True, kw_only=True)
class ChallengeOptions(StudyOptions):
    """Test whether your own model relies on the suspects."""

    test: Test = None
    audit: SavedAudit = None
    finding: FindingIds = None
    words: Annotated[
        str | Sequence[str | Sequence[str]] | None,
        Option(
            "Your own list of words to test; repeat it for several lists.",
            "W1,W2,…",
            flag_type=list[str],
            parse=_lists,
        ),
    ] = None
    phrase: Annotated[
        Names, Option("Your own phrase to test, moved as a whole; repeat it for several.", "TEXT")
    ] = None
    predict: asking.Predict = None
    model: asking.Model = None
    device: asking.Device = "auto"
    write: Annotated[
        PathLike | None,
        Option(
            "Where to write the edited texts, for you to score.", "EDITS", writes=purposes.EDITS
        ),
    ] = None
    scored: Annotated[
        Any, Option("That file, with your model's answers.", "EDITS", role="table")
    ] = None
    rename: asking.Rename = None
    min_shift: Annotated[
        float, Option("The smallest shift that counts as reliance, on the scale of strength.")
    ] = 0.03
    pairs: Annotated[int, Option("In how many rows each edit is made.", least=10, most=10_000)] = (
        200
    )
    max_texts: Annotated[int, Option("The most texts that the model is asked about.", least=20)] = (
        20_000
    )
    batch_size: asking.BatchSize = 256
    fail_on: Annotated[
        str | None, Option("Exit 1 if the model relies on any cue.", choices=("reliance",))
    ] = None
    out: shared.Out = None
