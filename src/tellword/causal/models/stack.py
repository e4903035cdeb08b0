"""The default model: several learners, stacked and recalibrated on inner folds."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse, special

from tellword.base.plain import Json
from tellword.base.threads import in_background
from tellword.causal.inputs import Inputs
from tellword.causal.models.learners import Design, Scores, boosted_scores, linear_scores
from tellword.causal.models.neural.model import encoder_of
from tellword.causal.models.protocol import Fold, Predictions
from tellword.causal.terms.forms import columns_of
from tellword.causal.terms.search import find_terms
from tellword.stats.folds import assign_folds
from tellword.stats.regression import Blocks, Spline, glm, solve_ridge

_INNER_FOLDS = 4
_ENOUGH_HELD = 4_000  # Rows that suffice to blend the learners. Further inner folds are skipped.
_ENOUGH_OF_EACH = 500
_LEFT_OUT = 1e15  # A penalty that holds a slope at zero.


@dataclass
class Stack:
    """`none` is the same stack with the text left out, and `encoder` with frozen embeddings in
    place of the words."""

    name: str = "default"
    reads_words: bool = True
    settings: Json | None = None  # Of the encoder, if there is one.
    embeddings: np.ndarray | None = None  # The user's own vector for each row.

    @property
    def _key(self) -> str:
        return f"{self.name} {self.settings} {self.embeddings is not None}"

    def fit_predict(self, fold: Fold) -> Predictions:
        inner = assign_folds(fold.units, np.zeros(len(fold.t), int), _INNER_FOLDS, fold.seed)
        self._design(fold.inputs)
        # Simulations redraw the outcome alone, so they share the propensity.
        parts = (
            fold.train,
            fold.test,
            fold.t,
            fold.w,
            inner,
            *([] if fold.blocks is None else [fold.blocks]),
        )
        key = self._key, hashlib.sha256(b"".join(part.tobytes() for part in parts)).digest()

        def propensity() -> np.ndarray:
            if key not in fold.inputs.cache:
                fold.inputs.cache[key] = self._propensity(fold, inner)
            return fold.inputs.cache[key]

        with in_background(propensity) as g:
            terms = self._terms(fold, fold.t, fold.y, self.reads_words)
            q0, q1 = self._predict(fold, inner, terms, fold.t, fold.y, fold.binary)
        return Predictions(q0, q1, g.result())

    def regress(self, fold: Fold) -> np.ndarray:
        """Predicts the fold's `y`, which is any number, with no treatment."""
        inner = assign_folds(fold.units, np.zeros(len(fold.t), int), _INNER_FOLDS, fold.seed)
        terms = self._terms(fold, fold.t, fold.y, self.reads_words)
        return self._predict(fold, inner, terms, fold.t, fold.y, False)[0]

    def _propensity(self, fold: Fold, inner: np.ndarray) -> np.ndarray:
        # A search of the words would double the time, and the weights for text do not use g.
        no_arm = np.zeros(len(fold.t))
        terms = self._terms(
            fold, no_arm, fold.t, self.reads_words and fold.inputs.covariates.shape[1] > 0
        )
        g = self._predict(fold, inner, terms, no_arm, fold.t, fold.blocks is None)[0]
        # Within blocks the model is linear, and only its ranking and spacing of rows are used.
        return g if fold.blocks is None else special.expit(4 * (g - fold.t.mean()))

    def _terms(self, fold: Fold, t: np.ndarray, y: np.ndarray, reads_words: bool) -> np.ndarray:
        """The values in every row of the terms that the training rows show."""
        material = fold.inputs.material(reads_words)
        controls = self._design(fold.inputs).dense[fold.train]
        terms = find_terms(material[fold.train], t, y, controls, fold.blocks).firm
        values = columns_of(terms, material)
        return np.asarray(values - values[fold.train].mean(axis=0))

    def _design(self, inputs: Inputs) -> Design:
        if self._key not in inputs.cache:
            dense, none = inputs.controls(self.reads_words), np.zeros((len(inputs), 0))
            nothing = sparse.csr_array((len(inputs), 0), dtype=np.float32)
            design = Design(dense, nothing, nothing, none, none, none)
            if self.reads_words:
                design = Design(dense, inputs.flags, inputs.tfidf, inputs.axes, none, none)
            vectors = encoder_of(inputs, self.settings).frozen if self.settings else self.embeddings
            if vectors is not None:
                design.vectors = (vectors - vectors.mean(axis=0)) / (
                    vectors.std(axis=0).mean() or 1
                )
            inputs.cache[self._key] = design
        return inputs.cache[self._key]

    def _predict(
        self,
        fold: Fold,
        inner: np.ndarray,
        terms: np.ndarray,
        t: np.ndarray,
        y: np.ndarray,
        binary: bool,
    ) -> Scores:
        design, covariates = replace(self._design(fold.inputs), terms=terms), fold.inputs.covariates
        if not design.dense.shape[1] + design.vectors.shape[1]:
            means = (np.average(y, weights=fold.w * (t == min(arm, t.max()))) for arm in (0, 1))
            return tuple(np.full(len(fold.test), mean) for mean in means)  # type: ignore[return-value]

        def learners_scores(fitted: np.ndarray, asked: np.ndarray) -> np.ndarray:
            """Scores of the `asked` rows, with an axis each for arms, rows and learners."""
            rows = fold.train[fitted]
            blocks = None if fold.blocks is None else fold.blocks[fitted]
            parts = [linear_scores(design[rows], t[fitted], y[fitted], design[asked], blocks)]
            if covariates.shape[1] > 1:
                parts.append(
                    boosted_scores(covariates[rows], t[fitted], y[fitted], covariates[asked])
                )
            return np.concatenate(parts, axis=2)

        final = learners_scores(np.ones(len(t), bool), fold.test)
        held = np.zeros((len(t), final.shape[2]))
        is_held = np.zeros(len(t), bool)
        for part in np.unique(inner):
            if is_held.sum() >= _ENOUGH_HELD and _has_enough_of_each(is_held, t, y, binary):
                break
            is_held |= inner == part
            out = inner == part
            scores = learners_scores(~out if (~out).any() else out, fold.train[out])
            held[out] = np.where(t[out, None] == 1, scores[1], scores[0])
        at = np.flatnonzero(is_held)
        within = np.asarray if fold.blocks is None else _level_blocks(fold.blocks[at])
        return _combine(held[at], t[at], y[at], fold.w[at], binary, final, within)


def _has_enough_of_each(rows: np.ndarray, t: np.ndarray, y: np.ndarray, binary: bool) -> bool:
    """Whether these rows hold many of each arm, and of each value of a binary target."""
    kinds = [t == arm for arm in np.unique(t)] + ([y == 0, y == 1] if binary else [])
    return all((rows & kind).sum() >= _ENOUGH_OF_EACH for kind in kinds)


def _level_blocks(blocks: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Gives every block the same mean, so that a regression compares only rows of one block."""
    within = Blocks(blocks)
    return lambda values: within(values) + values.mean(axis=0)


def _combine(
    held: np.ndarray,
    t: np.ndarray,
    y: np.ndarray,
    w: np.ndarray,
    binary: bool,
    final: np.ndarray,
    within: Callable[[np.ndarray], np.ndarray],
) -> Scores:
    """Blend the learners' held-out scores, then bend the blend to fit each arm.

    The bend undoes shrinkage, and turns a sum of words into "any of these words" where that fits.
    """
    by_arm = np.array([held[t == min(arm, t.max())].mean(axis=0) for arm in (0, 1)])
    held, final = held - by_arm[t.astype(int)], final - by_arm[:, None]
    spread = np.maximum(held.std(axis=0), 1e-6)
    # The last fit's scores stay within the range where the held-out ones were judged.
    held, final = held / spread, np.clip(final, held.min(axis=0), held.max(axis=0)) / spread
    centred = t - t.mean()
    plain = np.column_stack([held, np.ones(len(t)), centred])
    blend = glm(within(plain), within(y), w, np.array([*[3.0] * held.shape[1], 1e-6, 1e-6]), False)[
        :-2
    ]
    curve = Spline(held @ blend)
    bent = held[:, min(1, held.shape[1] - 1)]  # The score of the few strongest words.
    second = Spline(bent)

    def features(scores: np.ndarray, arm: np.ndarray) -> np.ndarray:
        shape = np.hstack([curve(scores @ blend), second(scores[:, min(1, held.shape[1] - 1)])])
        return np.column_stack([np.ones(len(arm)), arm, shape, scores, shape * arm[:, None]])

    scale = 1.0 if binary else 3.0
    shape = np.array(curve.penalties(2.0) + [2.0] * (1 + len(second.knots)))
    penalty = np.concatenate(
        [[1e-3, 1e-3], scale * shape, np.full(held.shape[1], 10 * scale), scale * (shape + 3)]
    )
    x, y = within(features(held, centred)), within(y)
    # In a small sample the bends fit noise, and weights from a noisy propensity make an estimate
    # worse than the raw difference. So simpler models compete: the arms' means, and those with
    # the best single learner, unless even that one's scores go against the target.
    gains = within(held).T @ (w * y)
    simple = [0, 1, 2 + len(shape) + int(gains.argmax())]
    fits = [_with_criterion(x, y, w, penalty, binary, held.shape[1])]
    for columns in [simple[:2], simple][: 1 + (gains.max() > 0)]:
        only = np.where(np.isin(np.arange(len(penalty)), columns), 1e-3, _LEFT_OUT)
        fits.append(_with_criterion(x, y, w, only, binary))
    _, slopes = min(fits, key=lambda fit: fit[0])
    low, high = (
        features(final[arm], np.full(final.shape[1], arm - t.mean())) @ slopes for arm in (0, 1)
    )
    return (special.expit(low), special.expit(high)) if binary else (low, high)


def _with_criterion(
    x: np.ndarray, y: np.ndarray, w: np.ndarray, penalty: np.ndarray, binary: bool, spent: int = 0
) -> tuple[float, np.ndarray]:
    """Akaike's criterion of a ridge regression, and its slopes.

    `spent` are the degrees of freedom that went into making `x`.
    """
    slopes = glm(x, y, w, penalty, binary)
    scores = x @ slopes
    if binary:
        misfit = 2 * w @ (np.logaddexp(0, scores) - y * scores)
        w = w * special.expit(scores) * special.expit(-scores)
    else:
        misfit = w.sum() * np.log(w @ (y - scores) ** 2 + 1e-300)
    gram = (x.T * w) @ x
    return float(misfit + 2 * (np.trace(solve_ridge(gram, gram, penalty)) + spent)), slopes
