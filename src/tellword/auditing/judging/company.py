"""Do a finding's words belong with the rest of the rows that hold them?

*Goalkeeper* comes with other words about football, even among rows of one class. A word that was
added to texts, as a tag or a filler is, has nothing to do with what they say.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tellword.auditing.judging.profiles import Profile
from tellword.auditing.merging import SAMPLE_ROWS
from tellword.auditing.study import Study
from tellword.concepts.space import unit_rows
from tellword.cues.word_sets import membership
from tellword.stats.matrices import ones_like

_MOST_WORDS = 600_000


class Company(NamedTuple):
    """How much closer the finding is to its own rows than to the other rows of its class.

    Both numbers are in standard deviations of that closeness.
    """

    fit: float
    error: float


def company_of(study: Study, profiles: Sequence[Profile]) -> dict[Profile, Company]:
    """For those that have enough rows to tell."""
    if not (profiles := [profile for profile in profiles if profile.vector.any()]):
        return {}
    corpus, context = study.corpus, study.context
    words = sum(lengths.words for lengths in corpus.census.lengths.values())
    rows = corpus.sample(int(np.clip(corpus.size * _MOST_WORDS // max(words, 1), 1, SAMPLE_ROWS)))
    holds = {field: ones_like(corpus.counts(field, rows)) for field in corpus.fields}
    anywhere: sparse.csr_array = ones_like(sum(holds.values()))
    used = np.flatnonzero(np.bincount(anywhere.indices, minlength=anywhere.shape[1]))
    anywhere = anywhere[:, used]
    # A rare word says more of what a text is about.
    rarity = np.log(len(rows) / anywhere.sum(axis=0)).astype(np.float32)
    meanings = context.space.meanings(context.space_rows[used]) * rarity[:, None]
    texts, targets = anywhere @ meanings, study.targets[rows]
    sizes = np.sqrt(np.maximum(anywhere @ rarity**2, 1))[:, None]

    found = {}
    for field, label in {(profile.finding.field, profile.label) for profile in profiles}:
        own = [p for p in profiles if (p.finding.field, p.label) == (field, label)]
        inside = np.flatnonzero(study.task.agrees(targets, label))
        directions = unit_rows(np.array([profile.vector for profile in own]))
        words_of = [study.evidence[profile.finding.id].word_ids for profile in own]
        members = membership(words_of, len(corpus.vocabulary))[used]
        present = holds[field][inside][:, used]
        count = (present @ members).toarray()
        part = (present @ members.multiply(meanings @ directions.T).tocsr()).toarray()
        # One use of the finding's words is what put the row here, so it is no evidence.
        closeness = (texts[inside] @ directions.T - part / np.maximum(count, 1)) / sizes[inside]
        for profile, values, has in zip(own, closeness.T, count.T > 0, strict=True):
            if 3 <= has.sum() <= len(has) - 3:
                fit = (values[has].mean() - values.mean()) / (1 - has.mean())
                found[profile] = Company(
                    fit / max(values.std(), 1e-9), np.sqrt(1 / has.sum() + 1 / (~has).sum())
                )
    return found
