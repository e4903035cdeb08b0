"""The default model's base learners.

Each fits some rows and returns columns of scores for other rows, as a pair: without and with
treatment. Where the treatment itself is the target, `t` is all zeros.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from tellword.stats.matrices import squared
from tellword.stats.regression import Blocks, solve_ridge

Scores = tuple[np.ndarray, np.ndarray]
_SCREENED = 150  # How many of the most telling features a dense regression is offered.
_MOST_CHOSEN = 60
_THRESHOLDS = (4.2, 3.0)  # Forward selection gives one learner for each of these z.
_STOPS = (2, 6)  # Ridge regression on all words gives one learner after each of these steps.


@dataclass
class Design:
    """Features of some rows."""

    dense: np.ndarray  # Covariates and their curves, always in the model.
    flags: sparse.csr_array  # Words and themes, to choose from.
    tfidf: sparse.csr_array
    axes: np.ndarray  # The texts' main contrasts.
    vectors: np.ndarray  # Frozen embeddings.
    terms: np.ndarray  # The groups of words, steps and products that the fold's search found.

    def __getitem__(self, rows: np.ndarray) -> "Design":
        return Design(*(part[rows] for part in vars(self).values()))


def _association(x: sparse.csr_array, *targets: np.ndarray) -> list[np.ndarray]:
    """The size of each column's z against each centred target."""
    ones = np.ones(x.shape[0], np.float32)
    sums, squares = ((ones @ part).astype(float) for part in (x, squared(x)))
    spread = np.sqrt(np.maximum(squares - sums**2 / x.shape[0], 0) + x.data.mean() ** 2)
    return [np.abs(x.T @ v.astype(np.float32)) / spread / max(v.std(), 1e-6) for v in targets]


def _screened(merit: np.ndarray) -> np.ndarray:
    return np.argsort(-merit, kind="stable")[:_SCREENED]


def _centred_columns(train: sparse.csr_array, new: sparse.csr_array, ids: np.ndarray) -> Scores:
    x = train[:, ids].toarray()
    mean = x.mean(axis=0)
    x -= mean
    return x, new[:, ids].toarray() - mean


def linear_scores(
    train: Design, t: np.ndarray, y: np.ndarray, new: Design, blocks: np.ndarray | None
) -> Scores:
    """Scores from the covariates alone, then from a few words, many words, topics, all words and
    embeddings. With `blocks`, every feature is centred within them, as the outcome is."""
    within: Callable[[np.ndarray], np.ndarray] = np.asarray if blocks is None else Blocks(blocks)
    centred, y = t - t.mean(), within(y)

    def fixed(design: Design, arm: np.ndarray | float) -> np.ndarray:
        size = len(design.dense)
        arm = np.broadcast_to(arm, size)
        by_arm = design.terms * arm[:, None]
        return np.column_stack([np.ones(size), arm, design.dense, design.terms, by_arm])

    base, arms = within(fixed(train, centred)), [fixed(new, arm - t.mean()) for arm in (0, 1)]
    sizes = [2, train.dense.shape[1], train.terms.shape[1], train.terms.shape[1]]
    penalty = np.repeat([1e-6, 1.0, 0.3, 10.0], sizes)
    base_gram, narrow = base.T @ base, base.astype(np.float32)

    def regress(x: np.ndarray, asked: list[np.ndarray], ridge: np.ndarray) -> list[np.ndarray]:
        """On the treatment, the covariates and `x`. `asked` is x of the new rows in each arm."""
        x = within(x)
        cross = narrow.T @ x
        gram = np.block([[base_gram, cross], [cross.T, x.T @ x]])
        slopes = solve_ridge(
            gram, np.concatenate([y @ base, y.astype(x.dtype) @ x]), np.append(penalty, ridge)
        )
        head, tail = np.split(slopes, [base.shape[1]])
        return [arm @ head + part @ tail for arm, part in zip(arms, asked, strict=True)]

    slopes = solve_ridge(base_gram, base.T @ y, penalty)
    residual, columns = y - base @ slopes, [[arm @ slopes for arm in arms]]
    if train.tfidf.nnz:
        with_y, with_t = _association(train.flags, residual, within(centred))
        x, asked = _centred_columns(
            train.flags, new.flags, _screened(with_y + 0.3 * np.minimum(with_t, 4))
        )
        for chosen in _select_forward(within(x), base, penalty, residual, centred):
            # No penalty on the chosen words: shrinking a confounder leaves part of its bias in.
            part, wanted = x[:, chosen], asked[:, chosen]
            both = [np.hstack([wanted, wanted * arm[:, [1]]]) for arm in arms]
            ridge = np.repeat([0.3, 10.0], len(chosen))
            columns.append(
                regress(np.hstack([part, part * centred[:, None].astype(part.dtype)]), both, ridge)
            )
        (z,) = _association(train.tfidf, residual)
        x, asked = _centred_columns(train.tfidf, new.tfidf, ids := _screened(z))
        columns.append(regress(x, [asked, asked], 45 / np.maximum(z[ids] ** 2 / 9, 1)))
        columns.append(regress(train.axes, [new.axes] * 2, np.full(train.axes.shape[1], 300.0)))
        scale = np.clip(z / 2, 0.3, 6).astype(np.float32)
        path = _ridge_on_all_words(train.tfidf, scale, residual, within(centred), within)
        columns += [[new.tfidf @ weights] * 2 for weights in path]
    if size := train.vectors.shape[1]:
        for strength in (3.0, 50.0):
            columns.append(
                regress(train.vectors, [new.vectors] * 2, np.full(size, strength * size))
            )
    return np.column_stack([c[0] for c in columns]), np.column_stack([c[1] for c in columns])


def _select_forward(
    x: np.ndarray, base: np.ndarray, penalty: np.ndarray, residual: np.ndarray, centred: np.ndarray
) -> list[list[int]]:
    """Forward selection, stopped at each threshold on z.

    A word that also predicts the treatment enters on weaker evidence, as leaving it out costs more.
    """
    x, squares = x.astype(float), x.T @ x
    cross = base.T @ x
    gram = squares - cross.T @ solve_ridge(base.T @ base, cross, penalty)
    moments, left = x.T @ residual, residual @ residual
    with_t = np.abs(x.T @ centred) / np.sqrt((np.diag(squares) + 1) * max(centred.var(), 1e-12))
    bonus = np.clip((with_t - 1.5) / 2, 0, 1)
    chosen: list[int] = []
    stops = []
    for threshold in _THRESHOLDS:
        while len(chosen) < min(_MOST_CHOSEN, len(x) // 20):
            spread = np.maximum(np.diag(gram), 0) + 1
            z = np.abs(moments) / np.sqrt(spread * max(left / len(x), 1e-6)) + bonus
            z[np.diag(gram) < 0.1] = 0  # Chosen already, or a copy of what is.
            if z[best := int(z.argmax())] < threshold:
                break
            pivot = gram[best] / gram[best, best]
            left -= moments[best] ** 2 / gram[best, best]
            moments, gram = moments - pivot * moments[best], gram - np.outer(pivot, gram[best])
            chosen.append(best)
        stops.append(list(chosen))
    return stops


def _ridge_on_all_words(
    x: sparse.csr_array,
    scale: np.ndarray,
    residual: np.ndarray,
    centred: np.ndarray,
    within: Callable[[np.ndarray], np.ndarray],
) -> list[np.ndarray]:
    """Ridge regression on scaled words, given the treatment, by conjugate gradients.

    Stopping early acts as a stronger penalty.
    """
    axis = (centred / max(np.linalg.norm(centred), 1e-9)).astype(np.float32)
    weights, path = np.zeros(x.shape[1], np.float32), []
    gradient = scale * (x.T @ residual.astype(np.float32))
    direction, size = gradient, float(gradient @ gradient)
    for step in range(1, _STOPS[-1] + 1):
        moved = within(x @ (scale * direction))
        curved = scale * (x.T @ (moved - moved.mean() - axis * (axis @ moved))) + 2 * direction
        length = size / max(float(direction @ curved), 1e-30)
        weights, gradient = weights + length * direction, gradient - length * curved
        previous, size = size, float(gradient @ gradient)
        direction = gradient + size / max(previous, 1e-30) * direction
        if step in _STOPS:
            path.append(scale * weights)
    return path


def boosted_scores(x: np.ndarray, t: np.ndarray, y: np.ndarray, new: np.ndarray) -> Scores:
    """Boosted trees on the covariates, for the interactions that the linear learners lack."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    trees = HistGradientBoostingRegressor(
        max_iter=24,
        learning_rate=0.25,
        max_depth=4,
        min_samples_leaf=25,
        early_stopping=False,
        random_state=0,
    )
    with threadpool_limits(1, "openmp"):  # Each thread has its own limit.
        trees.fit(np.column_stack([x, t]), y)
        low, high = (
            trees.predict(np.column_stack([new, np.full(len(new), arm)])) for arm in (0, 1)
        )
    return low[:, None], high[:, None]
