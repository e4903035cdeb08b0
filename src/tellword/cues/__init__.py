"""A cue is a yes-or-no property of a row. Each other module here defines one kind, on its own.

`base` says what a kind must give. Every module of this folder is imported, which registers its
kind, so a new one needs no other change. Nothing outside this folder branches on a cue's kind.
"""

import pkgutil
from dataclasses import replace
from importlib import import_module

from tellword.base.errors import TellwordError
from tellword.base.plain import Json
from tellword.base.threads import thread_map
from tellword.cues.base import KINDS, Context, Cue, CueSet, delete
from tellword.cues.word_sets import AnyWord

__all__ = ["candidates", "cue_of", "delete", "joined"]

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


def candidates(context: Context) -> list[CueSet]:
    """Every cue of every kind that is worth testing in these texts. Labels play no part."""
    kinds = sorted(KINDS.values(), key=lambda kind: kind.kind)
    built = thread_map(lambda kind: list(kind.candidates(context)), kinds)
    sets = [cues for of_kind in built for cues in of_kind]
    for field in context.corpus.fields:
        # Where all texts have nearly one length, length explains nothing, and holding it fixed
        # would hide a word that was simply added.
        shortest, longest = context.corpus.census.lengths[field].quantiles([0.02, 0.98])
        for cues in sets:
            if cues.fields == (field,) and shortest >= 4 and longest - shortest <= 2:
                cues.given_length = False
    return sets


def joined(findings: list[Json]) -> Json:
    """The findings of one story as one finding, which a row has by holding any of their words."""
    if len(findings) == 1:
        return findings[0]
    cues = [cue_of(finding) for finding in findings]
    if not all(isinstance(cue, AnyWord) and cue.fields == cues[0].fields for cue in cues):
        raise TellwordError(
            "This story is not one set of words in one column, so it cannot be one treatment. "
            "Give the id of one of its findings."
        )
    words = tuple(dict.fromkeys(word for cue in cues for word in cue.words))
    return findings[0] | {"cue": replace(cues[0], words=words).to_dict()}


def cue_of(finding: Json) -> Cue:
    """The cue in a finding's JSON.

    The first release saved no cue. For its findings, the words that were shown stand in for it.
    """
    if finding.get("cue"):
        return Cue.from_dict(finding["cue"])
    if not finding.get("words") or finding.get("kind") not in KINDS:
        raise TellwordError(
            f"The {finding.get('kind')} finding was saved without its cue, and has no words to "
            "stand in for it. Run the audit again."
        )
    return KINDS[finding["kind"]].of_words(finding["words"], finding["field"])
