"""The options of `challenge`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from tellword.base import purposes
from tellword.base.errors import TellwordError
from tellword.base.files import PathLike
from tellword.options import shared
from tellword.options.auditing import FindingIds, StudyOptions
from tellword.options.declaring import Option


def _renamings(entries: list[str]) -> dict[str, str]:
    if wrong := [entry for entry in entries if not all(entry.partition("="))]:
        raise TellwordError(f"Write --rename as MODEL_LABEL=CLASS, not {wrong[0]!r}.")
    renamed: dict[str, str] = {}
    for name, _, own in (entry.partition("=") for entry in entries):
        if renamed.setdefault(name, own) != own:
            raise TellwordError(f"--rename gives {name!r} two classes. Give it one.")
    return renamed


def _lists(entries: list[str]) -> list[list[str]]:
    return [[entry] for entry in entries]


@dataclass(frozen=True, kw_only=True)
class ChallengeOptions(StudyOptions):
    """Test whether your own model relies on the suspects."""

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
    predict: Annotated[
        Any,
        Option("A function or a scikit-learn pipeline.", "MODULE:FUNCTION"),
    ] = None
    model: Annotated[
        Any,
        Option("A Hugging Face classifier.", "NAME_OR_FOLDER", role="input"),
    ] = None
    write: Annotated[
        PathLike | None,
        Option(
            "Where to write the edited texts, for you to score.", "EDITS", writes=purposes.EDITS
        ),
    ] = None
    scored: Annotated[
        Any, Option("That file, with your model's answers.", "EDITS", role="table")
    ] = None
    rename: Annotated[
        Mapping[str, str] | None,
        Option(
            "Which of the data's classes a label of the model is.",
            "MODEL_LABEL=CLASS",
            flag_type=list[str],
            parse=_renamings,
        ),
    ] = None
    min_shift: Annotated[
        float, Option("The smallest shift in probability that counts as reliance.")
    ] = 0.03
    pairs: Annotated[int, Option("In how many rows each edit is made.", least=10, most=10_000)] = (
        200
    )
    max_texts: Annotated[int, Option("The most texts that the model is asked about.", least=20)] = (
        20_000
    )
    batch_size: Annotated[int, Option("How many texts go in one call.", least=1)] = 256
    fail_on: Annotated[
        str | None, Option("Exit 1 if the model relies on any cue.", choices=("reliance",))
    ] = None
    out: shared.Out = None

    unused: ClassVar = {
        "predictions": "edited texts need new predictions. Use --write and --scored",
        "id": "challenge names rows by their number",
        "probe": "challenge trains no probe",
    }
