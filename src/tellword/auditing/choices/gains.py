"""How often some findings' cues alone pick the winner, in items that were held out."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from tellword.auditing.gains import MOST_CUES, MOST_ROWS, RIDGE, Alone, Gains
from tellword.auditing.study import Study
from tellword.stats.choice_tally import CHOSEN
from tellword.stats.folds import assign_folds
from tellword.stats.items import ItemRuns
from tellword.stats.matrices import ones_like
from tellword.tasks.base import HasLabels, Task
from tellword.text.corpus import Corpus

_Part = tuple[sparse.csc_array, np.ndarray, ItemRuns]  # Cues, whether chosen, and the items.


class ChoiceGains(Gains):
    """The ridge regression compares each option with the mean of its item."""

    def _split(self, study: Study, test: Corpus | None, seed: int) -> None:
        def part(corpus: Corpus, rows: np.ndarray, cues: sparse.csc_array) -> _Part:
            is_chosen = study.task.targets(corpus.data)[rows] == CHOSEN
            return cues, is_chosen, ItemRuns(corpus.data.facts["item"][rows])

        corpus = study.corpus
        rows = corpus.sample(6 * MOST_ROWS, seed)
        if test:
            held = test.sample(3 * MOST_ROWS, seed)
            fitted = part(corpus, rows, self._present(rows))
            self._parts = [(fitted, part(test, held, self._selection.present(test, held)))]
        else:
            half = assign_folds(corpus.data.grouping.units[rows], 0 * rows, 2, seed)
            a, b = (part(corpus, at, self._present(at)) for at in (rows[half == 0], rows[half > 0]))
            self._parts = [(a, b), (b, a)]

    @staticmethod
    def _count_rows(
        task: Task, members: sparse.csr_array, present: sparse.sparray, rows: HasLabels
    ) -> np.ndarray:
        """The items in which the cues tell options apart, by whether the chosen one has any."""
        has = ones_like(task.telling(present.tocsr(), rows) @ members)
        won = (task.targets(rows) == CHOSEN) @ has
        contested = ones_like(ItemRuns(rows.facts["item"]).summing() @ has).sum(axis=0)
        return np.column_stack([won, contested - won]).astype(int)

    def alone(self, ids: Sequence[str]) -> Alone:
        columns = [self._columns[name] for name in ids[:MOST_CUES]]
        right = error = plain_error = count = 0.0
        for (cues, is_chosen, items), (new, truth, held) in self._parts:
            x = cues[:, columns].astype(float)
            sums = items.summing(items.sizes[items.owners] ** -0.5) @ x
            gram = (x.T @ x - sums.T @ sums).toarray() + RIDGE * np.eye(len(columns))
            slopes = np.linalg.solve(gram, x.T @ items.centred(is_chosen))
            scores = held.centred(new[:, columns] @ slopes)
            right += held.pick(scores)[truth].sum()
            error += ((held.centred(truth) - scores) ** 2).sum()
            plain_error += (held.centred(truth) ** 2).sum()
            count += len(held)
        return Alone(float(right / count), float(max(0.0, 1 - error / plain_error)))
