"""The default model: several learners, stacked and recalibrated on inner folds."""

import hashlib
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from tellword.base.plain import Json
from tellword.base.threads import in_background
from tellword.causal.inputs import Inputs
from tellword.causal.models.learners import Design, Scores, boosted_scores, linear_scores
from tellword.causal.models.neural.model import encoder_of
from tellword.causal.models.protocol import Fold, Predictions
from tellword.stats.folds import assign_folds
from tellword.stats.regression import Curve, glm
from tellword.stats.scaling import standardised

_INNER_FOLDS = 4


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
        parts = (fold.train, fold.test, fold.t, fold.w, inner)
        key = self._key, hashlib.sha256(b"".join(part.tobytes() for part in parts)).digest()

        def propensity() -> np.ndarray:
            if key not in fold.inputs.cache:
                fold.inputs.cache[key] = self._predict(fold, inner, 0 * fold.t, fold.t, True)[0]
            return fold.inputs.cache[key]

        with in_background(propensity) as g:
            q0, q1 = self._predict(fold, inner, fold.t, fold.y, fold.binary)
        return Predictions(q0, q1, g.result())

    def _design(self, inputs: Inputs) -> Design:
        if self._key not in inputs.cache:
            dense = with_curves(inputs.covariates)
            nothing = sparse.csr_array((len(inputs), 0), dtype=np.float32)
            design = Design(dense, nothing, nothing, dense[:, :0], dense[:, :0])
            if self.reads_words:
                flags = sparse.hstack([inputs.present, inputs.themes], format="csr")
                dense = np.hstack([dense, inputs.lengths])
                design = Design(dense, flags, inputs.tfidf, inputs.axes, dense[:, :0])
            vectors = encoder_of(inputs, self.settings).frozen if self.settings else self.embeddings
            if vectors is not None:
                design.vectors = (vectors - vectors.mean(axis=0)) / (
                    vectors.std(axis=0).mean() or 1
                )
            inputs.cache[self._key] = design
        return inputs.cache[self._key]

    def _predict(
        self, fold: Fold, inner: np.ndarray, t: np.ndarray, y: np.ndarray, binary: bool
    ) -> Scores:
        design, covariates = self._design(fold.inputs), fold.inputs.covariates
        if not design.dense.shape[1] + design.vectors.shape[1]:
            means = (np.average(y, weights=fold.w * (t == min(arm, t.max()))) for arm in (0, 1))
            return tuple(np.full(len(fold.test), mean) for mean in means)  # type: ignore[return-value]

        def learners_scores(fitted: np.ndarray, asked: np.ndarray) -> np.ndarray:
            """Scores of the `asked` rows, with an axis each for arms, rows and learners."""
            rows = fold.train[fitted]
            parts = [linear_scores(design[rows], t[fitted], y[fitted], design[asked])]
            if covariates.shape[1] > 1:
                parts.append(
                    boosted_scores(covariates[rows], t[fitted], y[fitted], covariates[asked])
                )
            return np.concatenate(parts, axis=2)

        final = learners_scores(np.ones(len(t), bool), fold.test)
        held = np.zeros((len(t), final.shape[2]))
        for part in np.unique(inner):
            out = inner == part
            scores = learners_scores(~out if (~out).any() else out, fold.train[out])
            held[out] = np.where(t[out, None] == 1, scores[1], scores[0])
        return _combine(held, t, y, fold.w, binary, final)


def with_curves(covariates: np.ndarray) -> np.ndarray:
    """Adds the rank and its square for each covariate with many values."""
    columns = [covariates]
    for column in covariates.T:
        values, places, counts = np.unique(column, return_inverse=True, return_counts=True)
        if len(values) > 2:
            rank = (np.cumsum(counts) - counts / 2)[places] / len(column) - 0.5
            columns.append(0.2 * standardised(np.column_stack([rank, rank**2])))
    return np.hstack(columns)


def _combine(
    held: np.ndarray, t: np.ndarray, y: np.ndarray, w: np.ndarray, binary: bool, final: np.ndarray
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
    blend = glm(plain, y, w, np.array([*[3.0] * held.shape[1], 1e-6, 1e-6]), False)[:-2]
    curve = Curve(held @ blend)
    bent = held[:, min(1, held.shape[1] - 1)]  # The score of the few strongest words.
    second = Curve(bent)

    def features(scores: np.ndarray, arm: np.ndarray) -> np.ndarray:
        shape = np.hstack([curve(scores @ blend), second(scores[:, min(1, held.shape[1] - 1)])])
        return np.column_stack([np.ones(len(arm)), arm, shape, scores, shape * arm[:, None]])

    scale = 1.0 if binary else 3.0
    shape = np.array(curve.penalties(2.0) + [2.0] * (1 + len(second.knots)))
    penalty = np.concatenate(
        [[1e-3, 1e-3], scale * shape, np.full(held.shape[1], 10 * scale), scale * (shape + 3)]
    )
    slopes = glm(features(held, centred), y, w, penalty, binary)
    low, high = (
        features(final[arm], np.full(final.shape[1], arm - t.mean())) @ slopes for arm in (0, 1)
    )
    return (special.expit(low), special.expit(high)) if binary else (low, high)
