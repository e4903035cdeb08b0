"""`space convert`."""

import os

from tellword.base.errors import Notice, check_choice
from tellword.commands.running import command
from tellword.concepts.choosing import load_space
from tellword.concepts.exporting import LAYOUTS, layout_of, write_vectors
from tellword.concepts.results import ConvertedSpace
from tellword.concepts.storage import save_space
from tellword.options.space import ConvertOptions


@command(ConvertOptions)
def convert(options: ConvertOptions) -> ConvertedSpace:
    """Write a space in the layout `to`, or else in the one that the name's ending implies."""
    layout = options.to or layout_of(options.write)
    check_choice("to", layout, ["tellword", *LAYOUTS.values()])
    found, notices = load_space(options.space), []
    if layout == "tellword":
        save_space(found, options.write)
    else:
        write_vectors(found, options.write, layout)
        if found.dense is not None:
            message = (
                f"The layout {layout} holds the codes, but not the dense vectors for verdicts."
            )
            notices.append(Notice("codes-only", message))
    if repeated := found.about.get("repeated_words"):
        message = f"{repeated:,} vectors of repeated words were left out: a word keeps its first."
        notices.append(Notice("repeated-words", message))
    settings = {"space": found.name, "write": os.fspath(options.write), "to": layout}
    return ConvertedSpace(settings, notices, space=found.facts())
