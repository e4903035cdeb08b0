"""The options of `audit`, and of the commands that start with one."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Any

from tellword.base import purposes
from tellword.base.errors import TellwordError
from tellword.base.files import PathLike, names_folder
from tellword.options import sentences as sentence_options
from tellword.options import shared
from tellword.options.declaring import Names, Option, Options, as_list

LOCAL_JUDGE = "google/flan-t5-base"


def _descriptions(entries: list[str]) -> dict[str, list[str]]:
    described: dict[str, list[str]] = {}
    for entry in entries:
        name, _, words = entry.rpartition("=")
        if not name or not words.strip():
            raise TellwordError(f"Write --describe as CLASS=WORDS, not {entry!r}.")
        described.setdefault(name, []).append(words)
    return described


Choice = Annotated[
    Names,
    Option(
        "An option's column, repeated for each, or one column of lists. --text is then the "
        "prompt, and --label names the right option.",
        "COL",
    ),
]
Answers = Annotated[
    str | None,
    Option(
        "How --label names the right option, where its values leave that open.",
        choices=(
            *("from-0", "from-1", "letters", "columns", "text"),
            *("first-wins", "second-wins", "ranks", "order", "scores"),
        ),
    ),
]
LabelKind = Annotated[
    str,
    Option(
        "Whether labels are classes, or numbers to cut into three bands.",
        choices=("auto", "classes", "number"),
    ),
]
FindingIds = Annotated[
    Names, Option("The id of a finding or a story; repeat it for several.", "ID")
]
Test = Annotated[Any, Option("A test set with the same columns.", "DATA", role="table")]
Id = Annotated[str | None, Option("A column with your own key for each row.", "COL")]
FailOn = Annotated[
    str | None, Option("Exit 1 if such a finding is not accepted.", choices=("suspect", "any"))
]
SavedAudit = Annotated[
    Any,
    Option(
        "A saved audit of this data, whose columns and stories to use.", "AUDIT.json", role="input"
    ),
]
WORDS_ID = "words:"  # Starts the id of some words that are no finding's.


def ids_and_words(ids: Names) -> tuple[list[str], list[str]]:
    """The ids of findings and stories, and the lists of words that the other ids spell out."""
    listed = [name for name in as_list(ids) if name.startswith(WORDS_ID)]
    words = [name.removeprefix(WORDS_ID).partition("@")[0] for name in listed]
    return [name for name in as_list(ids) if name not in listed], words


@dataclass(frozen=True)
class StudyOptions(Options):
    """What it takes to find the cues in a labelled data set, and to judge them."""

    data: shared.Data
    text: shared.Text = None
    label: Annotated[Names, Option("The label column; repeat it for several.", "COL")] = None
    _: KW_ONLY
    choice: Choice = None
    answers: Answers = None
    choice_kind: Annotated[
        str | None,
        Option(
            "Whether the chosen option is a question's right answer, or what someone preferred.",
            choices=("benchmark", "preference"),
        ),
    ] = None
    group: shared.Group = None
    meta: Annotated[Names, Option("A column that should not give the label away.", "COL")] = None
    label_kind: LabelKind = "auto"
    space: shared.SpaceName = None
    lang: shared.Lang = None
    encoder: shared.Encoder = None
    sentences: sentence_options.Sentences = False
    embeddings: sentence_options.Embeddings = None
    dictionary: sentence_options.Dictionary = None
    save_dictionary: sentence_options.SaveDictionary = None
    describe: Annotated[
        Mapping[str, str | Sequence[str]] | None,
        Option(
            "A few words for what a class means.",
            "CLASS=WORDS",
            flag_type=list[str],
            parse=_descriptions,
        ),
    ] = None
    task_kind: Annotated[
        str | None,
        Option(
            "What the label is: a quality of the text, how texts relate, a topic, or abuse.",
            choices=("plain", "relation", "topics", "abuse"),
        ),
    ] = None
    about: Annotated[Names, Option("Of several texts, one that the label is about.", "COL")] = None
    judge: Annotated[
        bool | PathLike | None,
        Option(
            "Also ask a language model: a small local one, another by name, or a server by URL.",
            "[MODEL_OR_URL]",
            role="input",
        ),
    ] = None
    judge_model: Annotated[str | None, Option("Which of a server's models judges.", "NAME")] = None
    judge_rows: Annotated[
        int, Option("How many example rows the judge sees for each finding.", least=0, most=5)
    ] = 0
    expect: Annotated[
        Names, Option("A word or an id whose findings are to be called expected.", "WORD_OR_ID")
    ] = None
    never: Annotated[Names, Option("A word whose findings are to be called suspect.", "WORD")] = (
        None
    )
    accepted: Annotated[
        PathLike | None, Option("Findings that --save-accepted wrote.", "FILE", role="input")
    ] = None
    scheduler: shared.Scheduler = None
    read: shared.Read = None
    seed: shared.Seed = 0

    # Only the commands that have a use for these declare them as options.
    test: Any = field(default=None, init=False)
    id: str | None = field(default=None, init=False)
    predictions: str | None = field(default=None, init=False)
    probe: str = field(default="default", init=False)
    fail_on: str | None = field(default=None, init=False)
    top: int = field(default=8, init=False)


@dataclass(frozen=True, kw_only=True)
class ProbedOptions(StudyOptions):
    """What `audit` and `inspect` share."""

    test: Test = None
    id: Id = None
    predictions: Annotated[
        str | None, Option("Your model's predicted classes, in the test set if given.", "COL")
    ] = None
    probe: Annotated[
        str,
        Option(
            "How the probe is trained; paper is Adam tuned by Optuna, and far slower.",
            choices=("default", "paper"),
        ),
    ] = "default"


@dataclass(frozen=True, kw_only=True)
class AuditOptions(ProbedOptions):
    """Find what gives the labels away."""

    fail_on: FailOn = None
    top: Annotated[
        int, Option("How many stories to show in the terminal and the card.", least=1)
    ] = 8
    save_accepted: Annotated[
        PathLike | None,
        Option(
            "Where to save today's findings as accepted.",
            "FILE",
            writes=purposes.ACCEPTED,
            updates="accepted",
        ),
    ] = None
    out: shared.Out = None


@dataclass(frozen=True, kw_only=True)
class InspectOptions(ProbedOptions):
    """Follow up on findings or on your own words."""

    audit: SavedAudit = None
    finding: FindingIds = None
    words: Annotated[Names, Option("Your own list of words to follow up on.", "W1,W2,…")] = None
    row: Annotated[
        int | None,
        Option("A row, to show each word's part in the probe's prediction."),
    ] = None
    write: Annotated[
        PathLike | None,
        Option("Where to export every row that has the cue.", "FILE", writes=purposes.INSPECTED),
    ] = None


@dataclass(frozen=True, kw_only=True)
class ConfirmOptions(StudyOptions):
    """Test what is left of the top findings after adjustment, on other rows."""

    top: Annotated[int, Option("How many findings to test.", least=1)] = 8
    out: shared.Out = None


def _unless_folder(path: PathLike) -> list[PathLike]:
    """A folder must be new or empty, so nothing in it can be lost."""
    return [] if names_folder(path) else [path]


@dataclass(frozen=True, kw_only=True)
class RepairOptions(StudyOptions):
    """Take the suspects, or the findings or words named, out of the data."""

    test: Test = None
    fail_on: FailOn = None
    finding: FindingIds = None
    words: Annotated[Names, Option("Delete exactly these words.", "W1,W2,…")] = None
    audit: SavedAudit = None
    fit: shared.Fit = None
    shuffle: Annotated[bool, Option("In choices, put the winner in each place equally often.")] = (
        False
    )
    keep_order: Annotated[bool, Option("In choices, move no option. This is the default.")] = False
    dry_run: Annotated[bool, Option("Show the edits and their counts, and write no data.")] = False
    write: Annotated[
        PathLike | None,
        Option(
            "Where to write the data with its new columns. A folder gets a file for each one read.",
            "FILE",
            writes=purposes.REPAIRED,
            files=_unless_folder,
            flag_needed_without="dry_run",
        ),
    ] = None
    write_test: Annotated[
        PathLike | None,
        Option(
            "Where to write the test set, split into easy and hard.",
            "FILE",
            writes=purposes.REPAIRED,
            files=_unless_folder,
        ),
    ] = None
    out: shared.Out = None
