"""Options that several commands have."""

from collections.abc import Sequence
from typing import Annotated, Any

from tellword.base import purposes
from tellword.base.files import PathLike
from tellword.options.declaring import Names, Option
from tellword.options.reading import ReadOptions

Data = Annotated[
    Any,
    Option(
        "A file, a quoted pattern, a folder of classes, hf://…, - for standard input or, in "
        "Python, a data frame.",
        "DATA",
        role="table",
        flag="argument",
    ),
]
Text = Annotated[Names, Option("A text column; repeat it for several.", "COL")]
Group = Annotated[
    str | None,
    Option("A column that marks rows that belong together, such as authors.", "COL"),
]
SpaceName = Annotated[
    Any,
    Option(
        "The word space: english, a file, or data to build one for these texts.",
        "NAME_OR_PATH",
        role="input",
    ),
]
Lang = Annotated[str | None, Option("The language of the texts, such as fr or zh.", "CODE")]
Encoder = Annotated[
    str | None, Option("A Hugging Face encoder, by its name or folder.", "NAME", role="input")
]
Scheduler = Annotated[
    str | None, Option("The address of a Dask scheduler, whose workers share the work.", "ADDRESS")
]
Read = Annotated[
    ReadOptions | None, Option("How to read the data, in place of detection.", group=ReadOptions)
]
Seed = Annotated[int, Option("The same input and seed give the same result.", least=0)]
Out = Annotated[
    PathLike | Sequence[PathLike] | None,
    Option(
        "Where to write the report: .html, .md or .json; repeat it for several.",
        "FILE",
        writes=purposes.REPORT,
        flag_type=list[str],
    ),
]
Fit = Annotated[
    Any,
    Option(
        "Your trainer, fit(texts, labels, weights), with which to try the remedies.",
        "MODULE:FUNCTION",
    ),
]
