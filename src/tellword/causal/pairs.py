"""Treated rows beside the controls that are most like them, for a reader to judge."""

import numpy as np

from tellword.base.privacy import quoted
from tellword.causal.entries import Pair
from tellword.causal.problem import Problem, Source
from tellword.stats.regression import Blocks
from tellword.stats.scaling import standardised

_NEIGHBOURS = 20
_MOST_TREATED = 5_000  # The texts are compared only for these many, those with the nearest control.
_MOST_TERMS = 8
_OTHER_BLOCK = 1e6
# Among rows that the model scores alike, those of like meaning come first.
_MEANING_WEIGHT = 0.5
_SHOWN = 400


def model_scores(
    problem: Problem, predicted: np.ndarray, folds: np.ndarray, reads_text: bool
) -> np.ndarray:
    """The predicted outcome and treatment, and the strongest terms, in standard deviations."""
    # Each fold's model has its own level, which says nothing about a row.
    own = Blocks(folds)(predicted).round(10)
    return standardised(np.hstack([own, problem.term_values(reads_text)[:, :_MOST_TERMS]]))


def find_pairs(
    problem: Problem,
    source: Source,
    sides: tuple[np.ndarray, np.ndarray],
    scores: np.ndarray,
    count: int,
) -> list[Pair]:
    """The nearest pairs of a row from each of two `sides`, and no row twice.

    Outcomes play no part, beyond the scores. A pair shares a block, and never a whole text.
    """
    from scipy.spatial import KDTree

    treated, controls = map(np.flatnonzero, sides)
    if not len(treated) or not len(controls):
        return []
    blocks = np.zeros(len(scores)) if problem.blocks is None else problem.blocks
    points = np.column_stack([scores, _OTHER_BLOCK * blocks])
    nearest = list(range(1, min(_NEIGHBOURS, len(controls)) + 1))
    distances, places = KDTree(points[controls]).query(points[treated], nearest)
    kept = np.argsort(distances[:, 0], kind="stable")[:_MOST_TREATED]
    first, second = np.repeat(treated[kept], len(nearest)), controls[places[kept]].ravel()
    squares = distances[kept].ravel() ** 2
    for part in problem.inputs.words:
        gaps = part.mean_meaning[first] - part.mean_meaning[second]
        squares += _MEANING_WEIGHT**2 * (gaps**2).sum(axis=1)

    pairs, used, texts = list[Pair](), set[int](), problem.inputs.texts.values()
    for place in np.argsort(squares, kind="stable"):
        a, b, distance = int(first[place]), int(second[place]), float(np.sqrt(squares[place]))
        if len(pairs) == count or distance >= _OTHER_BLOCK / 2:
            break
        if not (used & {a, b} or (texts and all(column[a] == column[b] for column in texts))):
            used |= {a, b}
            pairs.append(_pair(problem, source, [a, b], distance))
    return pairs


def _pair(problem: Problem, source: Source, both: list[int], distance: float) -> Pair:
    rows, numbers = source.rows[both], source.numbers[both]
    cells = [column.gather(both).to_list() for column in problem.inputs.texts.values()]
    cells = cells or [
        [
            f"{name}: {'(empty)' if value is None else value}"
            for value in source.table[name].gather(rows)
        ]
        for name in dict.fromkeys(source.covariates)
    ]
    shown = [" | ".join(column[side] for column in cells) for side in (0, 1)]
    return {
        "treated": int(numbers[0]),
        "control": int(numbers[1]),
        "distance": distance,
        "term": None,
        "shown": [quoted(text, 0, _SHOWN) for text in shown],
        "treatments": problem.t[both].tolist(),
        "outcomes": problem.y[both].tolist(),
    }
