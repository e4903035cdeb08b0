"""The table that a repair of choices gives back: the user's own, shuffled and with new columns."""

import numpy as np

from tellword.base.errors import Notice, listing
from tellword.repairing.choices.shuffling import Shuffle
from tellword.repairing.columns import ORDER, whole_columns
from tellword.stats.items import ItemRuns
from tellword.tables.choices.reordered import reordered, reorderer_for
from tellword.tables.labelled import Labelled
from tellword.tables.writing import Extended


def repaired_table(
    data: Labelled, values: dict[str, np.ndarray], shuffle: Shuffle | None
) -> tuple[Extended, list[Notice]]:
    """`values` have one entry for each item."""
    assert data.items
    items, table, changed, notices = ItemRuns(data.facts["item"]), data.source, [], []
    rows = items.numbers[items.starts]
    if shuffle:
        winners = shuffle.old[shuffle.is_chosen]
        old, new = (np.split(own, items.starts[1:]) for own in (shuffle.old, shuffle.new))
        moves = {
            int(row): (dict(zip(a.tolist(), b.tolist(), strict=True)), int(winner))
            for row, a, b, winner in zip(rows, old, new, winners, strict=True)
            if (a != b).any()
        }
        orders = [" ".join(map(str, a[b.argsort()] + 1)) for a, b in zip(old, new, strict=True)]
        values, free = values | {ORDER: np.array(orders)}, ~shuffle.stays
        if moves:
            reorder = reorderer_for(data.items, rows[free], items.sizes[free], winners[free])
            table, changed = reordered(table, reorder, moves), reorder.columns
            message = (
                f"Shuffled the options of {table.name}, which rewrote {listing(changed)}. {ORDER} "
                "lists the old places."
            )
            notices.append(Notice("options-shuffled", message))
        if shuffle.stays.any():
            message = (
                f"{shuffle.stays.sum():,} items of {table.name} keep their order, since an option "
                "or another text of their row refers to an option's place."
            )
            notices.append(Notice("cannot-shuffle", message))
    columns = whole_columns(values, rows, len(table))
    added = Extended(table, lambda cells, at: [c.slice(at, len(cells)) for c in columns], changed)
    return added, notices
