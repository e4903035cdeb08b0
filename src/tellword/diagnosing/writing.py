"""The files that a diagnosis writes: a training set, or new rows for a person to label."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from tellword.asking.training import labels_of
from tellword.base import purposes
from tellword.base.errors import Notice
from tellword.base.files import PathLike
from tellword.cues.selection import Selection
from tellword.diagnosing.breaks import Breaks
from tellword.diagnosing.pool import NEW, TRAIN, Pool
from tellword.diagnosing.remedies import TrainingRecipe
from tellword.diagnosing.trainers import masked_words
from tellword.repairing.columns import WEIGHT
from tellword.stats.choice_tally import CHOSEN
from tellword.stats.folds import scramble
from tellword.stats.items import ItemRuns
from tellword.tables.choice_columns import OPTION, PROMPT
from tellword.tables.formats.frames import typed_table
from tellword.tables.labelled import Labelled
from tellword.tables.reading import request_for
from tellword.tables.writing import Extended
from tellword.text.corpus import batch_ranges
from tellword.text.masking import mask

FROM = "tellword_from"


def write_training_set(
    path: PathLike, breaks: Breaks, recipe: TrainingRecipe, label: str
) -> list[Notice]:
    """All usable rows, whatever the sample that the recipe was tried on."""
    pool = breaks.pool
    sides = {"train": pool.corpora[TRAIN]} | ({"new": pool.corpora[NEW]} if recipe.adds else {})
    data = [corpus.data for corpus in sides.values()]
    is_new = np.repeat([False, True][: len(data)], list(map(len, data)))
    cues = Selection.of(
        [breaks.evidence[at].cue for at in recipe.balanced], sides["train"].vocabulary
    )
    weights = recipe.weights(
        pool.kind,
        np.concatenate([pool.tasks[0].targets(own) for own in data]),
        is_new,
        np.concatenate([own.source_rows for own in data]),
        cues.present(sides["train"]),  # No remedy both balances cues and adds rows.
    )
    words, tokeniser = masked_words(pool, recipe.masked), sides["train"].tokeniser

    def pages() -> Iterator[pl.DataFrame]:
        for name, own, of_rows in zip(sides, data, np.split(weights, [len(data[0])]), strict=False):
            for start, end in batch_ranges(own):
                at = np.arange(start, end)
                if own.items:
                    frame, at = _items(own, at, pool, label)
                else:
                    y = np.column_stack([task.targets(own)[at] for task in pool.tasks])
                    kind = pl.List(pl.String) if pool.kind == "multilabel" else None
                    texts = {
                        f"{f}_masked": mask(own.text(f, at), words[f], tokeniser) for f in words
                    }
                    frame = pl.DataFrame(
                        {label: pl.Series(labels_of(pool.tasks, y), dtype=kind)} | texts
                    )
                yield frame.with_columns(pl.Series(WEIGHT, of_rows[at]), pl.lit(name).alias(FROM))

    table = typed_table(pages(), request_for((), None, keep_values=True), "frame")
    return Extended(table, lambda *_: []).write(path, purposes.TRAINING_SET)


def _items(
    data: Labelled, at: np.ndarray, pool: Pool, label: str
) -> tuple[pl.DataFrame, np.ndarray]:
    """A row for each item, with its options in the user's order, and the first option of each."""
    assert data.items
    at = at[np.lexsort((data.facts["place"][at], data.facts["item"][at]))]
    runs = ItemRuns(data.facts["item"][at])
    options = np.split(data.text(OPTION, at).to_numpy(), runs.starts[1:])
    columns = {
        label: np.flatnonzero(pool.tasks[0].targets(data)[at] == CHOSEN) - runs.starts,
        PROMPT: data.items.prompts.gather(runs.numbers[runs.starts]),
        f"{OPTION}_masked": list(map(list, options)),
    }
    return pl.DataFrame(columns), at[runs.starts]


def write_to_label(
    path: PathLike, pool: Pool, count: int, label: str, seed: int
) -> tuple[int, list[Notice]]:
    """A simple random sample, so that accuracy on it is accuracy on all. Also returns its size."""
    data = pool.corpora[NEW].data
    rows = np.unique(data.source_rows[pool.places[pool.rows(NEW)]])
    rows = np.sort(rows[np.argsort(scramble(rows, seed + 1))[:count]])
    table, added = data.source.take(rows), [pl.Series("tellword_row", rows)]
    added += [] if data.source.has(label) else [pl.Series(label, [None] * len(rows), pl.String)]
    extended = Extended(table, lambda cells, start: [c.slice(start, len(cells)) for c in added])
    return len(rows), extended.write(path)
