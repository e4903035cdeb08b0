"""Forward selection among themes, words and other features, each given those chosen before it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tellword.causal.inputs import Inputs, Words, word_pairs
from tellword.causal.searching.evidence import SearchEvidence
from tellword.causal.searching.features import Feature
from tellword.causal.searching.word_sets import CandidateThemes
from tellword.stats.matrices import ones_like
from tellword.text.function_words import function_words
from tellword.text.masking import phrase_pattern

_SHORTLIST = 120  # Of each kind, these many get the exact test.
_SHARED_USES = 0.3  # A set of words says nothing new if this share of its uses is taken.


@dataclass(frozen=True)
class Search:
    most: int
    least_z: float
    # Themes are about a subject. Otherwise any word counts, and so do phrases, marks and length.
    only_themes: bool
    lang: str
    # Whether the rows that will estimate a feature hold enough of it. It sees no outcome.
    is_testable: Callable[[Feature], bool] = lambda feature: True
    # Where a theme's share is the outcome, each word that it lacks makes its effect look smaller.
    completes_themes: bool = False


@dataclass
class _Candidate:
    values: np.ndarray  # In the choosing rows.
    ready: Feature | None = None
    sets: CandidateThemes | None = None  # A set of words is refined before it becomes a feature.
    ids: np.ndarray | None = None


def choose_features(inputs: Inputs, evidence: SearchEvidence, search: Search) -> list[Feature]:
    candidates = list(_candidates(inputs, evidence, search))
    x = np.reshape([each.values for each in candidates], (-1, len(evidence.at))).T
    is_open, z = np.ones(len(candidates), bool), evidence.exact(x)
    chosen: list[Feature] = []
    while len(chosen) < search.most and (np.abs(z) * is_open).max(initial=0) >= search.least_z:
        best = _strongest(np.abs(z) * is_open, x)
        is_open[best] = False
        feature = _as_feature(candidates[best], np.sign(z[best]), chosen, search)
        if feature is None or not search.is_testable(feature):
            continue
        values = feature.values[evidence.at, None]
        feature.z = float(evidence.exact(values)[0])
        chosen.append(feature)
        evidence.hold_fixed(values)
        z = evidence.exact(x)
    return chosen


def _strongest(strength: np.ndarray, x: np.ndarray) -> int:
    """The place of the strongest column of `x`. Of equals, that which the fewest rows have.

    A feature ties with its opposite, as "?" can with "no mark at the end". Rounding, which
    differs between processors, must not decide which of the two is reported.
    """
    tied = np.flatnonzero(strength >= strength.max() * (1 - 1e-9))
    return int(tied[np.count_nonzero(x[:, tied], axis=0).argmin()])


def _as_feature(
    candidate: _Candidate, sign: float, chosen: list[Feature], search: Search
) -> Feature | None:
    """None for a set of words that the chosen features mostly hold already."""
    sets, ids = candidate.sets, candidate.ids
    if sets is None or ids is None:
        return candidate.ready
    taken = [w for each in chosen if each.fields == [sets.part.field] for w in each.words]
    is_taken = sets.part.vocabulary.is_in(taken).to_numpy()
    versions = [sets.refined(ids), ids] if len(ids) > 1 else [ids]
    if search.completes_themes and len(ids) > 1:
        versions.insert(0, sets.completed(versions[0]))
    for own in versions:
        if sets.rows_with[own] @ is_taken[own] < _SHARED_USES * sets.rows_with[own].sum():
            return sets.feature(own, sign)
    return None


def _candidates(inputs: Inputs, evidence: SearchEvidence, search: Search) -> Iterator[_Candidate]:
    for place, part in enumerate(inputs.words):
        if not len(part.vocabulary):
            continue
        sets = CandidateThemes(part, evidence, function_words(search.lang))
        merit = np.abs(sets.word_z) * (sets.is_content | (not search.only_themes))
        words = [np.array([word]) for word in _best(merit)]
        for ids in [*words, *sets.strongest(_SHORTLIST)]:
            yield _Candidate(sets.rows(ids), sets=sets, ids=ids)
        if not search.only_themes:
            for feature in _forms(inputs, place, part, evidence):
                yield _Candidate(feature.values[evidence.at], feature)


def _forms(inputs: Inputs, place: int, part: Words, evidence: SearchEvidence) -> Iterator[Feature]:
    """Length, punctuation and other marks, and phrases of two words."""
    fields, characters = [part.field], inputs.characters[place]
    length = np.log2(np.maximum(part.tokens.lengths, 1))
    yield Feature("length", "twice as many words", length, fields=fields)

    def strongest(x: sparse.csr_array) -> Iterator[tuple[int, np.ndarray]]:
        by_column = ones_like(x).tocsc()
        for column in _best(np.abs(evidence.rough(x[evidence.at]))):
            yield column, by_column[:, [column]].toarray()[:, 0].astype(float)

    for mark, values in strongest(characters.marks):
        name, pattern = characters.mark_names[mark], characters.mark_patterns[mark]
        yield Feature("mark", name, values, fields=fields, pattern=pattern)
    pairs, words_of = word_pairs(part)
    for pair, values in strongest(pairs):
        phrase, pattern = " ".join(words_of(pair)), phrase_pattern(words_of(pair))
        yield Feature("phrase", f"“{phrase}”", values, [phrase], fields, pattern)


def _best(merit: np.ndarray) -> list[int]:
    count = min(_SHORTLIST, np.count_nonzero(merit))
    return list(np.argsort(-merit, kind="stable")[:count].tolist())
