"""`--to-label`: rows drawn at random, for a person to code."""

import numpy as np
import polars as pl

from tellword.base.errors import Notice
from tellword.base.files import PathLike
from tellword.causal.blocks import are_clusters
from tellword.causal.filled_sheets import ROW
from tellword.causal.study import EffectStudy
from tellword.stats.folds import scramble
from tellword.tables.missing.marks import is_missing
from tellword.tables.reading import read_table
from tellword.tables.writing import Extended

CHECKED = "tellword_checked"


def write(study: EffectStudy, count: int, path: PathLike) -> tuple[int, list[Notice]]:
    """Also returns the number of rows. Those that are checked already are not drawn again.

    The sheet hides the treatment, the outcome and a model's labels, which would sway the coder.
    """
    q, table, rows, blocks = study.q, study.source.table, study.source.rows, study.problem.blocks
    # Rows are compared within blocks, so a small block is of use only as a whole.
    units = blocks if blocks is not None and are_clusters(blocks) else rows
    order = np.argsort(scramble(units, q.options.seed + 1), kind="stable")
    for column in q.gold[:1]:
        order = order[is_missing(table[column.checked].gather(rows[order])).to_numpy()]
    rows = rows[order[:count]]
    hidden = {q.outcome, *q.treatments, *(name for column in q.gold for name in column), ROW}
    shown = [table[name].gather(rows) for name in table.usual_columns if name not in hidden]
    empty = [column.checked for column in q.gold] or [CHECKED]
    frame = pl.DataFrame([pl.Series(ROW, rows), *shown])
    frame = frame.with_columns(pl.lit(None, pl.String).alias(name) for name in empty)
    return len(rows), Extended(read_table(frame, keep_values=True), lambda *_: []).write(path)
