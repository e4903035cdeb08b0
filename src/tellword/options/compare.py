"""The options of `compare`."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, ClassVar

from tellword.options import shared
from tellword.options.auditing import StudyOptions
from tellword.options.declaring import Names, Option, Options


@dataclass(frozen=True)
class _Sides(Options):
    old: Annotated[
        Any,
        Option(
            "The earlier data, as audit takes it, or an audit's result or its JSON file.",
            "OLD",
            role="table",
            flag="argument",
        ),
    ]
    new: Annotated[Any, Option("The later data.", "NEW", role="table", flag="argument")]


@dataclass(frozen=True, kw_only=True)
class CompareOptions(StudyOptions, _Sides):
    """Say which tells are new, gone, stronger or weaker in a second data set."""

    data: ClassVar[None] = None  # type: ignore[misc]  # The two sides take its place.
    new_text: Annotated[
        Names, Option("A text column of NEW that has another name, as a repaired one has.", "COL")
    ] = None
    fail_on: Annotated[
        str | None,
        Option("Exit 1 if such a story is new or stronger.", choices=("suspect", "any")),
    ] = None
    top: Annotated[
        int, Option("How many changes to show in the terminal and in Markdown.", least=1)
    ] = 12
    out: shared.Out = None

    def side(self, data: Any, **changed: Any) -> StudyOptions:
        """The options with which one side is audited."""
        names = {field.name for field in fields(StudyOptions) if field.init} - {"data"}
        return StudyOptions(data, **{name: getattr(self, name) for name in names} | changed)
