"""The options for concepts of whole sentences."""

from typing import Annotated, Any

from tellword.base import purposes
from tellword.base.files import PathLike
from tellword.options.declaring import Option

Sentences = Annotated[
    bool, Option("Also look for concepts of whole sentences, with a small pretrained encoder.")
]
Embeddings = Annotated[
    Any,
    Option(
        "For --sentences, your own vector for each row or, in Python, a function of texts.",
        "FILE.npy",
        role="input",
    ),
]
Dictionary = Annotated[
    PathLike | None,
    Option("Sentence concepts that --save-dictionary wrote.", "FILE", role="input"),
]
SaveDictionary = Annotated[
    PathLike | None,
    Option("Where to save the sentence concepts.", "FILE", writes=purposes.DICTIONARY),
]
