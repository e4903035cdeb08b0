"""What is known of each option beside the others of its item, and its chance of being chosen."""

from dataclasses import dataclass, field, replace

import numpy as np

from tellword.stats.choice_tally import CHOSEN
from tellword.stats.folds import codes, joint_keys
from tellword.stats.items import ItemRuns, conditional_logit
from tellword.stats.matrices import ones_like
from tellword.tables.choice_columns import OPTION
from tellword.tables.choices.unrolling import LABEL
from tellword.tables.labelled import Labelled
from tellword.tables.levels import find_levels
from tellword.tasks.choice import chance_fact
from tellword.text.corpus import Batch, Corpus

MOST_FITTED, _AT_ONCE = 200_000, 200_000
_MOST_PLACES = 26
_LARGE_SUBSET = 100  # Items. The smaller subsets share their null models.
# Log ratios of length at which a preference may level off: from any difference to a large one.
_SCALES = (0.02, 0.1, 0.4)


def with_facts(corpus: Corpus) -> Corpus:
    """Adds `overlap` and `likeness`, and each option's chances under the null models."""
    corpus = corpus.changed(_with_subsets) if corpus.meta else corpus
    models = _null_models(corpus)

    def add(part: Corpus) -> Labelled:
        chances = {chance_fact(aspect): own.chances(part) for aspect, own in models.items()}
        return replace(part.data, facts=part.data.facts | _shared_words(part) | chances)

    return corpus.changed(add)


def _with_subsets(corpus: Corpus) -> Labelled:
    """Each large subset gets null models of its own, since length may work differently there."""
    data, runs = corpus.data, ItemRuns(corpus.data.facts["item"])
    columns = [data.column(name) for name in corpus.meta]
    subsets = codes(joint_keys([find_levels(c).apply(c).astype(np.uint64) for c in columns]))
    is_large = np.bincount(subsets[runs.starts])[subsets] >= _LARGE_SUBSET
    return replace(data, facts=data.facts | {"subset": codes(np.where(is_large, subsets, -1))})


def _subset_of(corpus: Corpus, rows: np.ndarray) -> np.ndarray:
    facts = corpus.data.facts
    return facts["subset"][rows] if "subset" in facts else np.zeros(len(rows), int)


def _shared_words(corpus: Corpus) -> dict[str, np.ndarray]:
    items = corpus.data.items
    assert items

    def measure(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        runs, words = ItemRuns(batch.facts["item"]), ones_like(batch.tokens[OPTION].counts)
        prompts = items.prompts.gather(runs.numbers[runs.starts]).fill_null("")
        asked, sizes = ones_like(corpus.count_words(prompts)), np.maximum(np.diff(words.indptr), 1)
        unit = words.multiply(sizes[:, None] ** -0.5).tocsr()
        # An option's cosines with all of its item's options, less that with itself.
        cosines = (unit * (runs.summing() @ unit)[runs.owners]).sum(axis=1)
        likeness = (cosines - (np.diff(words.indptr) > 0)) * (runs.sizes > 2)[runs.owners]
        return (words * asked[runs.owners]).sum(axis=1) / sizes, likeness.round(4)

    overlap, likeness = map(np.concatenate, zip(*corpus.map(measure), strict=True))
    return {"overlap": overlap.astype(np.float32), "likeness": likeness.astype(np.float32)}


def length_terms(corpus: Corpus, rows: np.ndarray) -> np.ndarray:
    """Options by terms, which together can follow most ways in which length may be preferred."""
    facts = corpus.data.facts
    runs, characters = ItemRuns(facts["item"][rows]), np.log1p(facts["characters"][rows] * 1.0)
    longer, wordier = runs.centred(characters), runs.centred(np.log1p(corpus.lengths(OPTION)[rows]))
    return np.column_stack(
        [
            longer,
            wordier,
            *(np.tanh(longer / scale) for scale in _SCALES),
            np.tanh(wordier / _SCALES[1]),
            runs.pick(characters),
            runs.pick(-characters),
            # Being longer may help a short answer, and harm a long one.
            *(runs.centred(np.maximum(characters - knot, 0)) for knot in np.log([30, 200, 1_200])),
        ]
    )


def graded_lengths(corpus: Corpus, rows: np.ndarray) -> np.ndarray:
    """How much longer each option is than its item's others, from -1 to 1."""
    facts = corpus.data.facts
    longer = ItemRuns(facts["item"][rows]).centred(np.log1p(facts["characters"][rows] * 1.0))
    return np.tanh(longer / _SCALES[-1])


@dataclass
class _NullModel:
    """A conditional logit on the options' lengths, their places, or both."""

    has_length: bool
    places: int  # How many have a term of their own.
    weights: np.ndarray = field(init=False)  # Subsets by terms.

    def terms(self, corpus: Corpus, rows: np.ndarray) -> np.ndarray:
        terms = [length_terms(corpus, rows) if self.has_length else np.zeros((len(rows), 0))]
        if self.places:
            places, runs = (
                corpus.data.facts["place"][rows],
                ItemRuns(corpus.data.facts["item"][rows]),
            )
            terms += [places[:, None] == np.arange(self.places), runs.pick(places)[:, None]]
        return np.hstack(terms)

    def chances(self, corpus: Corpus) -> np.ndarray:
        runs = ItemRuns(corpus.data.facts["item"])
        parts = np.split(np.arange(len(corpus.data)), runs.starts[_AT_ONCE::_AT_ONCE])
        scores = (
            np.vecdot(self.terms(corpus, r), self.weights[_subset_of(corpus, r)]) for r in parts
        )
        return runs.chances(np.concatenate(list(scores)))

    def fit(self, corpus: Corpus, rows: np.ndarray) -> np.ndarray:
        runs, is_chosen = (
            ItemRuns(corpus.data.facts["item"][rows]),
            corpus.data.labels[LABEL][rows] == CHOSEN,
        )
        return conditional_logit(self.terms(corpus, rows), runs, is_chosen)


def _null_models(corpus: Corpus) -> dict[str, _NullModel]:
    """On length and position, and on each of them without the other, by the aspect left out."""
    data, fitted = corpus.data, corpus.sample(MOST_FITTED)
    winning = corpus.distinct(lambda own: own.facts["place"][own.labels[LABEL] == CHOSEN])
    # Where one place always wins it can confound nothing, and would leave nothing to explain.
    places = min(corpus.distinct(lambda own: own.facts["place"])[-1] + 1, _MOST_PLACES)
    places *= len(winning) > 1
    models = {
        "": _NullModel(True, places),
        "length": _NullModel(False, places),
        "position": _NullModel(True, 0),
    }
    subsets, count = _subset_of(corpus, fitted), np.max(data.facts.get("subset", 0)) + 1
    samples = [fitted[subsets == own] if own in subsets else fitted for own in range(count)]
    for model in models.values():
        model.weights = np.array([model.fit(corpus, rows) for rows in samples])
    return models
