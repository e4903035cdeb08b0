"""A test-taker who never reads the prompt: a conditional logit on the options alone."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tellword.auditing.option_facts import length_terms
from tellword.auditing.probes.explaining import Contribution, Explanation
from tellword.auditing.probes.sentences import sentence_blocks
from tellword.base.errors import TellwordError
from tellword.base.threads import thread_map
from tellword.cues.base import Context
from tellword.cues.formatting import Format
from tellword.cues.selection import Selection
from tellword.stats.blocks import Block
from tellword.stats.folds import assign_folds
from tellword.stats.items import ItemRuns
from tellword.stats.matrices import unit_tfidf
from tellword.stats.softmax import Softmax
from tellword.tables.choice_columns import OPTION
from tellword.tasks.base import Task
from tellword.text.corpus import Corpus

FOLDS = 5
_MOST_OPTIONS, _MOST_WORDS = 80_000, 4_000_000
_LAYOUT = 0.3  # A link or a list counts for as much as one word of a short option.
PENALTY = 1.0  # On the sum of the items' losses, which is scikit-learn's default. It is not tuned.


def probe_rows(corpus: Corpus, seed: int) -> np.ndarray:
    fitting = _MOST_WORDS / max(1.0, corpus.census.lengths[OPTION].mean)
    return corpus.sample(int(np.clip(fitting, 2_000, _MOST_OPTIONS)), seed)


def features(context: Context, corpus: Corpus, rows: np.ndarray) -> list[Block]:
    """TF-IDF, length, layout, and any sentence concepts. No label plays a part in them."""
    train = context.corpus
    rarity = np.log((1 + train.size) / (1 + train.rows_with[OPTION])) + 1
    blocks = [
        Block("words", (OPTION,), unit_tfidf(corpus.counts(OPTION, rows), rarity)),
        Block("length", (OPTION,), length_terms(corpus, rows).astype(np.float32)),
    ]
    for cues in Format.candidates(context):
        layout = Selection.from_sets([(cues, at) for at in range(len(cues))]).present(corpus, rows)
        blocks.append(Block("layout", (OPTION,), (_LAYOUT * layout).tocsr().astype(np.float32)))
    return blocks + sentence_blocks(context, corpus, rows)


@dataclass
class OptionModel:
    """A model of which option wins, with an item's options in one call."""

    softmax: Softmax

    @classmethod
    def fit(
        cls,
        task: Task,
        blocks: list[Block],
        corpus: Corpus,
        rows: np.ndarray,
        weights: np.ndarray | None = None,
    ) -> "OptionModel":
        """`blocks` and `weights` are of `rows`. The options of an item must have one weight."""
        width = sum(block.width for block in blocks)
        start = Softmax(np.zeros(width), np.ones(width), np.zeros((width + 1, 1)), task.loss)
        targets = np.column_stack([task.targets(corpus.data), corpus.data.facts["item"]])[rows]
        return cls(start.fit(blocks, targets, PENALTY / len(rows), weights, tolerance=2e-6))

    def parts(self, blocks: list[Block]) -> list[np.ndarray]:
        """The weights of each block."""
        ends = np.cumsum([block.width for block in blocks])[:-1]
        return np.split(self.softmax.weights[:-1].astype(np.float32), ends)

    def scores(self, blocks: list[Block]) -> np.ndarray:
        products = (b.times(part) for b, part in zip(blocks, self.parts(blocks), strict=True))
        return np.sum(list(products), axis=0)[:, 0]


def held_out_scores(
    task: Task, blocks: list[Block], corpus: Corpus, rows: np.ndarray, seed: int
) -> tuple[np.ndarray, OptionModel]:
    """Each option's score from a model that saw no item of its cluster, and the first model."""
    folds = assign_folds(corpus.data.grouping.units[rows], 0 * rows, FOLDS, seed)

    def one(fold: int) -> tuple[np.ndarray, np.ndarray, OptionModel]:
        inside, out = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        model = OptionModel.fit(task, [b.take(inside) for b in blocks], corpus, rows[inside])
        return out, model.scores([block.take(out) for block in blocks]), model

    scores, fits = np.zeros(len(rows)), list(thread_map(one, np.unique(folds).tolist()))
    for out, own, _ in fits:
        scores[out] = own
    return scores, fits[0][2]


def explain_item(context: Context, task: Task, model: OptionModel, row: int) -> Explanation:
    """Each word's part in the score of the option that the probe picks, against the item's mean."""
    corpus, data = context.corpus, context.corpus.data
    if not len(at := np.flatnonzero(data.facts["item"] == row)):
        raise TellwordError(f"Row {row} was left out, or is not in 0 to {len(data.source) - 1}.")
    blocks = features(context, corpus, at)
    scores = model.scores(blocks)
    lead = (np.arange(len(at)) == scores.argmax()) - 1 / len(at)
    parts = [
        (lead @ sparse.csr_array(block.left)) * weights[:, 0]
        for block, weights in zip(blocks, model.parts(blocks), strict=True)
    ]
    named = [(corpus.vocabulary[word], parts[0][word]) for word in parts[0].nonzero()[0].tolist()]
    named += [(f"({b.name})", part.sum()) for b, part in zip(blocks[1:], parts[1:], strict=True)]
    places = data.facts["place"][at] + 1
    return {
        "row": row,
        "label": f"option {places[task.targets(data)[at].argmin()]}",
        "predicted": f"option {places[scores.argmax()]}",
        "probability": float(ItemRuns(0 * at).chances(scores).max()),
        "score": float(lead @ scores),
        "intercept": 0.0,
        "words": [
            Contribution(field=OPTION, word=word, contribution=float(value))
            for word, value in sorted(named, key=lambda pair: -abs(pair[1]))
        ],
    }
