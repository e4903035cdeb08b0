"""The trial of remedies. Each is built from some of the new rows, and scored on the others."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypedDict

import numpy as np
from scipy import sparse

from tellword.base.progress import step
from tellword.base.threads import thread_map
from tellword.diagnosing.breaks import Breaks
from tellword.diagnosing.pool import NEW, TEST, TRAIN
from tellword.diagnosing.trainers import Trainer, TrainingSet
from tellword.repairing.balancing import independence_weights
from tellword.repairing.choices.balancing import item_weights, leads_of
from tellword.stats.balanced import Mean, balanced_mean, class_weights
from tellword.stats.choice_tally import CHOSEN
from tellword.stats.folds import assign_folds
from tellword.stats.items import ItemRuns

FOLDS = 4
ADDED_WEIGHT = 6.0  # Of a new row, unless the new rows would then outweigh the training set.
_COST_COUNTS = 0.5  # What a point lost on familiar rows is worth, in points gained on new ones.
_MOST_CLASS_WEIGHT = 10.0
_REMEDIES = {
    "classes": ("none", "threshold", "mask", "weights", "add", "mask+add"),
    # A row has one weight, which cannot serve each of its tags.
    "multilabel": ("none", "mask", "add", "mask+add"),
    # An edited option might no longer be the one that was chosen.
    "choice": ("none", "weights", "add"),
}


class Remedy(TypedDict):
    name: str
    familiar: float
    new: float
    gain: float
    interval: list[float]
    cost: float
    cost_interval: list[float]


@dataclass
class TrainingRecipe:
    """A remedy, as it is made from some labelled new rows."""

    masked: np.ndarray  # Columns of `Pool.words`.
    balanced: np.ndarray  # The findings that the weights make independent of the label.
    of_classes: np.ndarray | None  # A weight for each class of the training set.
    adds: bool

    @property
    def key(self) -> tuple[object, ...]:
        """Recipes with one key give one training set."""
        weights = None if self.of_classes is None else self.of_classes.tobytes()
        return self.masked.tobytes(), self.balanced.tobytes(), weights, self.adds

    def weights(
        self, kind: str, y: np.ndarray, is_new: np.ndarray, items: np.ndarray, cues: sparse.sparray
    ) -> np.ndarray:
        """For rows with these labels, in the first task. `cues` are rows by `balanced`."""
        weights = np.ones(len(y))
        if self.of_classes is not None:
            weights = self.of_classes[y]
        elif len(self.balanced) and kind == "choice":
            runs = ItemRuns(items)
            weights = item_weights(leads_of(sparse.csc_array(cues), runs, y == CHOSEN))[runs.owners]
        elif len(self.balanced):
            weights = independence_weights(sparse.csc_array(cues), y)
        elif self.adds:
            for side in (is_new, ~is_new) if kind == "classes" else ():
                even = side.sum() * class_weights(y[side])
                weights[side] = even.clip(1 / _MOST_CLASS_WEIGHT, _MOST_CLASS_WEIGHT)
            weights[is_new] *= np.clip((~is_new).sum() / is_new.sum(), 1, ADDED_WEIGHT)
        return weights


class Trial:
    def __init__(self, breaks: Breaks, trainer: Trainer, seed: int) -> None:
        self._breaks, self._trainer, pool = breaks, trainer, breaks.pool
        self._pool, self._new = pool, pool.rows(NEW)
        # Folds are dealt among the new rows first, so that those few are spread evenly.
        has_new = np.isin(pool.units, pool.units[self._new])
        self._folds = np.empty(len(pool), int)
        for own in (has_new, ~has_new):
            if own.any():
                self._folds[own] = assign_folds(pool.units[own], pool.y[own, 0], FOLDS, seed)
        self._is_scored = pool.side != (TRAIN if TEST in pool.corpora else TEST)
        self._known: dict[tuple[object, ...], np.ndarray] = {}

    @cached_property
    def _plain_scores(self) -> np.ndarray:
        return self._held_out_scores(lambda rows: self.recipe("none", rows))

    def right_as_it_is(self) -> np.ndarray:
        return self._pool.right(self._plain_scores, np.arange(len(self._pool)))

    def recipe(self, name: str, rows: np.ndarray) -> TrainingRecipe:
        """`rows` are the new ones that it may learn from."""
        nothing = np.zeros(0, int)
        return TrainingRecipe(
            self._breaks.words_to_mask(rows) if "mask" in name else nothing,
            np.flatnonzero(self._breaks.have_fallen(rows)) if name == "weights" else nothing,
            self._moving_threshold(rows) if name == "threshold" else None,
            "add" in name,
        )

    def _moving_threshold(self, rows: np.ndarray) -> np.ndarray:
        """Class weights under which the model would name each class as often as the others."""
        y, chances = self._pool.y[rows, 0], self._plain_scores[rows].clip(0.01)
        even, seen, weights = class_weights(y), np.unique(y), np.ones(chances.shape[1])
        for _ in range(50):
            named = even @ (chances * weights / (chances @ weights)[:, None])
            weights[seen] *= named[seen].mean() / named[seen]
        weights /= weights[self._pool.y[self._pool.rows(TRAIN), 0]].mean()
        return np.asarray(weights.clip(1 / _MOST_CLASS_WEIGHT, _MOST_CLASS_WEIGHT))

    def _held_out_scores(self, recipe_from: Callable[[np.ndarray], TrainingRecipe]) -> np.ndarray:
        """Each row's, from a model that saw neither it nor a twin, in training or in its recipe."""
        pool, folds = self._pool, np.unique(self._folds[self._is_scored]).tolist()
        recipes = [recipe_from(self._new[self._folds[self._new] != fold]) for fold in folds]

        def in_fold(pair: tuple[int, TrainingRecipe]) -> tuple[np.ndarray, np.ndarray]:
            fold, recipe = pair
            out = np.flatnonzero(self._is_scored & (self._folds == fold))
            if (key := (fold, *recipe.key)) not in self._known:
                is_used = (pool.side == TRAIN) | (recipe.adds & (pool.side == NEW))
                rows = np.flatnonzero(is_used & ~np.isin(pool.units, pool.units[out]))
                cues = self._breaks.present[:, recipe.balanced][rows]
                is_new = pool.side[rows] == NEW
                weights = recipe.weights(pool.kind, pool.y[rows, 0], is_new, pool.items[rows], cues)
                training = TrainingSet(rows, weights, recipe.masked)
                self._known[key] = self._trainer.scores(training, out)
            return out, self._known[key]

        each: Callable[..., Iterator[tuple[np.ndarray, np.ndarray]]]
        each = thread_map if self._trainer.can_share_cores else map
        parts = list(each(in_fold, zip(folds, recipes, strict=True)))
        scores = np.zeros((len(pool), parts[0][1].shape[1]))
        for out, own in parts:
            scores[out] = own
        return scores

    def remedies(self) -> list[Remedy]:
        pool, before, found = self._pool, self.right_as_it_is(), []

        def on(rows: np.ndarray, values: np.ndarray) -> Mean:
            return balanced_mean(values[rows], pool.strata[rows], pool.units[rows])

        for done, name in enumerate(names := _REMEDIES[pool.kind]):
            step("Trying remedies", done, len(names))
            scores = self._held_out_scores(partial(self.recipe, name))
            after = pool.right(scores, np.arange(len(pool)))
            gain, cost = on(self._new, after - before), on(pool.familiar, before - after)
            is_same = np.array_equal(scores, self._plain_scores)
            found.append(
                Remedy(
                    name=name,
                    familiar=on(pool.familiar, after).value,
                    new=on(self._new, after).value,
                    gain=gain.value,
                    interval=[0.0, 0.0] if is_same else gain.interval,
                    cost=cost.value,
                    cost_interval=[0.0, 0.0] if is_same else cost.interval,
                )
            )
        return found


def worth(remedy: Remedy) -> float:
    return remedy["gain"] - _COST_COUNTS * max(remedy["cost"], 0)


def recommended(remedies: list[Remedy]) -> str | None:
    """Of those whose gain is clear and outweighs their cost, the best. Of equals, the simplest."""
    sound = [each for each in remedies if each["interval"][0] > 0 and worth(each) > 0]
    return max(sound, key=worth)["name"] if sound else None
