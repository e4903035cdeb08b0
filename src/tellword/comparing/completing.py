"""Make a set of words fair to both sides.

A concept's cue holds only the words that its own data had. Measured as it is, it would seem weaker
in any other sample, which has other rare words of the same concept.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from tellword.auditing.counting import Counted
from tellword.auditing.strength import ClassCue
from tellword.cues.word_sets import WordSets, word_ids_of
from tellword.text.corpus import Corpus
from tellword.text.tokens import positions


def completed(
    probes: list[ClassCue], other: Corpus, counted: Counted, home: Corpus | None
) -> list[ClassCue]:
    """Each with the words that the most alike version of its concept has in the `other` data.

    Where the rows of its `home` are at hand, only words that those lack are added.
    """
    versions = defaultdict(list)
    for cues, _ in counted:
        if isinstance(cues, WordSets) and not cues.is_vocabulary:
            for place, key in enumerate(cues.keys.tolist()):
                versions[cues.kind.kind, cues.fields, str(key)].append(cues.word_ids(place))
    is_known = np.zeros(len(other.vocabulary), bool)
    if home:
        is_known = positions(home.vocabulary, other.vocabulary.to_list()) >= 0
    done = []
    for probe, ids in zip(
        probes, word_ids_of([p.cue for p in probes], other.vocabulary), strict=True
    ):
        cue, own = probe.cue, set(ids[ids >= 0].tolist())
        if rivals := versions.get((cue.kind, cue.fields, cue.key)):
            shared = [set((each[is_known[each]] if home else each).tolist()) for each in rivals]
            likeness = [len(own & each) / max(len(own | each), 1) for each in shared]
            best = rivals[int(np.argmax(likeness))]
            added = other.vocabulary.gather(best[~is_known[best]]).to_list()
            cue = replace(cue, words=tuple(dict.fromkeys([*cue.words, *added])))
        done.append(ClassCue(cue, probe.label))
    return done
