"""The kinds of cue. Each module builds the candidates of one kind, without looking at labels."""

import numpy as np

from tellword.base.threads import thread_map
from tellword.cues import concept, formatting, length, meta, negation, overlap, phrase, word
from tellword.cues.base import Context, Cues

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
    families = [
        cues
        for built in thread_map(lambda build: list(build(context)), KINDS.values())
        for cues in built
    ]
    for field in context.corpus.fields:
        # Where all texts have nearly one length, length explains nothing, and holding it fixed
        # would hide a word that was simply added.
        shortest, longest = np.quantile(context.corpus.lengths(field), [0.02, 0.98])
        for cues in families:
            if cues.fields == (field,) and shortest >= 4 and longest - shortest <= 2:
                cues.given_length = False
    return families
