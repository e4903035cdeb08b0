"""A linear model that scores each row without having seen it, or any row that is related to it."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
from scipy import sparse

from tellword.auditing.probes.sentences import mean_embeddings
from tellword.auditing.probes.tags import tag_loss
from tellword.auditing.reading import AuditData
from tellword.base.threads import thread_map
from tellword.stats.blocks import Block
from tellword.stats.folds import assign_folds, scramble
from tellword.stats.matrices import ones_like, unit_tfidf
from tellword.stats.softmax import Loss, Softmax
from tellword.tasks.tags import tags_of
from tellword.text.tokens import Tokens

FOLDS = 5
_MOST_ROWS, _MOST_WORDS, _MOST_CELLS = 50_000, 4_000_000, 1_200_000  # Cells: rows times classes.
_FEWEST_ROWS = 10_000  # However many classes there are.
_MOST_WEIGHTS = 2_000_000  # Words times classes.
_STRENGTHS = (0.25, 1, 4, 16, 64, 256)  # The inverse penalties, as scikit-learn's C.
_MEANING, _PAIRS, _SENTENCE = 0.6, 1.2, 1.0  # What each kind of feature weighs beside TF-IDF.
_PAIR_BUCKETS = 2**20
_TOLERANCE = 1e-4


class LabelModel:
    """It reads words, their pairs and meanings, how two texts match, and any sentence vectors.

    It learns from a sample. Its scores are the log odds of each class, tag or option.
    """

    def __init__(self, data: AuditData, units: np.ndarray, seed: int) -> None:
        self._data, corpus, tasks = data, data.corpus, data.tasks
        self.kind = tasks[0].kind
        self._outputs = len(tasks[0].names) if self.kind == "classes" else len(tasks)
        words = sum(own.mean for own in corpus.census.lengths.values())
        most = min(
            _MOST_ROWS, _MOST_WORDS / max(words, 1), max(_FEWEST_ROWS, _MOST_CELLS / self._outputs)
        )
        self.sample = corpus.sample(int(most), seed)
        self.y = (
            tags_of(tasks, corpus.data)
            if self.kind == "multilabel"
            else tasks[0].targets(corpus.data)
        )
        self.folds = assign_folds(units, self.y.reshape(len(units), -1)[:, 0], FOLDS, seed)
        batches = list(corpus.batches(self.sample))
        tokens = {name: Tokens.joined([b.tokens[name] for b in batches]) for name in corpus.fields}
        counts = {name: own.counts for name, own in tokens.items()}
        pairs = np.bincount(np.concatenate([_word_pairs(t).indices for t in tokens.values()]))
        self._pairs = np.sort(
            np.argsort(-pairs)[: min(_MOST_WEIGHTS // 4 // self._outputs, (pairs > 2).sum())]
        )
        holding = sum(np.bincount(own.indices, None, own.shape[1]) for own in counts.values())
        holding = np.asarray(holding)
        commonest = np.argsort(-holding, kind="stable")[: _MOST_WEIGHTS // self._outputs]
        self.words = np.sort(commonest[holding[commonest] > 0])
        self._rarity = np.log(len(counts) * len(self.sample) / holding[self.words]) + 1
        self._is_repeated = holding[self.words] > 1
        meanings = data.context.space.meanings(data.context.space_rows[self.words])
        self._meanings = (_MEANING * meanings).astype(np.float32)
        self._models = self._fitted(blocks := self.features(tokens, self.sample))
        self.sample_scores = self.scores(blocks, self.sample)

    def tfidf(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Rows by `words`."""
        return unit_tfidf(counts[:, self.words], self._rarity)

    def features(self, tokens: Mapping[str, Tokens], rows: np.ndarray) -> list[Block]:
        """The first two for each field are of its words, and of their meanings."""
        counts = {name: own.counts for name, own in tokens.items()}
        words = [self.tfidf(own) for own in counts.values()]
        blocks = [
            b
            for x in words
            for b in (Block("", (), x[:, self._is_repeated]), Block("", (), x, self._meanings))
        ]
        others = [4 * (a * b).sum(axis=1)[:, None] for a, b in combinations(words, 2)]
        for own in tokens.values():
            others.append(
                sparse.diags_array(_PAIRS / np.sqrt(own.lengths + 1))
                @ _word_pairs(own)[:, self._pairs]
            )
        if self.kind == "choice":
            others += [np.log1p(own.sum(axis=1))[:, None] for own in counts.values()]
        if dictionary := self._data.context.sentences:
            texts = (self._data.corpus.data.text(name, rows) for name in counts)
            vectors = [_SENTENCE * mean_embeddings(dictionary.embedder(own)) for own in texts]
            others += [*vectors, *(abs(u - v) for u, v in combinations(vectors, 2))]
        return blocks + [Block("", (), own.astype(np.float32)) for own in others]

    def _fitted(self, blocks: list[Block]) -> list[Softmax]:
        """One for each fold. The penalty is the one that does best on the first."""
        y, folds, task = self.y[self.sample], self.folds[self.sample], self._data.tasks[0]
        loss: Loss = tag_loss if self.kind == "multilabel" else task.loss
        if self.kind == "choice":
            y = np.column_stack([y, self._data.corpus.data.facts["item"][self.sample]])
        width = sum(block.width for block in blocks)
        columns = 1 if (self.kind, self._outputs) == ("classes", 2) else self._outputs
        start = Softmax(np.zeros(width), np.ones(width), np.zeros((width + 1, columns)), loss)

        def part(rows: np.ndarray) -> tuple[list[Block], np.ndarray]:
            return [block.take(np.flatnonzero(rows)) for block in blocks], y[rows]

        def fit(model: Softmax, rows: tuple[list[Block], np.ndarray], strength: float) -> Softmax:
            return model.fit(*rows, 1 / (strength * len(rows[1])), tolerance=_TOLERANCE)

        model, inside, outside = start, part(folds != 0), part(folds == 0)
        best = np.inf, _STRENGTHS[0], start
        for strength in _STRENGTHS:
            model = fit(model, inside, strength)
            if (held_out := model.total_loss(*outside)) > best[0]:
                break
            best = held_out, strength, model
        # Each starts afresh: the first fold's model has seen the rows that the others must not.
        others = thread_map(lambda fold: fit(start, part(folds != fold), best[1]), range(1, FOLDS))
        return [best[2], *others]

    def scores(self, blocks: list[Block], rows: np.ndarray) -> np.ndarray:
        scores = np.zeros((len(rows), self._outputs))
        for fold, model in enumerate(self._models):
            at = np.flatnonzero(self.folds[rows] == fold)
            own = model.scores([block.take(at) for block in blocks])
            scores[at] = own if own.shape[1] == self._outputs else np.hstack([-own, own]) / 2
        return scores

    def word_weights(self) -> list[np.ndarray]:
        """For each field, `words` by outputs."""
        weights, found = np.mean([model.weights for model in self._models], axis=0), []
        weights = (
            weights if weights.shape[1] == self._outputs else np.hstack([-weights, weights]) / 2
        )
        for _ in self._data.corpus.fields:
            sizes = np.cumsum([self._is_repeated.sum(), self._meanings.shape[1]])
            of_words, of_meanings, weights = np.split(weights, sizes)
            found.append(self._meanings @ of_meanings)
            found[-1][self._is_repeated] += of_words
        return found


def _word_pairs(tokens: Tokens) -> sparse.csr_array:
    """Texts by hashed pairs of neighbouring words. A text's first word has none before it."""
    before = np.roll(tokens.ids, 1).astype(np.int64) + 1
    before[tokens.offsets[:-1][tokens.lengths > 0]] = 0
    buckets = scramble(before * tokens.vocabulary_size + tokens.ids) % np.uint64(_PAIR_BUCKETS)
    return ones_like(Tokens(buckets.astype(np.int32), tokens.offsets, _PAIR_BUCKETS).counts)
