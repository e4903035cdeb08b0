"""The kinds of cue. Each module builds the candidates of one kind, without looking at labels."""

from tellword.auditing.cues import (
    concept,
    formatting,
    length,
    meta,
    negation,
    overlap,
    phrase,
    word,
)
from tellword.auditing.cues.base import Context, Cues

KINDS = {
    "word": word.build,
    "concept": concept.build,
    "negation": negation.build,
    "length": length.build,
    "overlap": overlap.build,
    "phrase": phrase.build,
    "format": formatting.build,
    "meta": meta.build,
}


def all_cues(context: Context) -> list[Cues]:
    return [cues for build in KINDS.values() for cues in build(context)]
